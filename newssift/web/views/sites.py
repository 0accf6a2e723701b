"""The sites with their health and scores, and suggestions for the list."""

from functools import partial

from flask import Blueprint, render_template

from corpus.blacklist.sites import SECTIONS
from corpus.crawl_state.runs import recent_runs
from corpus.sites.overview import MOST_COUNTED, known_sites
from newssift.web.request_args import choice, current_page, typed
from newssift.web.state import app_state

PAGE_SIZE = 50
DEEPEST_PAGE = 4000  # the longest list that can be loaded
_SECTIONS = (*SECTIONS, "unlisted")

pages = Blueprint("sites", __name__)


@pages.get("/sites")
def listing() -> str:
    containing, section = typed("q"), choice("section", _SECTIONS)
    with app_state().db.read() as connection:
        page = current_page(partial(known_sites, connection, containing, section), PAGE_SIZE, DEEPEST_PAGE)
        runs = recent_runs(connection, 1)
    return render_template(
        "sites.html",
        page=page,
        narrowed=bool(containing or section or page.number > 1),
        sections=_SECTIONS,
        entries=app_state().site_list.sites,
        scores=app_state().site_scores.answer(),
        most_counted=MOST_COUNTED,
        runs=runs,
    )


@pages.get("/sites/suggestions")
def suggestions() -> str:
    return render_template("suggestions.html", answer=app_state().suggestions.answer())
