"""The list of articles, and one article."""

from functools import partial
from itertools import pairwise

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from corpus.articles.search import (
    COLUMNS,
    Filters,
    Row,
    count,
    earlier_texts,
    has_articles,
    rows_by_id,
    search,
)
from corpus.db.connection import Connection
from corpus.records import Article
from corpus.trends.copying import story_copies
from corpus.utils.text import one_line
from newssift.digests.render import render
from newssift.web import highlight, request_args
from newssift.web.request_args import current_page, url_with
from newssift.web.state import app_state

ARTICLE_ID = f"<int(max={2**63 - 1}):article_id>"  # a larger number would overflow the database's own
PAGE_SIZE = 25
DEEPEST_PAGE = 100  # each page costs as much as all before it
MOST_COUNTED = 10_000  # counting all of a large corpus would take seconds
FEED_ENTRIES = 50
SHOWN_COPIES = 20  # a wire story or a spam template can have thousands
SHOWN_REVISIONS = 10

pages = Blueprint("articles", __name__)


@pages.get("/")
def listing() -> ResponseReturnValue:
    filters, faults = request_args.filters()
    with app_state().db.read() as connection:
        page, matches = None, 0
        if not faults:
            page = current_page(partial(search, connection, filters, COLUMNS), PAGE_SIZE, DEEPEST_PAGE)
            is_whole = page.number == 1 and not page.has_more
            matches = len(page.rows) if is_whole else count(connection, filters, MOST_COUNTED + 1)
        shown = render_template(
            "articles.html",
            page=page,
            matches=matches,
            most_counted=MOST_COUNTED,
            has_articles=has_articles(connection),
            **request_args.search_form(connection, filters, faults),
            model_may_drop=app_state().site_list.settings.model_may_drop,
        )
    return shown, 400 if faults else 200


@pages.get("/feed.atom")
def feed() -> Response:
    filters, faults = request_args.filters()
    if faults:
        abort(400, " ".join(f"{name}: {fault}" for name, fault in faults.items()))
    with app_state().db.read() as connection:
        rows = search(connection, filters, COLUMNS, FEED_ENTRIES)
    terms = [f"{name} {value}".removeprefix("q ") for name, value in request.args.items(multi=True) if value]
    title = one_line(f"newssift: {', '.join(terms) or 'all articles'}")
    # A relative address holds behind a proxy too.
    return Response(render(rows, title, "atom", request.path + url_with()), mimetype="application/atom+xml")


@pages.get(f"/articles/{ARTICLE_ID}")
def article(article_id: int) -> str:
    with app_state().db.read() as connection:
        row = find_article(connection, article_id)
        story = story_copies(connection, row["story_id"], Filters(), COLUMNS, SHOWN_COPIES + 1)
        earlier = earlier_texts(connection, article_id, SHOWN_REVISIONS + 1)
    scorer = None if row["fake_probability"] is None else app_state().scorer(row["model_id"])
    record = Article(row["title"], row["text"], site=row["site"], language=row["language"])
    return render_template(
        "article.html",
        article=row,
        reading=highlight.read(record, scorer),
        copies=story[:SHOWN_COPIES] if len(story) > 1 else [],
        more_copies=len(story) > SHOWN_COPIES,
        revisions=[
            (old, highlight.changes(_whole(old), _whole(new)))
            for new, old in pairwise([row, *earlier[:SHOWN_REVISIONS]])
        ],
        more_revisions=len(earlier) > SHOWN_REVISIONS,
    )


def find_article(connection: Connection, article_id: int) -> Row:
    found = rows_by_id(connection, [article_id])
    return found[0] if found else abort(404, f"There is no article {article_id}. It may have been forgotten.")


def _whole(row: Row) -> str:
    return f"{row['title']}\n{row['text']}"
