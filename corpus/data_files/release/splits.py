"""Divides labelled articles into splits that share no site and no story."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from corpus.articles.fingerprints import hash64

SHARES = {"train": 0.7, "test": 0.15, "validation": 0.15}  # if sites are few, the first are served first

Sizes = dict[str, Counter[str]]  # each site's articles, by label


@dataclass(frozen=True)
class Splits:
    of_site: dict[str, str]
    of_story: dict[int, str]  # only the stories that several sites carry

    def holds(self, site: str, story_id: int) -> bool:
        """Whether an article can be in its site's split."""
        return self.of_story.get(story_id, self.of_site[site]) == self.of_site[site]


def divide(articles: Iterable[tuple[int, str, str]]) -> Splits:
    """`articles` are (story, site, label), in order of story. The same articles give the same splits."""
    sizes: Sizes = defaultdict(Counter)
    shared: dict[int, list[str]] = {}
    for story_id, copies in groupby(articles, itemgetter(0)):
        carriers = set()
        for _, site, label in copies:
            sizes[site][label] += 1
            carriers.add(site)
        if len(carriers) > 1:
            shared[story_id] = sorted(carriers)
    # Mirrors stay together, unless that leaves a split without a label that it could have.
    choices = (
        _assign_splits(_with_mirrors(sizes, shared.values()), sizes),
        _assign_splits([[site] for site in sizes], sizes),
    )
    of_site = max(choices, key=lambda dealt: len({(dealt[s], label) for s in sizes for label in sizes[s]}))
    # A story goes to the smallest split that has it, which can least afford the loss.
    of_story = {
        story_id: min({of_site[site] for site in sites}, key=lambda split: (SHARES[split], split))
        for story_id, sites in shared.items()
    }
    return Splits(of_site, of_story)


def _with_mirrors(sizes: Sizes, shared: Iterable[list[str]]) -> list[list[str]]:
    """Groups of sites. One that mostly repeats a larger site joins it, or it would lose most articles."""
    repeats: dict[str, Counter[str]] = defaultdict(Counter)

    def rank(site: str) -> tuple[int, str]:
        return -sizes[site].total(), site

    for sites in shared:
        largest, *others = sorted(sites, key=rank)
        for site in others:
            repeats[site][largest] += 1
    groups: list[list[str]] = []
    group_of: dict[str, list[str]] = {}
    for site in sorted(sizes, key=rank):
        source, stories = max(sorted(repeats[site].items()), key=itemgetter(1), default=("", 0))
        if stories > sizes[site].total() / 2:
            group_of[site] = group_of[source]
        else:
            groups.append(group_of.setdefault(site, []))
        group_of[site].append(site)
    return groups


def _assign_splits(groups: list[list[str]], sizes: Sizes) -> dict[str, str]:
    """Each label's groups, largest first, go to the split that is furthest below its share."""
    by_label: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
    for group in groups:
        labels = sum((sizes[site] for site in group), Counter[str]())
        by_label[max(sorted(labels), key=labels.__getitem__)].append((labels.total(), group))
    of_site: dict[str, str] = {}
    for sized in by_label.values():
        sized.sort(key=lambda each: (-each[0], hash64(each[1][0].encode())))  # equals are not alphabetical
        held = dict.fromkeys(SHARES, 0)
        for size, group in sized:
            split = min(SHARES, key=lambda name: held[name] / SHARES[name])
            held[split] += size
            of_site |= dict.fromkeys(group, split)
    return of_site
