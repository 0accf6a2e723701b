"""Which candidates are refused, which imports are left out, and when a fall is reported."""

import json
from dataclasses import replace
from random import Random

import pytest
from retraining import add_sites, relist, scored_by
from support import TRAINING_LIST, add, add_training_articles, list_text, made_up, rows

import newssift
from classifier.versions.active import load_scorer
from classifier.versions.retrain import retrain, retrain_if_due
from newssift import review
from newssift.api import models


def spoil(small):
    # A broken extractor appends one of two long pages. Whichever is commoner on one side of a fold's
    # training is commoner on the other side of what it held out.
    for site, fold in load_scorer(small.db).model.site_folds.items():
        label = "fake" if site.startswith("fake") else "reputable"
        page = "ab"[(fold < 2) == (label == "fake")]
        for n, article in enumerate(made_up(site, label, 10, first=8)):
            junk = " ".join(
                Random(f"{site}{n}").choices([f"x{letter}{page}" for letter in "cdefghij"], k=900)
            )
            add(small, [replace(article, title="", text=f"{junk}\n{article.text}\n{junk[:400]}")])


def test_a_clearly_worse_candidate_is_refused_until_the_user_takes_it(each_database, small, cli):
    spoil(small)
    outcome = retrain_if_due(small)
    assert not outcome.promoted and "clearly worse than model 1" in outcome.summary
    assert scored_by(small) == {1}
    assert retrain_if_due(small) is None
    assert models.models()["state"].tolist() == ["refused", "active"]
    said = cli("status").output
    assert "candidate is model 2. Not promoted" in said and "newssift models --use 2" in said
    cli("models", "--use", 2)
    assert "Not promoted" not in cli("status").output
    cli("models", "--use", 1)
    assert models.models()["state"].tolist() == ["replaced", "pinned"]


@pytest.mark.parametrize("is_flipped", [False, True])
def test_a_first_model_leaves_out_an_import_that_contradicts_the_list(workspace, is_flipped):
    relist(workspace, TRAINING_LIST)
    add_training_articles(workspace, 11)
    labels = ("fake", "reputable")
    for style, label in zip(labels, labels[::-1] if is_flipped else labels, strict=True):
        for n in range(12):
            add(workspace, made_up(f"imported-{style}{n}.test", style, 8), import_label=label)
    outcome = retrain(workspace)
    assert outcome.promoted and ("Imported labels were left out" in outcome.summary) == is_flipped
    assert {row["verdict"] for row in rows(workspace, site="paper0.test")} == {"reputable"}


def test_a_fall_is_reported_until_it_is_mended(workspace, cli):
    add_sites(workspace, range(7))
    retrain(workspace)
    swapped = {
        "fake": [f"reputable{n}.test" for n in range(4)],
        "reputable": [f"fake{n}.test" for n in range(3, 7)],
    }
    relist(workspace, list_text(**swapped))
    for said in (retrain_if_due(workspace).summary, retrain(workspace).summary, cli("status").output):
        assert "newssift blacklist suggest" in said and "newssift models --use 1`" in said
    relist(workspace, "")
    assert "AUC fell" not in retrain_if_due(workspace).summary


def add_swapped_file(workspace):
    for style, label in (("fake", "reputable"), ("reputable", "fake")):
        for n in range(12):
            add(workspace, made_up(f"{style}-import{n}.test", style, 10), "swapped.csv", import_label=label)


def test_a_file_with_swapped_labels_cannot_outvote_the_list(small):
    add_swapped_file(small)
    outcome = retrain_if_due(small)
    assert not outcome.promoted and "on the list's sites and reviews" in outcome.summary
    assert scored_by(small) == {1}


def add_a_file_and_correct_its_model(workspace):
    """A person reviews only the articles that write as the other label does, and confirms their labels."""
    for style, other in (("fake", "reputable"), ("reputable", "fake")):
        for n in range(6):
            add(workspace, made_up(f"{style}{n}.test", style, 25), import_label=style)
            add(workspace, made_up(f"{style}{n}.test", other, 7, first=25), "odd.csv", import_label=style)
    retrain(workspace)
    for label in ("fake", "reputable"):
        review([row["id"] for row in rows(workspace, origin="odd.csv", label=label)], label)


def test_reviews_of_a_models_errors_do_not_discredit_the_file_that_it_learned(workspace):
    add_a_file_and_correct_its_model(workspace)
    assert "Imported labels were left out" not in retrain_if_due(workspace).summary
    assert min(load_scorer(workspace.db).probabilities(made_up("new.test", "fake", 5))) > 0.5


def test_reviews_of_a_models_errors_do_not_let_a_swapped_file_through(workspace):
    add_a_file_and_correct_its_model(workspace)
    for style, label in (("fake", "reputable"), ("reputable", "fake")):
        for n in range(30):
            add(workspace, made_up(f"{style}-import{n}.test", style, 10), "swapped.csv", import_label=label)
    assert not retrain_if_due(workspace).promoted


def test_reviews_refuse_a_file_that_is_imported_again_the_wrong_way_round(workspace, folder):
    lines = [
        json.dumps({"title": each.title, "text": each.text, "site": each.site, "label": code})
        for code, style in enumerate(("reputable", "fake"))
        for n in range(6)
        for each in made_up(f"{style}{n}.test", style, 40)
    ]
    (folder / "coded.jsonl").write_text("\n".join(lines))
    newssift.import_files("coded.jsonl", fake_values="1")
    for label in ("fake", "reputable"):
        review([row["id"] for row in rows(workspace, label=label)[::8]], label)
    retrain(workspace)
    newssift.import_files("coded.jsonl", fake_values="0")
    outcome = retrain(workspace)
    assert not outcome.promoted and "on the reviews" in outcome.summary


def test_reviews_judge_a_candidate_where_no_site_can(workspace):
    for label in ("fake", "reputable"):
        add(workspace, [replace(a, site=None, url=None) for a in made_up(f"{label}.test", label, 25)], label)
        review([row["id"] for row in rows(workspace, origin=label)], label)
    retrain(workspace)
    for style, label in (("fake", "reputable"), ("reputable", "fake")):
        for n in range(2):
            add(workspace, made_up(f"{style}-import{n}.test", style, 100), "swapped.csv", import_label=label)
    assert "on the reviews" in retrain_if_due(workspace).summary


def test_a_swapped_file_that_came_before_the_first_crawl_is_left_out_after_it(workspace):
    add_swapped_file(workspace)
    assert retrain(workspace).promoted
    relist(workspace, TRAINING_LIST)
    add_training_articles(workspace, 11)
    assert "Imported labels were left out" in retrain_if_due(workspace).summary
    assert {row["verdict"] for row in rows(workspace, site="paper0.test")} == {"reputable"}


def test_a_swapped_file_cannot_outvote_a_list_of_two_sites(workspace):
    relist(workspace, list_text(fake=["fake0.test"], reputable=["paper0.test"]))
    add(workspace, made_up("fake0.test", "fake", 25) + made_up("paper0.test", "reputable", 25))
    assert "Random split" in retrain(workspace).summary
    add_swapped_file(workspace)
    assert "clearly worse than chance" in retrain_if_due(workspace).summary


def test_a_refused_kind_is_not_trained_again_by_every_crawl(small):
    add_swapped_file(small)
    relist(small, f"{TRAINING_LIST}settings:\n  model: logistic\n")
    assert not retrain_if_due(small).promoted
    assert retrain_if_due(small) is None
