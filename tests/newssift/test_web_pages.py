"""What each page says."""

import socket
from io import BytesIO
from threading import Event

import pytest
from lxml import etree
from newsletters import STORIES, html_newsletter
from support import TRAINING_LIST, add, made_up, rows, wait_for, write_list
from web_support import OWN, add_scored, find, words

from classifier.versions.retrain import retrain
from corpus.crawl_state.health import Health, save_health
from corpus.models import versions
from corpus.rejections import Problem
from corpus.utils.dates import now
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import publish
from newssift.web.app import create_app
from newssift.web.state import BackgroundCache


def checked(client, **form):
    address = client.post("/check", data=form, headers=OWN).location
    return wait_for(lambda: page if "<progress" not in (page := client.get(address)).text else None)


def submit(client, page, review):
    """Press a button of the page's first review form."""
    form = find(page, "//form[.//button[@name='review']]")[0]
    return client.post(form.action, data=dict(form.form_values(), review=review), headers=OWN)


def listed_ids(response):
    return [int(link.rpartition("/")[2]) for link in find(response, "//h2/a/@href")]


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("/", "scrapy crawl news"),
        ("/review", "scrapy crawl news"),
        ("/check", "scrapy crawl news"),
        ("/sites", "scrapy crawl news"),
        ("/sites", "newssift blacklist import"),
        ("/sites/suggestions", "watch:"),
        ("/model", "newssift train"),
    ],
)
def test_an_empty_workspace_says_what_to_do_next(client, path, advice):
    assert wait_for(lambda: advice in words(client.get(path)), 10)


def test_a_queue_with_everything_settled_says_so(client, workspace):
    write_list(fake=["fake.test"])
    add(workspace, made_up("fake.test"))
    assert "Nothing to review" in words(client.get("/review"))


@pytest.mark.usefixtures("each_database")
def test_articles_are_searched_filtered_and_paged(client, workspace):
    [low], [high] = add_scored(workspace, "new.test", 0.02), add_scored(workspace, "loud.test", 0.9)
    articles = made_up("paper.test", count=30)
    articles[3].text += "\nA zeppelin landed."
    ids = add(workspace, articles)
    assert listed_ids(client.get("/?q=zeppelin")) == [ids[3]]
    assert listed_ids(client.get("/?min_score=0,5")) == [high]
    assert listed_ids(client.get("/?decision=KEEP&site=new.test&label=")) == [low]
    first = client.get("/?site=paper.test")
    second = client.get("/" + find(first, "//a[@rel='next']/@href")[0])
    assert listed_ids(first) + listed_ids(second) == ids[::-1]
    assert not find(second, "//a[@rel='next']")
    day = articles[0].published_at.date()
    assert ids[3] in listed_ids(client.get(f"/?q=zeppelin&since={day}&until={day}"))
    assert "No article matches" in words(client.get("/?q=submarine"))


@pytest.mark.usefixtures("each_database")
def test_an_article_shows_evidence_ratings_copies_and_revisions(trained, client):
    [article] = made_up("new.test", "fake")
    [article_id] = add(trained, [article], requested_url=article.url)
    article.text += "\nA correction was added."
    add(trained, [article], requested_url=article.url)
    article.site, article.url = "mirror.test", "http://mirror.test/copy"
    add(trained, [article])
    retrain(trained)

    page = client.get(f"/articles/{article_id}")
    assert find(page, "//div[@class='prose']//mark[@class='fake']")
    assert [p.text_content() for p in find(page, "//div[@class='prose']//p")] == article.text.split("\n")
    ratings = [int(rating) for rating in find(page, "//span[contains(@class, 'rating')]/text()")]
    assert len(ratings) == len(article.text.split("\n")) and all(1 <= rating <= 10 for rating in ratings)
    assert find(page, "//ins/text()") == ["A correction was added."]
    assert "mirror.test" in words(page) and "The whole story" in words(page)
    assert "not whether it is true" in words(page)
    for path in ("/", "/review", "/sites", "/sites/suggestions", "/model"):
        assert client.get(path).status_code == 200


