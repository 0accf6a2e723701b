"""An evaluation as one HTML file that needs nothing else."""

from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from classifier.figures import Evaluation
from corpus.files import replacing
from corpus.schema import now
from newssift.web.rendering import configure


def write_report(evaluation: Evaluation, path: str | Path) -> None:
    stylesheet = files("newssift.web").joinpath("static/style.css").read_text("utf-8")
    template = configure(Environment()).get_template("report.html")
    page = template.render(evaluation, stylesheet=stylesheet, written_at=now())
    with replacing(Path(path)) as draft:
        draft.write_text(page, "utf-8")
