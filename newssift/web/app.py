"""Puts the web page together."""

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, SecurityError

from corpus.errors import NewssiftError
from corpus.workspace import Workspace
from newssift.web import security
from newssift.web.jinja import configure
from newssift.web.request_args import url_with
from newssift.web.state import AppState, app_state
from newssift.web.views import articles, check, model, review, sites, trends

_EXPLANATIONS = {
    404: "There is no such page.",
    500: "Something went wrong. The terminal where `newssift serve` runs has the details.",
}


def create_app(workspace: Workspace) -> Flask:
    app = Flask(__name__)
    app.config.update(
        TRUSTED_HOSTS=security.LOOPBACK_NAMES,
        MAX_CONTENT_LENGTH=security.MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=security.MAX_REQUEST_BYTES,
    )
    app.extensions["app_state"] = AppState(workspace)
    configure(app.jinja_env).globals.update(url_with=url_with)
    for module in (articles, check, review, sites, trends, model):
        app.register_blueprint(module.pages)
    app.before_request(security.refuse_foreign_writes)
    app.before_request(_follow_the_list)
    app.after_request(security.add_security_headers)
    app.register_error_handler(SecurityError, security.refuse_foreign_host)
    app.register_error_handler(HTTPException, _explain)
    app.register_error_handler(NewssiftError, _explain_fault)
    return app


def _follow_the_list() -> None:
    if request.blueprint:  # so not for the stylesheet, which the page about a broken list needs too
        app_state().refresh()


def _explain(error: HTTPException) -> ResponseReturnValue:
    code = error.code or 500
    ours = error.description != type(error).description
    message = error.description if ours else _EXPLANATIONS.get(code, error.description)
    return (
        render_template("error.html", heading=error.name.capitalize(), message=message),
        code,
        error.get_headers(),
    )


def _explain_fault(error: NewssiftError) -> ResponseReturnValue:
    """A broken list, or a database that is out of reach."""
    heading = "The workspace needs attention"
    return render_template("error.html", heading=heading, message=f"{error} Mend that, then reload."), 503
