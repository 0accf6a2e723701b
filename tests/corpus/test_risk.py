"""An article's risk and decision, from its score, its site, its copies and its site's ties."""

from datetime import timedelta
from itertools import count

import pytest
from sqlalchemy import select, update
from support import add, made_up, rows, write_list

import newssift
from corpus.db.schema import identifiers
from corpus.db.views import decide, scored_sites
from corpus.records import Score
from corpus.sites.evidence import rebuild
from corpus.sites.risk import RECENT_ARTICLES
from corpus.utils.dates import now

pytestmark = pytest.mark.usefixtures("each_database")

ACCOUNT = "AdSense pub-1234567890123456"
NUMBERS = count()


def score(value):
    verdict = value and ("fake" if value > 0.8 else "reputable" if value < 0.2 else "unsure")
    return Score(value, verdict, "", 1)


def store(workspace, site, *values, **incoming):
    """A new article for each score; later ones are newer."""
    return [
        add(workspace, made_up(site, first=next(NUMBERS)), score=score(value), **incoming)[0]
        for value in values
    ]


def copy(workspace, article_id, site, value=0.02, more=""):
    (article,) = made_up(site, first=next(NUMBERS))
    article.text = row(workspace, article_id)["text"] + more
    return add(workspace, [article], score=score(value))[0]


def row(workspace, article_id):
    return next(each for each in rows(workspace) if each["id"] == article_id)


def decisions(workspace, *ids):
    return [row(workspace, each)["decision"] for each in ids]


def sites(workspace):
    with workspace.db.read() as connection:
        return {each.site: each for each in connection.execute(select(scored_sites))}


def relist(workspace, **sections):
    write_list(**{"fake": ["fake.test"], "reputable": ["paper.test"], "watch": ["w.test"]} | sections)
    workspace.refresh()


@pytest.fixture
def listed(workspace):
    relist(workspace)
    return workspace


@pytest.mark.parametrize("may_drop", [False, True])
def test_one_rule_decides_stored_and_unstored_articles(workspace, may_drop):
    relist(workspace)
    with workspace.list_path.open("a") as file:
        file.write(f"settings: {{model_may_drop: {may_drop}}}")
    workspace.refresh()
    flagged = "drop" if may_drop else "review"
    expected = {
        "fake.test": {0.99: "drop", 0.02: "drop", None: "drop"},
        "paper.test": {0.99: "review", 0.5: "keep", 0.02: "keep", None: "keep"},
        "w.test": {0.99: flagged, None: "review"},
        "sober.test": {0.02: "keep"},
        "unclear.test": {0.5: "review"},
    }
    for site, by_score in expected.items():
        for value, decision in by_score.items():
            (stored,) = store(workspace, site, value)
            facts = {"site": site, "fake_probability": value, "verdict": score(value).verdict}
            with workspace.db.read() as connection:
                unstored = decide(connection, **facts)._asdict()
            assert unstored["decision"] == decision
            assert unstored.items() <= row(workspace, stored).items()
            for label, reviewed in (("fake", "drop"), ("reputable", "keep")):
                newssift.review(stored, label, workspace=workspace)
                assert decisions(workspace, stored) == [reviewed]


def test_the_site_outweighs_one_article_and_the_reason_says_so(listed):
    *_, sober = store(listed, "w.test", *[0.9] * 9, 0.4, 0.05)
    *_, unclear = store(listed, "calm.test", *[0.1] * 10, 0.55)
    assert decisions(listed, sober, unclear) == ["review", "keep"]
    assert (
        "9 of this site's 11 recent articles read like those of listed fake"
        in row(listed, sober)["decided_by"]
    )
    assert (row(listed, sober)["verdict"], row(listed, sober)["fake_probability"]) == ("reputable", 0.05)


def test_fewer_articles_weigh_less_and_leave_a_wider_interval(listed):
    store(listed, "few.test", 0.8, 0.8)
    store(listed, "many.test", *[0.8] * 30)
    store(listed, "unscored.test", None)
    few, many, unscored = map(sites(listed).get, ("few.test", "many.test", "unscored.test"))
    assert few.risk < many.risk and few.risk_low < 0.5 < many.risk_low
    assert (unscored.articles, unscored.risk) == (1, None)


def test_a_site_that_changes_hands_is_judged_by_its_recent_articles(listed):
    add(listed, made_up("w.test", count=200), score=score(0.02))
    assert sites(listed)["w.test"].risk < 0.1
    add(listed, made_up("w.test", count=RECENT_ARTICLES, first=200), score=score(0.9))
    assert sites(listed)["w.test"].risk > 0.9


def test_the_writers_of_a_platform_say_nothing_of_one_another(listed):
    *_, sober = store(listed, "medium.com", *[0.99] * 5, 0.02)
    assert (row(listed, sober)["risk"], row(listed, sober)["decision"]) == (0.02, "keep")


