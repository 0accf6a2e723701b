"""What to add to the list, and what to look at again. Nothing here edits it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from classifier.scoring.site_scores import SiteScore, site_scores
from corpus.articles.search import rows_by_id
from corpus.blacklist.known_hosts import is_shared
from corpus.blacklist.sites import SiteList
from corpus.db.connection import Connection
from corpus.sites.leads import Lead, checked_sites, extreme_article, find_leads
from corpus.utils.text import counted
from corpus.workspace import WorkspaceLike, open_workspace

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("site", "kind", "action", "score", "evidence")
LIMIT = 25  # of each group; as many as a person will read
ENOUGH_ARTICLES = 10  # fewer may all be on one topic, which the interval cannot know
UNCLEAR = (0.4, 0.6)  # with enough articles, even a mean of 0.49 has an interval that is all below a half
NAMED_SITES = 3  # in a line of evidence


def suggest_sites(*, limit: int = LIMIT, workspace: WorkspaceLike = None) -> "pd.DataFrame":
    """Sites to label, to watch and to look at again, each with its evidence."""
    import pandas as pd

    return pd.DataFrame(find_suggestions(workspace, limit), columns=COLUMNS).astype({"score": float})


def find_suggestions(workspace: WorkspaceLike = None, limit: int = LIMIT) -> list[dict[str, Any]]:
    """Watched and checked sites by score, then new sites to watch, then listed sites in doubt."""
    opened = open_workspace(workspace)
    site_list, scores = opened.site_list, site_scores(opened.db)
    with opened.db.read() as connection:
        rows = [
            *_unlabelled(connection, site_list, scores, limit),
            *(_from_lead(connection, lead) for lead in find_leads(connection, site_list, limit)),
            *_contradicted(connection, site_list, scores, limit),
        ]
    return [dict(zip(COLUMNS, row, strict=True)) for row in rows]


def _unlabelled(
    connection: Connection, site_list: SiteList, scores: Sequence[SiteScore], limit: int
) -> Iterator[tuple[Any, ...]]:
    kinds = {
        name: "checked" for name in checked_sites(connection) - site_list.sites.keys() if not is_shared(name)
    }
    kinds |= {name: "watched" for name, site in site_list.sites.items() if not site.label}
    for each in _clearest([each for each in scores if each.site in kinds], limit):
        kind, label = kinds[each.site], _resembles(each)
        action = f"list as {label}" if label else "keep watching" if kind == "watched" else "watch"
        yield each.site, kind, action, each.score, _evidence(connection, each)


def _contradicted(
    connection: Connection, site_list: SiteList, scores: Sequence[SiteScore], limit: int
) -> Iterator[tuple[Any, ...]]:
    labels = {name: site.label for name, site in site_list.sites.items() if site.label}
    contradicted = [
        each for each in scores if each.site in labels and _resembles(each) not in (None, labels[each.site])
    ]
    for each in _clearest(contradicted, limit):
        evidence = f"Listed as {labels[each.site]}, but writes like {_resembles(each)} sites. "
        yield each.site, "contradicted", "check its label", each.score, evidence + _evidence(connection, each)


def _resembles(site: SiteScore) -> str | None:
    """The label on whose side the whole interval lies."""
    if site.articles < ENOUGH_ARTICLES:
        return None
    return "fake" if site.low > UNCLEAR[1] else "reputable" if site.high < UNCLEAR[0] else None


def _clearest(scores: list[SiteScore], limit: int) -> list[SiteScore]:
    """Those with the strongest evidence either way, in their order."""
    kept = set(sorted(scores, key=lambda each: -max(each.low, 1 - each.high))[:limit])
    return [each for each in scores if each in kept]


def _evidence(connection: Connection, site: SiteScore) -> str:
    example = extreme_article(connection, site.site, highest=site.score >= 0.5)
    interval = f"95% interval {site.low:.2f} to {site.high:.2f}"
    return f"{counted(site.articles, 'article')}, {interval}.{_example(connection, example)}"


def _from_lead(connection: Connection, lead: Lead) -> tuple[Any, ...]:
    sentences = []
    if lead.moved_from:
        sentences.append(f"{_some(lead.moved_from)} moved here.")
    if lead.feed_of:
        sentences.append(f"The feed of {_some(lead.feed_of)} leads here.")
    if lead.linked_from:
        sources = f"{counted(len(lead.linked_from), 'fake site')} ({_some(lead.linked_from)})"
        sentences.append(
            f"Linked from {counted(lead.articles, 'article')} on {sources}, and no reputable one."
        )
    kind = "moved" if lead.moved_from or lead.feed_of else "linked"
    return lead.host, kind, "watch", None, " ".join(sentences) + _example(connection, lead.example_id)


def _example(connection: Connection, article_id: int | None) -> str:
    found = rows_by_id(connection, [article_id] if article_id else [], ("title", "url"))
    return "".join(
        f" Example: “{row['title'][:100]}” {row['url'] or f'(article {article_id})'}" for row in found
    )


def _some(names: Sequence[str]) -> str:
    others = len(names) - NAMED_SITES
    return ", ".join(names[:NAMED_SITES]) + (f" and {others} more" if others > 0 else "")
