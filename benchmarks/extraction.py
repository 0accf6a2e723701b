"""Scores extraction on folders of saved pages with gold values, and counts its mistakes.

python benchmarks/extraction.py [--stock] [--verbose] FOLDER...

Each page, NAME.html or NAME.html.gz, has its gold values in NAME.json, or in a line of the folder's
index.jsonl that names it as `file`. They are `url`, `text`, `title`, `date` and `authors` (a list), any of
which may be missing, or "kind": "non_article".
"""

import argparse
import gzip
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from statistics import mean
from typing import Any

from corpus.records import Article
from corpus.utils.dates import parse_date
from corpus.utils.urls import clean_url
from crawler.extraction.extract import extract

LEAST_F1 = 0.9  # below which a text counts as wrong
FIELDS = ("text", "title", "date", "authors")

Gold = dict[str, Any]


def saved_pages(folder: Path) -> Iterator[tuple[Path, Gold]]:
    if (index := folder / "index.jsonl").exists():
        for gold in map(json.loads, filter(str.strip, index.read_text("utf-8-sig").split("\n"))):
            yield folder / gold["file"], gold
    for path in sorted(folder.glob("*.json")):
        plain = path.with_suffix(".html")
        yield plain if plain.exists() else path.with_suffix(".html.gz"), json.loads(path.read_bytes())


def ours(body: bytes, url: str) -> Article | None:
    article = extract(body, url, {})
    return article if isinstance(article, Article) else None


def stock(body: bytes, url: str) -> Article | None:
    from trafilatura import bare_extraction

    found = bare_extraction(body, url=url or None, with_metadata=True, include_comments=False)
    if not found:
        return None
    day = parse_date(found.date or "")
    return Article(found.title or "", found.text or "", authors=found.author, published_at=day)


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def precision_and_recall(gold: str, text: str) -> tuple[float, float]:
    """Of the runs of four words."""
    wanted, got = (Counter(zip(w, w[1:], w[2:], w[3:], strict=False)) for w in (words(gold), words(text)))
    common = (wanted & got).total()
    return common / (got.total() or 1), common / (wanted.total() or 1)


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall or 1)


def wrong_fields(gold: Gold, article: Article) -> list[str]:
    """Case and punctuation do not count. A date may be one day off, since gold dates are local."""

    def names(authors: list[str]) -> set[tuple[str, ...]]:
        return {tuple(words(name.lower())) for name in authors} - {()}

    day = article.published_at and article.published_at.date()
    is_right = {
        "text": lambda text: f1(*precision_and_recall(text, article.text)) >= LEAST_F1,
        "title": lambda title: words(title.lower()) == words(article.title.lower()),
        "date": lambda wanted: day and abs((date.fromisoformat(wanted[:10]) - day).days) <= 1,
        "authors": lambda authors: names(authors) == names((article.authors or "").split(";")),
    }
    return [field for field in FIELDS if gold.get(field) and not is_right[field](gold[field])]


def score(folder: Path, extractor: Callable[[bytes, str], Article | None], verbose: bool) -> str:
    counts, texts, seconds = Counter[str](), [], 0.0
    for path, gold in saved_pages(folder):
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        started = time.process_time()
        article = extractor(body, clean_url(gold.get("url") or "") or "")
        seconds += time.process_time() - started
        if gold.get("kind") == "non_article":
            wrong = ["junk"] if article else []
        else:
            wrong = wrong_fields(gold, article) if article else ["not stored"]
        if article and gold.get("text"):
            texts.append(precision_and_recall(gold["text"], article.text))
        counts.update(["pages", *wrong])
        if verbose and wrong:
            print(f"{path}: {', '.join(wrong)}", file=sys.stderr)
    if not counts:
        sys.exit(f"{folder} has no index.jsonl, and no pages with .json files beside them.")
    text_f1 = f"{f1(*map(mean, zip(*texts, strict=True))):.3f}" if texts else ""
    cells = [counts["pages"], counts["not stored"], counts["junk"], text_f1, *map(counts.__getitem__, FIELDS)]
    return f"| {folder.name} | {' | '.join(map(str, cells))} | {1000 * seconds / counts['pages']:.1f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--stock", action="store_true", help="score trafilatura at its defaults instead")
    parser.add_argument("--verbose", action="store_true", help="name each page that has a mistake")
    options = parser.parse_args()
    print("| folder | pages | not stored | junk | text F1 | wrong text | title | date | authors | CPU ms |")
    print("|---" * 10 + "|")
    for each in options.folders:
        try:
            print(score(each, stock if options.stock else ours, options.verbose))
        except (OSError, ValueError, KeyError) as error:
            sys.exit(f"{each} cannot be scored: {error!r}")
