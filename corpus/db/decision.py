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
OF_THE_TEXT = (_LIKE_FAKE, _LIKE_REPUTABLE, _UNSURE)
UNJUDGED = "Its text could not be judged."


def decision_columns(article: Any) -> list[ColumnElement[Any]]:
    """`risk`, `decision` and `decided_by`. The query joins `sites`, and `article` has the FACTS."""
    score, verdict, label = article.fake_probability, article.verdict, sites.c.label
    is_fake_story, is_tied = article.carried_by == "fake", sites.c.tied_to.is_not(None)
    is_alone = sites.c.odds_factor.is_(None) & article.carried_by.is_(None)  # only its text is known
    odds = func.coalesce(own_odds(score) * sites.c.odds_factor, score / (1.000001 - score)) * case(
        (is_fake_story, COPY_ODDS), (article.carried_by == "reputable", 1 / COPY_ODDS), else_=1.0
    )
    weighed = case((is_alone, score), else_=1 - 1 / (1 + odds))
    keep_below, flag_above, may_drop = (
        select(state.c[name]).scalar_subquery() for name in ("keep_below", "flag_above", "model_may_drop")
    )
    is_kept = case((is_alone, verdict == "reputable"), else_=odds < keep_below / (1 - keep_below))
    is_flagged = case((is_alone, verdict == "fake"), else_=weighed > flag_above)
    listed = article.site + " is on our list of "
    fake_story = f"The same story is on {_FAKE}, and on no reputable one."
    rule = [
        (article.review == "fake", "drop", "A person reviewed this article and chose to leave it out."),
        (article.review == "reputable", "keep", "A person reviewed this article and chose to keep it."),
        (label == "fake", "drop", listed + "fake-news and spam sites."),
        (
            article.copy_review == "fake",
            "drop",
            "A person reviewed a copy of it and chose to leave that out.",
        ),
        (
            article.copy_review == "reputable",
            "keep",
            "A person reviewed a copy of it and chose to keep that.",
        ),
        (
            (label == "reputable") & (verdict == "fake"),
            "review",
            listed + f"reputable outlets. {_LIKE_FAKE}",
        ),
        (label == "reputable", "keep", listed + "reputable outlets."),
        (may_drop & is_flagged, "drop", case((is_fake_story, fake_story), else_=_writing(article, True))),
        (is_fake_story, "review", fake_story),
        (
            is_tied,
            "review",
            "This site shares an advertising, analytics or verification account with "
            + sites.c.tied_to
            + ", a listed fake site.",
        ),
        (score.is_(None), "review", UNJUDGED),
        (
            is_kept & (article.carried_by == "reputable"),
            "keep",
            "The same story is on a listed reputable outlet.",
        ),
        (is_kept, "keep", _writing(article, False)),
    ]
    risk = case(((is_fake_story | is_tied) & (weighed < LEAST_IN_DOUBT), LEAST_IN_DOUBT), else_=weighed)
    decided_by = case(
        *((when, why) for when, _, why in rule),
        (is_flagged, _writing(article, True)),
        else_=case((is_alone, ""), else_="The evidence is not clear enough to keep it. ")
        + _writing(article, True),
    )
    decision = case(*((when, then) for when, then, _ in rule), else_="review")
    return [cast(risk, Double).label("risk"), decision.label("decision"), decided_by.label("decided_by")]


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
