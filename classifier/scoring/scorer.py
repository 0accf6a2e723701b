"""Scores articles with a stored model version. Pool processes import this, so it stays light."""

from bisect import bisect
from collections.abc import Sequence

from classifier.features.cleaning import clip, without_credits
from classifier.limits import MIN_CHARACTERS
from classifier.scoring.explanation import reason, top_terms
from classifier.scoring.model import Model, Prediction, probability, text_key
from corpus.blacklist.outlets import outlet_of
from corpus.records import Article, Score, Verdict
from corpus.utils.language import detect_language

EVIDENCE_TERMS = 20  # for each side; more would colour the whole page
NEUTRAL_RATING = 5


class Scorer:
    """Gives articles their score, verdict and reason."""

    def __init__(self, model_id: int, arrays: bytes) -> None:
        self.model_id = model_id
        self.model = Model.from_bytes(arrays)
        self._outlet_folds = {outlet_of(site): fold for site, fold in self.model.site_folds.items()}

    def score(self, articles: Sequence[Article]) -> list[Score]:
        return [self._score(article) for article in articles]

    def probabilities(self, articles: Sequence[Article]) -> list[float | None]:
        return [score.fake_probability for score in self.score(articles)]

    def rate_paragraphs(self, article: Article) -> list[int]:
        """For each line of the text, its tenth among held-out paragraphs: 1 is most like fake sites."""
        fold = self._fold(article)
        predictions = (
            self.model.predict("", without_credits(clip(line)), fold) for line in article.text.split("\n")
        )
        return [
            10 - bisect(self.model.paragraph_deciles, each.log_odds)
            if each.contributions.any()
            else NEUTRAL_RATING
            for each in predictions
        ]

    def evidence(self, article: Article) -> list[tuple[str, float]]:
        """The weightiest words and phrases as the article spells them. Positive is like fake sites."""
        whole = f"{article.title}\n{article.text}"
        return [term for term in top_terms(self._predict(article), EVIDENCE_TERMS) if term[0] in whole]

    def _score(self, article: Article) -> Score:
        if why := self._why_unscorable(article):
            return Score(None, None, why, self.model_id)
        prediction = self._predict(article)
        score = float(probability(prediction.log_odds))
        return Score(score, self._verdict(score), reason(prediction), self.model_id)

    def _why_unscorable(self, article: Article) -> str | None:
        if len(article.text.strip()) < MIN_CHARACTERS:
            return f"Too short to judge: a score needs {MIN_CHARACTERS} characters of text."
        language = article.language or detect_language(article.text)
        if language not in self.model.languages:
            learned = ", ".join(self.model.languages)
            return f"The model has not learned this language ({language or 'no words'}), only {learned}."
        return None

    def _predict(self, article: Article) -> Prediction:
        return self.model.predict(article.title, without_credits(clip(article.text)), self._fold(article))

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
