import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsletters import (
    CITED,
    HTML,
    HTML_FOOT,
    HTML_HEAD,
    STORIES,
    TEXT,
    TRACKED,
    Story,
    html_newsletter,
    text_newsletter,
)

from newssift.checker.newsletter.cleaner import Newsletter
from newssift.checker.newsletter.html_parser import html_layout
from newssift.checker.newsletter.markdown_parser import text_layout

A, B, C, _ = STORIES
LAYOUTS = [("html", name) for name in HTML] + [("text", name) for name in TEXT]


def read(source):
    return Newsletter(html_layout(source) if source.startswith("<") else text_layout(source, markdown=True))


def write(kind, layout, stories):
    return (html_newsletter if kind == "html" else text_newsletter)(layout, stories)


def urls(source):
    return [entry.item.url for entry in read(source).entries]


def without(source, *positions):
    return cleaned(source, *positions).text


def cleaned(source, *positions):
    newsletter = read(source)
    stories = [entry for entry in newsletter.entries if CITED not in entry.item.url]
    return newsletter.without([stories[position] for position in positions])


def link(story, words=None):
    return f'<a href="{story.url}">{words or story.title}</a>'


@pytest.mark.parametrize(("kind", "layout"), LAYOUTS)
def test_each_story_is_one_item_and_nothing_else_is(kind, layout):
    newsletter = read(write(kind, layout, STORIES))
    items = [entry.item for entry in newsletter.entries if CITED not in entry.item.url]
    assert [item.url for item in items] == [
        f"{TRACKED}{story.number}" if "tracked" in layout else story.url for story in STORIES
    ]
    named = (story.title in item.title for story, item in zip(STORIES, items, strict=True))
    assert layout == "sentences" or all(named)


@pytest.mark.parametrize(("kind", "layout"), LAYOUTS)
@pytest.mark.parametrize(("count", "dropped"), [(4, [0]), (4, [1, 2]), (4, [3]), (2, [0]), (2, [1])])
def test_dropping_a_story_leaves_the_newsletter_as_if_it_had_never_been_there(kind, layout, count, dropped):
    kept = [story for story in STORIES[:count] if story.number not in dropped]
    text, uncertain, _ = cleaned(write(kind, layout, STORIES[:count]), *dropped)
    expected = write(kind, layout, kept)
    if (
        layout == "uneven" and count - 1 in dropped
    ):  # nothing tells the last story's paragraphs from a farewell
        assert uncertain and STORIES[count - 1].blurb not in text and kept[-1].blurb in text
    else:
        assert "".join(text.split()) == "".join(expected.split())


@pytest.mark.parametrize(("kind", "layout"), LAYOUTS)
def test_a_cut_between_regular_stories_is_certain(kind, layout):
    ambiguous = ("smart brevity", "cards that cite", "bold run-in")
    assert bool(cleaned(write(kind, layout, STORIES), 1).uncertain) == (layout in ambiguous)


@pytest.mark.parametrize(("kind", "layout"), [each for each in LAYOUTS if each[1] != "tracked source names"])
def test_a_lone_story_goes_and_the_newsletter_stays(kind, layout):
    text, uncertain, _ = cleaned(write(kind, layout, [A]), 0)
    assert all(words in text for words in ("Monday briefing", "weekend", "Top stories", "=out"))
    link_is_last = ("quotation first", "summary first", "picture as a button")
    if layout in ("cards that cite", "bold source", "bare, packed", "bare, beside", *link_is_last):
        assert uncertain  # with no second story, nothing shows the pattern
    else:
        assert A.title not in text and A.blurb not in text and "Tuesday" in text


def test_sections_keep_their_names_and_introductions():
    first = "".join(f"<p>{link(story)}</p><p>{story.blurb}</p>" for story in (A, C))

    def sections(second):
        return (
            f"<div><h2>Transport news from the region</h2>{first}</div>"
            f"<div><h2>Markets</h2><p>It was a rough week for everyone who trades.</p>{second}</div>"
        )

    assert without(sections(f"<p>{link(B)}</p><p>{B.blurb}</p>"), 2) == sections("")


