"""Stores each article once, with its score, and keeps earlier texts as revisions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from corpus.articles.stories import StorySearch, find_story
from corpus.articles.url_reviews import pass_to_articles
from corpus.articles.vectors import save_vectors
from corpus.crawl_state import links
from corpus.db.direct import run
from corpus.db.schema import articles, linked_hosts, revisions, texts
from corpus.errors import NewssiftError
from corpus.records import Article, IncomingArticle, Label, Score
from corpus.sites import evidence
from corpus.sites.ties import record_identifiers
from corpus.utils.dates import now

_SAME_TEXT = select(articles.c.id, articles.c.site).where(articles.c.text_hash == bindparam("text_hash"))
_SAME_STORY = (
    select(articles.c.id, texts.c.title)
    .outerjoin(texts)  # a text of the same batch is not written yet
    .where(articles.c.published_at.is_not_distinct_from(bindparam("date")))
    # The concatenation keeps SQLite from choosing the site's index, which has far more rows to offer.
    .where(articles.c.story_id == bindparam("story_id"), articles.c.site + "" == bindparam("site"))
)
_INSERT_ARTICLE = insert(articles).returning(articles.c.id)
_WRITTEN = ("new", "revised")
_INSERT_TEXTS = insert(texts).returning(texts.c.article_id)  # which makes many rows one statement
_INSERT_HOSTS = insert(linked_hosts)


class Stored(NamedTuple):
    article_id: int
    outcome: Literal["new", "duplicate", "revised", "unchanged"]


@dataclass
class _Changes:
    """What a batch leaves for its end."""

    stories: set[int] = field(default_factory=set)  # that have gained or lost an article
    texts: dict[int, Article] = field(default_factory=dict)

    def write_texts(self, connection: Connection) -> None:
        """Together, since SQLite writes out its full-text index after each statement."""
        if rows := [
            {"article_id": id_, "title": each.title, "authors": each.authors, "text": each.text}
            for id_, each in self.texts.items()
        ]:
            connection.execute(_INSERT_TEXTS, rows)
        if hosts := [
            {"article_id": id_, "host": host}
            for id_, each in self.texts.items()
            for host in set(each.linked_hosts)
        ]:
            connection.execute(_INSERT_HOSTS, hosts)
        self.texts.clear()


def store_all(connection: Connection, batch: Sequence[IncomingArticle]) -> list[Stored]:
    """Also brings the stories and sites of these articles up to date."""
    changes = _Changes()
    outcomes = [_store(connection, incoming, changes) for incoming in batch]
    changes.write_texts(connection)
    written = zip(batch, outcomes, strict=True)
    save_vectors(
        connection, {s.article_id: each.article.vector for each, s in written if s.outcome in _WRITTEN}
    )
    urls = {
        url: stored.article_id
        for each, stored in zip(batch, outcomes, strict=True)
        for url in filter(None, (each.requested_url, each.final_url, each.article.url))
    }
    changes.stories.update(pass_to_articles(connection, urls))
    fates = [
        (each, stored.outcome) for each, stored in zip(batch, outcomes, strict=True) if each.article.site
    ]
    evidence.add_articles(
        connection, Counter(str(each.article.site) for each, fate in fates if fate == "new")
    )
    evidence.refresh(
        connection,
        {each.article.site for each, fate in fates if each.score and fate in _WRITTEN},
        changes.stories,
    )
    shown: dict[str, set[str]] = {}
    for each, _ in fates:
        if each.identifiers is not None:
            shown.setdefault(str(each.article.site), set()).update(each.identifiers)
    if shown:
        record_identifiers(connection, shown)
    return outcomes


def _store(connection: Connection, incoming: IncomingArticle, changes: _Changes) -> Stored:
    if incoming.requested_url and (known := links.article_at(connection, incoming.requested_url)):
        stored = _revise(connection, known.id, incoming, changes)
    else:
        stored = _add(connection, incoming, changes)
    article, repeated = incoming.article, stored.outcome == "duplicate"
    if article.site and article.url and stored.outcome == "new":
        links.add_alias(connection, article.url, article.site, stored.article_id)
    if article.site and incoming.requested_url:
        links.mark_stored(connection, incoming.requested_url, article.site, stored.article_id, repeated)
    return stored


def article_count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(articles)).scalar_one()


def set_review(connection: Connection, article_id: int, label: Label | None) -> None:
    """Record a person's review, or with None withdraw it."""
    change = (
        update(articles)
        .values(review=label, reviewed_at=now() if label else None)
        .returning(articles.c.story_id)
    )
    story_id = (
        connection.scalar(change.where(articles.c.id == article_id)) if 0 < article_id < 2**63 else None
    )
    if not story_id:
        raise NewssiftError(f"There is no article {article_id}.")
    evidence.refresh(connection, story_ids=[story_id])


