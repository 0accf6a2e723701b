"""Paths and values as people give them, in Python and on the command line."""

import json
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import add, made_up, rows

import newssift
from corpus.errors import NewssiftError


def test_a_tilde_in_any_path_is_the_home_folder(trained, folder, monkeypatch):
    (home := folder / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    (home / "sites.txt").write_text("new.test\n")
    newssift.init("~/news")
    newssift.export("~/all.csv")
    newssift.release("~/release")
    newssift.copy("~/copy.db")
    newssift.evaluate(test="~/all.csv", html="~/report.html")
    newssift.check("~/all.csv", output="~/clean.csv")
    assert newssift.import_files("~/all.csv", workspace="~/news").new == len(rows(trained))
    assert [change.site for change in newssift.import_sites("~/sites.txt", "watch")] == ["new.test"]
    written = {"news", "all.csv", "release", "copy.db", "report.html", "clean.csv"}
    assert written < {path.name for path in home.iterdir()} and not Path("~").exists()


@pytest.mark.parametrize("name", ["blacklist.yaml", "corpus.db"])
def test_a_report_never_replaces_the_list_or_the_corpus(workspace, cli, name):
    done = cli("evaluate", "--html", name)
    assert done.exit_code == 1 and "is part of the workspace" in done.output


def test_a_digest_is_not_written_under_the_ending_of_a_format_that_it_lacks(workspace, cli):
    assert "cannot be .pdf" in cli("digest", "-o", "today.pdf").output and not Path("today.pdf").exists()
    assert cli("digest", "-o", "today.2026-03-14").exit_code == 0


def test_a_text_in_place_of_a_file_is_sent_to_standard_input(workspace, cli):
    done = cli("check", "Words and more words. " * 100)
    assert "a text goes to standard input" in done.output and len(done.output) < 400


def test_a_model_is_chosen_by_its_id_in_the_frame(trained):
    newssift.use_model(newssift.models().id[0])
    assert newssift.status().model.pinned


@pytest.mark.parametrize(("fake", "other"), [(1, 0), (0, 1), ("-1", "1"), ("bs", "ok")])
def test_one_fake_value_needs_no_list(workspace, fake, other):
    texts = [each.text for each in made_up("a.test", count=2)]
    newssift.import_files(pd.DataFrame({"text": texts, "label": [fake, other]}), fake_values=fake)
    assert [row["label"] for row in rows(workspace)] == ["fake", "reputable"]


def test_a_day_of_any_type_is_whole_and_a_bare_number_is_no_age(workspace):
    (article,) = made_up("a.test")
    article.published_at = datetime(2020, 5, 1, 12, tzinfo=UTC)
    add(workspace, [article])
    days = ("2020-05-01", date(2020, 5, 1), np.datetime64("2020-05-01"), pd.Timestamp("2020-05-01"))
    assert [len(newssift.search(until=day)) for day in days] == [1, 1, 1, 0]  # the last is a moment
    with pytest.raises(NewssiftError, match="or an age"):
        newssift.forget(older_than=30)


def test_a_language_may_name_a_region_but_must_be_a_code(workspace, cli):
    add(workspace, made_up("a.test"))
    assert json.loads(cli("search", "--language", "en-GB", "--format", "jsonl").stdout)["id"] == 1
    assert "must be a code" in cli("search", "--language", "English").output
