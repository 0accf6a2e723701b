"""Groups near-copies into stories, by a few index look-ups for each article."""

from sqlalchemy import Connection, bindparam, insert, select

from corpus.articles.fingerprints import BANDS, SAME_STORY, band_keys, similarity
from corpus.db.connection import upsert
from corpus.db.schema import stories, story_keys

_KEYS = [f"key{band}" for band in range(BANDS)]
_CANDIDATES = select(stories.c.id, stories.c.signature).where(
    stories.c.id.in_(select(story_keys.c.story_id).where(story_keys.c.key.in_(map(bindparam, _KEYS))))
)
_INSERT = insert(stories).returning(stories.c.id)


def find_story(connection: Connection, signature: bytes) -> int | None:
    candidates = connection.execute(_CANDIDATES, dict(zip(_KEYS, band_keys(signature), strict=True)))
    likeness, story_id = max(
        ((similarity(signature, other), id_) for id_, other in candidates), default=(0, 0)
    )
    return story_id if likeness >= SAME_STORY else None


def add_story(connection: Connection, signature: bytes) -> int:
    story_id: int = connection.execute(_INSERT, {"signature": signature}).scalar_one()
    # A key keeps its first story, so that a template shared by thousands yields few candidates.
    keys = [{"key": key, "story_id": story_id} for key in band_keys(signature)]
    connection.execute(upsert(connection, story_keys), keys)
    return story_id
