"""The review queue, and the writing of a review."""

from functools import partial
from secrets import token_urlsafe
from typing import NamedTuple

from flask import Blueprint, abort, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpus.articles.review_queue import count_undecided, review_queue
from corpus.articles.search import Row, has_articles, rows_by_id
from corpus.articles.store import set_review
from corpus.articles.url_reviews import set_url_review, url_review
from corpus.crawl_state.links import article_at
from corpus.db.connection import Connection
from corpus.records import Label
from corpus.utils.unwrap import typed_url
from newssift.web.request_args import choice, typed
from newssift.web.reviewers import Reviewer
from newssift.web.state import app_state
from newssift.web.views.articles import ARTICLE_ID, MOST_COUNTED, find_article

BATCH = 10
COOKIE = "reviewer"
_REVIEWS: dict[str, Label | None] = {"fake": "fake", "reputable": "reputable", "none": None}

pages = Blueprint("reviews", __name__)


class Review(NamedTuple):
    """What a page shows of a review. A write sends `stamp` back, so that it cannot undo an unseen one."""

    action: str
    label: Label | None
    stamp: str


@pages.app_template_filter("review")
def review_in(article: Row) -> Review:
    label = article["label"] if article["reviewed_at"] else None
    return _review(url_for("reviews.record", article_id=article["id"]), label, article["reviewed_at"])


def review_of(connection: Connection, article_id: int | None, url: str | None) -> Review | None:
    if article_id:
        return review_in(find_article(connection, article_id))
    return _review(url_for("reviews.record_url", url=url), *url_review(connection, url)) if url else None


def _review(action: str, label: Label | None, reviewed_at: object) -> Review:
    return Review(action, label, f"{label} {reviewed_at}" if label else "")


@pages.get("/review")
def queue() -> ResponseReturnValue:
    name = request.cookies.get(COOKIE) or token_urlsafe()
    reviewer = app_state().reviewers.find(name)
    with app_state().db.read() as connection:
        held = app_state().reviewers.assign_batch(reviewer, partial(review_queue, connection, BATCH))
        page = render_template(
            "queue.html",
            articles=rows_by_id(connection, reviewer.batch),
            left=count_undecided(connection, MOST_COUNTED + 1),
            most_counted=MOST_COUNTED,
            has_passed=bool(reviewer.passed),
            is_shared=bool(held),
            has_articles=has_articles(connection),
        )
    response = make_response(page)
    response.set_cookie(COOKIE, name, httponly=True, samesite="Lax")
    return response


@pages.post("/review")
def turn() -> ResponseReturnValue:
    """Go on past the articles that the page showed, or with none back to the start."""
    if shown := request.form.getlist("shown", int):
        app_state().reviewers.pass_over(_reviewer(), shown)
    else:
        _reviewer().passed = []
    if "take" in request.form:
        app_state().reviewers.release_all()
    return redirect(url_for("reviews.queue"), 303)


@pages.post(f"/articles/{ARTICLE_ID}/review")
def record(article_id: int) -> ResponseReturnValue:
    label = _label()
    _reviewer()  # is still at work
    with app_state().db.write() as connection:
        is_seen = _is_seen(review_in(find_article(connection, article_id)), label)
        if is_seen:
            set_review(connection, article_id, label)
        article = find_article(connection, article_id)
    if _wants_json():
        said = {name: article[name] for name in ("decision", "decided_by")}
        return review_in(article)._asdict() | said, 200 if is_seen else 409
    return _back(url_for("articles.article", article_id=article_id))


@pages.post("/reviews")
def record_url() -> ResponseReturnValue:
    """For an item that could not be fetched."""
    label, url = _label(), typed_url(typed("url") or "") or abort(400, "Name a URL.")
    with app_state().db.write() as connection:
        if article_at(connection, url):
            abort(
                409, "This article has been fetched since your page was loaded. Go back, and review it there."
            )
        if (current := review_of(connection, None, url)) and _is_seen(current, label):
            set_url_review(connection, url, label)
    return _back(url_for("checks.check"))


def _is_seen(current: Review, wanted: Label | None) -> bool:
    """Whether the page that writes knew of the review as it stands."""
    is_seen = current.stamp == (typed("seen") or "")
    if not (is_seen or _wants_json() or current.label == wanted):
        did = f"reviewed this as {current.label}" if current.label else "withdrew this review"
        abort(409, f"Somebody {did} after your page was loaded, so nothing was changed. Go back to see it.")
    return is_seen


def _label() -> Label | None:
    return _REVIEWS[
        choice("review", _REVIEWS) or abort(400, f"“review” must be one of: {', '.join(_REVIEWS)}.")
    ]


def _reviewer() -> Reviewer:
    return app_state().reviewers.find(request.cookies.get(COOKIE, ""))


def _wants_json() -> bool:
    return request.accept_mimetypes.best == "application/json"


def _back(default: str) -> ResponseReturnValue:
    check = typed("check")
    return redirect(url_for("checks.results", name=check) if check else default, 303)
