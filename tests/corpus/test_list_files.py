import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_list

import newssift
from corpus.blacklist.importers.reader import MAX_ROWS
from corpus.errors import NewssiftError

TAGGED = """\
,type,2nd type,Notes
hoax.example,Fake ,,
crank.example,conspiracy,junksci,"sells pills, too"
jokes.example,satire,,
wink.example,fake,Satirical,
sly.example,fake,,says that it is a parody of the news
paper.example,reliable,,
leaning.example,bias,reliable,
"""
RATED = """\
domain,reliability_label,rater
bad.example,-1,x
worse.example,-2,y
so-so.example,0,x
good.example,1,x
"""
SCORED = "domain,pc1\ngood.example,1\nfair.example,0.5\nbad.example,0.15\nworst.example,0\n"
OPML = """\
<?xml version="1.0"?><opml><body>
<outline text="News & views">
  <outline xmlUrl="http://feeds.feedburner.com/one" htmlUrl="https://one.example/world"/>
  <outline xmlUrl="https://rss.two.example/world.xml?a=1&b=2"/>
  <outline xmlUrl="https://rss.two.example/sport.xml" text="Sport &#55357;&#56832;"/>
  <outline xmlUrl="https://www.three.example/ads/feed/"/>
  <outline xmlUrl="http://feeds.feedburner.com/four-world" description="Four.example brings the news"/>
  <outline xmlUrl="http://feeds.feedburner.com/nameless" htmlUrl="http://feeds.feedburner.com/"/>
  <outline xmlUrl="https://medium.com/feed/@writer"/>
  <outline xmlUrl="https://www.youtube.com/feeds/videos.xml?channel_id=1"/>
</outline>
<outline text="Satire"><outline xmlUrl="https://jokes.example/feed"/></outline>
</body></opml>"""


def imported(text, section="fake", name="theirs.csv", encoding="utf-8", **options):
    """The names that importing this text would add."""
    Path(name).write_bytes(text.encode(encoding))
    changes = newssift.import_sites(name, section, **{"dry_run": True} | options)
    return [change.site.removesuffix(".example") for change in changes if change.outcome == "added"]


@pytest.mark.parametrize(
    "text",
    [
        "a.example\r\n\r\nWWW.B.example\r\na.example",
        "Sites to avoid\n- a.example\n- https://b.example/index.html\n",
        '"domain"\n"a.example"\n"b.example"\n',
        "127.0.0.1 localhost\n::1 ip6-localhost\n0.0.0.0 0.0.0.0\n0.0.0.0\ta.example b.example # x\n",
        "! A filter list\n||a.example^\n||b.example^$document\n",
        "Our list\n\nName;Review;Website\nA;r.example/a;a.example\n;;\nB;r.example/b;b.example\n",
        "Titel\tAdresse\nEins\ta.example\nZwei\tb.example\n",
        "a.example,since March\nb.example,asked by sales\n",
        "id,domain,year\n1,a.example,2019\n2,b.example,2020\n",
        "a.example, b.example\n",
        '{"site": "a.example"}\n{"site": "b.example"}\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_form_gives_the_same_sites(text, encoding):
    assert imported(text, encoding=encoding) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "section", "where", "names"),
    [
        (TAGGED, "fake", [], ["hoax", "crank"]),
        (TAGGED, "fake", ["Type = FAKE"], ["hoax"]),
        (TAGGED, "fake", ["type=fake,conspiracy", "2nd type!=junksci"], ["hoax"]),
        (TAGGED, "fake", ["type=satire"], []),
        (TAGGED, "reputable", [], ["paper", "leaning"]),
        (RATED, "fake", ["reliability_label<0"], ["bad", "worse"]),
        (RATED, "fake", ["reliability_label=-1.0"], ["bad"]),
        (RATED, "fake", ["reliability_label!=0"], ["bad", "worse"]),
        (RATED, "reputable", ["reliability_label>=1"], ["good"]),
        (RATED, "watch", [], ["bad", "worse", "so-so", "good"]),
        (SCORED, "fake", ["pc1<=0,15", "pc1>0"], ["bad"]),
        (SCORED, "fake", ["pc1>0.8"], []),
        (SCORED.replace(",", ";").replace("0.", "0,"), "fake", ["pc1<20%"], ["bad", "worst"]),
        ("site,factual\na.example,Very Low\nb.example,HIGH\n", "fake", [], ["a"]),
        ("site,tags\na.example,not reliable\nb.example,generally reliable\n", "fake", [], ["a"]),
        ("site,satire\na.example,no\nb.example,yes\n", "fake", ["satire=yes,no"], ["a"]),
        ("site,name\na.example,Real News Now\n", "fake", [], ["a"]),
    ],
)
def test_filters_pick_rows_and_never_those_rated_against_the_label(text, section, where, names):
    assert imported(text, section, where=where) == names


def test_a_row_with_an_unknown_tag_among_known_ones_is_skipped():
    text = "site,type\nfine.example,okay\n" + "".join(f"s{n}.example,fake\n" for n in range(20))
    assert imported(text) == [f"s{n}" for n in range(20)]


