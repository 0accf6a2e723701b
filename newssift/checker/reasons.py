"""Reasons that can be forwarded. They never call an article false, nor quote the list's notes."""

from corpus.records import Label, Score
from corpus.rejections import Rejection

NO_MODEL = "No model has been trained yet."
NOTHING_GIVEN = "It has no text and no web address."
ACTION_LINK = "The link would unsubscribe, confirm or share, so it was not followed."

_REVIEWS = {
    "fake": "A person reviewed this article and chose to leave it out.",
    "reputable": "A person reviewed this article and chose to keep it.",
}
_LISTS = {"fake": "fake-news and spam sites", "reputable": "reputable outlets"}
_VERDICTS = {
    "fake": "Its writing resembles that of fake-news and spam sites, which does not show that it is untrue",
    "reputable": "Its writing resembles that of reputable outlets",
    "unsure": "Its writing is not clearly like that of either fake-news sites or reputable outlets",
}


def unread(rejection: Rejection | None) -> str:
    return (
        f"The page could not be read: {rejection.explanation}."
        if rejection
        else "The page could not be read."
    )


def explain(site: str | None, label: Label | None, score: Score, review: Label | None = None) -> str:
    """What settled the decision, and then what the model made of the text."""
    if review:
        return _REVIEWS[review]
    listed = f"{site} is on our list of {_LISTS[label]}." if label else ""
    if label == "fake":
        return listed
    verdict = f"{_VERDICTS[score.verdict]}." if score.verdict else ""
    return " ".join(filter(None, (listed, verdict, score.reason)))
