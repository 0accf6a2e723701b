"""The template settings that the web page and the report share."""

import re
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from classifier.evaluation.figures import SPLIT_NAMES
from corpus.utils.text import counted, printable
from corpus.utils.urls import clean_url
from newssift.web import charts


def configure(templates: Environment) -> Environment:
    templates.loader = PackageLoader("newssift.web")
    templates.autoescape = templates.trim_blocks = templates.lstrip_blocks = True
    templates.undefined = StrictUndefined
    templates.finalize = _without_controls
    templates.filters.update(day=_day, minute=_minute, score=_score, percent=_percent, number=_number)
    templates.filters.update(counted=counted, with_code=_with_code, http_url=clean_url)
    templates.globals.update(charts=charts, split_names=SPLIT_NAMES)
    return templates


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def _minute(moment: datetime) -> str:
    return f"{_day(moment)}, {moment:%H:%M} UTC"


def _score(value: float) -> str:
    return f"{value:.2f}"


def _percent(share: float) -> str:
    return f"{share:.1%}"


def _number(count: int) -> str:
    return f"{count:,}"


def _with_code(message: str) -> Markup:
    """Messages put commands in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(message)))))


def _without_controls(value: object) -> object:
    """Direction overrides, for one, could make a title or a site's name read as another."""
    return printable(value) if type(value) is str else value
