"""An evaluation as one HTML file that needs nothing else."""

from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from classifier.evaluation.figures import Evaluation
from corpus.utils.dates import now
from corpus.utils.files import write_bytes
from newssift.web.jinja import configure


def write_report(evaluation: Evaluation, path: str | Path) -> None:
    stylesheet = files("newssift.web").joinpath("static/style.css").read_text("utf-8")
    template = configure(Environment()).get_template("report.html")
    page = template.render(evaluation, stylesheet=stylesheet, written_at=now())
    write_bytes(Path(path), page.encode())