def test_a_story_that_is_also_in_the_contents_goes_from_both_places():
    def issue(stories):
        contents = "".join(f"<li>{link(story)}</li>" for story in stories)
        blocks = "".join(f"<div><h3>{link(story)}</h3><p>{story.blurb}</p></div>" for story in stories)
        return f"<ul>{contents}</ul><p>And now for the details of each of these.</p>{blocks}"

    assert without(issue([A, B, C]), 2) == issue([A, B])


def test_a_line_that_a_kept_story_needs_loses_the_dropped_one_s_sentence_or_link_with_a_warning():
    first, second = (
        f"In the U.S. today {link(story, 'a paper')} says this. {story.blurb} " for story in (A, B)
    )
    text, uncertain, _ = cleaned(f"<p>{first}{second}</p>", 1)
    assert text == f"<p>{first}{B.blurb} </p>" and [entry.item.url for entry in uncertain] == [B.url]
    sentence = "<p>Two papers wrote about it this week, {} and {}.</p>"
    both = sentence.format(link(A, "one"), link(B, "the other"))
    assert without(both, 0) == sentence.format("", link(B, "the other"))
    assert without(f"<p>{link(A)} | {link(B)}</p>", 1) == f"<p>{link(A)} |</p>"


def test_a_kept_story_loses_the_sentence_that_cites_a_dropped_one():
    story = f"<div><h3>{link(A)}</h3><p><i>{A.blurb} {{}}</i></p></div>"
    text, uncertain, _ = cleaned(story.format(f"It is a plot, says {link(B, 'this report')}."), 1)
    assert text == story.format("") and uncertain


HIDDEN = {
    "preview": '<div style="display:none">{s.title}&zwnj;&nbsp;&zwnj;</div>',
    "shortened preview": '<span style="max-height:0">Today: {short}…</span>',
    "contents": '<ol><li><a href="#s{s.number}">{s.title}</a></li></ol>',
    "title": "<title>{s.title}</title>",
    "description": '<meta property="og:description" content="{s.blurb}">',
    "comment": "<!-- {s.title} -->",
    "Outlook's button": '<!--[if mso]><v:roundrect href="{s.url}">Read</v:roundrect><![endif]-->',
    "markup for Gmail": '<script type="application/json">{{"cards": [{{"url": "{escaped}"}}]}}</script>',
}


@pytest.mark.parametrize("part", HIDDEN)
def test_what_repeats_a_dropped_story_goes_too(part):
    def issue(shown, stories):
        parts = (
            HIDDEN[part].format(s=s, short=s.title[:22], escaped=s.url.replace("/", "\\/")) for s in shown
        )
        return html_newsletter("flat", stories).replace("<body>", "<body>" + "<br>".join(parts))

    text = without(issue([A, B], STORIES), 1)
    assert not any(words in text for words in ("Share prices", "Traders", "site1"))
    assert text.replace("Today: ", "").count(A.title[:22]) == issue([A], [A]).count(A.title[:22])


def test_an_unusual_paragraph_after_the_last_story_stays_with_a_warning():
    text, uncertain, _ = cleaned(html_newsletter("flat", STORIES), 3)
    assert "Tuesday" in text and [entry.item.title for entry in uncertain] == [STORIES[3].title]


def story_in(layout, story):
    return html_newsletter(layout, [story]).removeprefix(HTML_HEAD).removesuffix(HTML_FOOT)


