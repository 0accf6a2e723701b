"""Chooses what to learn from: each site's newest articles, in the languages that both labels have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest

from classifier.limits import MAX_ARTICLES, MIN_CHARACTERS, MIN_LANGUAGE_SITES, MIN_STORIES
from classifier.tidying import clip
from corpus.database import Database
from corpus.errors import NewssiftError
from corpus.language import detect_language
from corpus.records import Label
from corpus.training import Candidate, Example, candidates, examples

LABELS: tuple[Label, Label] = ("fake", "reputable")


class TooLittleData(NewssiftError):
    pass


def training_examples(db: Database) -> list[Example]:
    return learnable(examples(db, sample(candidates(db))))


def sample(newest_first: Iterable[Candidate], limit: int = MAX_ARTICLES) -> list[int]:
    """Up to `limit` ids for each label: reviews, then each site's newest, its second newest, and so on."""
    queues: dict[tuple[Label, str | None, str], list[int]] = defaultdict(list)
    reviews: list[Candidate] = []
    for candidate in newest_first:
        if candidate.reviewed:
            reviews.append(candidate)
        elif len(queue := queues[candidate.label, candidate.language, candidate.source]) < limit:
            queue.append(candidate.id)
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
