"""Builds workspaces of 1,000, 100,000 and 1,000,000 articles, for timing only.

    python benchmarks/build_corpora.py LABELLED.jsonl[.gz] FOLDER [SIZE...]

Each article has the length of a real one from the file, and is put together from its label's real sentences,
with made-up names among them so that the vocabulary keeps growing. The first thousand are scored by a real
model, and the rest borrow those scores.
"""

import re
import shutil
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from random import Random

from measuring import read_labelled

import newssift
from classifier.versions.retrain import retrain
from corpus.articles.fingerprints import fingerprint
from corpus.articles.search import Filters, stream
from corpus.articles.store import store_all
from corpus.records import Article, IncomingArticle, Score

SITES = 10_000  # at a million; smaller corpora use a site for each hundred articles
SECTIONS = ("fake", "reputable", "fake", "reputable", "watch")
LABELS = ("fake", "reputable")


def make_articles(labelled: list[dict[str, str]], seed: int = 0) -> Iterator[tuple[Article, str]]:
    """Articles without end, with the label of their style. A million of them span the last year."""
    random = Random(seed)
    models = {label: [row for row in labelled if row["label"] == label] for label in LABELS}
    sentences = {
        label: [each for row in rows for each in re.split(r"(?<=[.!?])\s+", row["text"]) if len(each) < 500]
        for label, rows in models.items()
    }
    start = datetime.now(UTC) - timedelta(days=365)

    def name() -> str:
        rank = int(random.paretovariate(0.25))  # a long tail, as real names have
        return "".join(
            "bdgklmnprstv"[n % 12] + "aeiou"[n % 5] for n in (rank, rank // 60, rank // 3600)
        ).title()

    for number in range(10**9):
        site_number = random.randrange(min(SITES, max(10, number // 100)))
        label, site = LABELS[site_number % 5 % 2], f"site{site_number}.test"
        model, paragraphs, length = random.choice(models[label]), [], 0
        while length < min(len(model["text"]), 50_000):
            paragraphs.append(f"{' '.join(random.choices(sentences[label], k=3))} {name()} {name()} agreed.")
            length += len(paragraphs[-1])
        links = tuple(f"{name().lower()}.test" for _ in range(random.randrange(5)))
        yield (
            Article(
                title=f"{model['title'] or ''} {name()}",
                text="\n".join(paragraphs),
                url=f"http://{site}/news/{seed}/{number}",
                site=site,
                language="en",
                published_at=start + timedelta(seconds=31.5 * number),
                linked_hosts=links,
            ),
            label,
        )


def build(labelled: Path, folder: Path, sizes: list[int]) -> None:
    growing = folder / "growing"
    newssift.init(growing)
    sections = {name: [f"site{n}.test" for n in range(SITES) if SECTIONS[n % 5] == name] for name in SECTIONS}
    lines = (f"{name}:\n" + "".join(f"  - {site}\n" for site in sites) for name, sites in sections.items())
    (growing / "blacklist.yaml").write_text("".join(lines))
    workspace, articles, random = (
        newssift.Workspace(growing),
        make_articles(read_labelled(labelled)),
        Random(0),
    )
    scores: dict[str, list[Score]] = {}
    stored = 0
    for size in sizes:
        while stored < size:
            batch = []
            for article, label in islice(articles, 1000):
                score = random.choice(scores[label]) if scores else None
                url, at, prints = article.url, article.published_at, fingerprint(article.text)
                batch.append(IncomingArticle(article, prints, "crawl", score, None, url, url, at))
            with workspace.db.write() as connection:
                store_all(connection, batch)
            stored += 1000
            scores = scores or first_scores(workspace)
        workspace.db.close()
        keep = shutil.move if size == sizes[-1] else shutil.copytree
        print(keep(growing, folder / str(size)), flush=True)


def first_scores(workspace: newssift.Workspace) -> dict[str, list[Score]]:
    retrain(workspace)
    columns = ("fake_probability", "verdict", "reason", "model_id")
    with workspace.db.read() as connection:
        return {
            label: [Score(**row) for row in stream(connection, Filters(label=label), columns)]
            for label in LABELS
        }


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    build(Path(sys.argv[1]), Path(sys.argv[2]), sorted(map(int, sys.argv[3:])) or [1000, 100_000, 1_000_000])
