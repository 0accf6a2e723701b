import re
from dataclasses import fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from corpus.blacklist.parser import ENTRY_KEYS, MAX_ENTRIES, MAX_MEGABYTES, parse_list, read_list_text
from corpus.blacklist.settings import PARSERS, ListSettings
from corpus.blacklist.sites import Address
from corpus.errors import NewssiftError

FULL = """\
fake:
  - spam.example
  - site: rumours.example
    note: says who
    crawl: no
  - site: paper.example/sponsored
    only: true
  - blogs.example/@crank
  - fringe.paper.example
reputable:
  - https://www.paper.example/world/
  - site: broadcaster.example
    also: [broadcaster-news.example]
    feeds: [https://feeds.example/world.xml]
watch:
  - site: social.example/page
    only: true
    also: [video.example/page]
"""
STARTER = (ROOT / "blacklist.yaml").read_text()


def test_entries_keep_what_they_say():
    sites = parse_list(FULL).sites
    rumours = sites["rumours.example"]
    assert (rumours.label, rumours.note, rumours.crawl, rumours.line) == ("fake", "says who", False, 3)
    assert sites["paper.example"].starts == [Address("https://www.paper.example/world/")]
    assert sites["spam.example"].starts == [Address("https://spam.example/", scheme_given=False)]
    assert sites["broadcaster.example"].feeds == [Address("https://feeds.example/world.xml")]
    assert sites["social.example/page"].label is None


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("http://www.paper.example/sport/a", "paper.example"),
        ("http://live.paper.example/a", "paper.example"),
        ("http://a.fringe.paper.example/a", "fringe.paper.example"),
        ("http://paper.example/Sponsored/a", "paper.example/sponsored"),
        ("http://paper.example/sponsored-walk", "paper.example"),
        ("http://blogs.example/@crank/a", "blogs.example/@crank"),
        ("http://m.broadcaster-news.example/a", "broadcaster.example"),
        ("http://video.example/page/1", "social.example/page"),
        ("http://video.example/other", None),
        ("http://blogs.example/@other/a", None),
        ("http://notspam.example/", None),
        ("http://spam.example.org/", None),
    ],
)
def test_the_longest_match_covers_a_url(url, site):
    found = parse_list(FULL).find(url)
    assert (found and found.name) == site


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("WWW.Spam.Example", "spam.example"),
        ("HTTPS://spam.example/2024/story?utm_source=x#top", "spam.example"),
        ("spam.example:8080", "spam.example"),
        ("spam.example.", "spam.example"),
        (".spam.example", "spam.example"),
        ("'*.spam.example'", "spam.example"),
        ("spam.example\u200b", "spam.example"),
        ("Bücher.example", "xn--bcher-kva.example"),
        ("пример.рф", "xn--e1afmkfd.xn--p1ai"),
        ("127.0.0.1:8000", "127.0.0.1"),
    ],
)
def test_what_people_type_names_the_site(typed, name):
    assert list(parse_list(f"Fake:\n- {typed}\n").sites) == [name]


@pytest.mark.parametrize(
    "text", ["", "# nothing\n", "fake:\nwatch: []\nsettings:\n", "fake:\n  -\n", "---\n"]
)
def test_any_section_may_be_missing_or_empty(text):
    site_list = parse_list(text)
    assert (site_list.sites, site_list.settings) == ({}, ListSettings())