MIXED = {
    "lead story, then a list": [
        f'<div><img src="a"><h1>{link(A)}</h1><p>{A.blurb}</p><p>It goes on for a while.</p></div>',
        "<h2>What else we are reading</h2><ul>",
        *(f"<li>{link(story)} - {story.blurb}</li>" for story in STORIES[1:]),
        "</ul>",
    ],
    "sections": [
        "<h2>Transport news from the region</h2>",
        story_in("read more", A),
        story_in("read more", B),
        "<h2>Markets and what moves them</h2><p>It was a rough week for everyone.</p>",
        *(story_in("read more", story) for story in STORIES[2:]),
    ],
    "plain section names": [
        "<p>TRANSPORT</p>",
        story_in("flat", A),
        story_in("flat", B),
        "<p>MARKETS</p>",
        *(story_in("flat", story) for story in STORIES[2:]),
    ],
    "bullets under long headings": [
        "<h2>Transport news from the region</h2><ul>",
        *(f"<li>{story.blurb} So says {link(story, 'a paper')}.</li>" for story in (A, B)),
        "</ul><h2>Markets and what moves them</h2><ul>",
        *(f"<li>{story.blurb} So says {link(story, 'a paper')}.</li>" for story in STORIES[2:]),
        "</ul>",
    ],
    "an advertisement between cards": [
        story_in("cards that cite", A),
        story_in("cards that cite", B),
        "<table><tr><td><p>Buy our widgets, which are the best.</p></td></tr></table>",
        *(story_in("cards that cite", story) for story in STORIES[2:]),
    ],
    "a video among the stories": [
        story_in("outlook", A),
        story_in("outlook", B),
        story_in("outlook", Story(9, "https://youtu.be/x", "Watch the launch of it", "It is a good film.")),
        *(story_in("outlook", story) for story in STORIES[2:]),
    ],
    "a grid": [
        "<table><tr><td>",
        story_in("flat, picture first", A),
        "</td><td>",
        story_in("flat, picture first", B),
        "</td></tr><tr><td>",
        story_in("flat, picture first", C),
        "</td><td>",
        story_in("flat, picture first", STORIES[3]),
        "</td></tr></table>",
    ],
}


@pytest.mark.parametrize("layout", MIXED)
@pytest.mark.parametrize("story", STORIES, ids=lambda story: story.number)
def test_a_story_goes_and_all_around_it_stays(layout, story):
    kept = "".join(part for part in MIXED[layout] if story.blurb not in part)
    text = without(HTML_HEAD + "".join(MIXED[layout]) + HTML_FOOT, story.number)
    assert "".join(text.split()) == "".join((HTML_HEAD + kept + HTML_FOOT).split())


@pytest.mark.parametrize("layout", ["sentences", "quotation", "bold run-in"])
def test_a_newsletter_s_own_linked_title_does_not_swallow_its_stories(layout):
    def issue(stories):
        title = f'<h1><a href="{TRACKED}post">Weekend reading, number forty</a></h1>'
        return f"<div>{title}</div><div>{''.join(story_in(layout, story) for story in stories)}</div>"

    assert without(issue([A, B, C]), 2) == issue([A, C])


def test_the_contents_are_no_part_of_the_first_story():
    def issue(stories):
        contents = "".join(f'<li><a href="#s{s.number}">{s.title}</a></li>' for s in stories)
        body = "".join(f"<h2>{link(s)}</h2>{s.blurb}<br><br>" for s in stories)
        return f"<div><ul>{contents}</ul>{body}</div>"

    assert without(issue([A, B, C]), 0) == issue([B, C]) and without(issue([A, B, C]), 1) == issue([A, C])


def test_a_link_that_every_story_has_starts_no_footer():
    each = f'<br><a href="{TRACKED}web">Read in browser</a>'
    stories = "".join(f"<h2>{link(story)}</h2>{story.blurb}{each}" for story in (A, B, C))
    assert urls(f'{stories}<p><a href="{TRACKED}3">{STORIES[3].title}</a></p>')[-1] == f"{TRACKED}3"


