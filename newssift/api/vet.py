"""Answers "what is this site?", for any domain and without an edit of the list."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

lazy import pandas as pd

from classifier.versions.active import renew_for, require_version
from corpus.blacklist.known_hosts import is_shared
from corpus.blacklist.sites import parse_address
from corpus.list_record.changes import ListChange, list_history
from corpus.list_record.ratings import Opinion, opinions_of
from corpus.sites.profile import site_profile
from corpus.sites.samples import ENOUGH_ARTICLES, LEADS_TO
from corpus.utils.progress import Progress
from corpus.workspace import Workspace, WorkspaceLike, open_workspace
from newssift.checker.sampling import sample_unknown
from newssift.checker.site_advice import Advice, advise, change_sentence, evidence, opinion_sentence

# The columns that fit in a CSV file. The others hold lists and mappings.
_JUDGEMENT = ("risk", "risk_low", "risk_high", "judged", "too_small")
FLAT_COLUMNS = ("site", "label", *_JUDGEMENT, "action", "command", "evidence", "record")


def vet(
    sites: str | Sequence[str], *, progress: Progress | None = None, workspace: WorkspaceLike = None
) -> pd.DataFrame:
    """A row for each domain or URL: its risk with an interval, the evidence, what to do, and its record.

    Where the corpus knows too little, some of the site's recent articles are fetched and stored first.
    """
    return pd.DataFrame(
        vet_rows([sites] if isinstance(sites, str) else sites, open_workspace(workspace), progress)
    )


def vet_rows(
    typed: Sequence[str], workspace: Workspace, progress: Progress | None = None
) -> list[dict[str, Any]]:
    addresses = {workspace.site_list.site_of(address.url): address for address in map(parse_address, typed)}
    require_version(workspace.db)
    obstacles = sample_unknown(workspace, addresses, progress, insist=True)
    renew_for(workspace.db, (), addresses)
    with workspace.db.read() as connection:
        profiles = [site_profile(connection, name) for name in addresses]
        history = list_history(connection, workspace.site_list, addresses)
        opinions = opinions_of(connection, workspace.site_list, addresses)
    rows = []
    for profile in profiles:
        sentences, too_small = list(evidence(profile)), profile.judged < ENOUGH_ARTICLES
        obstacle, advice = obstacles.get(profile.site), advise(profile)
        if too_small and profile.site not in obstacles:
            why = "hosts many publishers" if is_shared(profile.site) else "has `crawl: false`"
            sentences.append(f"It was not visited, since it {why}.")
        elif too_small and obstacle:
            sentences.append(f"{'No more' if profile.articles else 'Nothing'} could be read: {obstacle}.")
            if obstacle.startswith(LEADS_TO):
                command = shlex.join(["newssift", "vet", obstacle.removeprefix(LEADS_TO)])
                advice = Advice("vet the site that it leads to", command)
        ties = [{"identifier": tie.identifier, "sites": tie.labels} for tie in profile.ties]
        found = {"ties": ties, "too_small": too_small, "evidence": " ".join(sentences)}
        changes = [change for change in history if change.site == profile.site]
        record = _record(profile.site, changes, opinions[profile.site])
        rows.append(asdict(profile) | found | advice._asdict() | record)
    return rows


def _record(site: str, changes: list[ListChange], opinions: list[Opinion]) -> dict[str, Any]:
    lines = [*map(change_sentence, changes), *(opinion_sentence(each, site) for each in opinions)]
    return {
        "history": [change._asdict() for change in changes],
        "ratings": [opinion._asdict() for opinion in opinions],
        "record": "\n".join(lines),
    }