def test_evidence_is_from_the_version_that_gave_the_score_while_that_is_kept(trained, monkeypatch):
    def page():
        return words(create_app(trained).test_client().get("/articles/1"))

    monkeypatch.setattr("classifier.versions.retrain.renew_due", lambda *_: 0)  # as for an old article
    retrain(trained, "logistic")
    assert "Model 1 gave it." in page()
    monkeypatch.setattr(versions, "KEPT_ARRAYS", 1)
    retrain(trained, "naive-bayes")
    assert "Model 1 gave it, and is no longer kept, so the marks and ratings are model 3's" in page()


def test_the_model_page_charts_each_version(trained, client):
    retrain(trained, "embedding")
    shared = {"Confusion matrix", "Calibration", "ROC curve", "Most like fake sites", "Figures by version"}
    embedding = {"Loss in training", "Accuracy in training", "Map of words"}
    assert shared | embedding <= set(find(client.get("/model"), "//h3/text()"))
    assert (shared | embedding) & set(find(client.get("/model?version=1"), "//h3/text()")) == shared
    assert "no model 9" in words(client.get("/model?version=9"), 404)


def test_sites_show_health_scores_and_suggestions(client, workspace):
    write_list(reputable=["paper.test"], watch=["new.test"])
    add_scored(workspace, "new.test", *(0.9 + n / 200 for n in range(12)))
    with workspace.db.write() as connection:
        save_health(
            connection, Health("paper.test", problem=Problem.MOVED, detail="moved.test", visited_at=now())
        )
    assert "new.test watch 12 stored 0.96" in words(client.get("/sites"))
    assert "moved to moved.test If that is the same outlet, run" in words(client.get("/sites"))
    assert wait_for(lambda: "new.test List as fake." in words(client.get("/sites/suggestions")), 10)


def test_slow_work_does_not_hold_a_page_up_and_is_done_once():
    finish, calls = Event(), []
    slow = BackgroundCache(lambda: calls.append(1) or finish.wait(10))
    assert slow.answer() is None and slow.answer() is None
    finish.set()
    assert wait_for(slow.answer).value is True
    assert slow.answer().value is True and calls == [1]


def test_a_pasted_text_is_scored_and_marked_but_not_stored(trained, client):
    before = len(rows(trained))
    text = made_up("new.test", "fake")[0].text.replace("\n", "\r\n")
    page = checked(client, item=text, headline="Zeppelins return")
    assert find(page, "//h2[contains(@class, 'headline')]/text()") == ["Zeppelins return"]
    assert "like fake" in words(page) and find(page, "//div[@class='prose']//mark")
    assert len(rows(trained)) == before
    assert "Too short" in words(checked(client, item="Hello there."))


def test_urls_are_fetched_and_stored_for_review(trained, client, web):
    [article] = make_articles("new.test", "reputable", 1)
    publish(web, "http://new.test", [article])
    urls = f"http://new.test{article.path}\r\nhttp://fake0.test/gone"
    page = checked(client, item=urls)
    assert listed_ids(page) == [row["id"] for row in rows(trained, site="new.test")] != []
    assert find(page, "//span[contains(@class, 'badge')]/@class") == ["badge keep", "badge drop"]


def test_a_review_is_recorded_and_withdrawn_without_scripts(client, workspace):
    [article_id] = add_scored(workspace, "new.test", 0.5)
    for review, decision in (("fake", "drop"), ("reputable", "keep"), ("none", "review")):
        answer = submit(client, client.get(f"/articles/{article_id}"), review)
        assert (answer.status_code, answer.location) == (303, f"/articles/{article_id}")
        assert rows(workspace)[0]["decision"] == decision