def test_a_repeat_within_a_section_is_merged():
    text = "fake:\n- a.example\n- A.example\n- {site: a.example/news, crawl: false, note: why}\n"
    (site,) = parse_list(text).sites.values()
    assert ([str(s) for s in site.starts], site.crawl, site.note) == (
        ["a.example", "a.example/news"],
        False,
        "why",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_list_reads_the_same_however_it_was_saved(folder, encoding, newline):
    path = folder / "blacklist.yaml"
    path.write_text(FULL.replace("says who", "café “news”"), encoding, newline=newline)
    assert parse_list(read_list_text(path)).sites == parse_list(FULL.replace("says who", "café “news”")).sites


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("fake:\n\t- a.example\n", 2, "not tabs"),
        ("fake:\n  - site: a.example\n    note: this: that\n", 3, "quote text"),
        ("fake:\n  - *.a.example\n", 2, "covers its subdomains"),
        ("fake:\n  - a.example\nreputible:\n", 3, "Did you mean 'reputable'?"),
        ("fake:\n  - site: a.example\n    feed: x\n", 3, "Did you mean 'feeds'?"),
        ("fake:\n  - a.example:\n      note: x\n", 2, "Write `site: a.example`"),
        ("fake:\n  - a.example\nreputable:\n  - www.A.example\n", 4, "both fake (line 2) and reputable"),
        ("fake:\n  - b.example\nwatch:\n  - {site: a.example, also: b.example}\n", 4, "belongs to both"),
        ("fake:\n  - a.example\nfake:\n  - b.example\n", 3, "appears twice"),
        ("fake:\n  a.example\n  b.example\n", 2, "a line of its own"),
        ("fake:\n  -a.example\n", 2, "starts with `- `"),
        ("fake:\n  - a.example\\b[c\n  - Spam\n", 3, "not a domain"),
        ("fake:\n  - Spam\n", 2, "not a domain"),
        ("fake:\n  - 0.25\n", 2, "not a domain"),
        ("fake:\n  - ftp://a.example\n", 2, "not a domain"),
        ("fake:\n  - https://me:secret@a.example\n", 2, "'https://***@a.example'"),
        ("fake:\n  - note: x\n", 2, "no `site:`"),
        ("fake:\n  - {site: a.example, only: true}\n", 2, "needs a path"),
        ("fake:\n  - {site: a.example, crawl: never}\n", 2, "true or false"),
        ("- a.example\n", 1, "key: value"),
        ("fake:\n  - é.example\n  - \x00\n", 3, "control character"),
        ("settings:\n  reputable_called_fake: 5\n", 2, "such as 0.05 or 5%"),
        ("settings:\n  articles_per_site: 1.000\n", 2, "without separators"),
        ("settings:\n  run_minutes: 0\n", 2, "above 0"),
        ('settings:\n  contact: "me\\nX-Header: 1"\n', 2, "plain ASCII"),
        pytest.param("fake: " + "[[]," * 100_000, 1, "too deeply", id="nested"),
        pytest.param(
            "fake:\n" + "".join(f"- a.example/{n}\n" for n in range(1001)), 1002, "at most", id="many"
        ),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_cause(text, line, cause):
    with pytest.raises(NewssiftError, match=rf"^blacklist.yaml, line {line}: .*{re.escape(cause)}"):
        parse_list(text)


def test_urls_need_no_quotes_in_brackets_or_braces():
    (site,) = parse_list(
        "fake: [{site: http://a.example:81, feeds: https://f.example/?a=1&b=2}]"
    ).sites.values()
    assert [*map(str, site.starts + site.feeds)] == ["http://a.example:81", "https://f.example/?a=1&b=2"]


def test_the_manual_s_lists_are_valid():
    pages = "".join(page.read_text() for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
    lists = re.findall(r"```yaml\n((?:fake|reputable|watch):.*?)```", pages, re.DOTALL)
    assert lists and all(parse_list(text).sites for text in lists)


def test_a_ruled_comment_is_no_nesting():
    assert list(parse_list("# " + "- " * 60 + "\nfake: a.example\n").sites) == ["a.example"]


def test_a_list_past_the_limit_is_refused(folder):
    (folder / "blacklist.yaml").write_bytes(b"#" * (MAX_MEGABYTES * 2**20 + 1))
    with pytest.raises(NewssiftError, match="limit of 20 MB"):
        read_list_text(folder / "blacklist.yaml")
    with pytest.raises(NewssiftError, match="200,000 entries at most"):
        parse_list("fake:\n" + "- a.example\n" * (MAX_ENTRIES + 100))


def test_settings_are_read_as_people_spell_them():
    text = (
        "settings:\n  Model: Naive Bayes\n  reputable-called-fake: 2,5 %\n  model may drop: Yes\n  contact:\n"
    )
    assert parse_list(text).settings == ListSettings(
        "naive-bayes", reputable_called_fake=0.025, model_may_drop=True
    )


@given(st.lists(st.sampled_from([*"\n\n :-[]{},#&*!|>'\"?%é\r", "fake", "site", "also", "a.example", "  "])))
def test_any_text_is_a_list_or_a_mistake_with_a_line(pieces):
    try:
        assert all(Address.parse(name) for name in parse_list("".join(pieces)).sites)
    except NewssiftError as error:
        assert re.match(r"blacklist.yaml, line \d+: ", str(error))


@given(st.lists(st.sampled_from([*"/@aÉ.", "%00", "%20", "%3F", "%25", "%5C", "%FF"])).map("".join))
def test_a_sites_name_is_printable_and_names_itself(path):
    name = Address.parse(f"www.a.example/{path}").site_name(only=True)
    assert name.isprintable()
    assert Address.parse(name).site_name(only=True) == name


def test_the_starter_list_names_two_ratings_for_each_fake_site():
    sites = parse_list(STARTER).sites.values()
    assert [site.label for site in sites] == ["fake"] * 30 + ["reputable"] * 30
    assert all(len(site.note.split("; ")) >= 2 for site in sites if site.label == "fake")


def test_the_starter_list_shows_every_setting_at_its_default():
    shown = STARTER.partition("\nsettings:")[2].replace("  # ", "  ", 1).replace("\n  # ", "\n  ")
    assert set(re.findall(r"^  (\w+):", shown, re.MULTILINE)) == {
        field.name for field in fields(ListSettings)
    }
    settings = parse_list(f"settings:{shown}").settings
    assert replace(settings, model=None, contact=None, warc_folder=None) == ListSettings()


def test_the_manual_names_every_key_and_setting():
    manual = (ROOT / "docs" / "list.md").read_text()
    assert [key for key in (*ENTRY_KEYS, *PARSERS) if f"| `{key}` |" not in manual] == []
