"""Stores the articles of data files, and brings the labels of those already stored into line."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import batched
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select, update

from corpus.articles.fingerprints import fingerprint, text_hash
from corpus.articles.store import Stored, store_all
from corpus.articles.stories import find_story
from corpus.blacklist.edits import ListEdits
from corpus.data_files.importer.rows import Labelled, LabelledRows
from corpus.db.connection import Database
from corpus.db.schema import articles
from corpus.db.views import scored_articles
from corpus.pool.spread import spread
from corpus.records import Fingerprint, IncomingArticle, Label, Score, ScoreArticles
from corpus.sites import evidence
from corpus.utils.language import detect_language
from corpus.utils.progress import Progress
from corpus.utils.text import printable
from corpus.workspace import Workspace

BATCH_ROWS = 200  # a crawl waits for one batch at most: a fraction of a second


@dataclass
class ImportReport:
    """What came of an import. Each row is new, a duplicate, queued or skipped."""

    new: int = 0
    duplicates: int = 0
    queued: int = 0  # URLs without a text
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    relabelled: int = 0  # stored articles whose imported label changed
    conflicts: int = 0  # articles that came under both labels, and so took neither
    overruled: int = 0  # articles whose review or site's label says otherwise, and ranks higher
    unreadable_dates: int = 0  # these rows were taken without a date
    notes: list[str] = field(default_factory=list)  # on how the files were read


def import_rows(
    workspace: Workspace,
    tables: Sequence[LabelledRows],
    origin: str | None = None,
    score: ScoreArticles | None = None,
    progress: Progress | None = None,
) -> ImportReport:
    db, list_edits = workspace.db, ListEdits(workspace.list_text)
    report, total = ImportReport(), sum(table.total for table in tables)
    # Labels are settled at the end, when all that the files say of an article is known. An unnamed
    # SQLite database holds them in a temporary file.
    with closing(sqlite3.connect("")) as claims:
        claims.execute("CREATE TABLE claims (article_id, label, is_new)")
        for table in tables:
            jobs = (
                _Job(batch, _known(db, batch) if score else set()) for batch in batched(table, BATCH_ROWS)
            )
            for (batch, _), analysed in spread(
                partial(_analyse, score), jobs, bool(score and score.has_encoder)
            ):
                stored = _store(db, list_edits, batch, analysed, file_origin(origin or table.name))
                claims.executemany("INSERT INTO claims VALUES (?, ?, ?)", stored)
                if table.withdraws_labels:
                    report.relabelled += _withdraw_labels(db, [article_id for article_id, *_ in stored])
                new = sum(is_new for *_, is_new in stored)
                report.new += new
                report.duplicates += len(batch) - new
                if progress:
                    skipped = report.skipped.total() + table.skipped.total()
                    progress(report.new + report.duplicates + skipped, total)
            report.skipped += table.skipped
            report.unreadable_dates += table.unreadable_dates
        claimed = claims.execute(
            "SELECT article_id, iif(min(label) = max(label), min(label), NULL), max(is_new) FROM claims "
            "WHERE label IS NOT NULL GROUP BY article_id"
        )
        for some in batched(claimed, 10 * BATCH_ROWS):
            _settle_labels(db, some, report)
    return report


def file_origin(name: str) -> str:
    """A file's name, kept apart from the origins that are not files."""
    name = printable(name)
    return f"./{name}" if name in ("crawl", "check", "history") else name


class _Job(NamedTuple):
    batch: Sequence[Labelled]
    known: set[tuple[int, str | None]]  # the hashes and sites of those that are stored, and need no score


_Analysis = tuple[Fingerprint, str | None, Score | None]


def _known(db: Database, batch: Sequence[Labelled]) -> set[tuple[int, str | None]]:
    hashes = [text_hash(article.text) for article, _ in batch]
    with db.read() as connection:
        same = select(articles.c.text_hash, articles.c.site).where(articles.c.text_hash.in_(hashes))
        return {(hashed, site) for hashed, site in connection.execute(same)}


