import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from lxml import html
from support import add, made_up, write_list
from web_support import HOSTILE

import newssift
from corpus.errors import NewssiftError
from corpus.records import Article
from corpus.sites.profile import site_profile
from newssift.web.app import create_app

pytestmark = pytest.mark.usefixtures("each_database")

MONDAY = datetime(2024, 1, 1, 9, tzinfo=UTC)


@pytest.fixture
def listed(each_database, workspace):
    write_list(fake=["f1.test", "f2.test"], reputable=["paper.test"], watch=["w.test"])
    workspace.refresh()
    return workspace


def publish(workspace, site, *texts, day=0):
    """Made-up articles, each a story of its own."""
    when = None if day is None else MONDAY + timedelta(days=day)
    unique = (" ".join(f"{site[:2]}x{n}x{day}x{k}".replace("-", "y") for k in range(20)) for n in range(999))
    return add(
        workspace, [Article("", f"{text} {next(unique)}", site=site, published_at=when) for text in texts]
    )


def spread(workspace, number, **hours):
    """One made-up story on several sites, each so many hours after Monday at nine."""
    [story] = made_up("source.test", first=number)
    return [
        add(workspace, [replace(story, site=site, url=f"http://{site}/{number}", published_at=when)])[0]
        for name, later in hours.items()
        for site in [f"{name.replace('_', '.')}.test"]
        for when in [None if later is None else MONDAY + timedelta(hours=later)]
    ]


def shares(frame):
    return [(f"{row.period:%m-%d}", row.label, row.articles, row.out_of) for row in frame.itertuples()]


def pairs(*words, **filters):
    frame = newssift.copying(*words, **filters)
    return {(row.site[:-5], row.copied_from[:-5]): row.stories for row in frame.itertuples()}


def test_attention_is_each_label_s_share_of_its_articles(listed, cli):
    publish(listed, "f1.test", "vaccines", "weather", "weather", "weather")
    publish(listed, "paper.test", "weather", day=6.6)
    reviewed, _ = publish(listed, "w.test", "vaccine", "vaccine", day=7)
    publish(listed, "f2.test", "vaccine", day=70)
    publish(listed, "f2.test", "vaccine", "weather", day=None)
    newssift.review(reviewed, "reputable")
    frame = newssift.trends("vaccine")
    assert frame.attrs == {"by": "week", "undated": 1} and list(frame.share) == [0.25, 0, 1, 1, 1]
    assert shares(frame) == [
        ("01-01", "fake", 1, 4),
        ("01-01", "reputable", 0, 1),
        ("01-08", "reputable", 1, 1),
        ("01-08", "unlabelled", 1, 1),
        ("03-11", "fake", 1, 1),
    ]
    assert shares(newssift.trends(by="year")) == [
        ("01-01", "fake", 5, 8),
        ("01-01", "reputable", 2, 8),
        ("01-01", "unlabelled", 1, 8),
    ]
    narrowed = newssift.trends("vaccine", by="month", since="2024-01-02", label="reputable")
    assert shares(narrowed) == [("01-01", "reputable", 1, 2)]
    assert shares(newssift.trends("weather", site="f1.test")) == [("01-01", "fake", 3, 4)]
    said = cli("trends", "vaccine", "-satire").output
    assert "25.0% (1 of 4)" in said and "have no date: 1." in said
    first = json.loads(cli("trends", "vaccine", "--format", "jsonl").output.splitlines()[0])
    assert first == {"period": "2024-01-01", "label": "fake", "articles": 1, "out_of": 4, "share": 0.25}


def test_a_term_rises_only_in_several_stories_on_several_sites(listed, cli):
    for site in ("f1.test", "f2.test"):
        publish(listed, site, *["weather"] * 30, day=20)
        publish(listed, site, *["Ivermectin’s weather on Tuesday https://t.test"] * 4, "weather", day=40)
    publish(listed, "f1.test", "a stray date", day=200)
    publish(listed, "f1.test", *["newsletter"] * 8, day=39)
    publish(listed, "paper.test", "ivermectin", *["election"] * 9, day=39)
    [viral] = made_up("f1.test")
    copies = [
        replace(viral, site=f"c{n}.test", url=None, published_at=MONDAY + timedelta(39)) for n in range(9)
    ]
    add(listed, copies, import_label="fake")
    frame = newssift.rising_terms(by="week")
    assert frame.values.tolist() == [["ivermectin", 8, 2, 8 / 19, 0, 0.1]]
    assert frame.attrs["end"] == MONDAY + timedelta(40)
    assert newssift.rising_terms(by="week", site="f1.test").term[0] == "newsletter"
    assert newssift.rising_terms(by="week", since="2024-02-05").empty  # with nothing to compare
    assert "42.1%" in cli("trends", "--by", "week").output
    assert '"ivermectin",8,2' in cli("trends", "--by", "week", "--rising", "--format", "csv").output