@pytest.mark.usefixtures("each_database")
def test_a_stale_page_neither_overwrites_nor_withdraws_a_review(client, workspace):
    [article_id] = add_scored(workspace, "new.test", 0.5)
    unreviewed = client.get(f"/articles/{article_id}")
    submit(client, unreviewed, "fake")
    assert "Somebody reviewed this as fake" in words(submit(client, unreviewed, "reputable"), 409)
    reviewed = client.get(f"/articles/{article_id}")
    submit(client, reviewed, "reputable")
    assert submit(client, reviewed, "none").status_code == 409
    assert rows(workspace)[0]["label"] == "reputable"
    assert listed_ids(client.get("/?reviewed=yes")) == [article_id] and not listed_ids(
        client.get("/?reviewed=no")
    )
    assert "reviewed as reputable on" in words(client.get("/?reviewed=yes"))


def test_a_batch_that_is_left_alone_goes_to_others(workspace, monkeypatch):
    ids = add_scored(workspace, "new.test", 0.5, 0.6)
    app = create_app(workspace)
    first, second, third = (app.test_client() for _ in range(3))
    assert listed_ids(first.get("/review")) == ids and "Another reviewer" in words(second.get("/review"))
    assert listed_ids(second.post("/review", data={"take": ""}, headers=OWN, follow_redirects=True)) == ids
    monkeypatch.setattr("newssift.web.reviewers.HOLD_SECONDS", 0)
    assert listed_ids(third.get("/review")) == ids


@pytest.mark.parametrize(
    "each",
    ["- {url}\n", "• {url}\n", "{n}. {url}\n", "{n}) {bare}\n", "{url}, ", "[{url}]\n", "({url}) ",
     "<{url}>\n",
     "Ferry fares rise: {url}\n", "Ferry fares rise\n{url}\n\n", "[Ferry fares]({url})\n", "[{n}] {url}\n"],
)  # fmt: skip
@pytest.mark.parametrize("count", [1, 3])
def test_pasted_urls_are_read_however_they_are_listed(client, each, count):
    write_list(fake=["{site: fake.test, crawl: false}"])
    paths = [f"fake.test/news/{n}" for n in range(count)]
    typed = "".join(each.format(url=f"https://{path}", bare=path, n=n) for n, path in enumerate(paths, 1))
    assert find(checked(client, item=typed), "//p[@class='meta']/a/@href") == [f"https://{p}" for p in paths]


def test_an_upload_comes_back_cleaned_by_the_list_and_by_reviews_of_unfetched_items(client, web):
    write_list(fake=["site1.test"], reputable=["site0.test", "site3.test"])
    content = html_newsletter("list", STORIES).encode()
    page = checked(client, file=(BytesIO(content), "monday.html"))
    plain, strict = find(page, "//a[contains(@href, 'cleaned')]/@href")
    first, _, unfetched, last = STORIES
    assert client.get(plain).text == html_newsletter("list", [first, unfetched, last])
    assert client.get(strict).text == html_newsletter("list", [first, last])
    asked = len(web.asked)
    assert "leaves out 2 of 4" in words(client.get(submit(client, page, "fake").location))
    cleaned = client.get(plain)
    assert cleaned.text == html_newsletter("list", [first, last]) and len(web.asked) == asked
    assert cleaned.headers["Content-Disposition"] == "attachment; filename=clean-monday.html"
    refused = client.post("/check", data={"file": (BytesIO(b"<mjml></mjml>"), "a.mjml")}, headers=OWN)
    assert "Export it as HTML" in find(refused, "//p[@id='file-fault']")[0].text


