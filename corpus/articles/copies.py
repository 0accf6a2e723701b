"""What an article's copies say of it: who carries its story, who had it first, and how it was reviewed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import time, timedelta
from functools import cached_property
from itertools import batched
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, select, update

from corpus.blacklist.outlets import outlet_of
from corpus.db.schema import articles, sites, texts
from corpus.records import Label

LONGEST_REPRINT = 1.5  # times the reputable text; past that, much of it is the site's own writing

_COPIES = (
    select(
        *articles.c[
            "id", "story_id", "site", "published_at", "review", "carried_by", "copy_review", "copied_from"
        ]
    )
    .add_columns(func.coalesce(sites.c.label, articles.c.import_label).label("label"))
    .outerjoin(sites, sites.c.name == articles.c.site)
    .where(articles.c.story_id.in_(bindparam("stories", expanding=True)))
)
_UPDATE = update(articles).where(articles.c.id == bindparam("changed"))


def refresh_copies(connection: Connection, story_ids: Iterable[int]) -> set[str]:
    """Bring these stories' articles up to date. Returns the sites whose risk may have changed."""
    changed_sites = set()
    for some in batched(story_ids, 1000):
        by_story = defaultdict(list)
        for row in connection.execute(_COPIES, {"stories": some}):
            by_story[row.story_id].append(row)
        changes = []
        for story in map(Story, by_story.values()):
            for row in story.copies:
                carried_by, review = story.carried_by(row.site, row.id), story.review(row.id)
                if carried_by == "reputable" != row.carried_by and not story.is_reprint(connection, row.id):
                    carried_by = None
                facts = {"carried_by": carried_by, "copy_review": review, "copied_from": story.source_of(row)}
                if tuple(facts.values()) != (row.carried_by, row.copy_review, row.copied_from):
                    changes.append(facts | {"changed": row.id})
                if carried_by != row.carried_by:
                    changed_sites.add(row.site)
        if changes:
            connection.execute(_UPDATE, changes)
    return changed_sites - {None}


def shared_stories(site_names: Sequence[str] | None = None) -> Select[Any]:
    """The stories with several articles: all, or those that these sites have a part in."""
    query = select(articles.c.story_id).group_by(articles.c.story_id).having(func.count() > 1)
    if site_names is None:
        return query
    theirs = articles.alias()
    return query.where(
        articles.c.story_id.in_(select(theirs.c.story_id).where(theirs.c.site.in_(site_names)))
    )


class Story:
    """The articles of one story. Each question leaves out the article that it is asked for."""

    def __init__(self, copies: Sequence[Any]) -> None:
        self.copies = copies
        self._carriers: dict[Label, set[object]] = {"fake": set(), "reputable": set()}
        self._reviewed: dict[Label, set[int]] = {"fake": set(), "reputable": set()}
        for row in copies:
            if row.label:
                self._carriers[row.label].add(_carrier(row.site, row.id))
            if row.review:
                self._reviewed[row.review].add(row.id)

    @classmethod
    def load(cls, connection: Connection, story_id: int | None) -> Story:
        return cls(connection.execute(_COPIES, {"stories": [story_id]}).all() if story_id else [])

    def carried_by(self, site: str | None, article_id: int | None = None) -> Label | None:
        """`reputable` if another outlet with that label has the story; `fake` if only fake sites do."""
        label: Label = "reputable" if self._carriers["reputable"] else "fake"
        return label if any(each != _carrier(site, article_id) for each in self._carriers[label]) else None

    def review(self, article_id: int | None = None) -> Label | None:
        """Where people disagree, `fake` stands."""
        return next(
            (label for label, ids in self._reviewed.items() if any(id_ != article_id for id_ in ids)), None
        )

    def source_of(self, copy: Any) -> str | None:
        """The site that had the story before this copy. An outlet's parts do not copy each other."""
        first = self._first_site
        is_later = first and copy.site and copy.published_at and outlet_of(copy.site) != outlet_of(first)
        return first if is_later else None

    @cached_property
    def _first_site(self) -> str | None:
        """None unless one is clearly first. Midnight is a date without a time, so it ties with its day."""
        if not (dated := [row for row in self.copies if row.published_at]):
            return None
        first = min(row.published_at for row in dated)
        until = first + (timedelta(days=1) if first.time() == time() else timedelta(seconds=1))
        sites = {row.site for row in dated if row.published_at < until} - {None}
        return sites.pop() if len(sites) == 1 else None

    def is_reprint(self, connection: Connection, article: int | str) -> bool:
        """Whether a stored article, or a text, is not much longer than the reputable copies."""
        length = func.max(func.length(texts.c.text))
        reputable = [row.id for row in self.copies if row.label == "reputable"][:5]
        longest = connection.scalar(select(length).where(texts.c.article_id.in_(reputable)))
        own = (
            len(article)
            if isinstance(article, str)
            else connection.scalar(select(length).filter_by(article_id=article))
        )
        return bool(own <= LONGEST_REPRINT * longest)


def _carrier(site: str | None, article_id: int | None) -> object:
    return outlet_of(site) if site else article_id
