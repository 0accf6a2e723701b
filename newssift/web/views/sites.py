"""The sites with their health and risk, a page for each, and suggestions for the list."""

from functools import partial
from typing import cast

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from corpus.articles.search import has_articles
from corpus.blacklist.sites import SECTIONS, Address, Section, parse_address, site_name
from corpus.crawl_state.runs import recent_runs
from corpus.errors import NewssiftError
from corpus.list_record.changes import list_history
from corpus.list_record.ratings import opinions_of
from corpus.sites.overview import known_sites, site_healths
from corpus.sites.profile import scores_over_time, site_profile
from corpus.utils.text import one_line
from newssift.api.blacklist import add_sites, remove_sites
from newssift.checker.site_advice import advise, evidence
from newssift.web import charts
from newssift.web.request_args import choice, current_page, typed
from newssift.web.state import app_state

PAGE_SIZE = 50
DEEPEST_PAGE = 4000  # the longest list that can be loaded
_SECTIONS = (*SECTIONS, "unlisted")

pages = Blueprint("sites", __name__)


@pages.get("/sites")
def listing() -> str:
    containing, section = typed("q"), choice("section", _SECTIONS)
    containing = _stored_name(containing) if containing and Address.parse(containing) else containing
    with app_state().db.read() as connection:
        page = current_page(partial(known_sites, connection, containing, section), PAGE_SIZE, DEEPEST_PAGE)
        runs = recent_runs(connection, 1)
        health = site_healths(connection, [site["site"] for site in page.rows])
        is_empty = not has_articles(connection)
    return render_template(
        "sites.html",
        page=page,
        narrowed=bool(containing or section or page.number > 1),
        sections=_SECTIONS,
        entries=app_state().site_list.sites,
        health=health,
        runs=runs,
        is_empty=is_empty,
    )


@pages.get("/site")
def site() -> str:
    name = _named_site()
    with app_state().db.read() as connection:
        profile, scores = site_profile(connection, name), scores_over_time(connection, name)
        health = site_healths(connection, [name]).get(name)
        history = list_history(connection, app_state().site_list, [name])
        opinions = opinions_of(connection, app_state().site_list, [name])[name]
    return render_template(
        "site.html",
        site=profile,
        entry=app_state().site_list.sites.get(name),
        health=health,
        evidence=list(evidence(profile)),
        history=history[::-1],
        opinions=sorted(opinions, key=lambda opinion: bool(opinion.withdrawn_at)),
        advice=advise(profile),
        chart=charts.site_scores(scores),
        sections=SECTIONS if Address.parse(name) else (),
    )


@pages.post("/site")
def edit() -> ResponseReturnValue:
    name, workspace = _named_site(), app_state().workspace.folder
    section = choice("section", _SECTIONS) or abort(400, "Choose a section.")
    note = one_line(typed("note") or "")
    try:
        if section == "unlisted":
            remove_sites(name, note=note, made_by="web page", workspace=workspace)
        else:
            add_sites(
                name,
                cast(Section, section),
                note=note,
                only="/" in name,
                move=True,
                made_by="web page",
                workspace=workspace,
            )
    except NewssiftError as error:
        abort(409, str(error))
    return redirect(url_for("sites.site", name=name), 303)


def _stored_name(address: str) -> str:
    listed = app_state().site_list.named(address)
    return listed.name if listed else parse_address(address).site_name()


def _named_site() -> str:
    return site_name(typed("name") or abort(400, "Name a site."))


@pages.get("/sites/suggestions")
def suggestions() -> str:
    return render_template("suggestions.html", answer=app_state().suggestions.answer())
