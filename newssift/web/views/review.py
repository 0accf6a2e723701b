"""The review queue, and the one thing that the page writes by itself: a review."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpus.articles.review_queue import review_queue
from corpus.articles.search import has_articles, rows_by_id
from corpus.articles.store import set_review
from corpus.records import Label
from newssift.web.request_args import choice, whole_number
from newssift.web.state import app_state
from newssift.web.views.articles import ARTICLE_ID, find_article

BATCH = 10
MOST_SKIPPED = 5000  # each costs a step through the index
_REVIEWS: dict[str, Label | None] = {"fake": "fake", "reputable": "reputable", "none": None}

pages = Blueprint("reviews", __name__)


@pages.get("/review")
def queue() -> str:
    skipped = whole_number("skip", 0, MOST_SKIPPED) or 0
    with app_state().db.read() as connection:
        ids = review_queue(connection, BATCH + 1, skipped)
        return render_template(
            "queue.html",
            articles=rows_by_id(connection, ids[:BATCH]),
            skipped=skipped,
            has_more=len(ids) > BATCH and skipped + BATCH <= MOST_SKIPPED,
            has_articles=has_articles(connection),
        )


@pages.post(f"/articles/{ARTICLE_ID}/review")
def record(article_id: int) -> ResponseReturnValue:
    review = choice("review", _REVIEWS) or abort(400, f"“review” must be one of: {', '.join(_REVIEWS)}.")
    with app_state().db.write() as connection:
        find_article(connection, article_id)
        set_review(connection, article_id, _REVIEWS[review])
        article = find_article(connection, article_id)
    if request.accept_mimetypes.best == "application/json":
        return {"review": _REVIEWS[review], "decision": article["decision"]}
    return redirect(url_for("articles.article", article_id=article_id), 303)