def score_columns(score: Score | None) -> dict[str, Any]:
    names = ("fake_probability", "verdict", "reason", "model_id")
    return {name: getattr(score, name, None) for name in names} | {"scored_at": now() if score else None}


def _add(connection: Connection, incoming: IncomingArticle, changes: _Changes) -> Stored:
    article, fingerprint = incoming.article, incoming.fingerprint
    for article_id, site in run(connection, _SAME_TEXT, {"text_hash": fingerprint.text_hash}):
        if site == article.site:
            return Stored(article_id, "duplicate")
    url, asked = article.url, incoming.origin == "crawl" and incoming.requested_url
    if (
        url
        and asked
        and links.link_key(url) != links.link_key(asked)
        and (forgotten := links.forgotten_at(connection, url))
    ):
        return Stored(forgotten, "duplicate")
    search = StorySearch(connection, fingerprint.signature, article.site)
    story_id = search.story_id
    if at_same_url := article.url and links.article_at(connection, article.url):
        if at_same_url.story_id == story_id or article.url == incoming.final_url:
            return Stored(at_same_url.id, "duplicate")
        # Some sites give all their pages one canonical link.
        article.url = incoming.final_url or article.url
    if story_id and incoming.final_url and article.title:
        alike = {"story_id": story_id, "site": article.site, "date": article.published_at}
        for twin, title in run(connection, _SAME_STORY, alike):
            if article.title == (changes.texts[twin].title if twin in changes.texts else title):
                return Stored(twin, "duplicate")
    row = {
        "url": article.url,
        "site": article.site,
        "origin": incoming.origin,
        "import_label": incoming.import_label,
        "published_at": article.published_at,
        "fetched_at": incoming.fetched_at or now(),
        "story_id": search.join(),
    }
    article_id = run(connection, _INSERT_ARTICLE, row | _text_columns(incoming))[0][0]
    changes.texts[article_id] = article
    changes.stories.update([story_id] if story_id else [])
    return Stored(article_id, "new")


def _revise(connection: Connection, article_id: int, incoming: IncomingArticle, changes: _Changes) -> Stored:
    changes.write_texts(connection)
    this = articles.c.id == article_id
    old = connection.execute(select(articles, texts.c.title, texts.c.text).join(texts).where(this)).one()
    article = incoming.article
    same = run(connection, _SAME_TEXT, {"text_hash": incoming.fingerprint.text_hash})
    replaced = select(func.max(revisions.c.replaced_at)).where(revisions.c.article_id == article_id)
    fetched_at = incoming.fetched_at or now()
    is_outdated = fetched_at < (connection.scalar(replaced) or old.fetched_at)  # it comes from an archive
    is_known = is_outdated or any(site == old.site for _, site in same)
    story_id = old.story_id if is_known else find_story(connection, incoming.fingerprint.signature)
    if story_id != old.story_id and article.title != old.title:  # it may be another article altogether
        url, final_url = str(incoming.requested_url), str(incoming.final_url)
        if (
            links.link_key(final_url) not in (links.link_key(url), links.link_key(old.url))
            and article.url != old.url
        ):
            return Stored(article_id, "unchanged")  # withdrawn, and redirected
        is_claimed = old.origin == "crawl" and article.published_at != old.published_at
        if is_claimed and (
            own_url := links.withdraw_alias(connection, url, article_id)
        ):  # a false canonical link
            connection.execute(update(articles).where(this).values(url=own_url))
            return _add(connection, incoming, changes)
    if is_known or _is_cut_short(article.text, old.text):
        if article.opted_out:
            connection.execute(update(articles).where(this).values(opted_out=True))
        return Stored(article_id, "unchanged")
    earlier = {"title": old.title, "text": old.text, "fake_probability": old.fake_probability}
    connection.execute(insert(revisions).values(article_id=article_id, replaced_at=fetched_at, **earlier))
    story_id = story_id or StorySearch(connection, incoming.fingerprint.signature).join()
    connection.execute(update(articles).where(this).values(story_id=story_id, **_text_columns(incoming)))
    for table in (texts, linked_hosts):  # the full-text index follows inserts and deletes
        connection.execute(delete(table).where(table.c.article_id == article_id))
    changes.texts[article_id] = article
    changes.stories.update((story_id, old.story_id))
    return Stored(article_id, "revised")


def _is_cut_short(new: str, old: str) -> bool:
    """Whether a text has lost half its length, or only its end, as when a paywall now truncates it."""
    opening = new.rpartition("\n")[0].rstrip(".… ")  # its last line may be the wall's own
    return len(new) < len(old) / 2 or (len(new) < 0.9 * len(old) and old.startswith(opening or new))


def _text_columns(incoming: IncomingArticle) -> dict[str, Any]:
    """The columns that change with the text."""
    return score_columns(incoming.score) | {
        "language": incoming.article.language,
        "opted_out": incoming.article.opted_out,
        "text_hash": incoming.fingerprint.text_hash,
    }
