"""Gives each item a score and a decision: from its own text, from the corpus, or by fetching it."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import batched
from time import monotonic

from classifier.versions.active import load_scorer, renew_for
from corpus.articles.copies import Story
from corpus.articles.fingerprints import fingerprint
from corpus.articles.search import Row, rows_by_id
from corpus.articles.stories import find_story
from corpus.articles.url_reviews import url_review
from corpus.blacklist.sites import Address, has_scheme
from corpus.crawl_state.links import article_at
from corpus.data_files.importer.columns import MAX_LINE_CHARACTERS, MAX_TEXT_CHARACTERS
from corpus.db.views import decide
from corpus.models.versions import active_version
from corpus.records import Article, Decision, Label, Score, Verdict
from corpus.rejections import Rejection
from corpus.utils.progress import Progress
from corpus.utils.text import one_line, printable
from corpus.utils.unwrap import story_url, typed_url
from corpus.workspace import Workspace
from crawler.url_rules.action_links import is_action_link
from newssift.checker import reasons
from newssift.checker.items import Item
from newssift.checker.sampling import sample_unknown
lazy from classifier.scoring.scorer import Scorer
lazy from crawler.launcher import Fetched, fetch_pages

BATCH_ITEMS = 1000  # bounds memory; each batch with URLs to fetch starts one process

_DECIDED = ("risk", "decision", "decided_by")
_SCORE = ("fake_probability", "verdict", "reason", "model_id")
_STORED = ("id", "url", "site", "site_label", "label", "label_source", "title", *_DECIDED, *_SCORE)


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
    risk: float | None


COLUMNS = tuple(field.name for field in fields(CheckResult))


@dataclass
class Fetching:
    """A time limit on fetching, and the pages fetched, so that the items can be decided on again."""

    seconds: float | None = None
    pages: dict[str, Fetched] = field(default_factory=dict)


def check_items(
    items: Iterable[Item],
    workspace: Workspace,
    progress: Progress | None = None,
    vet: bool = True,
    fetching: Fetching | None = None,
) -> Iterator[CheckResult]:
    """One result for each item, in order. With `vet`, the unknown site of a fetched article is sampled."""
    checker, done = _Checker(workspace, vet), 0
    total = len(items) if isinstance(items, Sized) else None

    def report(more: int, _: int | None = None) -> None:
        if progress:
            progress(done + more, total)

    for batch in batched(items, BATCH_ITEMS):
        yield from checker.check(batch, report, fetching or Fetching())
        done += len(batch)
        report(0)


class _Checker:
    def __init__(self, workspace: Workspace, vet: bool) -> None:
        self.workspace, self.site_list, self.vet = workspace, workspace.site_list, vet

    @cached_property
    def scorer(self) -> Scorer | None:
        return load_scorer(self.workspace.db)

    def check(self, items: Sequence[Item], progress: Progress, fetching: Fetching) -> list[CheckResult]:
        urls = [typed_url(item.url or "") for item in items]
        pairs = list(zip(items, urls, strict=True))
        wanted = {url: item for item, url in pairs if url and self._needs_fetching(item, url)}
        fetched = self._fetch(wanted, progress, fetching)
        ids = self._stored_ids(filter(None, urls), fetched)
        texts = [self._article(item, url) for item, url in pairs if item.text]
        self._complete_evidence(ids, fetched.keys(), {article.site for article in texts if article.site})
        scores = (
            self.scorer.score(texts) if texts and self.scorer else [_no_score(reasons.NO_MODEL)] * len(texts)
        )
        scored, results = zip(texts, scores, strict=True), []
        with self.workspace.db.read() as self._connection:
            rows = {row["id"]: row for row in rows_by_id(self._connection, list(ids.values()), _STORED)}
            for item, url in pairs:
                row = rows.get(ids.get(url or "", 0))
                if item.text:
                    results.append(self._from_text(item, *next(scored), row))
                elif url and row:
                    results.append(self._from_corpus(item, url, row))
                else:
                    results.append(self._unread(item, url, fetched.get(url or "")))
        return results

    def _needs_fetching(self, item: Item, url: str) -> bool:
        site = self.site_list.find(url)
        is_not_visited = site is not None and site.label == "fake" and not site.crawl
        return not (item.text or item.problem or is_not_visited or is_action_link(url))

    def _fetch(self, items: dict[str, Item], progress: Progress, fetching: Fetching) -> dict[str, Fetched]:
        """By URL. One that was given no scheme is tried over HTTP if HTTPS makes no connection."""
        pages, started = fetching.pages, monotonic()
        if new := [url for url in items if url not in pages]:
            pages.update(zip(new, fetch_pages(self.workspace, new, progress, fetching.seconds), strict=True))
            again = [
                url
                for url in new
                if pages[url].rejection is Rejection.UNREACHABLE and not has_scheme(items[url].url or "")
            ]
            plain = [url.replace("https:", "http:", 1) for url in again]
            seconds = fetching.seconds and fetching.seconds - (monotonic() - started)
            pages.update(zip(again, fetch_pages(self.workspace, plain, None, seconds), strict=True))
        return pages

    def _stored_ids(self, urls: Iterable[str], fetched: dict[str, Fetched]) -> dict[str, int]:
        """The corpus's articles, by the URLs that led to them."""
        ids = {url: page.article_id for url, page in fetched.items() if page.article_id}
        with self.workspace.db.read() as connection:
            return ids | {
                url: known.id for url in urls if url not in ids and (known := article_at(connection, url))
            }

    def _complete_evidence(self, ids: dict[str, int], fetched: Iterable[str], site_names: set[str]) -> None:
        """Sample the unknown sites, and renew any score that a replaced model gave."""
        db = self.workspace.db
        with db.read() as connection:
            rows = rows_by_id(connection, list(ids.values()), ("id", "url", "site", "site_label"))
        unlabelled = [row for row in rows if row["site"] and not row["site_label"]]
        if self.vet and unlabelled and active_version(db):
            visited = {ids.get(url) for url in fetched}
            addresses = {
                row["site"]: Address(row["url"]) for row in unlabelled if row["id"] in visited and row["url"]
            }
            sample_unknown(
                self.workspace,
                {n: at for n, at in addresses.items() if self.site_list.site_of(at.url) == n},
                None,
            )
        renew_for(db, ids.values(), site_names | {row["site"] for row in rows if row["site"]})

    def _article(self, item: Item, url: str | None) -> Article:
        site = self.site_list.name_for(url, item.site)  # which chooses the fold that held it out
        return Article(_title(item.title), printable(item.text[:MAX_TEXT_CHARACTERS]), url, site)

    def _from_text(self, item: Item, article: Article, score: Score, row: Row | None) -> CheckResult:
        story = Story.load(
            self._connection, find_story(self._connection, fingerprint(article.text).signature, article.site)
        )
        carried_by = story.carried_by(article.site)
        if carried_by == "reputable" and not story.is_reprint(self._connection, article.text):
            carried_by = None
        return self._decided(
            item, article.url, article.site, score, row, carried_by=carried_by, copy_review=story.review()
        )

    def _from_corpus(self, item: Item, url: str, row: Row) -> CheckResult:
        score = Score(*(row[name] for name in _SCORE))
        item = Item(title=row["title"] or item.title)
        linked = self.site_list.find(url)
        if linked and linked.label == "fake" and not row["site_label"]:  # a listed site that has moved
            return self._decided(item, url, linked.name, score, row)
        return _checked(item, row["url"], row["site"], score, row["id"], row)

    def _unread(self, item: Item, url: str | None, page: Fetched | None) -> CheckResult:
        if not url:
            cause = item.problem or reasons.NOTHING_GIVEN
            return self._decided(item, None, self.site_list.name_for(None, item.site), _no_score(cause))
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
        cause = item.problem or (reasons.ACTION_LINK if is_action_link(final) else reasons.unread(rejection))
        if page and not (rejection or page.article_id):
            cause = reasons.OUT_OF_TIME
        unlisted = self.site_list.name_for(final, item.site if final == url else "")
        return self._decided(item, final, site.name if site else unlisted, _no_score(cause))

    def _decided(
        self,
        item: Item,
        url: str | None,
        site: str | None,
        score: Score,
        row: Row | None = None,
        **copies: Label | None,
    ) -> CheckResult:
        review = row["label"] if row and row["label_source"] == "review" else None
        for address in filter(None, dict.fromkeys((url, typed_url(item.url or "")))):
            review = review or url_review(self._connection, address).review
        facts = {
            "site": site,
            "fake_probability": score.fake_probability,
            "verdict": score.verdict,
            "review": review,
        }
        decided = decide(self._connection, **facts, **copies)._asdict()
        return _checked(item, url, site, score, row["id"] if row else None, decided)


def _checked(
    item: Item, url: str | None, site: str | None, score: Score, article_id: int | None, decided: Row
) -> CheckResult:
    """`decided` has the columns of the decision rule."""
    judged = (
        score.fake_probability,
        score.verdict,
        decided["decision"],
        reasons.explain(decided["decided_by"], score),
        decided["risk"],
    )
    return CheckResult(url, site, _title(item.title), article_id, *judged)


def _no_score(reason: str) -> Score:
    return Score(None, None, reason, None)


def _title(text: str) -> str:
    return one_line(text[:MAX_LINE_CHARACTERS])
