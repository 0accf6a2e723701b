"""The examples of docs/extending.md, and what no setting of a user's may turn off."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sqlalchemy import select
from support import CRAWL, ROOT, TRAINING_SITES, crawl, made_up, rows, write_list

import newssift
from corpus.db.views import rejections
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import publish
from newssift.demo.site_server import Answer

PIPELINE, MIDDLEWARE, ESTIMATOR = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.DOTALL
)


def use_settings(text):
    Path("my_settings.py").write_text(f"from crawler.settings import *\n{text}\nDOWNLOAD_DELAY = 0\n")
    Path("scrapy.cfg").write_text("[settings]\ndefault = my_settings\n")


def rejected(workspace):
    with workspace.db.read() as connection:
        return sorted(connection.scalars(select(rejections.c.reason)))


@pytest.fixture
def paper(web):
    articles = make_articles("paper.example", "reputable", 4)
    articles[0].title, articles[1].title = "Your horoscope for the week", "Exclusive: the bridge will reopen"
    publish(web, "http://paper.example", articles)
    write_list(watch=["http://paper.example"])
    return articles


def test_a_pipeline_drops_edits_and_enriches(trained, paper):
    use_settings(PIPELINE)
    write_list(watch=["http://paper.example"], **TRAINING_SITES)
    said = crawl("-a", "site=paper.example", "-O", "new.jsonl", "-L", "INFO")
    stored = {row["title"]: row for row in rows(trained, site="paper.example")}
    assert len(stored) == 3 and rejected(trained) == ["dropped"]
    edited = stored["the bridge will reopen"]
    alone = newssift.check(text=edited["text"], title=edited["title"])
    assert edited["fake_probability"] == pytest.approx(alone.fake_probability[0])
    exported = map(json.loads, Path("new.jsonl").read_text().splitlines())
    assert {(row["id"], row["words"]) for row in exported} == {
        (row["id"], len(row["text"].split())) for row in stored.values()
    }
    assert "'articles/stored': 3" in said and "'rejections/dropped': 1" in said and "articles/flagged" in said


def test_a_pipeline_also_sees_what_is_checked(workspace, paper):
    use_settings(PIPELINE)
    results = newssift.check([f"http://paper.example{article.path}" for article in paper[:2]])
    assert "pipeline dropped it" in results.reason[0] and results.title[1] == "the bridge will reopen"


@pytest.mark.parametrize("fault", ["1 / 0", "{**item, 'title': None}"])
def test_a_pipeline_that_fails_loses_nothing(fault, workspace, paper):
    use_settings(
        f"ITEM_PIPELINES = {{'my_settings.P': 99999}}\nclass P:\n def process_item(s, item): return {fault}"
    )
    done = subprocess.run(CRAWL, capture_output=True, text=True)
    assert done.returncode == 1 and "An item pipeline failed on 4 articles" in done.stderr
    use_settings("")
    crawl()
    assert len(rows(workspace)) == 4


def test_a_middleware_sees_every_request_and_retries_are_logged(web, paper):
    use_settings(MIDDLEWARE)
    web.answers[f"http://paper.example{paper[0].path}"] = Answer(status=503)
    said = crawl("-L", "INFO")
    assert web.asked and all(asked.headers["X-Licence-Key"] for asked in web.asked)
    assert f"Retrying http://paper.example{paper[0].path} (HTTP 503)" in said and "'retry/count': 1" in said


REWRITER = """
import scrapy
DOWNLOADER_MIDDLEWARES = {'my_settings.Rewriter': 5000}
class Rewriter:
    def process_response(self, request, response):
        return scrapy.Request(response.headers['Location'].decode()) if response.status == 301 else response
"""
SCRAPY_S_OWN = (
    "from scrapy.settings.default_settings import DOWNLOADER_MIDDLEWARES_BASE as DOWNLOADER_MIDDLEWARES"
)


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        (
            "class Idle: pass",
            ["-s", 'DOWNLOADER_MIDDLEWARES={"my_settings.Idle": 543}', "-s", "ITEM_PIPELINES={}"],
        ),
        (SCRAPY_S_OWN, []),
        (REWRITER, []),
    ],
    ids=["an idle middleware", "Scrapy's own", "one that follows redirects"],
)
def test_no_setting_turns_a_check_off(settings, options, web, workspace, paper):
    use_settings(settings)
    elsewhere = make_articles("other.test", "fake", 1)
    publish(web, "http://other.test", elsewhere)
    targets = [
        "http://paper.example/private/a",
        f"http://other.test{elsewhere[0].path}",
        "http://127.0.0.1/a",
    ]
    for article, target in zip(paper, targets, strict=False):
        web.redirect(f"http://paper.example{article.path}", target)
    crawl(*options)
    assert [row["text"] for row in rows(workspace)] == [paper[3].text]
    assert len(rejected(workspace)) == 3 and {"robots", "off_site"} <= set(rejected(workspace))
    assert not web.urls_asked(targets[0]) + web.urls_asked(targets[2])


def test_an_unknown_argument_or_model_is_refused_before_anything_is_fetched(web, paper, cli):
    assert "`-a sites` is unknown. Did you mean 'site'?" in crawl("-a", "sites=paper.example", exit_code=1)
    Path("blacklist.yaml").write_text("watch: [paper.example]\nsettings:\n  model: bayes\n")
    for said in (crawl(exit_code=1), cli("blacklist", "check").output):
        assert "blacklist.yaml, line 3: model must be one of naive-bayes" in said
    assert not web.asked


@pytest.fixture
def labelled():
    return pd.DataFrame(
        {"title": article.title, "text": article.text, "site": site, "label": label}
        for label, sites in TRAINING_SITES.items()
        for site in sites
        for article in made_up(site, label, 12)
    )


def test_the_estimator_works_in_cross_val_score(labelled):
    labelled.to_json("labelled.jsonl", orient="records", lines=True)
    exec(ESTIMATOR, results := {})
    assert results["areas"].min() > 0.9 and list(results["model"].classes_) == ["fake", "reputable"]
    assert np.mean((results["probabilities"][:, 0] > 0.5) == (labelled.label == "fake")) > 0.9


def test_the_estimator_scores_as_a_workspace_does(labelled, workspace):
    newssift.import_files(labelled)
    newssift.train()
    model = clone(newssift.StyleClassifier()).fit(labelled, labelled.label == "fake")
    stored = [row["fake_probability"] for row in rows(workspace)]
    assert model.predict_proba(labelled)[:, 1] == pytest.approx(stored, abs=0.01)
    assert model.predict_proba(["Too short."]).tolist() == [[0.5, 0.5]]
    with pytest.raises(ValueError, match="two classes"):
        model.fit(labelled.text, labelled.site)
