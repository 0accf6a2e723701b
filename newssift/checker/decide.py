"""Gives each item a score and a decision: from its own text, from the corpus, or by fetching it."""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, get_args

from corpus.articles.search import Row, rows_by_id
from corpus.blacklist.sites import Site
from corpus.crawl_state.links import article_at
from corpus.data_files.importer.columns import MAX_LINE_CHARACTERS, MAX_TEXT_CHARACTERS
from corpus.db.views import decide
from corpus.records import Article, Decision, Label, Score, Verdict
from corpus.utils.batches import batches
from corpus.utils.progress import Progress
from corpus.utils.text import one_line, printable
from corpus.utils.unwrap import story_url, typed_url
from corpus.workspace import Workspace
from crawler.url_rules.action_links import is_action_link
from newssift.checker import reasons
from newssift.checker.items import Item

if TYPE_CHECKING:
    from classifier.scoring.scorer import Scorer
    from crawler.launcher import Fetched

BATCH_ITEMS = 1000  # bounds memory; each batch with URLs to fetch starts one process

_STORED = ("id", "url", "site", "site_label", "label", "label_source", "title", "decision")
_SCORE = ("fake_probability", "verdict", "reason", "model_id")


@dataclass(frozen=True)
class CheckResult:
    url: str | None
    site: str | None
    title: str
    article_id: int | None  # if it is in the corpus, where it can be reviewed
    fake_probability: float | None
    verdict: Verdict | None
    decision: Decision
    reason: str


COLUMNS = tuple(field.name for field in fields(CheckResult))


def check_items(
    items: Iterable[Item], workspace: Workspace, progress: Progress | None = None
) -> Iterator[CheckResult]:
    """One result for each item, in order."""
    checker, done = _Checker(workspace), 0
    total = len(items) if isinstance(items, Sized) else None

    def report(more: int, _: int | None = None) -> None:
        if progress:
            progress(done + more, total)

    for batch in batches(items, BATCH_ITEMS):
        yield from checker.check(batch, report)
        done += len(batch)
        report(0)


class _Checker:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.site_list = workspace, workspace.site_list
        with workspace.db.read() as connection:
            cases = product((*get_args(Label), None), (*get_args(Verdict), None))
            self.decisions = {case: decide(connection, *case) for case in cases}

    @cached_property
    def scorer(self) -> "Scorer | None":
        from classifier.versions.active import load_scorer

        return load_scorer(self.workspace.db)

    def check(self, items: list[Item], progress: Progress) -> Iterator[CheckResult]:
        urls = [typed_url(item.url or "") for item in items]
        pairs = list(zip(items, urls, strict=True))
        fetched = self._fetch(
            [url for item, url in pairs if url and self._needs_fetching(item, url)], progress
        )
        stored = self._stored(filter(None, urls), fetched)
        scores = iter(self._score([(item, url) for item, url in pairs if item.text]))
        for item, url in pairs:
            row = stored.get(url or "")
            if item.text:
                yield self._decided(item, url, self.site_list.find_for(url, item.site), next(scores), row)
            elif url and row:
                yield self._from_corpus(item, url, row)
            else:
                yield self._unread(item, url, fetched.get(url or ""))

    def _needs_fetching(self, item: Item, url: str) -> bool:
        site = self.site_list.find(url)
        is_not_visited = site is not None and site.label == "fake" and not site.crawl
        return not (item.text or item.problem or is_not_visited or is_action_link(url))

    def _fetch(self, urls: list[str], progress: Progress) -> dict[str, "Fetched"]:
        if not urls:
            return {}
        from crawler.launcher import fetch_pages

        distinct = list(dict.fromkeys(urls))
        return dict(zip(distinct, fetch_pages(self.workspace, distinct, progress), strict=True))

    def _stored(self, urls: Iterable[str], fetched: dict[str, "Fetched"]) -> dict[str, Row]:
        """The corpus's rows, by the URLs that led to them."""
        with self.workspace.db.read() as connection:
            ids = {url: page.article_id for url, page in fetched.items() if page.article_id}
            ids |= {
                url: known.id for url in urls if url not in ids and (known := article_at(connection, url))
            }
            rows = {row["id"]: row for row in rows_by_id(connection, list(ids.values()), _STORED + _SCORE)}
        return {url: rows[id_] for url, id_ in ids.items() if id_ in rows}

    def _score(self, texts: list[tuple[Item, str | None]]) -> list[Score]:
        if not texts or not self.scorer:
            return [_no_score(reasons.NO_MODEL)] * len(texts)
        articles = []
        for item, url in texts:
            text = printable(item.text[:MAX_TEXT_CHARACTERS])
            site = self.site_list.name_for(url, item.site)  # which chooses the fold that held it out
            articles.append(Article(_title(item.title), text, url, site))
        return self.scorer.score(articles)

    def _from_corpus(self, item: Item, url: str, row: Row) -> CheckResult:
        score = Score(*(row[name] for name in _SCORE))
        item = Item(title=row["title"] or item.title)
        linked = self.site_list.find(url)
        if linked and linked.label == "fake" and not row["site_label"]:  # a listed site that has moved
            return self._decided(item, url, linked, score, row)
        reason = reasons.explain(row["site"], row["site_label"], score, _review(row))
        return _checked(item, row["url"], row["site"], score, row, row["decision"], reason)

    def _unread(self, item: Item, url: str | None, page: "Fetched | None") -> CheckResult:
        if not url:
            cause = item.problem or reasons.NOTHING_GIVEN
            return self._decided(item, None, self.site_list.find_for(None, item.site), _no_score(cause))
        final = (story_url(page.final_url) if page else None) or url
        rejection = page.rejection if page else None
        linked, site = self.site_list.find_for(url, item.site), self.site_list.find(final)
        # A wall often stands on another host. Any other redirect leads away from the linked site.
        if (
            not site
            and linked
            and (final == url or linked.label == "fake" or (rejection and rejection.is_wall))
        ):
            site, final = linked, url
        item = replace(item, site="")  # its URL tells
        cause = item.problem or (reasons.ACTION_LINK if is_action_link(final) else reasons.unread(rejection))
        return self._decided(item, final, site, _no_score(cause))

    def _decided(
        self, item: Item, url: str | None, site: Site | None, score: Score, row: Row | None = None
    ) -> CheckResult:
        name, label = (site.name, site.label) if site else (self.site_list.name_for(url, item.site), None)
        review = _review(row) if row else None
        decision = row["decision"] if row and review else self.decisions[label, score.verdict]
        return _checked(item, url, name, score, row, decision, reasons.explain(name, label, score, review))


def _checked(
    item: Item,
    url: str | None,
    site: str | None,
    score: Score,
    row: Row | None,
    decision: Decision,
    reason: str,
) -> CheckResult:
    article_id = row["id"] if row else None
    return CheckResult(
        url, site, _title(item.title), article_id, score.fake_probability, score.verdict, decision, reason
    )


def _review(row: Row) -> Label | None:
    review: Label | None = row["label"] if row["label_source"] == "review" else None
    return review


def _no_score(reason: str) -> Score:
    return Score(None, None, reason, None)


def _title(text: str) -> str:
    return one_line(text[:MAX_LINE_CHARACTERS])