def _analyse(score: ScoreArticles | None, job: _Job) -> list[_Analysis]:
    found = [(article, fingerprint(article.text)) for article, _ in job.batch]
    for article, _ in found:
        article.language = detect_language(article.text)
    fresh = {
        place: each
        for place, (each, prints) in enumerate(found)
        if (prints.text_hash, each.site) not in job.known
    }
    scores = dict(zip(fresh, score(list(fresh.values())), strict=True)) if score else {}
    return [(prints, each.language, scores.get(place)) for place, (each, prints) in enumerate(found)]


def _store(
    db: Database, list_edits: ListEdits, batch: Sequence[Labelled], analysed: list[_Analysis], origin: str
) -> list[tuple[int, Label | None, bool]]:
    incoming_articles = []
    for (article, label), (prints, language, score) in zip(batch, analysed, strict=True):
        article.language = language
        incoming_articles.append(IncomingArticle(article, prints, origin, score, label))
    with db.write() as connection:
        list_edits.reassign(connection, [article for article, _ in batch])
        urls = [article.url for article, _ in batch if article.url]
        known_urls = set(connection.scalars(select(articles.c.url).where(articles.c.url.in_(urls))))
        pairs = [
            (_same_page(connection, each) if each.article.url in known_urls else None, each)
            for each in incoming_articles
        ]
        others = iter(store_all(connection, [each for known, each in pairs if not known]))
        stored = [(known or next(others), each) for known, each in pairs]
        if reserved := [result.article_id for result, incoming in stored if incoming.article.opted_out]:
            connection.execute(update(articles).where(articles.c.id.in_(reserved)).values(opted_out=True))
    return [
        (result.article_id, incoming.import_label, result.outcome == "new") for result, incoming in stored
    ]


def _same_page(connection: Connection, incoming: IncomingArticle) -> Stored | None:
    """The article that has this URL and nearly this text. `store` looks only at a URL's latest."""
    story_id = find_story(connection, incoming.fingerprint.signature)
    same = select(func.min(articles.c.id)).where(
        articles.c.url == incoming.article.url, articles.c.story_id == story_id
    )
    article_id = connection.scalar(same)
    return Stored(article_id, "duplicate") if article_id else None


def _withdraw_labels(db: Database, ids: list[int]) -> int:
    labelled = update(articles).where(articles.c.id.in_(ids), articles.c.import_label.is_not(None))
    with db.write() as connection:
        stories = connection.scalars(labelled.values(import_label=None).returning(articles.c.story_id)).all()
        evidence.refresh(connection, story_ids=set(stories))
    return len(stories)


def _settle_labels(
    db: Database, claimed: Sequence[tuple[int, Label | None, bool]], report: ImportReport
) -> None:
    view = scored_articles.c
    labels = select(view.id, articles.c.import_label, view.story_id, view.label, view.label_source).where(
        view.id == articles.c.id, articles.c.id.in_([article_id for article_id, *_ in claimed])
    )
    with db.write() as connection:
        stored = {row.id: row for row in connection.execute(labels)}
        changes = []
        for article_id, label, is_new in claimed:
            if not (old := stored.get(article_id)):  # forgotten meanwhile
                continue
            report.conflicts += label is None
            report.overruled += label not in (None, old.label) and old.label_source in ("review", "list")
            # An export's labels, imported again, must not outlive the list entries that they came from.
            is_echo = label == old.label and not old.import_label
            if label != old.import_label and (label or is_new) and not is_echo:
                report.relabelled += (
                    not is_new and label != old.label and old.label_source in ("import", None)
                )
                changes.append({"changed": article_id, "import_label": label})
        if changes:
            connection.execute(update(articles).where(articles.c.id == bindparam("changed")), changes)
            evidence.refresh(connection, story_ids={stored[each["changed"]].story_id for each in changes})
