"""What to add to the list, and what to look at again. Nothing here edits it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

lazy import pandas as pd

from corpus.articles.search import Row, rows_by_id
from corpus.db.connection import Connection
from corpus.sites.leads import Lead, clearest_unlabelled, contradicted_sites, find_leads
from corpus.sites.profile import SiteProfile, site_profile
from corpus.sites.ties import ties_of_unlabelled
from corpus.utils.text import counted
from corpus.workspace import WorkspaceLike, open_workspace
from newssift.checker.site_advice import advise, evidence, interval_in_words, some_of, tied_sites

COLUMNS = ("site", "kind", "action", "score", "risk", "evidence")
LIMIT = 25  # of each group; as many as a person will read
MOST_NAMED = 12  # of a group of tied sites


def suggest_sites(*, limit: int = LIMIT, workspace: WorkspaceLike = None) -> pd.DataFrame:
    """Sites to label, to watch and to look at again, each with its evidence."""
    return pd.DataFrame(find_suggestions(workspace, limit), columns=COLUMNS).astype(
        {"score": float, "risk": float}
    )


def find_suggestions(workspace: WorkspaceLike = None, limit: int = LIMIT) -> list[dict[str, Any]]:
    """Watched and checked sites by risk, tied sites, new sites to watch, and listed sites in doubt."""
    opened = open_workspace(workspace)
    with opened.db.read() as connection:
        rows = [
            *_unlabelled(connection, limit),
            *islice(_tied(connection), limit),
            *(_from_lead(connection, lead) for lead in find_leads(connection, opened.site_list, limit)),
            *_contradicted(connection, limit),
        ]
    return [dict(zip(COLUMNS, row, strict=True)) for row in rows]


def _unlabelled(connection: Connection, limit: int) -> Iterator[tuple[Any, ...]]:
    profiles = [site_profile(connection, name) for name in clearest_unlabelled(connection, limit)]
    for each in sorted(profiles, key=lambda each: (-(each.risk or 0), each.site)):
        yield _row(each, "watched" if each.section else "checked")


def _contradicted(connection: Connection, limit: int) -> Iterator[tuple[Any, ...]]:
    for each in (site_profile(connection, name) for name in contradicted_sites(connection, limit)):
        if advise(each).command:
            yield _row(each, "contradicted", f"It is listed as {each.label}. ")


def _row(site: SiteProfile, kind: str, opening: str = "") -> tuple[Any, ...]:
    if site.risk_low is not None and site.risk_high is not None:
        opening += f"Risk {site.risk:.2f} ({interval_in_words(site.risk_low, site.risk_high)}). "
    words = opening + " ".join(evidence(site)) + "".join(map(_example, site.typical[:1]))
    return site.site, kind, advise(site).action, site.score, site.risk, words


def _tied(connection: Connection) -> Iterator[tuple[Any, ...]]:
    """A row for each group that has a site without a label; those with fake sites come first."""
    groups = {frozenset(tie.labels): tie for tie in ties_of_unlabelled(connection)}
    for tie in sorted(groups.values(), key=lambda tie: ("fake" not in tie.labels.values(), -len(tie.labels))):
        first = next(name for name, label in tie.labels.items() if not label)
        words = (
            f"{counted(len(tie.labels), 'site')} share {tie.identifier}: {tied_sites(tie, most=MOST_NAMED)}."
        )
        yield first, "tied", "vet them together", None, None, words


def _from_lead(connection: Connection, lead: Lead) -> tuple[Any, ...]:
    sentences = []
    if lead.moved_from:
        sentences.append(f"{some_of(lead.moved_from)} moved here.")
    if lead.feed_of:
        sentences.append(f"The feed of {some_of(lead.feed_of)} leads here.")
    if lead.linked_from:
        sources = f"{counted(len(lead.linked_from), 'fake site')} ({some_of(lead.linked_from)})"
        sentences.append(
            f"Linked from {counted(lead.articles, 'article')} on {sources}, and no reputable one."
        )
    kind = "moved" if lead.moved_from or lead.feed_of else "linked"
    examples = rows_by_id(connection, [lead.example_id] if lead.example_id else [], ("id", "title", "url"))
    return lead.host, kind, "watch", None, None, " ".join(sentences) + "".join(map(_example, examples))


def _example(row: Row) -> str:
    where = row["url"] or f"(article {row['id']})"
    return f" Example: “{row['title'][:100]}” {where}"
