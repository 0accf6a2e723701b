"""Reasons that can be forwarded. They never call an article false, nor quote the list's notes."""

from corpus.records import Label, Rejection, Score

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
_REJECTIONS = {
    Rejection.NOT_AN_ARTICLE: "it is not an article",
    Rejection.NOT_HTML: "it is not a web page. To check the items of a feed, save it and name the file",
    Rejection.TOO_SHORT: "it has too little text",
    Rejection.SOFT_404: "it no longer exists",
    Rejection.GONE: "it no longer exists",
    Rejection.PARKED: "its domain is parked",
    Rejection.NOINDEX: "it asks not to be indexed",
    Rejection.CONSENT_WALL: "it is behind a consent form",
    Rejection.CHALLENGE: "the site blocks automatic readers",
    Rejection.BLOCKED: "the site blocks automatic readers",
    Rejection.PAYWALL: "it is behind a paywall",
    Rejection.SERVER_ERROR: "the site answered with an error",
    Rejection.UNREACHABLE: "the site did not answer",
    Rejection.BAD_CERTIFICATE: "the site's certificate is not valid",
    Rejection.ROBOTS: "the site's robots.txt does not allow it",
    Rejection.PRIVATE_ADDRESS: "it is at a private network address",
    Rejection.REDIRECT_LOOP: "it redirects without end",
    Rejection.TOO_LARGE: "it is too large",
}


def unread(rejection: Rejection | None) -> str:
    cause = _REJECTIONS.get(rejection) if rejection else None
    return f"The page could not be read: {cause}." if cause else "The page could not be read."


def explain(site: str | None, label: Label | None, score: Score, review: Label | None = None) -> str:
    """What settled the decision, and then what the model made of the text."""
    if review:
        return _REVIEWS[review]
    listed = f"{site} is on our list of {_LISTS[label]}." if label else ""
    if label == "fake":
        return listed
    verdict = f"{_VERDICTS[score.verdict]}." if score.verdict else ""
    return " ".join(filter(None, (listed, verdict, score.reason)))
