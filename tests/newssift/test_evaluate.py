"""Comparing models, and judging the active one on a file."""

import json

import pandas
import pytest
from support import TRAINING_LIST, add, add_training_articles, made_up, rows

from classifier.kinds import KINDS_WITHOUT_DOWNLOAD as KINDS
from corpus.models.versions import list_versions
from newssift.api import models


@pytest.fixture
def labelled(workspace):
    workspace.list_path.write_text(TRAINING_LIST)
    workspace.refresh()
    add_training_articles(workspace, 8)
    return workspace


def test_every_model_and_variant_is_compared_and_nothing_is_stored(labelled, folder):
    frame = models.evaluate(splits="sites", variants=True, html="report.html").set_index("model")
    assert {*KINDS, "naive-bayes, plain pipeline", "naive-bayes, lemmas", "grammar, by random forest"} < set(
        frame.index
    )
    assert (frame.loc[list(KINDS), "auc"] > 0.8).all()
    assert (frame.filter(like="fake_as_").sum(axis=1) == 32).all()
    assert "embedding, title only" in (folder / "report.html").read_text()
    assert not list_versions(labelled.db)


def test_the_table_has_a_part_for_each_split(labelled, cli):
    said = cli("evaluate", "--model", "naive-bayes").output
    assert "Unseen sites: 64 articles of 8 sites, 50% fake." in said
    assert "Random split:" in said and "Later dates:" in said and "if 3% fake" in said


def test_a_split_that_the_data_cannot_give_is_refused_with_the_cause(workspace, cli):
    for label in ("fake", "reputable"):
        add(workspace, made_up(f"{label}.test", label, 25), import_label=label)
    done = cli("evaluate", "--split", "sites")
    assert done.exit_code == 1 and "too few sites" in done.output


def test_a_test_file_is_judged_without_being_imported(labelled, cli, folder):
    lines = [
        {"text": a.text, "label": label}
        for label in ("fake", "reputable")
        for a in made_up("new.test", label, 5)
    ]
    lines.append(
        {"text": "The council met on Monday, and it agreed to mend the old bridge soon.", "label": "fake"}
    )
    (folder / "test.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert "no model yet" in cli("evaluate", "--test", "test.jsonl").output
    cli("train")
    done = cli("evaluate", "--test", "test.jsonl", "--format", "jsonl")
    result = json.loads(done.stdout)
    assert (result["split"], result["articles"]) == ("file", 10) and result["auc"] > 0.9
    assert "1 articles got no score" in done.stderr
    assert len(rows(labelled)) == 64


def test_test_files_take_a_label_each_or_a_column_of_codes(labelled, cli):
    texts = {label: [a.text for a in made_up("new.test", label, 5)] for label in ("fake", "reputable")}
    for label, own in texts.items():
        pandas.DataFrame({"text": own}).to_csv(f"{label}.csv", index=False)
    codes = {"text": texts["fake"] + texts["reputable"], "label": [0] * 5 + [1] * 5}
    pandas.DataFrame(codes).to_csv("codes.csv", index=False)
    cli("train")
    assert "--label fake" in cli("evaluate", "--test", "fake.csv").output
    two_files = "--test fake.csv --label fake --test reputable.csv"
    assert "one label for each" in cli("evaluate", *two_files.split()).output
    for options in (f"{two_files} --label reputable", "--test codes.csv --fake-value 0 --reputable-value 1"):
        result = json.loads(cli("evaluate", *options.split(), "--format", "jsonl").stdout)
        assert result["articles"] == 10 and result["auc"] > 0.9
    assert models.evaluate(test="codes.csv", fake_values=[1])["auc"].item() < 0.1


def test_the_embedding_model_has_training_curves_and_a_map_of_words(labelled):
    models.train("embedding")
    figures = list_versions(labelled.db)[0].figures
    assert figures["curves"][-1]["loss"] < figures["curves"][0]["loss"]
    assert {word["weight"] > 0 for word in figures["word_map"]} == {True, False}