@pytest.mark.usefixtures("each_database")
def test_sites_are_offered_and_taken_in_any_spelling_and_a_search_is_a_feed(client, workspace):
    write_list(reputable=["{site: paper.test, also: [papier.test]}"])
    client.get("/")
    [paper], [blog] = (made_up(site) for site in ("paper.test", "blog.test"))
    ids = add(workspace, [paper, blog, *made_up("other.test")])
    assert find(client.get("/"), "//datalist/option/@value") == ["blog.test", "other.test", "paper.test"]
    for typed in ("WWW.Paper.test/", paper.url, "m.paper.test", "papier.test"):
        assert listed_ids(client.get("/", query_string={"site": typed})) == ids[:1]
        assert "paper.test reputable" in words(client.get("/sites", query_string={"q": typed}))
    for query in (f"site=paper.test&site={blog.url}", "site=paper.test,+blog.test"):
        page = client.get(f"/?{query}")
        assert "2 articles match" in words(page)
        feed = client.get(find(page, "//link[@rel='alternate']/@href")[0])
        assert feed.mimetype == "application/atom+xml"
        links = etree.fromstring(feed.data).findall("{*}entry/{*}link")
        assert {link.get("href") for link in links} == {paper.url, blog.url}


def test_a_hanging_site_is_given_up_on_shows_progress_and_holds_up_no_page(client, web, monkeypatch):
    monkeypatch.setattr("newssift.web.checks.FETCH_SECONDS", 3)
    monkeypatch.setattr("newssift.web.checks.MOST_RUNNING", 1)
    with socket.create_server(("127.0.0.1", 0)) as hanging:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{hanging.getsockname()[1]}")
        urls = "".join(f"http://slow.test/news/{n}\n" for n in range(20))
        (address,) = {client.post("/check", data={"item": urls}, headers=OWN).location for _ in range(10)}
        assert "Fetched 0 of 20 items" in words(client.get(address)) and client.get("/").status_code == 200
        another = client.post("/check", data={"item": "http://slow.test/news/other"}, headers=OWN)
        assert "Try again in a minute" in words(another, 400)
        assert wait_for(lambda: words(client.get(address)).count("could not be fetched in time")) == 20


def test_matches_are_counted_up_to_a_bound(client, workspace, monkeypatch):
    add(workspace, made_up("paper.test", count=30))
    assert "30 articles match" in words(client.get("/?page=2"))
    monkeypatch.setattr("newssift.web.views.articles.MOST_COUNTED", 26)
    assert "More than 26 articles match" in words(client.get("/"))


def test_a_corpus_with_no_articles_or_no_model_says_so_plainly(client, workspace):
    write_list(fake=["fake.test"])
    assert "Run scrapy crawl news" in words(client.get("/sites"))
    [article_id] = add(workspace, made_up("new.test"))
    assert find(client.get(f"/articles/{article_id}"), "//p[@class='figure']/text()") == ["Not scored"]
    assert all(
        term in words(client.get("/")) for term in ("The verdict is", "The label is", "“Flagged” means")
    )


def test_list_edits_show_at_once_and_a_broken_list_is_explained(client, workspace):
    add(workspace, made_up("fake0.test"))
    workspace.list_path.write_text("faek:\n  - fake0.test\n")
    assert "line 1: unknown key 'faek'. Did you mean 'fake'?" in words(client.get("/"), 503)
    with client.get("/static/style.css") as stylesheet:
        assert stylesheet.status_code == 200
    workspace.list_path.write_text(TRAINING_LIST)
    assert "fake0.test (listed as fake)" in words(client.get("/"))


def test_a_sites_page_gives_its_evidence_and_edits_the_list(client, workspace):
    workspace.list_path.write_text("# Ours\nfake:\n  - old.test  # since May\n")
    add_scored(workspace, "new.test", *(0.9 + n / 200 for n in range(12)))
    said = words(client.get("/site?name=new.test"))
    assert "12 of its 12 recent articles" in said and "Suggested: list as fake" in said
    assert client.post("/site?name=new.test", data={"section": "fake"}).status_code == 403
    for section, listed in (
        ("watch", "Listed under watch"),
        ("fake", "Listed under fake"),
        ("unlisted", "Not listed"),
    ):
        page = client.post(
            "/site?name=new.test", data={"section": section}, headers=OWN, follow_redirects=True
        )
        assert listed in words(page)
    assert workspace.list_path.read_text().startswith("# Ours\nfake:\n  - old.test  # since May\n")
    assert "new.test" not in workspace.list_path.read_text()
