"""Layouts that lose or pollute an article's text. Every page here is made up."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_pages import ARTICLE_HEAD, LINES, TITLE, json_ld, meta, page, paragraphs, read, story

from corpus.rejections import Rejection
from corpus.utils.text import count_words
from crawler.extraction.extract import extract

OTHER = [
    f"Reader number {n} remembers the storm of that winter very well, and how the boats were lost."
    for n in range(30)
]


def box(name, lines, tag="div"):
    return f'<{tag} class="{name}">{paragraphs(lines)}</{tag}>'


def each(form, lines=LINES):
    return "".join(form.format(line) for line in lines)


def amid(html):
    return f'<div class="entry-content">{paragraphs(LINES[:6])}{html}{paragraphs(LINES[6:])}</div>'


WHOLE = {
    "opening in a box": box("intro", LINES[:1]) + box("entry-content", LINES[1:]),
    "opening in divs": each('<div class="lead">{}</div>', LINES[:2]) + box("rest", LINES[2:]),
    "opening as bare text": f"{LINES[0]}<br>" + box("rest", LINES[1:]),
    "ending in a box": box("most", LINES[:10]) + "<figure></figure>" + box("last", LINES[10:]),
    "last paragraph in a box": box("most", LINES[:11]) + box("last", LINES[11:]),
    "second body": box("article-body", LINES[:10]) + f"<div>{box('article-body more', LINES[10:])}</div>",
    "div paragraphs": each("<div><span><u>{}</u></span></div><div><br></div>"),
    "custom elements": each("<x-paragraph>{}</x-paragraph>"),
    "loose text": (
        f"<section>{paragraphs(LINES[:5])}{LINES[5]}<div>{LINES[6]}{paragraphs(LINES[7:])}</div></section>"
    ),
    "slides": each('<div class="slide"><div class="elementor-widget"><p>{}</p></div></div>'),
    "Word's classes": each('<p class="MsoFooter">{}<o:p></o:p></p>'),
    "sections named by their headings": each('<section id="who-shares-the-credit"><p>{}</p></section>'),
    "closed panels": paragraphs(LINES[:9]) + f'<div hidden role="tabpanel">{paragraphs(LINES[9:])}</div>',
    "accordion": paragraphs(LINES[:9]) + box("accordion-content hidden", LINES[9:]),
    "shown on wide screens": paragraphs(LINES[:10]) + box("hidden md:block", LINES[10:]),
    "only in noscript": f"<noscript>{paragraphs(LINES)}</noscript>",
    "layout table": (
        f'<table><tr><td><a href="/a">Back issues</a></td><td>{paragraphs(LINES)}</td></tr></table>'
    ),
    "once a screen": f'<div class="entry-content">{box("wide", LINES)}<hr>{box("narrow", LINES)}</div>',
    "pasted end of a page": amid("</body></html>"),
    "pasted end of a body": amid("</BODY>"),
    "hidden style": amid(f'<p style="color:red; DISPLAY: none">{OTHER[0]}</p>'),
    "hidden attribute": amid(f"<div hidden>{OTHER[0]}</div>"),
    "hidden class": amid(box("d-none", OTHER[:2])),
    "advert's label": amid('<div class="x1y2">Story continues below</div>'),
    "bare label": amid("<p>Advertisement</p>"),
    "video's blurb": amid(box("video-wrap", OTHER[:1])),
    "plea": amid('<p>Like this? <a href="https://mail.example/">Sign up for our newsletter</a> today.</p>'),
    "read also": amid('<p>Lesen Sie auch: <a href="https://sister.example/a">Der Hafen</a></p>'),
    "contents": amid(f"<ul>{each('<li><a href=#a>{}</a></li>', ['The first part', 'The second part'])}</ul>"),
    "comments by heading": box("text", LINES)
    + f"<div><h3>Comentarios (30)</h3>{each('<div><p>{}</p></div>', OTHER)}</div>",
    "comments by class": box("text", LINES) + box("kommentare", OTHER),
}


@pytest.mark.parametrize("name", WHOLE)
def test_the_text_is_whole_and_clean(name):
    assert read(story(WHOLE[name])).text.split("\n") == LINES


@pytest.mark.parametrize("body", [box("entry-content", LINES), f"<div>{'<br><br>'.join(LINES)}</div>"])
@pytest.mark.parametrize("form", ["{body}{other}", "{other}{body}"])
def test_a_long_sidebar_is_no_text_even_next_to_the_headline(body, form):
    sidebar = box("sidebar", [f"{line} {line}" for line in OTHER[:12]])
    main = f"<h1>{TITLE}</h1>" + form.format(body=body, other=sidebar)
    assert read(page(main, ARTICLE_HEAD)).text.split("\n") == LINES


KEPT = {
    "heading with a telling id": '<h2 id="shareholders">Kept words</h2>',
    "heading with an anchor": '<h2 id="credit"><a href="#credit">Kept words</a></h2>',
    "heading that links outside": (
        f'<div><h3><a href="https://inn.example/">Kept words</a></h3><p>{OTHER[0]}</p></div>'
    ),
    "table in a figure": (
        '<figure class="wp-block-table"><table><tr><td>Kept words</td><td>4</td></tr></table></figure>'
    ),
    "list in a table": "<table><tr><td>Monday</td><td><ul><li>Kept words</li></ul></td></tr></table>",
    "embedded post": (
        '<div class="social-embed"><blockquote class="twitter-tweet"><p>Kept words</p></blockquote></div>'
    ),
    "short div": "<div><b>Kept words</b></div>",
    "time in a sentence": "<p>It was <time>Kept words</time> then.</p>",
    "link in a wrapper": (
        '<div><span><a href="https://a.example/">Kept words</a></span> said the mayor.</div>'
    ),
    "link beside emphasis": '<div><b>See</b> <a href="https://a.example/">Kept words</a></div>',
    "name in a sentence": '<p>As <span class="author">Kept words</span> wrote at the time, it leaks.</p>',
    "definition": "<dl><dt>Mole</dt><dd>Kept words</dd></dl>",
    "code": "<pre><code><span class='comment'>Kept words</span></code></pre>",
}


@pytest.mark.parametrize("name", KEPT)
def test_what_belongs_to_the_article_is_kept(name):
    assert read(story(amid(KEPT[name]))).text.count("Kept words") == 1


@pytest.mark.parametrize("tag", ["article", "div"])
def test_a_longer_story_below_is_not_the_text(tag):
    stories = [(TITLE, LINES[:4]), ("Lifeboat crew marks fifty years on the water", OTHER)]
    main = "".join(
        f"<{tag}><h1>{title}</h1>{box('entry-content', lines)}</{tag}>" for title, lines in stories
    )
    article = read(page(main, ARTICLE_HEAD))
    assert (article.title, article.text.split("\n")) == (TITLE, LINES[:4])


def test_the_description_shows_a_misnamed_body():
    main = f"<h1>{TITLE}</h1>{box('sidebar-content', LINES)}{box('terms', OTHER[:4])}"
    assert read(page(main, meta("description", LINES[0][:80]))).text.split("\n") == LINES


def test_reading_aids_are_left_out():
    lines = [
        f"<ruby>港<rp>(</rp><rt>みなと</rt><rp>)</rp></ruby>の壁を直す工事が{n}日に始まると市が発表しました。"
        for n in range(9)
    ]
    assert read(story(paragraphs(lines), ARTICLE_HEAD)).text.startswith("港の壁")


@pytest.mark.parametrize(
    "text", ["पुल की मरम्मत होगी", "সেতু মেরামত করা হবে", "பாலம் விரைவில் சரி செய்யப்படும்", "a new wall is due"]
)
def test_vowel_signs_do_not_split_words(text):
    assert count_words(text) == 4


def test_bytes_that_are_not_utf_8_are_replaced():
    body = story(head='<meta charset="utf-8">').encode().replace(b"century", b"centur\xff")
    assert extract(body, "", {}).text == "\n".join(LINES).replace("century", "centur\ufffd")


def script(data, form='<script type="application/json">{}</script>'):
    return form.format(json.dumps(data).replace("<", "\\u003c"))


POST = {"title": TITLE, "content": paragraphs(LINES)}
ANOTHER = {"title": "Lifeboat crew marks fifty years", "content": paragraphs(OTHER)}
FLIGHT = f"1:I[2]\n5:T{len(POST['content']):x},{POST['content']}6:{json.dumps([POST | {'content': '$5'}])}\n"
STATES = {
    "JSON-LD": json_ld(articleBody="\n".join(LINES)),
    "JSON-LD with escaped HTML": json_ld(
        articleBody=paragraphs(LINES).replace("<", "&lt;").replace(">", "&gt;")
    ),
    "Next.js": script({"props": {"next": ANOTHER, "post": POST}}),
    "by its slug": script(
        [ANOTHER, {"slug": "council-votes-to-rebuild-the-harbour-wall", "body": "\n\n".join(LINES)}]
    ),
    "WordPress's API": script({"title": {"rendered": TITLE}, "content": {"rendered": paragraphs(LINES)}}),
    "assigned": script({"post": POST}, "<script>var a = 1; window.__STATE__ = {};</script>"),
    "parsed": script(json.dumps(POST), "<script>window._preloads = JSON.parse({})</script>"),
    "Nuxt": script(
        [{"title": 1, "content": 2}, TITLE, POST["content"]], '<script id="__NUXT_DATA__">{}</script>'
    ),
    "streamed": "".join(
        script([1, part], "<script>self.__next_f.push({})</script>") for part in (FLIGHT[:500], FLIGHT[500:])
    ),
    "blocks": script(
        {
            "headline": TITLE,
            "body": [
                {"type": "image", "text": OTHER[0]},
                *({"children": [{"text": line[:9]}, {"text": line[9:]}]} for line in LINES),
            ],
        }
    ),
}


@pytest.mark.parametrize("name", STATES)
def test_a_shell_is_read_from_its_data(name):
    assert read(page(f'<div id="app"></div>{STATES[name]}', ARTICLE_HEAD)).text.split("\n") == LINES


@pytest.mark.parametrize(
    "shown", [box("about", OTHER[:4]), "<p>We use cookies to count our readers. Accept all?</p>"]
)
def test_a_shell_may_show_a_blurb_or_a_banner(shown):
    assert read(page(shown + STATES["JSON-LD"], ARTICLE_HEAD)).text.split("\n") == LINES


@pytest.mark.parametrize(
    "main",
    [
        json_ld(articleBody="\n".join(LINES), isAccessibleForFree=False),
        json_ld(articleBody="\n".join(LINES), hasPart={"isAccessibleForFree": "False"}),
        STATES["Next.js"] + meta("article:content_tier", "locked"),
        STATES["Next.js"] + "<p>Subscribe to continue reading.</p>",
        script(POST | {"isPremium": True}),
        script({"paywall": True, "post": POST}),
        script(POST | {"audience": "only_paid"}),
        script(ANOTHER),
        json_ld(articleBody=" ".join(LINES[:3]) + " […]"),
        json_ld(isAccessibleForFree=False)
        + f'{paragraphs(LINES[:4])}<div style="display:none">{paragraphs(OTHER)}</div>',
    ],
    ids=range(10),
)
def test_hidden_data_gives_no_paid_text_summary_or_other_story(main):
    assert isinstance(read(page(f"<h1>{TITLE}</h1>{main}", ARTICLE_HEAD)), Rejection)


KEYS = st.sampled_from(["title", "body", "content", "text", "children", "type", "audience", "slug"])
STATE = st.recursive(
    st.none() | st.integers(-2, 3) | st.sampled_from([TITLE, "\n".join(LINES), "\ud800\0", "$1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    STATE,
    st.sampled_from(
        ['<script id="__NUXT_DATA__">{}</script>', "<script>self.__next_f.push([1,{}])</script>"]
    ),
)
def test_any_state_gives_a_rejection_or_storable_text(state, form):
    result = read(page(script(state, form), ARTICLE_HEAD))
    assert isinstance(result, Rejection) or result.text.replace("\n", "").isprintable()
