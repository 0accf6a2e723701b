"""Text that readers see only after a click, or through a shadow root. Every page here is made up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_pages import ARTICLE_HEAD, LINES, TITLE, json_ld, page, paragraphs, read, story

from corpus.rejections import Rejection

START, REST = paragraphs(LINES[:3]), paragraphs(LINES[3:])
BUTTON = "<button>Read more</button>"
SPAM = "<p>Cheap watches and quick loans are on offer from our partners at all hours of the day.</p>" * 3


def lines_of(body):
    return read(story(body, ARTICLE_HEAD)).text.split("\n")


@pytest.mark.parametrize("shown", [1, 3, 11])
@pytest.mark.parametrize("hiding", ["hidden", 'style="display: none"', 'aria-hidden="true"'])
@pytest.mark.parametrize(
    "form",
    [
        "{start}<button>Read more</button><div {hiding}>{rest}</div>",
        '{start}<div class="read-more-content" {hiding}>{rest}</div>',
        '{start}<div id="more" {hiding}>{rest}</div>',
        '{start}<div {hiding}>{rest}</div><div class="ad"></div><p><a href="#">Weiterlesen</a></p>',
        '<div>{start}</div><button aria-controls="b">Lue lisää</button><div id="b" {hiding}>{rest}</div>',
        '<div class="entry-content">{start}<div {hiding}>{rest}</div></div><button>Show more</button>',
    ],
    ids=["button", "class", "id", "link after", "button names it", "button after the body"],
)
def test_the_rest_behind_read_more_is_kept(form, hiding, shown):
    body = form.format(start=paragraphs(LINES[:shown]), rest=paragraphs(LINES[shown:]), hiding=hiding)
    assert lines_of(body) == LINES


WHOLE = {
    "hidden by a style sheet": f'{START}{BUTTON}<div class="read-more">{REST}</div>',
    "within a paragraph": (
        f'{paragraphs(LINES[:11])}<p>{LINES[11][:60]}<span class="more hidden">{LINES[11][60:]}</span></p>'
    ),
    "button in the paragraph": (
        f'{paragraphs(LINES[:2])}<p>{LINES[2]} <a href="#">Read more</a></p><div hidden>{REST}</div>'
    ),
    "two boxes": (
        f"{START}{BUTTON}<div hidden>{paragraphs(LINES[3:7])}</div>"
        f"{BUTTON}<div hidden>{paragraphs(LINES[7:])}</div>"
    ),
    "excerpt and whole": f"<p>{LINES[0][:120]}…</p>{BUTTON}<div hidden>{START}{REST}</div>",
    "control character": f"{START}{BUTTON}<div hidden>\x01{REST}</div>",
    "spam within the rest": f"{START}{BUTTON}<div hidden>{REST}<div hidden>{SPAM}</div></div>",
    "spam at the end": f"{START}{REST}<div hidden>{SPAM}</div><button>Share</button>",
    "link to another page": f'{START}{REST}<div hidden>{SPAM}</div><a href="/b"><b>Read more</b></a>',
    "author's life": f'{START}{REST}{BUTTON}<div class="author-bio" hidden>{SPAM}</div>',
    "form": f'{START}{REST}<a href="#f">Report</a><div id="f" hidden>{SPAM}<input></div>',
    "other stories": f'{START}{REST}{BUTTON}<div hidden><a href="/b">{SPAM}</a></div>',
    "promotion that is shown": f'{START}{REST}<div class="read-more">{SPAM}</div>',
}


@pytest.mark.parametrize("name", WHOLE)
def test_only_the_article_s_rest_is_taken_from_a_box(name):
    assert lines_of(WHOLE[name]) == LINES


@pytest.mark.parametrize(
    "shown", ["<p>At meeting number 4 the council heard no one.</p>", '<h2><a href="#b">What next?</a></h2>']
)
def test_what_is_shown_before_a_box_stays(shown):
    lines = lines_of(f'{START}{shown}{BUTTON}<div id="b" hidden>{REST}</div>')
    assert lines[3] in shown and lines[:3] + lines[4:] == LINES


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("rest", json_ld(isAccessibleForFree=False)),
        ("rest", "<p>Subscribe to continue reading.</p>"),
        ("paywall", ""),
        ("premium-content", ""),
    ],
)
def test_a_paid_rest_stays_closed(name, notice):
    result = read(story(f'{START}{BUTTON}<div class="{name}" hidden>{REST}</div>{notice}', ARTICLE_HEAD))
    assert result is Rejection.PAYWALL or result.text.split("\n") == LINES[:3]


def shadow(inside, children="", attribute='shadowrootmode="open"'):
    return f"<x-story><template {attribute}><style>p {{}}</style>{inside}</template>{children}</x-story>"


SHADOWS = {
    "open": shadow(START + REST),
    "closed": shadow(START + REST, attribute='shadowrootmode="closed"'),
    "older attribute": shadow(START + REST, attribute='shadowroot="open"'),
    "nested": shadow(START + shadow(REST)),
    "slots": shadow(f'<slot name="a"></slot><slot>{SPAM}</slot>', f'{REST}<div slot="a">{START}</div>'),
    "slot passed on": shadow(shadow(f"{START}<slot></slot>", "<slot></slot>"), REST),
    "slot's own content": shadow(f'{START}<slot name="a">{REST}</slot>'),
    "bare text": "".join(shadow("<p><slot></slot></p>", line) for line in LINES),
    "children without a slot": shadow(START + REST, SPAM),
    "second root": shadow(START + REST, f'<template shadowrootmode="open">{SPAM}</template>'),
    "plain template": f"{START}{REST}<template>{shadow(SPAM)}</template>",
}


@pytest.mark.parametrize("name", SHADOWS)
def test_a_shadow_root_is_read_as_browsers_show_it(name):
    assert lines_of(SHADOWS[name]) == LINES


def test_a_whole_article_may_be_in_a_shadow_root():
    inside = f"<article><h1>{TITLE}</h1><div class=byline>By Ann Lee</div>{START}{REST}</article>"
    article = read(page(shadow(inside), ARTICLE_HEAD, title="Loading"))
    assert (article.title, article.authors, article.text.split("\n")) == (TITLE, "Ann Lee", LINES)


PIECES = [
    '<template shadowrootmode="open">', "</template>", "<slot>", "</slot>", '<div hidden class="rest">',
    "<div>", "</div>", '<span id="more" hidden>', "</span>", BUTTON, START, LINES[0], "\x01\x0c",
    f"<h1>{TITLE}</h1>",
]  # fmt: skip


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_any_nesting_gives_a_rejection_or_storable_text(pieces):
    result = read(page("".join(pieces), ARTICLE_HEAD))
    assert isinstance(result, Rejection) or result.text.replace("\n", "").isprintable()
