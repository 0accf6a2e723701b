"""The list of articles, and one article."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from flask import Blueprint, abort, render_template

from corpus.articles.search import (
    COLUMNS,
    Filters,
    Row,
    copies,
    earlier_texts,
    has_articles,
    rows_by_id,
    search,
)
from corpus.db.connection import Connection
from corpus.errors import NewssiftError
from corpus.records import Article
from newssift.api.filters import CHOICES
from newssift.web import highlight, request_args
from newssift.web.request_args import current_page
from newssift.web.state import app_state

ARTICLE_ID = f"<int(max={2**63 - 1}):article_id>"  # a larger number would overflow the database's own
PAGE_SIZE = 25
DEEPEST_PAGE = 100  # each page costs as much as all before it
SHOWN_COPIES = 20  # a wire story or a spam template can have thousands
SHOWN_REVISIONS = 10

pages = Blueprint("articles", __name__)


@pages.get("/")
def listing() -> str:
    with app_state().db.read() as connection:
        try:
            filters = request_args.filters()
            page = current_page(partial(search, connection, filters, COLUMNS), PAGE_SIZE, DEEPEST_PAGE)
        except NewssiftError as error:  # about the search: the database's faults take this form only later
            abort(400, str(error))
        return render_template(
            "articles.html",
            page=page,
            has_articles=has_articles(connection),
            filtered=replace(filters, words=None) != Filters(),
            choices=CHOICES,
            model_may_drop=app_state().site_list.settings.model_may_drop,
        )


@pages.get(f"/articles/{ARTICLE_ID}")
def article(article_id: int) -> str:
    with app_state().db.read() as connection:
        row = find_article(connection, article_id)
        elsewhere = copies(connection, row, SHOWN_COPIES + 1)
        earlier = earlier_texts(connection, article_id, SHOWN_REVISIONS + 1)
    scorer = None if row["fake_probability"] is None else app_state().scorer(row["model_id"])
    record = Article(row["title"], row["text"], site=row["site"], language=row["language"])
    return render_template(
        "article.html",
        article=row,
        reading=highlight.read(record, scorer),
        copies=elsewhere[:SHOWN_COPIES],
        more_copies=len(elsewhere) > SHOWN_COPIES,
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