def test_a_story_is_in_order_of_publication(listed, cli):
    late, undated, first, second = spread(listed, 1, w=30, f2=None, paper=0, f1=1.5)
    spread(listed, 2, paper=0, f1=1)
    frame = newssift.story("http://w.test/1")
    assert list(frame.id) == [first, second, late, undated]
    assert list(frame.hours_later.fillna(-1)) == [0, 1.5, 30, -1]
    assert list(newssift.story(late, label="fake").hours_later.fillna(-1)) == [1.5, -1]
    said = cli("story", undated).output
    assert said.index("paper.test") < said.index("f1.test") < said.index("w.test") < said.index("f2.test")


def test_later_sites_copied_the_one_that_was_clearly_first(listed, cli):
    spread(listed, 1, f2=5, paper=0, f1=1)
    spread(listed, 2, paper=100, f1=101, w=None)
    spread(listed, 3, f1=0, w=2)
    spread(listed, 4, paper=0, f2=0, w=3)  # a tie
    spread(listed, 5, w=-9, paper=3)  # a date without a time, and that same day
    spread(listed, 6, w=-9, f2=15)  # and the next day
    spread(listed, 7, other=0, uk_other=1)  # one outlet
    assert pairs() == {("f1", "paper"): 2, ("f2", "paper"): 1, ("w", "f1"): 1, ("f2", "w"): 1}
    assert pairs(limit=1) == {("f1", "paper"): 2}
    assert pairs(site="f1.test") == {("f1", "paper"): 2, ("w", "f1"): 1}
    assert pairs(label="fake", since="2024-01-03") == {("f1", "paper"): 1}
    [example] = publish(listed, "w.test", "zymurgy", day=9)
    text = newssift.story(example).text[0]
    [copy] = add(listed, [Article("", text, site="f1.test", published_at=MONDAY + timedelta(10))])
    assert newssift.copying("zymurgy")[["label", "copied_from", "example_id"]].values.tolist() == [
        ["fake", "w.test", copy]
    ]
    with listed.db.read() as connection:
        profile = site_profile(connection, "f1.test")
    assert (profile.copies_from, profile.copied_by) == ({"paper.test": 2, "w.test": 1}, {"w.test": 1})
    assert "These are the first 2 pairs" in cli("copying", "--limit", 2).output


def test_an_empty_corpus_and_bad_input_get_plain_answers(listed, cli):
    assert newssift.trends("word").empty and newssift.rising_terms().empty and newssift.copying().empty
    assert "No dated article matches" in cli("trends").output
    for args in (["trends", "--since", "soon"], ["trends", "*"], ["story", "7"], ["story", "9" * 30]):
        assert cli(*args).exit_code == 1
    with pytest.raises(NewssiftError, match="“by” must be one of"):
        newssift.trends(by="decade")


def test_the_view_and_the_web_pages_agree(listed):
    first, second, _ = spread(listed, 1, paper=0, f1=30, w=31)
    publish(listed, "f1.test", HOSTILE, day=3)
    with listed.db.read() as connection:
        found = connection.exec_driver_sql("SELECT site, copied_from, stories FROM copying ORDER BY site")
        assert found.all() == [("f1.test", "paper.test", 1), ("w.test", "paper.test", 1)]
    client = create_app(listed).test_client()

    def find(path, wanted):
        return html.fromstring(client.get(path).text).xpath(wanted)

    assert find("/trends?q=hacked", "//g[contains(@class, 'line-fake')]//title/text()") == [
        "fake: 0.0",
        "fake: 100.0",
    ]
    assert find("/trends/copying?label=fake", "//td/a/text()") == ["f1.test", "paper.test", "example"]
    assert find(f"/articles/{second}/story", "//td[3]/a/text()") == ["paper.test", "f1.test", "w.test"]
    for path in (
        "/trends?since=soon",
        "/trends?by=decade",
        "/trends/copying?q=*",
        f"/articles/{first}/story?q=*",
    ):
        assert client.get(path).status_code == 400
