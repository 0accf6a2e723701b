"""Makes up articles in two styles. They show the product at work; no accuracy figure comes from them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from random import Random

import yaml

from corpus.records import Label

_PHRASES = yaml.safe_load(files(__package__).joinpath("phrases.yaml").read_bytes())
_SLOTS, _TITLES, _SENTENCES = (_PHRASES[name] for name in ("slots", "titles", "sentences"))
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
