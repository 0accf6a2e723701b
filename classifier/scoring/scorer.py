"""Scores articles with a stored model version. Pool processes import this, so it stays light."""

from bisect import bisect
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

from classifier.features.cleaning import clip, without_credits
from classifier.limits import MIN_CHARACTERS
from classifier.scoring.explanation import reason, top_terms
from classifier.scoring.model import Model, Prediction, probability, text_key
from classifier.transformer.encoder import Encoder, vector_of
from classifier.transformer.source import EncoderSource, EncoderUnavailable
from corpus.blacklist.outlets import outlet_of
from corpus.records import Article, Score, Verdict
from corpus.utils.language import detect_language

EVIDENCE_TERMS = 12  # for each side; more would colour the whole page
NEUTRAL_RATING = 5


class Evidence(NamedTuple):
    """The prominence of the most telling phrases, as the article spells them. Positive is like fake sites."""

    log_odds: float
    title: dict[str, float]
    text: dict[str, float]


class Scorer:
    """Gives articles their score, verdict and reason."""

    def __init__(self, model_id: int, arrays: bytes) -> None:
        self.model_id = model_id
        self.model = Model.from_bytes(arrays)
        self.encoder = Encoder(EncoderSource(*self.model.encoder)) if self.model.encoder else None
        self._outlet_folds = {outlet_of(site): fold for site, fold in self.model.site_folds.items()}

    def score(self, articles: Sequence[Article]) -> list[Score]:
        """Without the encoder, each score says why. It names no model, so that it is renewed later."""
        try:
            return self.score_or_raise(articles)
        except EncoderUnavailable as lack:
            return [Score(None, None, str(lack), None)] * len(articles)

    def score_or_raise(self, articles: Sequence[Article]) -> list[Score]:
        """Articles get the vectors that they lack, for the caller to store."""
        causes = list(map(self._why_unscorable, articles))
        if self.encoder:
            self.encoder.add_vectors(each for each, cause in zip(articles, causes, strict=True) if not cause)
        return [
            Score(None, None, cause, self.model_id) if cause else self._score(each)
            for each, cause in zip(articles, causes, strict=True)
        ]

    def probabilities(self, articles: Sequence[Article]) -> list[float | None]:
        return [score.fake_probability for score in self.score(articles)]

    def rate_paragraphs(self, article: Article) -> list[int]:
        """For each line of the text, its tenth among held-out paragraphs: 1 is most like fake sites."""
        lines = [without_credits(clip(line)) for line in article.text.split("\n")]
        vectors = self.encoder.paragraph_vectors(lines) if self.encoder else repeat(None)
        return [
            10 - bisect(self.model.paragraph_deciles, each.log_odds)
            if each.contributions.any()
            else NEUTRAL_RATING
            for each in map(self.model.predict, repeat(""), lines, repeat(self._fold(article)), vectors)
        ]

    def evidence(self, article: Article) -> Evidence:
        _settle_language(article)
        if self.encoder:
            self.encoder.add_vectors([article])
        prediction = self._predict(article)
        title, text = (
            {
                term.phrase: term.prominence
                for term in top_terms(prediction, EVIDENCE_TERMS, article, in_title)
            }
            for in_title in (True, False)
        )
        return Evidence(prediction.log_odds, title, text)

    def _score(self, article: Article) -> Score:
        prediction = self._predict(article)
        score = float(probability(prediction.log_odds))
        return Score(score, self._verdict(score), reason(prediction, article), self.model_id)

    def _why_unscorable(self, article: Article) -> str | None:
        if len(article.text.strip()) < MIN_CHARACTERS:
            return f"Too short to judge: a score needs {MIN_CHARACTERS} characters of text."
        language = _settle_language(article)
        if language not in self.model.languages:
            learned = ", ".join(self.model.languages)
            return f"The model has not learned this language ({language or 'no words'}), only {learned}."
        return None

    def _predict(self, article: Article) -> Prediction:
        text, vector = without_credits(clip(article.text)), vector_of(article)
        return self.model.predict(article.title, text, self._fold(article), vector)

    def _fold(self, article: Article) -> int:
        """The fold that has not learned from the article or its outlet."""
        if article.site:
            fold = self.model.site_folds.get(article.site, self._outlet_folds.get(outlet_of(article.site)))
            if fold is not None:
                return fold
        return self.model.text_folds.get(text_key(article), -1)

    def _verdict(self, score: float) -> Verdict:
        if score > self.model.fake_from:
            return "fake"
        return "reputable" if score < self.model.reputable_to else "unsure"


def _settle_language(article: Article) -> str | None:
    """It is kept on the article, since the words worth naming depend on it too."""
    article.language = article.language or detect_language(article.text)
    return article.language