def test_a_farewell_is_not_taken_for_a_paragraph_that_the_last_story_lacks():
    first = "".join(
        f"<p>{link(story)}</p><p>{story.blurb}</p><p>That is number {story.number}.</p>" for story in (A, B)
    )
    farewell = "<p>Thanks for reading, and stay warm.</p>"
    assert without(f"{first}<p>{link(C)}</p><p>{C.blurb}</p>{farewell}", 2) == first + farewell


def test_headlines_under_their_paragraphs_go_with_them_and_with_a_warning():
    def issue(stories):
        return "".join(f"{story.blurb}\n\n→ [{story.title}]({story.url})\n\n" for story in stories)

    text, uncertain, _ = cleaned(issue([A, B, C]), 1)
    assert text == issue([A, C]) and uncertain


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("<tr><td rowspan=3>National</td><td>", "</td></tr>"),
        ("<tr><td>", "</td></tr><tr><td><p>Karen thinks that this one is a plot.</p></td></tr>"),
    ],
    ids=["a cell that spans the other stories", "a note under its card"],
)
def test_what_only_one_story_has_around_it_brings_a_warning(above, below):
    first, *others = (f"<h3>{link(story)}</h3><p>{story.blurb}</p>" for story in (A, B, C))
    rows = "".join(f"<tr><td>{story}</td></tr>" for story in others)
    assert cleaned(f"<table>{above}{first}{below}{rows}</table>", 0).uncertain


def test_a_headline_after_its_source_s_name_is_the_title():
    source = "".join(f"<p><b>The Paper: </b>{link(s)}</p><p>{s.blurb}</p>" for s in (A, B))
    assert [entry.item.title for entry in read(source).entries] == [A.title, B.title]


def test_a_no_break_space_does_not_unmake_a_heading():
    source = "".join(f"###\xa0{s.title}\n\nBy Ann at the Paper\n\n{s.blurb} {s.url}\n\n" for s in (A, B))
    assert [entry.item.title for entry in read(source).entries] == [A.title, B.title]


def test_a_document_with_a_headline_is_a_story():
    report = B._replace(url="http://site1.test/files/report.pdf")
    stories = [story_in("flat", story) for story in (A, report, C)]
    menu = '<p><a href="http://acme.test/rates.pdf">Rate card</a></p>'
    assert urls("".join(stories) + menu) == [A.url, report.url, C.url]


def test_a_footnote_after_an_exclamation_mark_is_no_picture():
    assert urls(f"{A.title}![1]\n\n[1] {A.url}\n") == [A.url]


def test_a_story_spread_over_rows_that_it_shares_is_not_called_clean():
    heads, blurbs = (
        f"<tr><td>{a}</td><td>{b}</td></tr>" for a, b in ((link(A), link(B)), (A.blurb, B.blurb))
    )
    assert all(cleaned(f"<table>{heads}{blurbs}</table>", position).uncertain for position in (0, 1))


def test_stories_in_one_paragraph_go_with_their_own_sentences():
    def issue(stories):
        return "<p>" + "".join(f"{link(story)}. {story.blurb} " for story in stories) + "</p>"

    assert without(issue([A, B, C]), 1) == issue([A, C]) and without(issue([A, B]), 0) == issue([B])


def test_a_story_that_only_the_contents_link_to_goes_too():
    def issue(stories):
        contents = "".join(f"<li>{link(story)}</li>" for story in stories)
        return f"<ul>{contents}</ul>" + "".join(f"<h2>{s.title}</h2><p>{s.blurb}</p>" for s in stories)

    assert without(issue([A, B, C]), 1) == issue([A, C])


def test_a_one_word_title_goes_with_its_paragraph():
    rest = f"{B.title}\n{B.blurb}\n{B.url}\n"
    assert without(f"Strike\n{A.blurb}\n{A.url}\n\n{rest}", 0) == rest


