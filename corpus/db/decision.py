"""The one rule for an article's risk and decision, as SQL over its row and its site's."""

from typing import Any

from sqlalchemy import ColumnElement, Double, Text, case, cast, func, literal, select

from corpus.db.schema import sites, state
from corpus.sites.risk import COPY_ODDS, LEAST_IN_DOUBT, own_odds

# The columns of `articles` that the rule reads.
FACTS = ("site", "fake_probability", "verdict", "review", "carried_by", "copy_review")

_FAKE, _REPUTABLE = "listed fake sites", "listed reputable outlets"
_LIKE_FAKE, _LIKE_REPUTABLE = (f"This article reads like those of {kind}." for kind in (_FAKE, _REPUTABLE))
_UNSURE = "This article reads clearly like neither fake sites' nor reputable outlets'."
_REPRINT = "The same story is on a listed reputable outlet."
OF_THE_TEXT = (_LIKE_FAKE, _LIKE_REPUTABLE, _UNSURE)
UNJUDGED = "Its text could not be judged."


def decision_columns(article: Any) -> list[ColumnElement[Any]]:
    """`risk`, `decision` and `decided_by`. The query joins `sites`, and `article` has the FACTS."""
    score, verdict, carried_by = article.fake_probability, article.verdict, article.carried_by
    is_fake_story, is_tied = carried_by == "fake", sites.c.tied_to.is_not(None)
    is_alone = sites.c.odds_factor.is_(None) & carried_by.is_(None)  # only its text is known
    odds = own_odds(score) * sites.c.odds_factor
    copy_odds = case((is_fake_story, COPY_ODDS), else_=1 / COPY_ODDS)
    without_copies = func.coalesce(_chance(odds), score)
    weighed = case(
        (carried_by.is_(None), without_copies),
        else_=_chance(func.coalesce(odds, score / (1.000001 - score)) * copy_odds),
    )
    risk = case(
        (carried_by.is_(None) & ~is_tied, without_copies),  # most rows, at the least cost
        ((is_fake_story | is_tied) & (weighed < LEAST_IN_DOUBT), LEAST_IN_DOUBT),
        else_=weighed,
    )
    keep_below, flag_above, may_drop = (
        select(state.c[name]).scalar_subquery() for name in ("keep_below", "flag_above", "model_may_drop")
    )
    is_kept = case((is_alone, verdict == "reputable"), else_=weighed < keep_below)
    is_flagged = case((is_alone, verdict == "fake"), else_=weighed > flag_above)
    label, listed = sites.c.label, article.site + " is on our list of "
    fake_story = f"The same story is on {_FAKE}, and on no reputable one."
    account = "This site shares an advertising, analytics or verification account with "
    like_fake = _writing(article, True)
    # Each line has a condition, the decision, and what decided it. The first that holds counts.
    rule: list[tuple[Any, Any, Any]] = [
        _reviewed(article.review, "this article", "it"),
        (label == "fake", "drop", listed + "fake-news and spam sites."),
        _reviewed(article.copy_review, "a copy of it", "that"),
        (
            label.is_not(None),
            _if_fake(verdict, "review", "keep"),
            listed + "reputable outlets." + _if_fake(verdict, f" {_LIKE_FAKE}", ""),
        ),
        (may_drop & is_flagged, "drop", case((is_fake_story, fake_story), else_=like_fake)),
        (is_fake_story, "review", fake_story),
        (is_tied, "review", account + sites.c.tied_to + ", a listed fake site."),
        (is_kept, "keep", case((carried_by == "reputable", _REPRINT), else_=_writing(article, False))),
    ]
    decision = case(*((when, then) for when, then, _ in rule), else_="review")
    decided_by = case(
        *((when, why) for when, _, why in rule),
        (score.is_(None), UNJUDGED),
        (is_flagged | is_alone, like_fake),
        else_="The evidence is not clear enough to keep it. " + like_fake,
    )
    return [cast(risk, Double).label("risk"), decision.label("decision"), decided_by.label("decided_by")]


def _reviewed(review: Any, what: str, pronoun: str) -> tuple[Any, Any, Any]:
    chose = f"A person reviewed {what} and chose to"
    words = _if_fake(review, f"{chose} leave {pronoun} out.", f"{chose} keep {pronoun}.")
    return review.is_not(None), _if_fake(review, "drop", "keep"), words


def _chance(odds: Any) -> Any:
    return 1 - literal(1.0).op("/", precedence=8)(1 + odds)  # SQLAlchemy's own division adds a step


def _if_fake(column: Any, then: str, otherwise: str) -> ColumnElement[str]:
    return case((column == "fake", then), else_=otherwise)


def _writing(article: Any, like_fake: bool) -> ColumnElement[str]:
    """Such as "9 of this site's 11 recent articles read like those of listed fake sites."."""
    count = sites.c.like_fake if like_fake else sites.c.judged - sites.c.like_fake
    of_site = (
        cast(count, Text)
        + " of this site's "
        + cast(sites.c.judged, Text)
        + f" recent articles read like those of {_FAKE if like_fake else _REPUTABLE}."
    )
    of_text = case(
        (article.verdict == "fake", _LIKE_FAKE),
        (article.verdict == "reputable", _LIKE_REPUTABLE),
        else_=_UNSURE,
    )
    is_exception = article.verdict == ("reputable" if like_fake else "fake")
    return case(
        (func.coalesce(sites.c.judged, 0) < 2, of_text),
        (is_exception | (count * 2 < sites.c.judged), of_site + literal(" ") + of_text),
        else_=of_site,
    )
