"""What to add to the list, and what to look at again. Nothing here edits it."""

from typing import Any

from corpus.leads import Lead, find_leads
from corpus.workspace import WorkspaceLike, open_workspace

COLUMNS = ("site", "kind", "action", "score", "evidence")


def find_suggestions(workspace: WorkspaceLike = None) -> list[dict[str, Any]]:
    opened = open_workspace(workspace)
    with opened.db.read() as connection:
        return [_from_lead(lead) for lead in find_leads(connection, opened.site_list, 25)]


def _from_lead(lead: Lead) -> dict[str, Any]:
    evidence = ", ".join(lead.moved_from + lead.feed_of + lead.linked_from)
    return dict(zip(COLUMNS, (lead.host, "lead", "watch", None, evidence), strict=True))
