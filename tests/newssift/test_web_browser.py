"""The real server, in real Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import add, made_up, rows, wait_for
from web_support import HOSTILE, add_scored, serving

from classifier.versions.retrain import retrain
from corpus.models.versions import active_version
from newssift.web.html_report import write_report
from newssift.web.views.review import BATCH

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def address(workspace):
    with serving() as origin:
        yield origin


@pytest.fixture
def page(browser, address):
    """Fails the test on a script's error, a breach of the content policy, or a request to elsewhere."""
    faults = []
    with browser.new_context(base_url=address) as context:
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        opened.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        yield opened
    assert not faults


def reviews(workspace):
    return {row["id"]: row["label"] for row in rows(workspace) if row["label_source"] == "review"}


def test_the_queue_works_from_the_keyboard_with_undo(page, workspace):
    ids = add_scored(workspace, "new.test", *(0.5 + n / 100 for n in range(BATCH + 2)))
    page.goto("/review")
    cards = page.locator(".queue > li")
    for key in "fjr":  # faster than the answers come
        page.keyboard.press(key)
    expect(cards.nth(3)).to_be_focused()
    expect(cards.first).to_contain_text("Drop")
    assert reviews(workspace) == {ids[0]: "fake", ids[2]: "reputable"}

    page.keyboard.press("u")
    expect(cards.nth(2)).to_be_focused()
    assert reviews(workspace) == {ids[0]: "fake"}

    for key in "j" * (BATCH - 3) + "r":
        page.keyboard.press(key)
    page.wait_for_url(f"/review?skip={BATCH - 2}")
    expect(cards.first.locator("h2 a")).to_have_attribute("href", f"/articles/{ids[BATCH]}")

    page.keyboard.press("u")
    page.wait_for_url(f"/articles/{ids[BATCH - 1]}")
    assert reviews(workspace) == {ids[0]: "fake"}


def test_a_review_that_was_not_saved_says_so(page, workspace):
    add_scored(workspace, "new.test", 0.5)
    page.goto("/review")
    workspace.list_path.write_text("fake: [")
    page.get_by_role("button", name="Fake").click()
    expect(page.get_by_role("status")).to_contain_text("Not saved")
    assert reviews(workspace) == {}


def test_hostile_text_stays_text_and_every_page_fits_a_phone(trained, page):
    [article] = made_up("new.test", "fake")
    article.title = article.authors = HOSTILE + "w" * 80
    article.text = f"{HOSTILE} zeppelin\n{article.text}"
    [article_id] = add(trained, [article])
    retrain(trained)
    page.set_viewport_size({"width": 360, "height": 700})

    page.goto("/")
    page.get_by_label("Words to search for").fill("zeppelin")
    page.keyboard.press("Enter")
    page.get_by_role("link", name=HOSTILE).click()
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    page.get_by_role("button", name="Fake").click()
    assert wait_for(lambda: reviews(trained)) == {article_id: "fake"}

    page.goto("/check")
    page.get_by_label("Paste URLs").fill(f"</textarea>{article.text}")
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".prose")).to_contain_text(HOSTILE)

    for path in (
        "/?site=new.test",
        f"/articles/{article_id}",
        "/review",
        "/sites",
        "/sites/suggestions",
        "/model",
    ):
        assert page.goto(path).ok
        assert page.locator("main script, main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_another_site_can_neither_review_nor_frame(browser, address, workspace, web):
    add_scored(workspace, "new.test", 0.5)
    form = f'<form method="post" action="{address}/articles/1/review"><button name="review" value="fake">Go'
    web.serve(f"{web.origin}/", f'<iframe src="{address}/review"></iframe>{form}')
    with browser.new_context() as context:
        other = context.new_page()
        other.goto(web.origin)
        assert other.frames[1].locator(".queue").count() == 0
        other.get_by_role("button").click()
        expect(other.locator("main")).to_contain_text("nothing was changed")
    assert reviews(workspace) == {}


def test_the_report_is_one_styled_file(trained, browser, folder):
    figures = active_version(trained.db).figures
    figures["fake_words"][0]["word"] = HOSTILE
    write_report(
        {"results": [{"model": HOSTILE, "figures": figures}], "notes": [HOSTILE]}, folder / "report.html"
    )
    requested = []
    with browser.new_context() as context:
        report = context.new_page()
        report.on("request", lambda sent: requested.append(sent.url))
        report.goto((folder / "report.html").as_uri())
        expect(report.get_by_role("img", name="ROC curve")).to_be_visible()
        expect(report.locator(".tiles").first).to_have_css("display", "grid")
        expect(report.locator("h2")).to_contain_text(HOSTILE)
        assert report.locator("script, img").count() == 0
    assert len(requested) == 1
