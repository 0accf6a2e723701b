"""What each page says, and what it refuses."""

import socket
from threading import Event

import pytest
from lxml import html
from support import TRAINING_LIST, add, made_up, rows, wait_for, write_list
from web_support import add_scored

from classifier.versions.retrain import retrain
from corpus.crawl_state.health import Health, save_health
from corpus.models import versions
from corpus.rejections import Problem
from corpus.utils.dates import now
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import publish
from newssift.web.app import create_app
from newssift.web.state import BackgroundCache

OWN = {"Origin": "http://localhost"}


@pytest.fixture
def client(workspace):
    return create_app(workspace).test_client()


def words(response, status=200):
    assert response.status_code == status, response.text
    return " ".join(html.fromstring(response.text).text_content().split())


def find(response, path):
    return html.fromstring(response.text).xpath(path)


def listed_ids(response):
    return [int(link.rpartition("/")[2]) for link in find(response, "//h2/a/@href")]


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("/", "scrapy crawl news"),
        ("/review", "scrapy crawl news"),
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
    assert "Copies on other sites mirror.test" in words(page)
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
    page = client.post("/check", data={"item": text}, headers=OWN)
    assert "like fake" in words(page) and find(page, "//div[@class='prose']//mark")
    assert len(rows(trained)) == before
    assert "Too short" in words(client.post("/check", data={"item": "Hello there."}, headers=OWN))


def test_urls_are_fetched_and_stored_for_review(trained, client, web):
    [article] = make_articles("new.test", "reputable", 1)
    publish(web, "http://new.test", [article])
    urls = f"http://new.test{article.path}\r\nhttp://fake0.test/gone"
    page = client.post("/check", data={"item": urls}, headers=OWN)
    assert listed_ids(page) == [row["id"] for row in rows(trained, site="new.test")] != []
    assert find(page, "//span[contains(@class, 'badge')]/@class") == ["badge keep", "badge drop"]


def test_a_review_is_recorded_and_withdrawn_without_scripts(client, workspace):
    [article_id] = add_scored(workspace, "new.test", 0.5)
    for review, decision in (("fake", "drop"), ("reputable", "keep"), ("none", "review")):
        answer = client.post(f"/articles/{article_id}/review", data={"review": review}, headers=OWN)
        assert (answer.status_code, answer.location) == (303, f"/articles/{article_id}")
        assert rows(workspace)[0]["decision"] == decision


def test_list_edits_show_at_once_and_a_broken_list_is_explained(client, workspace):
    add(workspace, made_up("fake0.test"))
    workspace.list_path.write_text("faek:\n  - fake0.test\n")
    assert "line 1: unknown key 'faek'. Did you mean 'fake'?" in words(client.get("/"), 503)
    with client.get("/static/style.css") as stylesheet:
        assert stylesheet.status_code == 200
    workspace.list_path.write_text(TRAINING_LIST)
    assert "fake0.test (listed as fake)" in words(client.get("/"))


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/?page=0", 400, "“page” must be a whole number"),
        ("/?page=²", 400, "“page” must be a whole number"),
        ("/?min_score=nan", 400, "“min_score” must be a number from 0 to 1"),
        ("/?since=soon", 400, "“since” must be a date"),
        ("/?until=9999-12-31", 400, "“until” must be a date"),
        ("/?verdict=true", 400, "must be one of: fake, reputable, unsure"),
        ("/?q=-only", 400, "at least one word"),
        ("/?q=" + "a" * 3000, 400, "2,000 characters at most"),
        ("/review?skip=-1", 400, "“skip” must be a whole number"),
        ("/sites?section=x", 400, "must be one of"),
        ("/model?version=1e3", 400, "“version” must be a whole number"),
        ("/articles/7", 404, "There is no article 7"),
        ("/articles/" + "9" * 30, 404, "There is no such page"),
        ("/articles/7/review?review=fake", 405, "not allowed"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_gets_a_message(client, path, status, message):
    assert message in words(client.get(path), status)


@pytest.mark.parametrize(
    ("path", "form", "status", "message"),
    [
        ("/check", {"item": " "}, 400, "Paste a URL or a text"),
        ("/check", {"item": "http://new.test/a\n" * 21}, 400, "20 URLs at a time"),
        ("/check", {"item": "a" * 3_000_000}, 413, "newssift check FILE"),
        ("/articles/7/review", {}, 400, "“review” must be one of"),
        ("/articles/7/review", {"review": "fake"}, 404, "There is no article 7"),
    ],
)
def test_a_bad_form_gets_a_message(client, web, path, form, status, message):
    assert message in words(client.post(path, data=form, headers=OWN), status)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:81"},
        OWN | {"Sec-Fetch-Site": "same-site"},
        OWN | {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_origins_cannot_write(client, workspace, headers):
    add_scored(workspace, "new.test", 0.5)
    for path in ("/articles/1/review", "/check"):
        assert client.post(path, data={"review": "fake", "item": "a b"}, headers=headers).status_code == 403
    assert rows(workspace)[0]["label"] is None


@pytest.mark.parametrize("host", ["rebound.test", "localhost.rebound.test:8765", "127.0.0.1.test"])
@pytest.mark.parametrize("path", ["/", "/static/style.css", "/missing"])
def test_a_rebound_name_gets_nothing(client, host, path):
    answer = client.get(path, headers={"Host": host})
    assert answer.status_code == 400 and answer.text.startswith("newssift answers only as")


@pytest.mark.parametrize("path", ["/", "/missing"])
def test_every_answer_forbids_inline_scripts_and_framing(client, path):
    policy = client.get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_only_http_links_are_made_and_they_send_no_referrer(client, workspace):
    good, bad = made_up("new.test", count=2)
    bad.url, bad.title = "javascript:alert(1)", "txt.\u202eexe"
    ids = add(workspace, [good, bad])
    first, second = (client.get(f"/articles/{id_}") for id_ in ids)
    assert find(first, "//a[contains(@rel, 'noreferrer')]/@href") == [good.url]
    assert "javascript:" not in second.text and "\u202e" not in second.text


def test_a_port_in_use_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 1 and "in use. Choose another with --port" in result.output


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
