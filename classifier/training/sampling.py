"""Chooses what to learn from: each site's newest articles, in the languages that both labels have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest

from classifier.features.cleaning import clip
from classifier.kinds import DEFAULT_KIND, KINDS
from classifier.limits import ENOUGH_SITE_ARTICLES, ENOUGH_SITES, MIN_CHARACTERS
from corpus.db.connection import Database
from corpus.errors import NewssiftError
from corpus.models.training_rows import Example, LabelledRow, examples, labelled_rows
from corpus.records import Label
from corpus.utils.language import detect_language

LABELS: tuple[Label, Label] = ("fake", "reputable")

Queues = dict[tuple[Label, str | None, str | None], list[int]]  # ids by label, language and site
MIN_STORIES = 20  # of each label, so that each of five folds can hold a few
MIN_LANGUAGE_SITES = 3  # of each label; with fewer, a further language would teach only those sites' habits


class TooLittleData(NewssiftError):
    pass


def training_examples(db: Database, kind: str = DEFAULT_KIND, with_opted_out: bool = False) -> list[Example]:
    return learnable(examples(db, sample(labelled_rows(db, with_opted_out), KINDS[kind].max_articles)))


def sample(newest_first: Iterable[LabelledRow], limit: int) -> list[int]:
    """Up to `limit` ids for each label: reviews, then each site's newest, its second newest, and so on."""
    queues: Queues = defaultdict(list)
    reviews: list[LabelledRow] = []
    for row in newest_first:
        if row.reviewed:
            reviews.append(row)
        elif len(queue := queues[row.label, row.language, row.site]) < limit:
            queue.append(row.id)
    _trim_siteless(queues)
    counts: Counter[tuple[Label, str | None]] = Counter()
    for (label, language, _), queue in queues.items():
        counts[label, language] += len(queue)
    chosen: list[int] = []
    for label, other in (LABELS, LABELS[::-1]):
        reviewed = [review.id for review in reviews if review.label == label][: limit // 2]
        own = [
            (counts[other, key[1]] >= MIN_STORIES, queue) for key, queue in queues.items() if key[0] == label
        ]
        # A language that the other label lacks gets only the room that is left.
        turns = (zip_longest(*(queue for shared, queue in own if shared == first)) for first in (True, False))
        chosen += islice(chain(reviewed, filter(None, chain.from_iterable(chain(*turns)))), limit)
    return sorted(chosen)


def _trim_siteless(queues: Queues) -> None:
    """Where a language has enough named sites, rows without a site may not outnumber theirs."""
    sizes: dict[tuple[Label, str | None], list[int]] = defaultdict(list)
    for (label, language, site), queue in queues.items():
        if site:
            sizes[label, language].append(len(queue))
    for (label, language, site), queue in queues.items():
        named = [sizes[each, language] for each in LABELS]
        if not site and min(map(len, named)) >= ENOUGH_SITES and min(map(sum, named)) >= ENOUGH_SITE_ARTICLES:
            del queue[sum(sizes[label, language]) :]


def learnable(found: Iterable[Example]) -> list[Example]:
    """The examples that are long enough and in a language that can be learned, clipped."""
    by_language: dict[str | None, list[Example]] = defaultdict(list)
    for example in found:
        article = example.article
        if len(article.text.strip()) >= MIN_CHARACTERS:
            article.language = article.language or detect_language(article.text)
            article.text = clip(article.text)
            by_language[article.language].append(example)
    by_language.pop(None, None)
    main, *others = sorted(by_language.values(), key=lambda each: (-min(_stories(each)), -len(each))) or [[]]
    require_enough(main)
    further = [each for each in others if min(_stories(each)) >= MIN_STORIES and _has_several_sites(each)]
    return list(chain(main, *further))


def require_enough(found: Sequence[Example]) -> None:
    fake, reputable = _stories(found)
    if min(fake, reputable) < MIN_STORIES:
        raise TooLittleData(
            f"Too little data for a model: it needs {MIN_STORIES} fake and {MIN_STORIES} reputable articles "
            f"in one language, copies aside, and has {fake} fake and {reputable} reputable. "
            "List more sites, or import labelled articles."
        )


def _stories(found: Sequence[Example]) -> list[int]:
    return [len({each.story_id for each in found if each.label == label}) for label in LABELS]


def _has_several_sites(found: Sequence[Example]) -> bool:
    sites = (
        {each.article.site or each.story_id for each in found if each.label == label} for label in LABELS
    )
    return min(map(len, sites)) >= MIN_LANGUAGE_SITES
