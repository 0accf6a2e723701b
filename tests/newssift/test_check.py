import gzip
import json
import mailbox
import re
from email import message_from_bytes, policy
from email.message import EmailMessage
from io import BytesIO
from pathlib import Path

import pandas as pd
import pytest
from newsletters import STORIES, TRACKED, google, html_newsletter, safe_link, text_newsletter
from support import TRAINING_LIST, add, made_up, rows, write_list

import newssift
from classifier.versions.active import load_scorer
from corpus.articles.store import set_review
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import article_page, html_page

A, B, C, D = STORIES


def check(cli, *args, stdin=None):
    done = cli("check", *args, "--format", "jsonl", stdin=stdin)
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout.splitlines()]


def column(results, name):
    return [result[name] for result in results]


def jsonl(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


@pytest.fixture
def listed(workspace):
    """A workspace in which the stories need no request: B's site is fake, and the others' are stored."""
    write_list(
        fake=["{site: site1.test, crawl: false}"], reputable=["site0.test", "site2.test", "site3.test"]
    )
    workspace.refresh()
    for story in (A, C, D):
        (article,) = made_up(f"site{story.number}.test")
        article.url = story.url
        add(workspace, [article])
    return workspace


def test_texts_are_scored_in_order_by_the_right_fold_and_neither_fetched_nor_stored(trained, cli, web):
    fake, sober = (made_up("new.test", style)[0] for style in ("fake", "reputable"))
    (known,) = made_up("fake0.test", "reputable", first=99)
    Path("rows.jsonl").write_text(
        jsonl(
            {"title": fake.title, "text": fake.text},
            {"title": "", "text": ""},
            {"title": sober.title, "text": sober.text, "url": sober.url},
            {"text": "Too short."},
            {"title": known.title, "text": known.text, "site": "www.fake0.test"},
            {"text": fake.text, "url": "http://paper0.test/a"},
        )
        + "{broken\n{}\n"
    )
    before = len(rows(trained))
    results = check(cli, "rows.jsonl")
    assert column(results, "decision") == ["review", "review", "keep", "review", "drop", *["review"] * 3]
    assert column(results, "verdict")[:4] == ["fake", None, "reputable", None]
    assert results[4]["fake_probability"] == load_scorer(trained.db).score([known])[0].fake_probability
    assert "does not show that it is untrue" in results[0]["reason"]
    assert "Line 7" in results[6]["reason"]
    assert len(rows(trained)) == before and not web.asked

    assert column(check(cli, stdin=f"{fake.text}\nSource: {A.url}\n{fake.text}"), "verdict") == ["fake"]
    assert newssift.check(text=sober.text, title=sober.title).decision[0] == "keep"
    trained.list_path.write_text(TRAINING_LIST + "settings:\n  model_may_drop: true\n")
    assert newssift.check(text=fake.text).decision.tolist() == ["drop"]


def test_a_newsletter_is_fetched_stored_and_cleaned_without_acting_for_the_reader(trained, cli, web):
    trained.list_path.write_text(
        TRAINING_LIST.replace("fake:\n", "fake:\n  - {site: site1.test, note: Secret}\n")
    )
    for story, style in ((A, "reputable"), (C, "fake")):
        web.serve(story.url, article_page(make_articles(story.url, style, 1)[0]))
    for story in (A, B, C):
        web.redirect(f"{TRACKED}{story.number}", story.url)
    web.redirect(f"{TRACKED}3", "http://mailer.test/unsubscribe?id=7")
    Path("monday.html").write_text(html_newsletter("tracked cards", STORIES))

    results = check(cli, "monday.html", "-o", "monday.html")

    assert column(results, "decision") == ["keep", "drop", "review", "review"]
    assert column(results, "site")[:3] == ["site0.test", "site1.test", "site2.test"]
    assert "Secret" not in str(results)
    assert Path("monday.html").read_text() == html_newsletter("tracked cards", [A, C, D])
    asked = {url for url in web.urls_asked() if not url.endswith("/robots.txt")}
    assert asked >= {A.url, B.url, C.url, *(f"{TRACKED}{n}" for n in range(4))}
    assert not [url for url in asked if "unsubscribe" in url]
    assert {row["id"] for row in rows(trained, origin="check")} == set(column(results, "article_id")) - {None}


def test_what_cannot_be_fetched_is_decided_by_the_list_or_left_for_review(workspace, web):
    write_list(fake=["site1.test"], reputable=["site0.test"])
    web.serve("http://site2.test/robots.txt", "User-agent: *\nDisallow: /", content_type="text/plain")
    web.redirect("http://site0.test/out", D.url)
    urls = [
        safe_link(google(A.url)),
        B.url,
        C.url,
        "http://site0.test/out",
        "http://a.test/unsubscribe",
        "http://a b",
    ]
    results = list(newssift.check(urls).itertuples())
    assert [result.decision for result in results] == ["keep", "drop", "review", "review", "review", "review"]
    assert "robots.txt" in results[2].reason
    assert not [url for url in web.urls_asked() if "google" in url or "outlook" in url or "//a.test" in url]


def test_a_feed_s_url_stands_for_its_items_but_among_other_links_gets_advice(workspace, web):
    web.serve("http://site0.test/feed", FORMS["news.rss"](STORIES), content_type="application/rss+xml")
    assert "save it and name the file" in newssift.check(BytesIO(b"http://site0.test/feed")).reason[0]
    assert list(newssift.check("http://site0.test/feed").url) == [story.url for story in STORIES]


def test_check_names_a_row_s_site_as_import_does(workspace, cli):
    places = [
        {"url": f"https://web.archive.org/web/20200101/{A.url}"},
        {"url": safe_link(B.url)},
        {"url": C.url, "source": "www.Outlet.test"},
        {"url": "n/a", "publisher": "The  Daily Post"},
    ]
    texts = (article.text for article in made_up("new.test", count=4))
    Path("rows.jsonl").write_text(jsonl(*(place | {"text": next(texts)} for place in places)))
    sites = ["site0.test", "site1.test", "outlet.test", "the daily post"]
    assert column(check(cli, "rows.jsonl"), "site") == sites
    cli("import", "rows.jsonl", "--label", "none")
    assert column(rows(workspace), "site") == sites


def test_a_review_settles_a_url_and_a_row_that_names_it(listed, cli):
    with listed.db.write() as connection:
        set_review(connection, rows(listed, site="site0.test")[0]["id"], "fake")
    results = check(cli, stdin=jsonl({"url": A.url}, {"url": f"{A.url}?utm_source=x", "text": "Some words."}))
    assert column(results, "decision") == ["drop", "drop"]
    assert all("A person reviewed" in result["reason"] for result in results)


@pytest.mark.usefixtures("each_database")
def test_an_item_that_could_not_be_fetched_is_reviewed_by_its_url(workspace, cli, web):
    web.redirect(f"{TRACKED}1", B.url)
    urls = [A.url, f"{TRACKED}1"]
    assert "blacklist import" in cli("check", *urls).stderr  # there is no model yet
    assert newssift.review(safe_link(A.url), "reputable")[0]["decision"] == "keep"
    assert "Not stored" in cli("review", B.url, "fake").output
    assert column(check(cli, *urls), "decision") == ["keep", "drop"]
    cli("review", A.url, "none")
    web.serve(B.url, article_page(make_articles(B.url, "reputable", 1)[0]))
    assert column(check(cli, *urls), "decision") == ["review", "drop"]
    assert [(row["url"], row["label"]) for row in rows(workspace, reviewed=True)] == [(B.url, "fake")]


def lines(head, each, tail=""):
    return lambda stories: (
        head + "".join(each.format(s=story, google=google(story.url)) for story in stories) + tail
    )


FORMS = {
    "urls.txt": lines("# Café\r\nhttp://mailer.test/unsubscribe\r\n", "{s.url}\r\n"),
    "news.csv": lines(
        "Café digest;;\r\n\r\nHeadline;LINK;Note\r\n", '{s.title};{s.url};"two\nlines"\r\n', ";;\r\n"
    ),
    "unknown names.csv": lines("Montag\nÜberschrift,Adresse\n", "{s.title},{s.url}\n"),
    "no header.tsv": lines("", "{s.title}\t{s.url}\n"),
    "link words.csv": lines("Article,Link,Address\n", "{s.title},Read it,{s.url}\n"),
    "url first.csv": lines("", "{s.url},{s.title}\n"),
    "news.jsonl": lines("", '{{"url":  "{s.url}", "note": "é"}}\n'),
    "news.md": lambda stories: text_newsletter("list", stories) + "Café\n",
    "news.html": lambda stories: html_newsletter("google alerts", stories).replace("Acme", "Café"),
    "news.rss": lines(
        "<rss><channel><title>Café</title>",
        "<item><link>{s.url}</link><description><![CDATA[</item>]]></description></item>",
        "</channel></rss>",
    ),
    "alerts.xml": lines(
        '<feed xmlns="http://www.w3.org/2005/Atom"><link href="https://www.google.com/alerts/feeds/1/2"/>',
        '<entry><title type="html">&lt;b&gt;{s.title}&lt;/b&gt;</title><link href="{google}"/></entry>',
        "</feed>",
    ),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_digest_is_written_back_as_it_was_but_for_the_dropped_item(listed, cli, web, name, encoding):
    Path(name).write_bytes(FORMS[name](STORIES).encode(encoding))
    results = check(cli, name, "-o", "clean")
    assert column(results, "url") == [story.url for story in STORIES]
    assert Path("clean").read_bytes() == FORMS[name]([A, C, D]).encode(encoding)
    assert not web.asked


@pytest.mark.parametrize("name", sorted(set(FORMS) - {"unknown names.csv", "no header.tsv"}))
def test_standard_input_is_read_like_a_file(listed, cli, name):
    assert column(check(cli, stdin=FORMS[name](STORIES)), "url") == [story.url for story in STORIES]


@pytest.mark.parametrize("between", [",", ", ", ";", " "])
def test_urls_on_one_line_are_each_an_item(listed, cli, between):
    assert column(check(cli, stdin=between.join([A.url, B.url])), "url") == [A.url, B.url]


def test_a_text_may_start_with_a_bracket(listed, cli):
    assert column(check(cli, stdin="{Updated} The bridge is shut."), "decision") == ["review"]


def test_a_column_of_headlines_is_not_taken_for_texts(listed, cli, web):
    assert check(cli, stdin=f"Article,Link\nNo text,{A.url}\n")[0]["title"] == rows(listed)[0]["title"]


def test_parquet_gzip_and_json_feeds_are_written_back_in_their_own_formats(listed):
    given = [{"url": story.url, "title": story.title} for story in (A, B)]
    pd.DataFrame(given).to_parquet("a.parquet")
    Path("a.jsonl.gz").write_bytes(gzip.compress(jsonl(*given).encode()))
    Path("a.json").write_text(json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": given}))
    Path("array.json").write_text(json.dumps(given))
    for name in ("a.parquet", "a.jsonl.gz", "a.json", "array.json"):
        assert newssift.check(name, output=name).decision.tolist() == ["keep", "drop"]
    assert pd.read_parquet("a.parquet").to_dict("records") == given[:1]
    assert gzip.decompress(Path("a.jsonl.gz").read_bytes()).decode() == jsonl(given[0])
    assert json.loads(Path("a.json").read_text())["items"] == given[:1]
    assert json.loads(Path("array.json").read_text()) == given[:1]


def test_a_message_loses_the_story_from_both_its_parts_and_keeps_the_rest(listed, cli):
    message = EmailMessage()
    message["Subject"] = "Café news"
    message.set_content(text_newsletter("bare, last", STORIES))
    message.add_alternative(html_newsletter("google alerts", STORIES), "html", cte="base64")
    message.add_attachment(b"\x00\x01", "image", "png", filename="chart.png")
    Path("alert.eml").write_bytes(message.as_bytes())
    assert column(check(cli, "alert.eml", "-o", "clean.eml"), "decision") == ["keep", "drop", "keep", "keep"]
    clean = message_from_bytes(Path("clean.eml").read_bytes(), policy=policy.default)
    assert clean.get_body(["plain"]).get_content() == text_newsletter("bare, last", [A, C, D])
    assert clean.get_body(["html"]).get_content() == html_newsletter("google alerts", [A, C, D])
    assert clean["Subject"] == "Café news" and next(clean.iter_attachments()).get_content() == b"\x00\x01"


def mail(stories, plain=None, subject="News"):
    message = EmailMessage()
    message["Subject"], message["Message-ID"] = subject, f"<{stories[0].number}@list.test>"
    message.set_content(plain or text_newsletter("bare", stories))
    html = html_newsletter("flat, picture first", stories).replace('src="', 'src="cid:')
    message.add_alternative(html, "html")
    for story in stories:
        message.get_body(["html"]).add_related(b"\0", "image", "jpeg", cid=f"<{story.number}.jpg>")
    return message


def test_spaces_at_the_ends_of_a_message_s_lines_change_nothing(listed, cli):
    message = EmailMessage()
    message.set_content(html_newsletter("google alerts", STORIES), "html", cte="quoted-printable")
    Path("a.eml").write_bytes(re.sub(rb"(?m)(?<=.)$", b"  ", bytes(message)))
    assert column(check(cli, "a.eml"), "url") == [story.url for story in STORIES]


def test_every_message_of_a_mailbox_is_cleaned(listed, cli):
    box = mailbox.mbox("week.mbox")
    for stories in ([A, C], [C, B, D], [B, A]):
        box.add(mail(stories, "From the desk\n\n" + text_newsletter("bare", stories)))
    box.close()
    assert len(check(cli, "week.mbox", "-o", "clean.mbox")) == 7
    assert column(check(cli, "clean.mbox"), "url") == [story.url for story in (A, C, C, D, A)]
    assert len(mailbox.mbox("clean.mbox")) == 3


@pytest.mark.parametrize("each", ["{s.title}\n{s.blurb}\n\n", "{s.blurb}\n" + TRACKED + "p{s.number}\n\n"])
def test_nothing_of_a_story_stays_in_the_subject_a_picture_or_a_plain_part_unlike_the_html(listed, cli, each):
    subject = f"Monday: {B.title}, {A.title}"
    Path("a.eml").write_bytes(mail(STORIES, lines("", each)(STORIES), subject).as_bytes())
    assert len(check(cli, "a.eml", "-o", "clean.eml")) == 4
    clean = message_from_bytes(Path("clean.eml").read_bytes(), policy=policy.default)
    plain = clean.get_body(["plain"]).get_content()
    assert [story for story in STORIES if story.blurb in plain or story.title in plain] == [A, C, D]
    assert clean["Subject"] == f"Monday: {A.title}"
    assert {part["Content-ID"] for part in clean.walk()} == {None, "<0.jpg>", "<2.jpg>", "<3.jpg>"}


def test_google_news_items_are_decided_by_their_source_without_a_request(listed, cli, web):
    each = "<item><link>https://news.google.com/rss/articles/C{s.number}</link>"
    feed = lines("<rss><channel>", each + '<source url="https://www.site{s.number}.test">X</source></item>')
    Path("news.xml").write_text(feed(STORIES))
    assert column(check(cli, "news.xml", "-o", "news.xml"), "decision") == ["keep", "drop", "keep", "keep"]
    assert Path("news.xml").read_text() == feed([A, C, D]) and not web.asked


def test_strict_also_leaves_out_what_is_to_be_reviewed_and_the_exit_code_tells(listed, cli):
    Path("a.txt").write_text(f"{A.url}\nhttp://a.test:99999/x\n")
    assert cli("check", "a.txt", "-o", "clean.txt", "--exit-code").exit_code == 0
    assert cli("check", "a.txt", "-o", "clean.txt", "--strict").exit_code == 0
    assert Path("clean.txt").read_text() == f"{A.url}\n"
    assert cli("check", "a.txt", "--strict", "--exit-code").exit_code == 3
    assert cli("check", B.url, "--exit-code").exit_code == 3


def test_an_uncertain_cut_names_its_item(listed, cli):
    Path("a.html").write_text(html_newsletter("flat", [A, C, B]))
    done = cli("check", "a.html", "-o", "clean.html", "--exit-code")
    assert done.exit_code == 4 and f"“{B.title}” ({B.url}) is not certain" in done.stderr
    with pytest.warns(UserWarning, match=B.title):
        newssift.check("a.html", output="clean.html")


@pytest.mark.parametrize("opening", ["Link", "Share, Link", "Text\nLink"])
def test_an_article_whose_first_lines_name_a_column_is_no_table(trained, cli, opening):
    (article,) = made_up("new.test", "fake")
    assert column(check(cli, stdin=f"{article.title}\n{opening}\n{article.text}"), "verdict") == ["fake"]


def test_a_stray_quotation_mark_hides_no_row(listed, cli):
    Path("a.csv").write_text(f'title,url\n"Shut,{A.url}\nFake,{B.url}\nUp 5",{C.url}\n')
    assert column(check(cli, "a.csv", "-o", "a.csv"), "decision") == ["keep", "drop", "keep"]
    assert Path("a.csv").read_text() == f'title,url\n"Shut,{A.url}\nUp 5",{C.url}\n'


def test_a_saved_page_is_one_item_and_its_links_are_not_followed(listed, cli, web):
    (article,) = make_articles("site1.test", "fake", 1)
    related = f'<aside><a href="http://other.test{article.path}">{A.title}</a></aside></body>'
    page = article_page(article, f'<link rel="canonical" href="{B.url}">').replace("</body>", related)
    Path("saved").mkdir()
    Path("saved/a.html").write_text(page)
    Path("saved/b.html").write_text(html_page("Empty", ""))
    assert [(r["title"], r["decision"]) for r in check(cli, "saved/a.html")] == [(article.title, "drop")]
    assert column(check(cli, "saved"), "decision") == ["drop", "review"]
    assert not web.asked and not rows(listed, origin="check")


def test_people_get_a_table_and_a_count(listed, cli):
    said = cli("check", A.url, B.url).output
    assert "site1.test is on our list" in said and "1 to keep, 0 to review, 1 to drop." in said


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["digest.md"], "There is no file digest.md"),
        (["notes.csv"], "no column called url or text"),
        (["empty.txt"], "empty.txt is empty"),
        (["empty.csv"], "empty.csv is empty"),
        (["long.md"], "100,000 lines at most"),
        (["story.pdf"], "Save it as HTML, text or .eml"),
        (["a.mjml", "-o", "clean.mjml"], "Export it as HTML"),
        (["template.html", "-o", "clean.html"], "No links to stories"),
        (["long.html"], "more HTML tags than the limit"),
        (["picture.png"], "not a text file"),
        ([A.url, "-o", "clean.md"], "Only one digest"),
        (["urls.txt", "-o", "nowhere/clean.txt"], "folder does not exist"),
    ],
)
def test_bad_input_is_refused_before_any_request(cli, web, args, message):
    Path("notes.csv").write_text("name,size\na,1\n")
    Path("a.mjml").write_text(f'<mjml><mj-button href="{B.url}">{B.title}</mj-button></mjml>')
    Path("template.html").write_text('<p><a href="{{ url }}">{{ title }}</a></p>')
    Path("empty.csv").write_text("")
    Path("long.md").write_text(f"See [this]({A.url})" + "\n" * 100_001)
    Path("story.pdf").write_text("%PDF-1.4")
    Path("long.html").write_text("<br>" * 500_001)
    Path("empty.txt").write_text("\n")
    Path("picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    Path("urls.txt").write_text(A.url)
    done = cli("check", *args)
    assert (
        done.exit_code == 1 and message in done.output and not web.asked and not list(Path().glob("clean*"))
    )


def test_a_frame_or_a_column_of_urls_can_be_checked(trained):
    frame = newssift.search(limit=3)
    assert list(newssift.check(frame.url).article_id) == list(frame.id)
    assert list(newssift.check(frame[["title", "text"]]).fake_probability.notna()) == [True] * 3


def test_a_url_without_a_scheme_is_also_tried_over_http(cli, web):
    bare, secure = make_articles("plain.test", "reputable", 2)
    for article in (bare, secure):
        web.serve(f"http://plain.test{article.path}", article_page(article))
    results = check(cli, stdin=f"plain.test{bare.path}\nhttps://plain.test{secure.path}\n")
    assert column(results, "article_id") == [1, None]
    assert results[0]["url"] == f"http://plain.test{bare.path}"
