"""Times every interface on workspaces from `build_corpora.py`. It adds to them, and trains in them.

python benchmarks/scale.py LABELLED.jsonl[.gz] WORKSPACE... [--only PART]
"""

import argparse
import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import batched, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from build_corpora import make_articles
from measuring import read_labelled, run

import newssift
from classifier.versions.active import load_scorer
from corpus.articles.fingerprints import fingerprint
from corpus.articles.search import Filters, stream
from corpus.articles.store import store_all
from corpus.records import Article, IncomingArticle
from newssift.web.app import create_app

ROOT = Path(__file__).absolute().parent.parent
NEW_ARTICLES = 3000
PLAIN_FIT_LIMIT = 110_000  # articles; at a million it would need more memory than most machines have
SEARCHES = [
    {},
    {"words": "vaccine"},
    {"words": "the"},
    {"words": '"public health" -mask'},
    {"words": '"of the"'},
    {"words": "vaccin*", "label": "fake", "since": "30d"},
    {"words": "virus", "site": "site3.test"},
    {"words": '"of the"', "site": "site3.test"},
    {"site": "site3.test"},
    {"verdict": "fake", "decision": "review"},
    {"min_score": 0.99},
    {"min_risk": 0.9, "decision": "review"},
    {"label": "fake", "decision": "keep"},  # matches nothing
    {"min_risk": 0.5, "decision": "keep", "label": "fake", "words": "vaccine"},  # nor does this
]
CALLS = [[name] for name in ("status", "models", "suggest_sites", "site_history", "export_sites")]
CALLS += [
    [name, *words] for name in ("digest", "trends", "rising_terms", "copying") for words in ([], ["vaccine"])
]
CALLS += [["digest", '"of the"'], ["story", 500]]
PAGES = ["/", "/?q=vaccine", "/?decision=review", "/articles/500", "/review", "/sites", "/model"]
PAGES += [
    "/site?name=site3.test",
    "/feed.atom?q=vaccine",
    "/articles/500/story",
    "/trends",
    "/trends/copying",
]


def show_time(name: str, work: Callable[[], object]) -> None:
    times = []
    for _ in range(4):
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    print(f"  {name}: {median(times[1:]):.0f} ms (first {times[0]:.0f})", flush=True)


def queries(workspace: newssift.Workspace, _: list[Article]) -> None:
    for filters in SEARCHES:
        show_time(f"search {filters}", partial(newssift.search, limit=20, workspace=workspace, **filters))
    for name, *args in CALLS:
        show_time(f"{name} {args}", partial(getattr(newssift, name), *args, workspace=workspace))
    show_time("review", partial(newssift.review, 500, None, workspace=workspace))
    blocks = re.findall(
        r"```sql\n(.*?)```", (ROOT / "README.md").read_text() + (ROOT / "docs/tables.md").read_text(), re.S
    )
    with workspace.db.read() as connection:
        examples = "".join(blocks).split(";") if workspace.db.is_sqlite else []  # they are in its dialect
        for query in filter(None, map(str.strip, [*examples, "SELECT * FROM scored_sites"])):
            show_time(query.partition("\n")[0], lambda query=query: connection.exec_driver_sql(query).all())
    client = create_app(workspace).test_client()
    for page in PAGES:
        assert client.get(page).status_code == 200, page
        show_time(f"page {page}", partial(client.get, page))


def commands(workspace: newssift.Workspace, articles: list[Article]) -> None:
    with TemporaryDirectory() as scratch:
        one, many = Path(scratch, "one.txt"), Path(scratch, "many.jsonl")
        one.write_text(articles[0].text)
        many.write_text("".join(json.dumps({"title": a.title, "text": a.text}) + "\n" for a in articles))
        for command in (
            ["--help"],
            ["status"],
            ["search", "vaccine"],
            ["check", one],
            ["blacklist", "check"],
        ):
            costs = sorted(
                (run("newssift", *command, cwd=workspace.folder) for _ in range(3)), key=lambda c: c.seconds
            )
            print(f"  newssift {command[0]}, from cold: {costs[1]}", flush=True)
        cost = run("newssift", "check", many, "--format", "jsonl", cwd=workspace.folder)
        print(f"  newssift check on a file: {len(articles) / cost.seconds:.0f} articles a second", flush=True)


def storing(workspace: newssift.Workspace, articles: list[Article]) -> None:
    scorer, together = load_scorer(workspace.db), 25  # about what a crawl puts in one transaction
    times = []
    for thousand in batched(articles, 1000):
        started = time.perf_counter()
        for some in batched(thousand, together):
            batch = [
                IncomingArticle(
                    each, fingerprint(each.text), "crawl", scorer.score([each])[0], None, each.url, each.url
                )
                for each in some
            ]
            with workspace.db.write() as connection:
                store_all(connection, batch)
        times.append(f"{time.perf_counter() - started:.2f}")
    print(f"  storing and scoring one article, in each thousand: {', '.join(times)} ms", flush=True)


def training(workspace: newssift.Workspace, _: list[Article]) -> None:
    print(f"  newssift train: {run('newssift', 'train', cwd=workspace.folder)}", flush=True)
    if newssift.status(workspace=workspace).articles <= PLAIN_FIT_LIMIT:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.naive_bayes import MultinomialNB

        with workspace.db.read() as connection:
            rows = [row for row in stream(connection, Filters(), ("text", "label")) if row["label"]]
        started = time.perf_counter()
        MultinomialNB().fit(
            TfidfVectorizer().fit_transform(r["text"] for r in rows), [r["label"] for r in rows]
        )
        print(
            f"  one plain fit on its {len(rows):,} labelled articles: {time.perf_counter() - started:.2f} s"
        )
    started, done = time.perf_counter(), [0]

    def stop_early(count: int, _: int | None) -> None:
        done[0] = count
        if count >= 20_000:
            raise InterruptedError

    with suppress(InterruptedError):
        newssift.rescore(workspace=workspace, progress=stop_early)
    print(f"  rescore: {done[0] / (time.perf_counter() - started):.0f} articles a second", flush=True)


def files(workspace: newssift.Workspace, _: list[Article]) -> None:
    with TemporaryDirectory() as scratch:
        for name in ("all.csv", "all.parquet", "all.jsonl"):
            print(
                f"  export {name}: {run('newssift', 'export', Path(scratch, name), cwd=workspace.folder)}",
                flush=True,
            )
        newssift.init(scratch)
        print(f"  import all.jsonl: {run('newssift', 'import', 'all.jsonl', cwd=scratch)}", flush=True)


PARTS = {part.__name__: part for part in (queries, commands, storing, training, files)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("workspaces", nargs="+")
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    made = make_articles(read_labelled(arguments.labelled), seed=time.time_ns())
    new_articles = [article for article, _ in islice(made, NEW_ARTICLES)]
    for folder in arguments.workspaces:
        opened = newssift.Workspace(folder)
        print(f"{newssift.status(workspace=opened).articles:,} articles")
        for name in arguments.only or PARTS:
            PARTS[name](opened, new_articles)
