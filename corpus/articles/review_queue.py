"""What the web page asks of the corpus, besides searches. None of it reads the whole table of articles."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select

from corpus.db.schema import sites
from corpus.db.views import scored_articles

EVEN = 0.5  # the most doubtful score
NEAREST_READ = 1000  # on each side of it; some milliseconds' work

_view = scored_articles.c
_doubt = func.abs(_view.fake_probability - EVEN)
# The articles that the list leaves in doubt.
_UNLABELLED = (_view.site.is_(None), _view.site.in_(select(sites.c.name).where(sites.c.label.is_(None))))
_DOUBTED = _view.site.in_(select(sites.c.name).where(sites.c.label == "reputable")) & (
    _view.verdict == "fake"
)


def review_queue(connection: Connection, limit: int, left_out: Collection[int] = ()) -> list[int]:
    """The ids of articles that nobody has reviewed.

    First come those whose decision is `review`: by how near their score is to 0.5, then those with no
    score. The other scored articles follow, again by nearness.
    """
    wanted = limit + len(left_out)
    nearest = _nearest_to_even(connection, max(wanted, NEAREST_READ))
    queue = [id_ for id_, decision in nearest if decision == "review"]
    if len(queue) < wanted:
        queue = _undecided(connection, wanted) + [id_ for id_, decision in nearest if decision != "review"]
    return [id_ for id_ in queue if id_ not in left_out][:limit]


def count_undecided(connection: Connection, most: int) -> int:
    counted = 0
    for condition in (*_UNLABELLED, _DOUBTED):
        found = select(_view.id).where(condition, _view.decision == "review").limit(most - counted)
        counted += connection.execute(select(func.count()).select_from(found.subquery())).scalar_one()
    return counted


def largest_sites(connection: Connection, limit: int) -> list[str]:
    query = select(sites.c.name).where(sites.c.articles > 0).order_by(sites.c.articles.desc()).limit(limit)
    return sorted(connection.scalars(query))


def _nearest_to_even(connection: Connection, limit: int) -> list[tuple[int, str]]:
    """Walks the index of scores outwards, in both directions."""
    score, unreviewed = _view.fake_probability, _view.label_source.is_distinct_from("review")
    query = select(_doubt, _view.id, _view.decision).where(unreviewed).limit(limit)
    above = connection.execute(query.where(score >= EVEN).order_by(score, _view.id))
    below = connection.execute(query.where(score < EVEN).order_by(score.desc(), _view.id.desc()))
    rows = sorted([*above, *below], key=lambda row: row[0])
    return [(id_, decision) for _, id_, decision in rows[:limit]]


def _undecided(connection: Connection, limit: int) -> list[int]:
    """Articles whose decision is `review`, where they are too sparse to find by walking the scores.

    It goes by site instead, as a label leaves few articles in doubt.
    """
    undecided = select(_doubt, _view.id).where(_view.decision == "review").limit(limit)
    nearest_first = undecided.order_by(_doubt, _view.id)
    queries = [nearest_first.where(_DOUBTED)]
    queries += [nearest_first.where(site, _view.fake_probability.is_not(None)) for site in _UNLABELLED]
    found = sorted(tuple(row) for query in queries for row in connection.execute(query))
    for site in _UNLABELLED:
        if len(found) < limit:
            unscored = undecided.where(site, _view.fake_probability.is_(None))
            found += map(tuple, connection.execute(unscored.order_by(_view.site)))
    return [id_ for _, id_ in found]
