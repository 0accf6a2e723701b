"""What to do about a site, and its evidence in sentences, for `vet`, `suggest` and the site's page."""

import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from corpus.blacklist.known_hosts import is_shared
from corpus.blacklist.sites import Address
from corpus.list_record.changes import ListChange
from corpus.list_record.ratings import Opinion
from corpus.records import Label
from corpus.sites.profile import SiteProfile
from corpus.sites.risk import LEAST_IN_DOUBT
from corpus.sites.samples import ENOUGH_ARTICLES
from corpus.sites.ties import Tie
from corpus.utils.text import counted, one_line

CLEARLY_REPUTABLE = 0.4  # with enough articles, even a risk of 0.49 has an interval that is all below a half
NAMED_SITES = 3  # in a sentence


class Advice(NamedTuple):
    action: str
    command: str | None = None


def advise(site: SiteProfile) -> Advice:
    resembles = _resembles(site)
    if site.label:
        if resembles in (None, site.label):
            return Advice("keep its label")
        return Advice("check its label", _command(site, resembles))
    if is_shared(site.site):
        return Advice("vet one of its publishers")
    if resembles:
        return Advice(f"list as {resembles}", _command(site, resembles))
    if not site.section:
        return Advice("watch", _command(site, "watch"))
    if site.tied_to:
        return Advice("check the tie, and list it if the owner is the same", _command(site, "fake"))
    return Advice("keep watching")


def evidence(site: SiteProfile) -> Iterator[str]:
    if site.judged:
        recent = counted(site.judged, "recent article")
        yield f"{site.like_fake} of its {recent} read like those of listed fake sites."
    if site.judged < ENOUGH_ARTICLES:
        yield f"The sample is too small: it takes {ENOUGH_ARTICLES} scored articles of a site's own."
    newest = f"of its {site.read} newest articles"
    if site.fake_stories:
        yield f"{site.fake_stories} {newest} are stories that only fake sites carry."
    if site.reprints:
        yield f"{site.reprints} {newest} are also on reputable outlets, and earn it no trust."
    for opening, counts in (
        ("Its stories were first on", site.copies_from),
        ("It was copied by", site.copied_by),
    ):
        if counts:
            yield f"{opening} {some_of(f'{name} ({count})' for name, count in counts.items())}."
    for tie in sorted(site.ties, key=lambda tie: "fake" not in tie.labels.values())[:NAMED_SITES]:
        yield f"It shares {tie.identifier} with {tied_sites(tie, but=site.site)}."
    if site.ties and not site.label:
        effect = "only sends its articles to review" if site.tied_to else "earns it no trust"
        yield f"Anyone can paste another's identifier, so that {effect}."


def interval_in_words(low: float, high: float) -> str:
    """A tie raises both ends to one figure."""
    return (
        "set by its tie to a fake site"
        if low == high == LEAST_IN_DOUBT
        else f"95% interval {low:.2f} to {high:.2f}"
    )


def change_sentence(change: ListChange) -> str:
    maker = f" ({change.made_by})" if change.made_by else ""
    note = f" Its note: “{one_line(change.note)}”" if change.note else ""
    return f"{change.changed_at:%Y-%m-%d}: {change.change} {change.detail}{maker}.{note}"


def opinion_sentence(opinion: Opinion, site: str) -> str:
    of = "" if opinion.site == site else f", of {opinion.site}"
    end = f", withdrawn {opinion.withdrawn_at:%Y-%m-%d}" if opinion.withdrawn_at else ""
    return f"{opinion.rater}{of}: {opinion.rating} (imported {opinion.imported_at:%Y-%m-%d}{end})."


def tied_sites(tie: Tie, but: str | None = None, most: int = NAMED_SITES) -> str:
    """The fake ones first."""
    others = sorted((name for name in tie.labels if name != but), key=lambda name: tie.labels[name] != "fake")
    return some_of(
        (f"{name} (listed as {tie.labels[name]})" if tie.labels[name] else name for name in others), most
    )


def some_of(names: Iterable[str], most: int = NAMED_SITES) -> str:
    every = list(names)
    others = len(every) - most
    return ", ".join(every[:most]) + (f" and {others} more" if others > 0 else "")


def _resembles(site: SiteProfile) -> Label | None:
    """Anyone can paste another's identifier, so a tie alone gives neither label."""
    if site.fake_stories >= max(ENOUGH_ARTICLES, site.read / 2) and site.label != "fake":
        return "fake"
    if site.judged < ENOUGH_ARTICLES or site.risk_low is None or site.risk_high is None:
        return None
    if site.risk_low > LEAST_IN_DOUBT:
        return "fake"
    is_original = max(site.reprints + site.fake_stories, sum(site.copies_from.values())) <= site.read / 2
    return "reputable" if site.risk_high < CLEARLY_REPUTABLE and is_original else None


def _command(site: SiteProfile, section: str | None) -> str | None:
    if not Address.parse(site.site):  # an imported file may name a site in any words
        return None
    options = ["--only"] * ("/" in site.site) + ["--move"] * bool(site.section)
    return shlex.join(["newssift", "blacklist", "add", site.site, "--as", str(section), *options])
