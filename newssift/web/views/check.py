"""The form that checks URLs, a text or a newsletter, and its results."""

import os
from concurrent.futures import wait
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge

from corpus.articles.search import has_articles
from corpus.data_files.importer.columns import MAX_LINE_CHARACTERS, MAX_TEXT_CHARACTERS
from corpus.errors import NewssiftError
from corpus.records import Article
from corpus.utils.text import one_line, printable
from newssift.api.check import write_without
from newssift.checker import reasons
from newssift.web import highlight
from newssift.web.checks import FETCH_SECONDS, Check, Submission
from newssift.web.state import app_state
from newssift.web.views.review import review_of

WAIT_SECONDS = 0.3  # enough for articles that are stored already
_TOO_LARGE = "That is more than the page takes. `newssift check FILE` takes far more."

pages = Blueprint("checks", __name__)


@pages.route("/check", methods=["GET", "POST"])
def check() -> ResponseReturnValue:
    if request.method != "POST":
        return _page()
    try:
        typed, upload = printable(request.form.get("item", "")).strip(), request.files.get("file")
    except RequestEntityTooLarge:
        return _page(faults={"item": _TOO_LARGE}), 413
    headline = one_line(request.form.get("headline", ""))[:MAX_LINE_CHARACTERS]
    try:
        if upload:
            submission = Submission(upload.read(), one_line(Path(upload.filename or "").name))
        elif len(typed) > MAX_TEXT_CHARACTERS:
            raise NewssiftError(_TOO_LARGE)
        elif typed:
            submission = Submission(typed.encode("utf-8-sig"), headline=headline)
        else:
            raise NewssiftError("Paste a URL or a text, or choose a file.")
        started = app_state().checks.start(submission)
    except NewssiftError as fault:
        return _page(typed, headline, faults={"file" if upload else "item": str(fault)}), 400
    return redirect(url_for("checks.results", name=started.name), 303)


@pages.get("/check/<name>")
def results(name: str) -> str:
    found, state = _find(name), app_state()
    submission = found.submission
    typed = "" if submission.file_name else submission.content.decode("utf-8-sig")
    if wait([found.finished], WAIT_SECONDS).not_done:
        return render_template("checking.html", check=found, seconds=FETCH_SECONDS)
    parsed = submission.read()
    decided = found.results(parsed, state.workspace)
    cleaning = write_without(parsed, decided, Path(os.devnull)) if submission.file_name else None
    text = next(iter(parsed.items)).text
    scorer = state.scorer(None) if text and len(decided) == 1 and decided[0].verdict else None
    with state.db.read() as connection:
        reviews = [review_of(connection, result.article_id, result.url) for result in decided]
    return _page(
        typed,
        submission.headline,
        check=found,
        results=list(zip(decided, reviews, strict=True)),
        cleaning=cleaning,
        reading=highlight.read(Article(submission.headline, text), scorer) if scorer else None,
    )


@pages.get("/check/<name>/cleaned")
def cleaned(name: str) -> ResponseReturnValue:
    found = _find(name)
    if not (found.finished.done() and found.submission.file_name):
        return redirect(url_for("checks.results", name=name))
    parsed, given = found.submission.read(), Path(found.submission.file_name)
    decided = found.results(parsed, app_state().workspace)
    with TemporaryDirectory() as folder:
        path = Path(folder, "cleaned.gz" if given.suffix == ".gz" else "cleaned")
        write_without(parsed, decided, path, strict="strict" in request.args)
        content = BytesIO(path.read_bytes())
    # Not as HTML, which would be somebody else's page on our origin.
    return send_file(content, "application/octet-stream", True, f"clean-{given.name}")


def _find(name: str) -> Check:
    return app_state().checks.find(name) or abort(404, "That check is no longer kept. Make it again.")


def _page(typed: str = "", headline: str = "", **shown: Any) -> str:
    with app_state().db.read() as connection:
        is_empty = not has_articles(connection)
    advice = reasons.NO_MODEL_ADVICE if is_empty or not app_state().scorer(None) else None
    blank: dict[str, Any] = {"faults": {}, "results": [], "cleaning": None, "reading": None}
    return render_template("check.html", typed=typed, headline=headline, advice=advice, **blank | shown)
