"""Makes up articles in two styles. They show the product at work; no accuracy figure comes from them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random

from corpus.records import Label

_SLOTS = {
    "body": "council|water board|transport authority|health service|port authority|school board"
    "|audit office|energy regulator|housing agency|university|farmers' union|museum trust",
    "thing": "bridge|reservoir|tram line|clinic|harbour wall|library|wind farm|vaccine store|ferry"
    "|power cable|market hall|bypass|sewage works|phone mast|seed bank|stadium|recycling plant",
    "place": "Norwick|Ashby Vale|Port Ellery|Dunmarsh|Kelford|Upper Tarn|Wexcombe|Saltney Bay|Oxcliff",
    "day": "Monday|Tuesday|Wednesday|Thursday|Friday",
    "month": "January|March|April|June|September|October|November",
    "said": "said|confirmed|reported|estimated|acknowledged|announced|noted",
    "paper": "report|review|survey|statement|audit|briefing|budget paper",
    "changed": "rose|fell|increased|declined|recovered|slipped",
    "measure": "costs|visitor numbers|waiting times|repair bills|complaints|fares|emissions|staffing levels",
    "wild": "shocking|terrifying|unbelievable|explosive|sinister|outrageous|secret|insane",
    "they": "elites|insiders|so-called experts|puppet masters|bureaucrats|paid shills",
    "hid": "buried|censored|covered up|deleted|silenced|faked|rigged",
    "truth": "truth|evidence|real story|proof|hidden agenda|master plan",
    "shout": "WAKE UP|SHARE THIS|Think about it|You have been warned|Ask yourself why|Do your own research",
}
_TITLES = {
    "reputable": [
        "{place} {body} approves {n} million for {thing}",
        "{place} {thing} to reopen in {month} after {n}-day closure",
        "{place} {paper} finds {thing} {measure} {changed} by {n}%",
    ],
    "fake": [
        "EXPOSED: the {wild} {truth} about the {place} {thing} that {they} {hid}",
        "{n} {wild} facts about the {place} {thing} they don't want you to know!",
        "You won't believe what the {place} {body} {hid} for {n} days",
    ],
}
_SENTENCES = {
    "reputable": [
        "The {body} {said} on {day} that {measure} at the {thing} {changed} by {n} percent since {month}.",
        "According to a {paper} published on {day}, the {place} {thing} will need {n} weeks of work.",
        '"We expect {measure} to settle by {month}," a spokeswoman for the {body} {said} in a {paper}.',
        "The {body} in {place} did not respond to a request for comment on the {paper}.",
        "Officials {said} that {n} sites near {place} were inspected in {month}, as {measure} {changed}.",
        "A separate {paper} by the {body} {said} that the figures for the {thing} were provisional.",
    ],
    "fake": [
        "The {they} have {hid} the {wild} {truth} about the {thing}, and you are paying for it!",
        "{shout}! Why else would the {body} have {hid} {n} {wild} files about {place}?",
        "Everyone knows that the {thing} is just part of their {wild} {truth}, but the media {hid} it.",
        "We told you {n} times that the {they} in {place} would get the {truth} {hid}. {shout}!",
        "This is absolutely {wild}, folks, and the {they} at the {body} hope you never see the {truth}.",
        "{shout}: our {wild} source saw the {thing} with his own eyes before it was {hid}...",
    ],
}
# Fixed once, or an article made again after the hour would seem to have changed.
_YESTERDAY = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) - timedelta(days=1)
_BORROWED = 0.25  # the share of sentences in the other style, so that not every score is 0 or 1


@dataclass
class MadeUpArticle:
    path: str
    title: str
    text: str
    published_at: datetime


def make_articles(site: str, style: Label, count: int, first: int = 0) -> list[MadeUpArticle]:
    """A site's articles from number `first` on. A number always gives the same words; higher is newer."""
    return [_make_article(Random(f"{site} {n}"), style, n) for n in range(first, first + count)]


def _make_article(random: Random, style: Label, number: int) -> MadeUpArticle:
    def fill(templates: list[str]) -> str:
        return re.sub(r"{(\w+)}", choose, random.choice(templates))

    def choose(slot: re.Match[str]) -> str:
        return str(random.randint(2, 99)) if slot[1] == "n" else random.choice(_SLOTS[slot[1]].split("|"))

    def sentence() -> str:
        other = "reputable" if style == "fake" else "fake"
        return fill(_SENTENCES[other if random.random() < _BORROWED else style])

    title = fill(_TITLES[style])
    text = "\n".join(f"{sentence()} {sentence()}" for _ in range(random.randint(5, 8)))
    slug = "-".join(re.findall(r"[a-z]+", title.lower())[:7])
    return MadeUpArticle(f"/news/{slug}-{1000 + number}", title, text, _YESTERDAY + timedelta(seconds=number))