@pytest.mark.parametrize("original_first", [True, False])
def test_a_story_that_only_fake_sites_carry_is_never_kept(listed, original_first):
    store(listed, "w.test", *[0.01] * 10)
    order = ("fake.test", "w.test")[:: 1 if original_first else -1]
    (first,) = store(listed, order[0], 0.02)
    mirrored = (first, copy(listed, first, order[1]))[original_first]
    assert decisions(listed, mirrored) == ["review"] and "same story" in row(listed, mirrored)["decided_by"]
    relist(listed, fake=["other.test"])
    assert decisions(listed, mirrored) == ["keep"]
    relist(listed)
    assert decisions(listed, mirrored) == ["review"]
    copy(listed, first, "paper.test")
    assert decisions(listed, mirrored) == ["keep"]
    newssift.forget(site="paper.test", workspace=listed)
    assert decisions(listed, mirrored) == ["review"]


def test_a_review_counts_for_the_copies_until_it_is_withdrawn(listed):
    (first,) = store(listed, "w.test", 0.5)
    earlier, on_fake_site = copy(listed, first, "a.test", 0.5), copy(listed, first, "fake.test")
    newssift.review(first, "reputable", workspace=listed)
    later = copy(listed, first, "b.test", 0.5)
    assert decisions(listed, earlier, later, on_fake_site) == ["keep", "keep", "drop"]
    newssift.review(first, "fake", workspace=listed)
    assert decisions(listed, earlier, later) == ["drop", "drop"]
    newssift.review(first, None, workspace=listed)
    assert decisions(listed, earlier, later) == ["review", "review"]


def test_reprints_are_kept_but_earn_no_trust(listed):
    reprints = [copy(listed, each, "w.test") for each in store(listed, "paper.test", *[0.02] * 12)]
    (own,) = store(listed, "w.test", 0.6)
    assert decisions(listed, *reprints, own) == ["keep"] * 12 + ["review"]
    assert (sites(listed)["w.test"].articles, sites(listed)["w.test"].judged) == (13, 1)


def test_a_reputable_story_does_not_vouch_for_much_text_around_it(listed):
    (story,) = store(listed, "paper.test", 0.02)
    padded = copy(listed, story, "w.test", 0.7, "\n" + made_up("other.test", "fake")[0].text)
    assert decisions(listed, padded) == ["review"]


def test_a_tie_to_a_fake_site_sends_articles_to_review_and_one_to_an_outlet_earns_nothing(listed):
    (sober,) = store(listed, "w.test", 0.02, identifiers=(ACCOUNT,))
    (unclear,) = store(listed, "pasted.test", 0.5, identifiers=("Tag Manager GTM-ABC123",))
    store(listed, "paper.test", 0.02, identifiers=("Tag Manager GTM-ABC123",))
    assert decisions(listed, sober, unclear) == ["keep", "review"]
    store(listed, "fake.test", 0.9, identifiers=(ACCOUNT,))
    assert decisions(listed, sober) == ["review"] and "fake.test" in row(listed, sober)["decided_by"]
    assert sites(listed)["w.test"].tied_to == "fake.test"
    relist(listed, fake=["other.test"])
    assert decisions(listed, sober) == ["keep"]


@pytest.mark.parametrize("others", [["paper.test"], [f"unrelated{n}.test" for n in range(12)]])
def test_an_identifier_of_both_labels_or_many_sites_ties_nobody(listed, others):
    sober, *_ = (
        store(listed, site, 0.02, identifiers=(ACCOUNT,))[0] for site in ("w.test", "fake.test", *others)
    )
    assert decisions(listed, sober) == ["keep"]


def test_a_tie_ends_once_the_site_has_long_dropped_the_account(listed):
    sober, _ = (store(listed, site, 0.02, identifiers=(ACCOUNT,))[0] for site in ("w.test", "fake.test"))
    store(listed, "w.test", 0.02, identifiers=())
    assert decisions(listed, sober) == ["review"]
    with listed.db.write() as connection:
        connection.execute(update(identifiers).values(seen_at=now() - timedelta(days=100)))
    store(listed, "w.test", 0.02, identifiers=())
    assert decisions(listed, sober) == ["keep"]


def test_what_is_kept_up_to_date_equals_what_is_worked_out_anew(listed):
    for site in ("fake.test", "paper.test", "w.test", "sub.w.test", "gone.test"):
        for each in store(listed, site, 0.1, 0.7, None):
            copy(listed, each, "mirror.test", 0.3)
    newssift.forget(site="gone.test", workspace=listed)
    relist(listed, fake=["w.test"], watch=["mirror.test"])
    kept = rows(listed), sites(listed)
    with listed.db.write() as connection:
        rebuild(connection)
    assert (rows(listed), sites(listed)) == kept and "gone.test" not in kept[1]
