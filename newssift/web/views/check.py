"""The box that checks URLs or a text."""

from flask import Blueprint, abort, render_template, request

from corpus.blacklist.sites import Address
from corpus.records import Article
from corpus.utils.text import printable
from newssift.api.check import check_text, check_urls
from newssift.web import highlight
from newssift.web.state import app_state

MAX_URLS = 20  # a browser, or a proxy, waits for about a minute

pages = Blueprint("checks", __name__)


@pages.route("/check", methods=["GET", "POST"])
def check() -> str:
    if request.method != "POST":
        return render_template("check.html", typed="", results=[], reading=None)
    typed = printable(request.form.get("item", "")).strip() or abort(400, "Paste a URL or a text to check.")
    workspace, words = app_state().workspace, typed.split()
    if all(_is_url(word) for word in words):
        if len(words) > MAX_URLS:
            abort(400, f"The page checks {MAX_URLS} URLs at a time. `newssift check FILE` takes more.")
        return render_template(
            "check.html", typed=typed, results=check_urls(words, workspace=workspace), reading=None
        )
    result = check_text(typed, workspace=workspace)
    scorer = None if result.fake_probability is None else app_state().scorer(None)
    reading = highlight.read(Article("", typed), scorer) if scorer else None
    return render_template("check.html", typed=typed, results=[result], reading=reading)


def _is_url(word: str) -> bool:
    return "://" in word or Address.parse(word) is not None
