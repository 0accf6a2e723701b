"""The real server, in real Chromium."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import add, made_up, rows, wait_for
from web_support import HOSTILE, add_scored, serving

import newssift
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


@pytest.fixture
def colleague(browser, address):
    with browser.new_context(base_url=address) as context:
        yield context.new_page()


@pytest.fixture
def queued(workspace):
    """The ids of two batches and a half, in the queue's order."""
    return add_scored(workspace, "new.test", *(0.5 + n / 200 for n in range(2 * BATCH + 5)))


def shown(page):
    return [int(card.get_attribute("id")[1:]) for card in page.locator(".queue > li").all()]


def marked(page):
    return page.locator(".queue > li[aria-current]")


def press(page, key, outcome="Saved"):
    page.evaluate("document.querySelector('#status').textContent = ''")
    page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(outcome)


def test_the_queue_works_from_the_keyboard_with_undo(page, workspace, queued):
    page.goto("/review")
    cards = page.locator(".queue > li")
    press(page, "f")
    page.keyboard.press("j")
    press(page, "r")
    expect(cards.nth(3)).to_be_focused()
    expect(cards.first).to_contain_text("Drop")
    expect(page.locator("#left")).to_have_text(str(len(queued) - 2))
    assert reviews(workspace) == {queued[0]: "fake", queued[2]: "reputable"}

    press(page, "u", "Undone")
    expect(cards.nth(2)).to_be_focused()
    assert reviews(workspace) == {queued[0]: "fake"}

    for key in "j" * (BATCH - 3) + "r":
        page.keyboard.press(key)
    expect(marked(page)).to_have_id(f"a{queued[BATCH]}")
    page.keyboard.press("u")
    page.wait_for_url(f"/articles/{queued[BATCH - 1]}")
    assert reviews(workspace) == {queued[0]: "fake"}


def test_two_reviewers_get_different_articles_and_paging_skips_none(page, colleague, queued):
    page.goto("/review")
    colleague.goto("/review")
    assert (shown(page), shown(colleague)) == (queued[:BATCH], queued[BATCH : 2 * BATCH])
    newssift.review(queued[:3], "fake")  # which would shift an offset
    page.get_by_role("button", name="Next batch").click()
    expect(marked(page)).to_have_id(f"a{queued[2 * BATCH]}")


def test_neither_a_key_nor_undo_overwrites_a_colleague_s_review(page, colleague, workspace, queued):
    page.goto("/review")
    press(page, "f")
    for article_id in queued[:2]:
        colleague.goto(f"/articles/{article_id}")
        colleague.get_by_role("button", name="Reputable").click()
        expect(colleague.get_by_role("button", name="Withdraw")).to_be_visible()
    for key in "fu":
        press(page, key, "somebody else reviewed it as reputable")
    assert reviews(workspace) == dict.fromkeys(queued[:2], "reputable")


@pytest.mark.parametrize("detour", ["back", "reload", "scroll"])
def test_a_key_labels_only_the_marked_article_in_view(page, workspace, queued, detour):
    page.goto("/review")
    for key in "jjjj":
        page.keyboard.press(key)
    if detour == "back":
        page.keyboard.press("o")
        page.wait_for_url(f"/articles/{queued[4]}")
        page.go_back()
    elif detour == "reload":
        page.reload()
    else:
        page.evaluate("scrollTo(0, 0)")
    expected = queued[0 if detour == "scroll" else 4]
    expect(marked(page)).to_have_id(f"a{expected}")
    expect(marked(page)).to_be_in_viewport(ratio=0.5)
    press(page, "f")
    assert reviews(workspace) == {expected: "fake"}


def test_a_double_click_or_a_second_press_during_a_slow_save_labels_one_article(page, workspace, queued):
    page.goto("/review")
    page.get_by_role("button", name="Fake").first.dblclick(delay=220)
    expect(marked(page)).to_have_id(f"a{queued[1]}")
    with workspace.db.write():  # which holds the save up
        press(page, "r", "Saving")
        page.keyboard.press("r")
    expect(marked(page)).to_have_id(f"a{queued[2]}")
    assert reviews(workspace) == {queued[0]: "fake", queued[1]: "reputable"}


def test_undo_goes_on_past_a_forgotten_article(page, workspace):
    [kept], _, _ = (add_scored(workspace, f"site{n}.test", 0.5 + n / 100) for n in range(3))
    page.goto("/review")
    press(page, "f")
    press(page, "f")
    newssift.forget(site="site1.test")
    press(page, "u", "forgotten")
    assert reviews(workspace) == {kept: "fake"}
    press(page, "u", "Undone")
    assert reviews(workspace) == {}


def test_the_search_form_matches_its_results_after_back_and_keeps_what_was_typed(page, workspace):
    add(workspace, made_up("paper.test"))
    words = page.get_by_label("Words to search for")
    page.goto("/?q=zeppelin&since=7d")
    words.fill("submarine")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url(re.compile(r"q=submarine.*since=7d"))
    page.go_back()
    expect(words).to_have_value("zeppelin")
    page.get_by_label("Published from").fill("soon")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Published from")).to_have_accessible_description(re.compile("must be a date"))
    expect(words).to_have_value("zeppelin")


def test_check_shows_the_present_decision_after_back_and_keeps_too_long_a_list(page, workspace):
    [article] = made_up("new.test")
    add(workspace, [article])
    box, button = page.get_by_label("Paste URLs"), page.get_by_role("button", name="Check")
    page.goto("/check")
    box.fill(many := f"{article.url}\n" * 100 + article.url)
    button.click()
    expect(box).to_have_accessible_description(re.compile("100 items at a time"))
    expect(box).to_have_value(many)
    box.fill(article.url)
    button.click()
    page.get_by_role("link", name=article.title).click()
    page.get_by_role("button", name="Fake").click()
    expect(page.get_by_role("button", name="Withdraw")).to_be_visible()
    while "/check/" not in page.url:
        page.go_back()
    expect(page.locator(".badge")).to_contain_text("Drop")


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
        "/trends",
        "/trends/copying",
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
