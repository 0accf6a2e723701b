"""The model's figures, now and over time."""

from flask import Blueprint, abort, render_template

from corpus.models.versions import active_version, list_versions, no_model_reason
from newssift.web import charts
from newssift.web.request_args import whole_number
from newssift.web.state import app_state

SHOWN_VERSIONS = 60

pages = Blueprint("model", __name__)


@pages.get("/model")
def figures() -> str:
    db, wanted = app_state().db, whole_number("version", 1, 2**31 - 1)
    versions = {version.id: version for version in list_versions(db, SHOWN_VERSIONS)}
    if active := active_version(db):
        versions[active.id] = active  # a pinned one may be older than all of those
    if wanted and wanted not in versions:
        abort(404, f"There is no model {wanted} among the newest {SHOWN_VERSIONS}.")
    if not active:
        return render_template("no_model.html", reason=no_model_reason(db))
    return render_template(
        "model.html",
        shown=versions[wanted or active.id],
        versions=versions.values(),
        history=charts.history({id_: version.figures["held_out"] for id_, version in versions.items()}),
    )