def test_all_rows_takes_what_would_be_refused_or_skipped():
    assert len(imported(TAGGED, all_rows=True)) == 7
    assert len(imported(SCORED, all_rows=True)) == 4


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (RATED, {}, '--where "reliability_label<0"'),
        (RATED, {"where": "rater=x"}, '--where "reliability_label<0"'),
        (SCORED, {}, '--where "pc1<0.2"'),
        (SCORED, {"section": "reputable"}, '--where "pc1>0.8"'),
        (SCORED.partition("\n")[2], {}, '--where "column_2<0.2"'),
        ("Seite;Note\na.example;1\nb.example;6\n", {}, "note runs from 1 to 6"),
        ("site,grade\na.example,A\nb.example,F\n", {}, "grade holds a, f"),
        ("site,bad\na.example,TRUE\nb.example,FALSE\n", {}, "bad holds true, false"),
        (
            "site,urteil\na.example,gut\nb.example,schlecht\nc.example,gut\nd.example,gut\n",
            {},
            "urteil holds",
        ),
        (TAGGED, {"where": "typ=fake"}, "Did you mean 'type'"),
        (TAGGED, {"where": "type!=satyre"}, "type holds fake, conspiracy"),
        (TAGGED, {"where": "type<1"}, "must compare numbers"),
        (TAGGED, {"where": "fake"}, "is not a filter"),
        (TAGGED, {"column": "address"}, "no column 'address'"),
        (SCORED, {"where": "pc1>5"}, "pc1 runs from 0 to 1"),
        (OPML, {"where": "type=rss"}, "not a table"),
        (
            OPML.replace('xmlUrl="https://medium', 'text="A "B"" xmlUrl="https://medium'),
            {},
            "not well-formed",
        ),
        ("", {}, "names no sites"),
        ("title,text\nHello,World\n", {}, "names no sites"),
        pytest.param("a.example\n" * (MAX_ROWS + 1), {}, "limit of 100,000", id="too many"),
    ],
)
def test_a_file_that_cannot_be_read_safely_is_refused(text, options, cause):
    with pytest.raises(NewssiftError, match=cause):
        imported(text, dry_run=False, **options)
    assert newssift.read_list().sites == {}


def test_a_row_with_a_path_lists_only_that_path():
    rows = [
        "facebook.com/page",
        "paper.example/humor/",
        "wordpress.com",
        "b.example/?author=3",
        "c.example/#top",
    ]
    imported("\n".join(rows), dry_run=False)
    site_list = newssift.read_list()
    assert list(site_list.sites) == ["facebook.com/page", "paper.example/humor", "c.example"]
    assert site_list.find("https://paper.example/news") is None


def test_somebody_elses_list_cannot_send_the_crawl_to_a_private_address():
    assert imported("a.example\n127.0.0.1:8000\nlocalhost.localdomain\n") == ["a"]
    assert imported(OPML.replace("feeds.feedburner.com/one", "127.0.0.1/one"), "watch")[0] == "two"


def test_headings_and_comments_of_a_hosts_file_mark_satire():
    text = """\
# Our hosts file, without satire
0.0.0.0 a.example
0.0.0.0 wink.example # satire
0.0.0.0 www.wink.example

### Satire ###
# (not fake news, but often shared as news)

0.0.0.0 jokes.example

# 0.0.0.0 gone.example
0.0.0.0 gags.example
# added in May
0.0.0.0 japes.example

# Local networks
0.0.0.0 b.example
[Parody]
0.0.0.0 spoofs.example
# Fake news
0.0.0.0 c.example
"""
    assert imported(text, name="hosts") == ["a", "b", "c"]


def test_opml_lists_each_feeds_own_site():
    assert imported(OPML, "reputable", dry_run=False) == ["one", "two", "three", "four", "medium.com/@writer"]
    feeds = {name: list(map(str, site.feeds)) for name, site in newssift.read_list().sites.items()}
    assert feeds["one.example"] == ["http://feeds.feedburner.com/one"]
    assert feeds["two.example"] == [
        "https://rss.two.example/world.xml?a=1&b=2",
        "https://rss.two.example/sport.xml",
    ]


def test_a_fake_feed_of_a_section_does_not_blame_the_whole_site():
    assert imported(OPML)[:3] == ["one.example/world", "two", "three.example/ads"]


def test_the_command_reports_every_row_and_edits_only_when_asked(cli):
    write_list(reputable=["hoax.example"])
    Path("tags.csv").write_text(TAGGED + "no site,fake,,\n")
    command = ["blacklist", "import", "tags.csv", "--as", "fake", "--no-crawl"]
    assert "1 added, 1 in conflict, 6 skipped." in cli(*command, "--dry-run").output
    assert list(newssift.read_list().sites) == ["hoax.example"]

    report = {
        row["site"]: row["detail"]
        for row in map(json.loads, cli(*command, "--format", "jsonl").stdout.splitlines())
    }
    assert report["hoax.example"] == "already under reputable (line 2)"
    assert report["jokes.example"] == "line 4: the file calls it satire"
    assert report["no site"] == "line 9: not a domain or an HTTP(S) URL"
    crank = newssift.read_list().sites["crank.example"]
    assert (crank.label, crank.crawl, crank.note) == ("fake", False, "from tags.csv (type conspiracy)")

    assert "1 moved, 6 skipped, 1 unchanged." in cli(*command, "--move").output
    assert newssift.read_list().sites["hoax.example"].label == "fake"


PIECES = [
    *'\n\n,,;\t" #/',
    "a.example",
    "0.0.0.0 ",
    "site",
    "type",
    "1",
    "satire",
    "<opml>",
    "<outline xmlUrl='",
]


def test_any_file_is_imported_or_refused_with_a_cause():
    @given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
    def check(text):
        try:
            assert all("a.example" in f"{name}.example" for name in imported(text))
        except NewssiftError as error:
            assert "theirs.csv" in str(error)

    check()
