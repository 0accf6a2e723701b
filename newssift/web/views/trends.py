"""Attention over time, rising terms, who copies whom, and one story."""

from itertools import groupby
from typing import Any, cast

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from classifier.features.rising_terms import find_rising
from corpus.trends.copying import story_copies, who_copies_whom
from corpus.trends.timeline import PERIOD_DAYS, Period, Timeline
from newssift.web import charts, request_args
from newssift.web.state import app_state
from newssift.web.views.articles import ARTICLE_ID, find_article

SHOWN_TERMS = 20
SHOWN_PAIRS = 100
SHOWN_COPIES = 500

pages = Blueprint("trends", __name__)


@pages.get("/trends")
def attention() -> ResponseReturnValue:
    filters, faults = request_args.filters()
    by = cast(Period | None, request_args.choice("by", PERIOD_DAYS))
    with app_state().db.read() as connection:
        shown = request_args.search_form(connection, filters, faults)
        if not faults:
            timeline = Timeline(connection, filters, by)
            rows = timeline.attention()
            shown |= {
                "caption": timeline.caption(),
                "chart": charts.attention(rows),
                "labels": sorted({row["label"] for row in rows}),
                "table": {
                    period: {row["label"]: row for row in labels}
                    for period, labels in groupby(rows, lambda row: row["period"])
                },
                "undated": timeline.undated(),
                "rising": find_rising(timeline, SHOWN_TERMS),
            }
    return _page("trends.html", shown | {"periods": PERIOD_DAYS})


@pages.get("/trends/copying")
def copying() -> ResponseReturnValue:
    filters, faults = request_args.filters()
    with app_state().db.read() as connection:
        pairs = [] if faults else who_copies_whom(connection, filters, SHOWN_PAIRS + 1)
        form = request_args.search_form(connection, filters, faults)
    return _page("copying.html", form | {"pairs": pairs, "most": SHOWN_PAIRS})


@pages.get(f"/articles/{ARTICLE_ID}/story")
def story(article_id: int) -> ResponseReturnValue:
    filters, faults = request_args.filters()
    columns = ("id", "site", "origin", "label", "title", "published_at")
    with app_state().db.read() as connection:
        article = find_article(connection, article_id)
        copies = story_copies(connection, article["story_id"], filters, columns, SHOWN_COPIES + 1)
        form = request_args.search_form(connection, filters, faults)
    return _page("story.html", form | {"article": article, "copies": copies, "most": SHOWN_COPIES})


def _page(template: str, shown: dict[str, Any]) -> ResponseReturnValue:
    return render_template(template, **shown), 400 if shown["faults"] else 200
