"""Groups copies, rewrites and excerpts into stories, by a few index look-ups for each article."""

from functools import cache
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select

from corpus.articles.fingerprints import KEYS, NEAR_COPY, compare, lookup_keys
from corpus.db.connection import upsert
from corpus.db.direct import run
from corpus.db.schema import Int64, articles, stories, story_keys

_KEYS = [f"key{place}" for place in range(KEYS)]
_CANDIDATES = select(stories.c.id, stories.c.signature).where(
    stories.c.id.in_(select(story_keys.c.story_id).where(story_keys.c.key.in_(map(bindparam, _KEYS))))
)
_FIRST_SITE = select(articles.c.site).filter_by(story_id=bindparam("story")).order_by(articles.c.id).limit(1)
_INSERT = insert(stories).returning(stories.c.id)


def find_story(connection: Connection, signature: bytes, site: str | None = None) -> int | None:
    """The story that a text belongs to. Within a `site`, half a text in common is only boilerplate."""
    candidates = run(connection, _CANDIDATES, _keys_of(signature))
    overlaps = [(compare(signature, other), int(story_id)) for story_id, other in candidates]
    for overlap, story_id in sorted(overlaps, reverse=True):
        if overlap.jaccard >= NEAR_COPY or (
            overlap.is_copy and not (site and run(connection, _FIRST_SITE, {"story": story_id}) == [(site,)])
        ):
            return story_id
    return None


def add_story(connection: Connection, signature: bytes) -> int:
    story_id: int = run(connection, _INSERT, {"signature": signature})[0][0]
    run(connection, _insert_keys(upsert(connection, story_keys)), _keys_of(signature) | {"story": story_id})
    return story_id


def _keys_of(signature: bytes) -> dict[str, int]:
    return dict(zip(_KEYS, lookup_keys(signature), strict=True))


@cache
def _insert_keys(insert_new: Any) -> Any:
    """A key keeps its first story, so that a template shared by thousands yields few candidates."""
    story = bindparam("story", type_=Int64)
    return insert_new.values([{"key": bindparam(key), "story_id": story} for key in _KEYS])
