"""Writes or sends the recent stories that are worth keeping."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Unpack, get_args

from corpus.articles.digest_query import digest_rows, still_matching
from corpus.articles.search import Filters, Row
from corpus.db.connection import Database
from corpus.deliveries import record, recorded
from corpus.errors import NewssiftError
from corpus.utils.dates import now
from corpus.utils.files import write_bytes
from corpus.utils.text import one_line
from corpus.workspace import WorkspaceLike, open_workspace, output_path
from newssift.api.filters import FilterArguments, make_filters
from newssift.digests.render import Format, render
from newssift.digests.send import Destination, Send, deliver_to_each, destinations, record_name

MAX_DAYS = 36_500
MAX_STORIES = 10_000  # far more than anyone reads; `export` has no limit
PER_SITE = 5

_SUFFIXES: dict[str, Format] = {
    ".html": "html",
    ".htm": "html",
    ".txt": "text",
    ".atom": "atom",
    ".xml": "atom",
    ".eml": "eml",
}
_OTHER_FORMATS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".csv", ".xlsx", ".json", ".jsonl", ".rss")


def digest(
    topic: str | None = None,
    *,
    days: float = 7,
    limit: int = 50,
    per_site: int | None = None,
    format: Format | None = None,
    title: str | None = None,
    output: str | Path | None = None,
    new: bool = False,
    send: Send = False,
    workspace: WorkspaceLike = None,
    **filters: Unpack[FilterArguments],
) -> str:
    """The best stories of the last `days` whose decision is `keep`, at most `per_site` from each site.

    `topic` is a search, and the filters are those of `search`. The text is also written to `output`, whose
    ending gives the default `format`. `new` leaves out what this digest has given before, and gives "" if
    nothing is left. `send` delivers it instead: to Apprise URLs, or if True to those in NEWSSIFT_SEND_TO.
    """
    ending = Path(output or "").suffix.lower()
    named = format or _SUFFIXES.get(ending, "markdown")
    if not format and ending in _OTHER_FORMATS:
        raise NewssiftError(f"A digest cannot be {ending}. End its name in .md, {', '.join(_SUFFIXES)}.")
    if named not in get_args(Format):
        raise NewssiftError(f"A digest's format is one of {', '.join(get_args(Format))}, not {format!r}.")
    if send and (output or format in ("atom", "eml")):
        raise NewssiftError("A digest is either written to a file, or sent as markdown, html or text.")
    if not 0 < days <= MAX_DAYS or not 0 < limit <= MAX_STORIES or (per_site is not None and per_site < 1):
        raise NewssiftError(
            f"A digest covers up to {MAX_DAYS:,} days, and 1 to {MAX_STORIES:,} stories, 1 or more a site."
        )
    given = make_filters(topic, filters)
    # A date further ahead than any time zone is a mistake, and would head every digest until then.
    until = given.until or now() + timedelta(days=1)
    since = given.since or (given.until or now()) - timedelta(days)
    wanted = replace(given, decision=given.decision or "keep", since=since, until=until)
    opened = open_workspace(workspace)
    stories = _Stories(opened.db, wanted, limit, per_site or (limit if given.site else PER_SITE), new)
    heading = one_line(title or (f"News digest: {topic}" if topic else "News digest"))
    path = output_path(output, opened) if output else None

    def deliver(target: Destination) -> None:
        with stories.delivering(target.key) as rows:
            if rows:
                target.send(heading, render(rows, heading, format or target.format), format or target.format)

    def write(rows: list[Row]) -> str:
        text = render(rows, heading, named)
        if path:
            write_bytes(path, text.encode())
        return text if rows or not new else ""

    if send:
        deliver_to_each(destinations(send), deliver)
        return ""
    if new:
        with stories.delivering("") as rows:
            return write(rows)
    with opened.db.read() as connection:
        return write(digest_rows(connection, wanted, limit, stories.per_site))


@dataclass(frozen=True)
class _Stories:
    db: Database
    filters: Filters
    limit: int
    per_site: int
    new: bool

    @contextmanager
    def delivering(self, destination: str) -> Iterator[list[Row]]:
        """The stories for a destination. They count as sent if the block succeeds, and are owed if not."""
        # Neither the period nor the title tells digests apart, since either may hold today's date.
        named = {k: v for k, v in vars(self.filters).items() if v is not None and k not in ("since", "until")}
        name = record_name(sorted(named.items()), destination)
        with self.db.lock(f"digest-{name}"):
            with self.db.read() as connection:
                sent, owed = (
                    recorded(connection, each) if self.new else set() for each in (name, f"{name} owed")
                )
                rows = still_matching(connection, self.filters, [_ids(item)[1] for item in owed])
                room = min(self.limit, MAX_STORIES - len(rows))
                rows += digest_rows(
                    connection, self.filters, room, self.per_site, list(map(_ids, sent | owed))
                )
            items = [f"{row['story_id']} {row['id']}" for row in rows]
            with self.db.write() as connection:
                record(connection, f"{name} owed", items)
            yield rows
            with self.db.write() as connection:
                record(connection, name, items)
                record(connection, f"{name} owed", [], only=True)


def _ids(item: str) -> tuple[int, int]:
    story_id, article_id = map(int, item.split())
    return story_id, article_id
