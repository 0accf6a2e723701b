"""Divides labelled articles into splits that share no outlet and no story. An outlet keeps its split."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from sqlalchemy import insert, select

from corpus.articles.fingerprints import hash64
from corpus.blacklist.outlets import outlet_of
from corpus.crawl_state.tables import outlet_splits
from corpus.db.connection import Database

SHARES = {"train": 0.7, "test": 0.15, "validation": 0.15}  # if outlets are few, the first are served first

Sizes = dict[str, Counter[str]]  # each outlet's articles, by label


@dataclass(frozen=True)
class Splits:
    of_outlet: dict[str, str]
    of_story: dict[int, str]  # only the stories that several outlets carry

    def of_site(self, site: str) -> str:
        return self.of_outlet[outlet_of(site)]

    def holds(self, site: str, story_id: int) -> bool:
        """Whether an article can be in its site's split."""
        return self.of_story.get(story_id) in (None, self.of_site(site))


def divide(db: Database, articles: Iterable[tuple[int, str, str]]) -> Splits:
    """`articles` are (story, site, label), in order of story. Their new outlets get a split for good."""
    sizes: Sizes = defaultdict(Counter)
    shared: dict[int, list[str]] = {}
    for story_id, copies in groupby(articles, itemgetter(0)):
        carriers = set()
        for _, site, label in copies:
            sizes[outlet := outlet_of(site)][label] += 1
            carriers.add(outlet)
        if len(carriers) > 1:
            shared[story_id] = sorted(carriers)
    # Mirrors stay together, unless that leaves a split without a label that it could have.
    groupings = (_with_mirrors(sizes, shared.values()), [[outlet] for outlet in sizes])
    with db.write() as connection:
        kept = {row.outlet: row.split for row in connection.execute(select(outlet_splits))}
        of_outlet = max(
            (_assign_splits(groups, sizes, kept) for groups in groupings),
            key=lambda splits: len({(splits[outlet], label) for outlet in sizes for label in sizes[outlet]}),
        )
        if new := [{"outlet": outlet, "split": of_outlet[outlet]} for outlet in sizes if outlet not in kept]:
            connection.execute(insert(outlet_splits), new)
    # A story goes to the smallest split that has it, which can least afford the loss.
    of_story = {
        story_id: min({of_outlet[outlet] for outlet in outlets}, key=lambda split: (SHARES[split], split))
        for story_id, outlets in shared.items()
    }
    return Splits(of_outlet, of_story)


def _with_mirrors(sizes: Sizes, shared: Iterable[list[str]]) -> list[list[str]]:
    """Groups of outlets. One that mostly repeats a larger one joins it, or it would lose most articles."""
    repeats: dict[str, Counter[str]] = defaultdict(Counter)

    def rank(outlet: str) -> tuple[int, str]:
        return -sizes[outlet].total(), outlet

    for outlets in shared:
        largest, *others = sorted(outlets, key=rank)
        for outlet in others:
            repeats[outlet][largest] += 1
    groups: list[list[str]] = []
    group_of: dict[str, list[str]] = {}
    for outlet in sorted(sizes, key=rank):
        source, stories = max(sorted(repeats[outlet].items()), key=itemgetter(1), default=("", 0))
        if stories > sizes[outlet].total() / 2:
            group_of[outlet] = group_of[source]
        else:
            groups.append(group_of.setdefault(outlet, []))
        group_of[outlet].append(outlet)
    return groups


def _assign_splits(groups: list[list[str]], sizes: Sizes, kept: Mapping[str, str]) -> dict[str, str]:
    """New groups, largest first, go to the split that is furthest below its share of their label."""
    of_outlet: dict[str, str] = {}
    held: dict[str, Counter[str]] = {split: Counter() for split in SHARES}

    def assign(group: list[str], split: str) -> None:
        for outlet in group:
            of_outlet[outlet] = kept.get(outlet, split)
            held[of_outlet[outlet]].update(sizes[outlet])

    new = []
    for group in groups:
        if split := next(filter(None, map(kept.get, group)), None):
            assign(group, split)
        else:
            new.append((sum((sizes[outlet] for outlet in group), Counter[str]()), group))
    new.sort(key=lambda each: (-each[0].total(), hash64(each[1][0].encode())))  # equals are not alphabetical
    for labels, group in new:
        label = max(sorted(labels), key=labels.__getitem__)
        assign(group, min(SHARES, key=lambda split: held[split][label] / SHARES[split]))
    return of_outlet
