"""Reasons that can be forwarded. They never call an article false, nor quote the list's notes."""

from corpus.db.decision import OF_THE_TEXT, UNJUDGED
from corpus.records import Score
from corpus.rejections import Rejection

NO_MODEL = "No model has been trained yet."
NO_MODEL_ADVICE = (
    "Until there is a model, only the list decides. To train one, list five or more fake sites and as many "
    "reputable ones, and run `scrapy crawl news`. To decide more sites at once, import a public rating list: "
    "`newssift blacklist import FILE --as fake --no-crawl`."
)
OUT_OF_TIME = "The page could not be fetched in time. Its site is slow, or does not answer."
NOTHING_GIVEN = "It has no text and no web address."
ACTION_LINK = "The link would unsubscribe, confirm or share, so it was not followed."


def unread(rejection: Rejection | None) -> str:
    return (
        f"The page could not be read: {rejection.explanation}."
        if rejection
        else "The page could not be read."
    )


def explain(decided_by: str, score: Score) -> str:
    """What settled the decision; and where that was the text, what the model made of it."""
    if decided_by == UNJUDGED:
        return score.reason
    if not decided_by.endswith(OF_THE_TEXT):
        return decided_by
    caveat = " That does not show that it is untrue." if score.verdict == "fake" else ""
    return f"{decided_by}{caveat} {score.reason}"
