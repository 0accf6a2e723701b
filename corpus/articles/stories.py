"""Groups copies, rewrites and excerpts into stories, by a few index look-ups for each article."""

from sqlalchemy import Connection, bindparam, insert, select

from corpus.articles.fingerprints import KEYS, NEAR_COPY, compare, lookup_keys
from corpus.db.connection import upsert
from corpus.db.schema import articles, stories, story_keys

_KEYS = [f"key{place}" for place in range(KEYS)]
_CANDIDATES = select(stories.c.id, stories.c.signature).where(
    stories.c.id.in_(select(story_keys.c.story_id).where(story_keys.c.key.in_(map(bindparam, _KEYS))))
)
_FIRST_SITE = select(articles.c.site).filter_by(story_id=bindparam("story")).order_by(articles.c.id).limit(1)
_INSERT = insert(stories).returning(stories.c.id)


def find_story(connection: Connection, signature: bytes, site: str | None = None) -> int | None:
    """The story that a text belongs to. Within a `site`, half a text in common is only boilerplate."""
    candidates = connection.execute(_CANDIDATES, dict(zip(_KEYS, lookup_keys(signature), strict=True)))
    overlaps = [(compare(signature, other), int(story_id)) for story_id, other in candidates]
    for overlap, story_id in sorted(overlaps, reverse=True):
        if overlap.jaccard >= NEAR_COPY or (
            overlap.is_copy and not (site and connection.scalar(_FIRST_SITE, {"story": story_id}) == site)
        ):
            return story_id
    return None


def add_story(connection: Connection, signature: bytes) -> int:
    story_id: int = connection.execute(_INSERT, {"signature": signature}).scalar_one()
    # A key keeps its first story, so that a template shared by thousands yields few candidates.
    keys = [{"key": key, "story_id": story_id} for key in lookup_keys(signature)]
    connection.execute(upsert(connection, story_keys), keys)
    return story_id