def test_footnotes_at_the_end_belong_to_the_stories_that_cite_them():
    def issue(stories):
        body = "".join(f"{story.title.upper()} [{story.number}]\n\n{story.blurb}\n\n" for story in stories)
        notes = "".join(f"[{story.number}] {story.url}\n" for story in stories)
        return f"Hello.\n\n{body}To unsubscribe, click [9].\n\nLinks:\n------\n{notes}[9] {TRACKED}out\n"

    assert urls(issue([A, B, C])) == [A.url, B.url, C.url]
    assert without(issue([A, B, C]), 1) == issue([A, C])


def test_an_unsubscribe_link_in_the_header_does_not_hide_the_stories():
    stories = "".join(f'<p><a href="{TRACKED}{story.number}">{story.title}</a></p>' for story in STORIES)
    assert len(urls(f'<p><a href="{TRACKED}out">Unsubscribe</a></p>{stories}')) == 4


@pytest.mark.parametrize(
    "ending",
    [
        "Had enough? {Stop sending me these emails}",
        "Changed your mind about hearing from the team at Acme? {Let us know} and we will go quiet.",
        "You are on the list as ann@firm.test. {Decide what we send you in this newsletter}",
        "{Take me off the list, please}",
        "{Lista elhagyása}",
    ],
)
def test_a_tracked_link_at_the_end_is_no_item_without_signs_of_a_story(ending):
    stories = "".join(
        f'<h3><a href="{TRACKED}{s.number}">{s.title}</a></h3><p>{s.blurb}</p>' for s in STORIES
    )
    ending = "<p>" + ending.replace("{", f'<a href="{TRACKED}out">').replace("}", "</a>") + "</p>"
    assert len(urls(stories + ending)) == 4
    assert without(stories + ending, 3).endswith(ending)


def test_short_headlines_and_terse_addresses_are_stories_but_menus_are_not():
    menu = (
        f'<ul><li><a href="{TRACKED}m">Tech</a></ul><p><a href="http://paper.test/world">World news</a></p>'
    )
    stories = '<p><a href="http://paper.test/a/1">Strike</a></p>'
    stories += f'<p><a href="{TRACKED}1">Fed cuts rates</a><br>{A.blurb}'
    assert urls(menu + stories) == ["http://paper.test/a/1", f"{TRACKED}1"]


def test_a_storys_share_buttons_go_with_it_and_the_newsletters_stay():
    share = f'<p><a href="{TRACKED}s">Share on LinkedIn</a></p>'
    first, second = (f"<h3>{link(story)}</h3><p>{story.blurb}</p>" for story in (A, B))
    assert without(f"{first}{second}{share}", 1) == f"{first}{share}"
    assert without(f"<div>{first}{share}</div><div>{second}{share}</div>", 1) == f"<div>{first}{share}</div>"


def test_a_footer_link_that_looks_like_a_story_is_no_item():
    assert urls(f"<p>{link(A)}</p><footer><p>{link(B)}</p></footer>") == [A.url]


def test_code_and_pictures_in_markdown_are_no_links():
    assert urls(f"See {A.url}.\n\n`{B.url}` ![chart]({B.url})\n\n```\n{C.url}\n```\n") == [A.url]


def test_markdown_keeps_its_blank_lines_and_line_ends():
    def issue(stories):
        return text_newsletter("headings", stories).replace("\n", "\r\n")

    assert without(issue([A, B, C]), 1) == issue([A, C])


PIECES = re.findall(
    r"\S+", "<p> </p> <li> <td> <tr> </table> <br> <b> </a> <img> <![if]> <!-- [ ]( ) # - ``` | a"
)


@given(
    st.sampled_from(["<div>", "x"]),
    st.lists(st.sampled_from([*PIECES, "\n", "\n\n", link(A), link(B), f" {C.url} "])),
)
def test_however_broken_the_markup_a_dropped_story_s_links_go(start, pieces):
    source = start + "".join(pieces)
    newsletter = read(source)
    assert newsletter.without([]).text == source
    for entry in newsletter.entries:
        assert entry.item.url not in urls(start + newsletter.without([entry]).text.removeprefix(start))
