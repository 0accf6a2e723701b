"""The queries behind the web page, on both databases."""

import pytest
from support import add, made_up, write_list
from web_support import add_scored

from corpus.articles import review_queue
from corpus.articles.store import set_review
from corpus.crawl_state.health import Health, save_health
from corpus.rejections import Problem
from corpus.sites.overview import known_sites
from corpus.utils.dates import now

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.fixture
def listed(workspace):
    write_list(fake=["fake.test"], reputable=["paper.test"], watch=["new.test"])
    workspace.refresh()
    return workspace


@pytest.mark.parametrize("nearest_read", [1, 1000], ids=["by site", "by score"])
def test_the_queue_has_undecided_articles_by_doubt_then_unscored_ones_then_the_rest(
    listed, monkeypatch, nearest_read
):
    monkeypatch.setattr(review_queue, "NEAREST_READ", nearest_read)
    dropped, _unscored_but_dropped = add_scored(listed, "fake.test", 0.5, None)
    kept, flagged = add_scored(listed, "paper.test", 0.52, 0.9)
    clean, unsure, unscored, reviewed = add_scored(listed, "new.test", 0.05, 0.45, None, 0.51)
    [unlisted] = add_scored(listed, "other.test", 0.6)
    [siteless] = add_scored(listed, None, 0.8)
    with listed.db.write() as connection:
        set_review(connection, reviewed, "fake")
        expected = [unsure, unlisted, siteless, flagged, unscored, dropped, kept, clean]
        assert review_queue.review_queue(connection, 20) == expected
        assert [review_queue.review_queue(connection, 1, expected[:n])[0] for n in range(8)] == expected
        assert [review_queue.count_undecided(connection, most) for most in (3, 99)] == [3, 5]


def test_sites_with_a_problem_come_first_and_unlisted_ones_last(listed):
    add(listed, made_up("fake.test", count=2) + made_up("another.test"))
    with listed.db.write() as connection:
        save_health(connection, Health("paper.test", problem=Problem.PARKED, visited_at=now()))
        found = known_sites(connection, None, None, 10)
    assert [(site["site"], site["section"], site["articles"]) for site in found] == [
        ("paper.test", "reputable", 0),
        ("fake.test", "fake", 2),
        ("new.test", "watch", 0),
        ("another.test", None, 1),
    ]
    assert [site["health"] for site in found] == [Problem.PARKED, None, None, None]


def test_sites_are_found_by_part_of_their_name_or_by_section(listed):
    with listed.db.read() as connection:

        def names(containing=None, section=None, offset=0):
            return [site["site"] for site in known_sites(connection, containing, section, 2, offset)]

        assert names("APE") == ["paper.test"]
        assert names("%") == []
        assert names(section="watch") == ["new.test"]
        assert names(offset=2) == ["paper.test"]
