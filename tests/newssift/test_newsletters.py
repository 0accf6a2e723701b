import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsletters import HTML, STORIES, TEXT, TRACKED, google, html_newsletter, safe_link, text_newsletter

from corpus.utils.unwrap import unwrap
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
    return [entry.main.url for entry in read(source).entries]


def without(source, *positions):
    newsletter = read(source)
    return newsletter.without([newsletter.entries[position] for position in positions])


def link(story, words=None):
    return f'<a href="{story.url}">{words or story.title}</a>'


@pytest.mark.parametrize(("kind", "layout"), LAYOUTS)
def test_each_story_is_one_item_and_nothing_else_is(kind, layout):
    newsletter = read(write(kind, layout, STORIES))
    items = [newsletter.item_of(entry) for entry in newsletter.entries]
    assert [item.url for item in items] == [
        f"{TRACKED}{story.number}" if "tracked" in layout else story.url for story in STORIES
    ]
    assert layout == "sentences" or [item.title for item in items] == [story.title for story in STORIES]


@pytest.mark.parametrize(("kind", "layout"), LAYOUTS)
@pytest.mark.parametrize(("count", "dropped"), [(4, [0]), (4, [1, 2]), (4, [3]), (2, [0]), (2, [1])])
def test_dropping_a_story_leaves_the_newsletter_as_if_it_had_never_been_there(kind, layout, count, dropped):
    kept = [story for story in STORIES[:count] if story.number not in dropped]
    cleaned = without(write(kind, layout, STORIES[:count]), *dropped)
    assert "".join(cleaned.split()) == "".join(write(kind, layout, kept).split())


@pytest.mark.parametrize(("kind", "layout"), LAYOUTS)
def test_a_lone_story_takes_nothing_of_the_newsletter_with_it(kind, layout):
    cleaned = without(write(kind, layout, [A]), 0)
    assert A.title not in cleaned and A.blurb not in cleaned
    assert all(words in cleaned for words in ("Monday briefing", "weekend", "Top stories", "Tuesday", "=out"))


def test_sections_keep_their_names_and_introductions():
    def sections(second):
        return (
            f"<div><h2>Transport news from the region</h2><p>{link(A)}</p><p>{A.blurb}</p></div>"
            f"<div><h2>Markets</h2><p>It was a rough week for everyone who trades.</p>{second}</div>"
        )

    assert without(sections(f"<p>{link(B)}</p><p>{B.blurb}</p>"), 1) == sections("")


def test_a_story_that_is_also_in_the_contents_goes_from_both_places():
    def issue(stories):
        contents = "".join(f"<li>{link(story)}</li>" for story in stories)
        blocks = "".join(f"<div><h3>{link(story)}</h3><p>{story.blurb}</p></div>" for story in stories)
        return f"<ul>{contents}</ul><p>And now for the details of each of these.</p>{blocks}"

    assert without(issue([A, B, C]), 2) == issue([A, B])


def test_a_line_that_a_kept_story_needs_loses_only_the_dropped_link():
    sentence = "<p>Two papers wrote about it this week, {} and {}.</p>"
    assert without(sentence.format(link(A, "one"), link(B, "the other")), 0) == sentence.format(
        "one", link(B, "the other")
    )
    assert without(f"<p>{link(A)} | {link(B)}</p>", 1) == f"<p>{link(A)} | </p>"


def test_a_dropped_link_in_a_blurb_leaves_the_blurb():
    story = f"<div><h3>{link(A)}</h3><p>{A.blurb} See {{}} too.</p></div>"
    assert without(story.format(link(B, "this report")), 1) == story.format("this report")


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
    assert (
        without(f"<div>{first}</div><div>{second}{share}</div>", 1) == f"<div>{first}</div><div>{share}</div>"
    )
    assert without(f"<div>{first}{share}</div><div>{second}{share}</div>", 1) == f"<div>{first}{share}</div>"


def test_a_footer_link_that_looks_like_a_story_is_no_item():
    assert urls(f"<p>{link(A)}</p><footer><p>{link(B)}</p></footer>") == [A.url]


def test_code_and_pictures_in_markdown_are_no_links():
    assert urls(f"See {A.url}.\n\n`{B.url}` ![chart]({B.url})\n\n```\n{C.url}\n```\n") == [A.url]


def test_markdown_keeps_its_blank_lines_and_line_ends():
    def issue(stories):
        return text_newsletter("headings", stories).replace("\n", "\r\n")

    assert without(issue([A, B, C]), 1) == issue([A, C])


@given(
    st.lists(
        st.sampled_from([safe_link, lambda url: google(url.replace("%", "%25").replace("&", "%26"))]),
        max_size=4,
    )
)
def test_wrappers_come_off_however_they_are_nested(wrappers):
    url = target = "https://paper.test/a+b?id=1&q=caf%C3%A9"
    for wrap in wrappers:
        url = wrap(url)
    assert unwrap(url) == target


def test_a_lookalike_host_is_no_wrapper():
    url = f"https://www.google.com.spam.test/url?url={A.url}"
    assert unwrap(url) == url


PIECES = re.findall(
    r"\S+", "<p> </p> <li> <td> <tr> </table> <br> <b> </a> <img> <![if]> <!-- [ ]( ) # - ``` | a"
)


@given(
    st.sampled_from(["<div>", "x"]),
    st.lists(st.sampled_from([*PIECES, "\n", "\n\n", link(A), link(B), f" {C.url} "])),
)
def test_however_broken_the_markup_a_kept_story_stays(start, pieces):
    source = start + "".join(pieces)
    newsletter = read(source)
    assert newsletter.without([]) == source
    cleaned = newsletter.without(newsletter.entries[:1])
    assert all(entry.main.anchor.url in cleaned for entry in newsletter.entries[1:])
