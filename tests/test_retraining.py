"""When a model is trained, promoted and pinned, and what becomes of the scores."""

import json
from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from support import TRAINING_LIST, TRAINING_SITES, add, add_training_articles, crawl, list_text, made_up, rows

from classifier.retraining import active_scorer, retrain, retrain_if_due
from corpus import versions
from corpus.errors import NewssiftError
from newssift import learning, review
from newssift.demo import pages
from newssift.demo.writing import make_articles


def relist(workspace, text):
    workspace.list_path.write_text(text)
    workspace.refresh()


def scored_by(workspace):
    return {row["model_id"] for row in rows(workspace)}


@pytest.fixture
def small(workspace):
    relist(workspace, TRAINING_LIST)
    add_training_articles(workspace, 8)
    assert retrain_if_due(workspace).promoted
    return workspace


def test_with_too_little_data_rows_say_what_is_missing(workspace, cli):
    relist(workspace, TRAINING_LIST)
    add(workspace, made_up("fake0.test", "fake", 3))
    outcome = retrain_if_due(workspace)
    assert not outcome.promoted and "has 3 fake and 0 reputable" in outcome.summary
    assert {(row["fake_probability"], row["reason"]) for row in rows(workspace)} == {(None, outcome.summary)}
    assert cli("train").exit_code == cli("rescore").exit_code == 1


def test_a_retrain_is_due_after_growth_or_a_changed_label_but_not_for_watched_sites(each_database, small):
    assert scored_by(small) == {1}
    relist(small, TRAINING_LIST + list_text(watch=["new.test"]))
    add(small, made_up("new.test", "fake", 8) + made_up("fake0.test", "fake", 2, first=8))
    assert retrain_if_due(small) is None
    assert scored_by(small) == {1}  # what a killed crawl left without a score has one now
    add(small, made_up("fake0.test", "fake", 2, first=10))
    assert retrain_if_due(small).promoted
    assert scored_by(small) == {1, 2}
    review(1, "reputable")
    assert retrain_if_due(small).model_id == 3
    relist(
        small, list_text(fake=["new.test", *TRAINING_SITES["fake"]], reputable=TRAINING_SITES["reputable"])
    )
    assert retrain_if_due(small).model_id == 4
    assert retrain_if_due(small) is None


def test_automatic_retrains_keep_the_kind_unless_the_settings_name_another(small, cli):
    assert "Model 2 (logistic)" in cli("train", "--model", "logistic").output
    add(small, made_up("fake0.test", "fake", 8, first=8))
    assert "(logistic)" in retrain_if_due(small).summary
    relist(small, f"{TRAINING_LIST}settings:\n  model: sgd\n")
    assert "(sgd)" in retrain_if_due(small).summary


def test_a_clearly_worse_candidate_is_kept_but_not_promoted(small):
    # A broken extractor appends one of two long pages. Whichever is commoner on one side of a fold's
    # training is commoner on the other side of what it held out.
    for site, fold in active_scorer(small.db).model.site_folds.items():
        label = "fake" if site.startswith("fake") else "reputable"
        page = "ab"[(fold < 2) == (label == "fake")]
        for n, article in enumerate(made_up(site, label, 10, first=8)):
            junk = " ".join(
                Random(f"{site}{n}").choices([f"x{letter}{page}" for letter in "cdefghij"], k=900)
            )
            add(small, [replace(article, title="", text=f"{junk}\n{article.text}\n{junk[:400]}")])
    outcome = retrain_if_due(small)
    assert not outcome.promoted and "clearly worse than model 1" in outcome.summary
    assert scored_by(small) == {1}
    assert retrain_if_due(small) is None


def test_going_back_pins_a_version_and_renews_later_scores(each_database, small, cli):
    cli("train")
    assert cli("rescore").output == "Rescored 64 articles.\n"
    assert scored_by(small) == {2}
    assert "Renewed 64 scores" in cli("models", "--use", 1).output
    add(small, made_up("fake0.test", "fake", 8, first=8))
    assert retrain_if_due(small) is None
    assert "model 1 is pinned" in cli("train").output
    assert scored_by(small) == {1}
    listed = map(json.loads, cli("models", "--format", "jsonl").output.splitlines())
    assert [(row["id"], row["state"]) for row in listed] == [(3, "kept"), (2, "kept"), (1, "pinned")]
    cli("models", "--release")
    assert retrain_if_due(small).promoted
    assert "There is no model 9" in cli("models", "--use", 9).output


def test_old_versions_lose_their_arrays_but_the_active_one_never(workspace):
    for n in range(versions.KEPT_ARRAYS + 2):
        versions.add_version(workspace.db, "sgd", b"arrays", {}, {}, promote=n == 0)
    assert [version.id for version in versions.list_versions(workspace.db) if not version.usable] == [2]
    with pytest.raises(NewssiftError, match="Only the figures"):
        learning.use_model(2)


def test_a_promotion_scores_what_an_earlier_model_could_not_judge(small):
    for label, sites in TRAINING_SITES.items():
        german = [replace(a, language="de") for site in sites for a in made_up(site, label, 6, first=8)]
        add(small, german)
        retrain(small)
        unjudged = sum(row["fake_probability"] is None for row in rows(small))
        assert unjudged == (24 if label == "fake" else 0)


def test_two_trainings_do_not_run_at_once(workspace):
    with workspace.db.lock("training"):
        assert retrain_if_due(workspace) is None
        with pytest.raises(NewssiftError, match="Another training"):
            retrain(workspace)


def test_rows_without_sites_and_from_different_periods_train_with_a_warning(workspace):
    for label, years in (("fake", 5), ("reputable", 0)):
        earlier = timedelta(days=365 * years)
        found = [
            replace(a, site=None, url=None, published_at=a.published_at - earlier)
            for a in made_up("a.test", label, 25)
        ]
        add(workspace, found, import_label=label)
    summary = learning.train().summary
    assert "Random split" in summary and "name no site" in summary and "different periods" in summary
    assert learning.models()["state"].tolist() == ["active"]


@pytest.mark.parametrize(
    "kind", ["grammar", "embedding"]
)  # the two that score by other code than the default
def test_other_kinds_score_in_a_crawl(small, web, kind):
    retrain(small, kind)
    relist(small, TRAINING_LIST + list_text(watch=["http://new.test"]))
    pages.publish(web, "http://new.test", make_articles("new.test", "fake", 3))
    crawl("-a", "site=new.test")
    assert [(row["model_id"], row["fake_probability"] is None) for row in rows(small)[64:]] == [
        (2, False)
    ] * 3
