"""Made-up articles in the shapes of the common platforms, each beside its expected output."""

import json
import subprocess
import sys

import pytest
from support import ROOT

from crawler.extraction.extract import extract

PAGES = ROOT / "tests/crawler/pages"


@pytest.mark.parametrize("path", sorted(PAGES.glob("*.html")), ids=lambda path: path.stem)
def test_a_saved_page_gives_its_expected_output(path):
    expected = json.loads(path.with_suffix(".json").read_bytes())
    article = extract(path.read_bytes(), expected["url"], {})
    assert article.text.split("\n") == expected["text"].split("\n")
    assert (article.title, article.authors.split("; ")) == (expected["title"], expected["authors"])
    assert article.published_at.isoformat(timespec="seconds") == expected["date"]


def test_the_benchmark_counts_each_kind_of_mistake(tmp_path):
    gold = json.loads((PAGES / "ghost.json").read_bytes()) | {"file": str(PAGES / "ghost.html")}
    changes = [{}, {"title": "Seals", "date": "2020-01-01"}, {"title": "Seals"}, {"kind": "non_article"}]
    (tmp_path / "index.jsonl").write_text("\n".join(json.dumps(gold | change) for change in changes))
    command = [sys.executable, ROOT / "benchmarks/extraction.py", PAGES, tmp_path]
    rows = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[2:]
    assert [row.split(" | ")[1:-1] for row in rows] == [
        ["6", "0", "0", "1.000", "0", "0", "0", "0"],
        ["4", "0", "1", "1.000", "0", "2", "1", "0"],
    ]
