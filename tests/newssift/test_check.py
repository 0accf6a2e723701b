import gzip
import json
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path

import pandas as pd
import pytest
from newsletters import STORIES, TRACKED, google, html_newsletter, safe_link, text_newsletter
from support import TRAINING_LIST, add, made_up, rows, write_list

import newssift
from classifier.versions.active import load_scorer
from corpus.articles.store import set_review
from newssift.api.check import check_text, check_urls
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
    assert check_text(sober.text, sober.title, workspace=trained).decision == "keep"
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
    assert asked == {A.url, B.url, C.url, *(f"{TRACKED}{n}" for n in range(4))}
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
        "a b",
    ]
    results = check_urls(urls)
    assert [result.decision for result in results] == ["keep", "drop", "review", "review", "review", "review"]
    assert "robots.txt" in results[2].reason
    assert not [url for url in web.urls_asked() if "google" in url or "outlook" in url or "//a.test" in url]


def test_a_feed_s_url_stands_for_its_items_but_among_other_links_gets_advice(workspace, web):
    web.serve("http://site0.test/feed", FORMS["news.rss"](STORIES), content_type="application/rss+xml")
    assert "save it and name the file" in check_urls(["http://site0.test/feed"])[0].reason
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
    for name in ("a.parquet", "a.jsonl.gz", "a.json"):
        assert newssift.check(name, output=name).decision.tolist() == ["keep", "drop"]
    assert pd.read_parquet("a.parquet").to_dict("records") == given[:1]
    assert gzip.decompress(Path("a.jsonl.gz").read_bytes()).decode() == jsonl(given[0])
    assert json.loads(Path("a.json").read_text())["items"] == given[:1]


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
        (["long.html"], "more HTML tags than the limit"),
        (["picture.png"], "not a text file"),
        ([A.url, "-o", "clean.md"], "Only one digest"),
        (["urls.txt", "-o", "nowhere/clean.txt"], "folder does not exist"),
    ],
)
def test_bad_input_is_refused_before_any_request(cli, web, args, message):
    Path("notes.csv").write_text("name,size\na,1\n")
    Path("empty.csv").write_text("")
    Path("long.md").write_text(f"See [this]({A.url})" + "\n" * 100_001)
    Path("story.pdf").write_text("%PDF-1.4")
    Path("long.html").write_text("<br>" * 500_001)
    Path("empty.txt").write_text("\n")
    Path("picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    Path("urls.txt").write_text(A.url)
    done = cli("check", *args)
    assert done.exit_code == 1 and message in done.output and not web.asked


def test_a_frame_or_a_column_of_urls_can_be_checked(trained):
    frame = newssift.search(limit=3)
    assert list(newssift.check(frame.url).article_id) == list(frame.id)
    assert list(newssift.check(frame[["title", "text"]]).fake_probability.notna()) == [True] * 3
