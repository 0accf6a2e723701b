"""What a release holds, and the page that says so."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from datetime import datetime
from importlib.metadata import version
from importlib.resources import files

from corpus.articles.search import Filters, Row
from corpus.data_files.release.splits import SHARES
from corpus.utils.dates import now

UNSPLIT = "unsplit"
MAX_NAMED = 20  # origins or languages; the card is short

_TALLIED = {"label_source": "Labels from", "origin": "Origins", "language": "Languages"}
_WHY_UNSPLIT = {
    "story in another split": "a near-copy is in another split",
    "no site": "their site is not known, so it could be any split's",
    "no label": "their site is watched or not listed",
    "opted out": "the publisher reserves text and data mining, so their text is withheld",
}


@dataclass
class Contents:
    articles: Counter[tuple[str, str | None]] = field(default_factory=Counter)  # by split and label
    sites: dict[tuple[str, str | None], set[str]] = field(default_factory=lambda: defaultdict(set))
    by_site: Counter[tuple[str, str]] = field(default_factory=Counter)  # and split
    unsplit: Counter[str] = field(default_factory=Counter)  # by reason
    checked: int = 0  # left out altogether
    tallies: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by column
    periods: dict[str, tuple[datetime, datetime]] = field(default_factory=dict)  # by label

    def add(self, part: str, row: Row) -> None:
        self.articles[part, row["label"]] += 1
        if row["site"]:
            self.by_site[row["site"], part] += 1
        if part == UNSPLIT:
            self.unsplit[row["why_unsplit"]] += 1
        else:
            self.sites[part, row["label"]].add(row["site"])
        for column in _TALLIED:
            self.tallies[column][row[column] or "none"] += 1
        if row["label"] and (published := row["published_at"]):
            first, last = self.periods.get(row["label"], (published, published))
            self.periods[row["label"]] = min(first, published), max(last, published)

    def splits(self) -> list[Row]:
        return [
            {
                "split": split,
                "fake": self.articles[split, "fake"],
                "reputable": self.articles[split, "reputable"],
                "fake_sites": len(self.sites[split, "fake"]),
                "reputable_sites": len(self.sites[split, "reputable"]),
            }
            for split in SHARES
        ]

    def notes(self) -> list[str]:
        """What was kept out of the splits, and what they lack."""
        notes = [f"In no split, since {_WHY_UNSPLIT[why]}: {n:,}." for why, n in self.unsplit.most_common()]
        if self.checked:
            notes.append(f"Left out, since they were stored by `newssift check`: {self.checked:,}.")
        for label in ("fake", "reputable"):
            if lacking := [split for split in SHARES if not self.articles[split, label]]:
                cause = "too few of this release's outlets have that label and stories of their own"
                notes.append(f"No {label} article is in {' or '.join(lacking)}: {cause}.")
        return notes


def data_card(contents: Contents, filters: Filters, file_format: str, with_text: bool) -> str:
    given = {name: value for name, value in asdict(filters).items() if value is not None}
    facts = [
        f"Filters: {_code(given) if given else 'none'}.",
        *(f"{heading}: {_most_common(contents.tallies[column])}." for column, heading in _TALLIED.items()),
        *(
            f"The {label} articles that have a date are from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
            for label, (first, last) in sorted(contents.periods.items())
        ),
        f"Text is {'included, opt-outs aside' if with_text else 'not included'}. "
        "`text_sha256` is the hash of each text in UTF-8.",
    ]
    rows = (" | ".join(map(str, row.values())) for row in contents.splits())
    template = files(__package__).joinpath("data_card.md").read_text("utf-8")
    return template.format(
        articles=contents.articles.total(),
        date=now(),
        version=version("newssift"),
        format=file_format,
        table="\n".join(f"| {row} |" for row in rows),
        notes="\n".join(f"- {note}" for note in contents.notes()) or "Every article is in a split.",
        facts="\n".join(f"- {fact}" for fact in facts),
    )


def _most_common(tally: Counter[str]) -> str:
    named = ", ".join(f"{_code(name)} {number:,}" for name, number in tally.most_common(MAX_NAMED))
    return named + (f" and {len(tally) - MAX_NAMED:,} more" if len(tally) > MAX_NAMED else "")


def _code(value: object) -> str:
    """Markdown that shows a value from outside as it is."""
    text = value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
    return f"`{' '.join(text.replace('`', ' ').split())}`"
