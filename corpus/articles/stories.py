"""Groups copies, rewrites and excerpts into stories, by a few index look-ups for each article."""

from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from corpus.articles.fingerprints import KEYS, NEAR_COPY, Overlap, compare_with_story, lookup_keys
from corpus.db.connection import upsert
from corpus.db.direct import run
from corpus.db.schema import Int64, articles, stories, story_keys

MOST_VERSIONS = 4  # of a story, whose signatures are kept
SAME_VERSION = 0.8  # of two texts' shingles together

_KEYS = [f"key{place}" for place in range(KEYS)]
_CANDIDATES = select(stories.c.id, stories.c.signature).where(
    stories.c.id.in_(select(story_keys.c.story_id).where(story_keys.c.key.in_(map(bindparam, _KEYS))))
)
_FIRST_SITE = select(articles.c.site).filter_by(story_id=bindparam("story")).order_by(articles.c.id).limit(1)
_INSERT = insert(stories).returning(stories.c.id)


class _Match(NamedTuple):
    overlap: Overlap
    story_id: int
    signatures: bytes


class StorySearch:
    """Finds the story that a text belongs to. Within a `site`, half a text in common is only boilerplate."""

    def __init__(self, connection: Connection, signature: bytes, site: str | None = None) -> None:
        self._connection, self._signature, self._site = connection, signature, site
        candidates = run(connection, _CANDIDATES, _keys_of(signature))
        found = [
            _Match(compare_with_story(signature, theirs), int(id_), theirs) for id_, theirs in candidates
        ]
        self._matches = sorted((each for each in found if each.overlap.is_copy), reverse=True)
        near = (each for each in self._matches if each.overlap.jaccard >= NEAR_COPY or self._is_foreign(each))
        self._best = next(near, None)
        self.story_id = self._best.story_id if self._best else None

    def join(self) -> int:
        """Make the text a part of its story, or of a new one."""
        connection, signature, best = self._connection, self._signature, self._best
        if not best:
            story_id: int = run(connection, _INSERT, {"signature": signature})[0][0]
            _add_keys(connection, story_id, signature)
            return story_id
        # An excerpt and a rewrite match only the original, which may come after either or both of them.
        # A text that only contains several stories may be a round-up, and joins none to another.
        others = [each for each in self._matches if each is not best and best.overlap.is_whole]
        is_new_version = best.overlap.jaccard < SAME_VERSION and not best.overlap.is_part
        if (others or is_new_version) and self._is_foreign(best):
            for other in filter(self._is_foreign, others):
                _merge(connection, other, into=best.story_id)
            if is_new_version and len(best.signatures) < MOST_VERSIONS * len(signature):
                versions = best.signatures + signature
                connection.execute(update(stories).filter_by(id=best.story_id).values(signature=versions))
                _add_keys(connection, best.story_id, signature)
        return best.story_id

    def _is_foreign(self, match: _Match) -> bool:
        """Whether the story began on another site."""
        return not self._site or run(self._connection, _FIRST_SITE, {"story": match.story_id}) != [
            (self._site,)
        ]


def find_story(connection: Connection, signature: bytes, site: str | None = None) -> int | None:
    return StorySearch(connection, signature, site).story_id


def _merge(connection: Connection, story: _Match, into: int) -> None:
    connection.execute(update(articles).filter_by(story_id=story.story_id).values(story_id=into))
    connection.execute(delete(stories).filter_by(id=story.story_id))
    its_keys = story_keys.c.key.in_(lookup_keys(story.signatures))
    connection.execute(delete(story_keys).where(its_keys).filter_by(story_id=story.story_id))


def _add_keys(connection: Connection, story_id: int, signature: bytes) -> None:
    run(connection, _insert_keys(upsert(connection, story_keys)), _keys_of(signature) | {"story": story_id})


def _keys_of(signature: bytes) -> dict[str, int]:
    return dict(zip(_KEYS, lookup_keys(signature), strict=True))


@cache
def _insert_keys(insert_new: Any) -> Any:
    """A key keeps its first story, so that a template shared by thousands yields few candidates."""
    story = bindparam("story", type_=Int64)
    return insert_new.values([{"key": bindparam(key), "story_id": story} for key in _KEYS])
