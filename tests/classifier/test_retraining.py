"""When a model is trained, promoted and pinned, and what becomes of the scores."""

import json
import re
from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from sqlalchemy import update
from support import TRAINING_LIST, TRAINING_SITES, add, add_training_articles, crawl, list_text, made_up, rows

import newssift
from classifier.versions.active import load_scorer
from classifier.versions.retrain import retrain, retrain_if_due
from corpus.crawl_state.reservations import opt_out_stored
from corpus.db.schema import model_versions
from corpus.errors import NewssiftError
from corpus.models import versions
from corpus.records import Score
from corpus.utils.dates import now
from newssift import forget, review
from newssift.api import models
from newssift.demo import site_pages
from newssift.demo.articles import make_articles


def relist(workspace, text):
    workspace.list_path.write_text(text)
    workspace.refresh()


def scored_by(workspace):
    return {row["model_id"] for row in rows(workspace)}


def add_sites(workspace, numbers):
    for label in ("fake", "reputable"):
        for n in numbers:
            add(workspace, made_up(f"{label}{n}.test", label, 6), import_label=label)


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
    assert scored_by(small) == {2}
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


def test_sites_keep_their_folds_when_others_come_and_go(workspace):
    add_sites(workspace, range(7))
    retrain(workspace)
    before = load_scorer(workspace.db).model.site_folds
    forget(site="fake0.test")
    add(workspace, made_up("large.test", "fake", 12), import_label="fake")
    retrain(workspace)
    after = load_scorer(workspace.db).model.site_folds
    assert before.items() - after.items() == {("fake0.test", before["fake0.test"])}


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


def test_rows_without_sites_have_no_part_in_the_figures_of_enough_named_sites(workspace, cli):
    add_sites(workspace, range(7))
    for label in ("fake", "reputable"):
        siteless = [replace(a, site=None, url=None) for a in made_up(f"file-{label}.test", label, 100)]
        add(workspace, siteless, import_label=label)
    assert "Unseen sites" in retrain(workspace).summary
    figures = versions.active_version(workspace.db).figures
    assert figures["held_out"]["articles"] == figures["fake"]["articles"] == 2 * 42
    assert "84 of 168 articles name no site" in cli("status").output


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
    assert [(row["id"], row["state"]) for row in listed] == [(3, "refused"), (2, "replaced"), (1, "pinned")]
    assert "model 1 is pinned" in cli("status").output
    cli("models", "--release")
    assert "pinned" not in (printed := cli("status").output) and "--use 3" not in printed
    assert retrain_if_due(small).promoted
    assert "There is no model 9" in cli("models", "--use", 9).output


def test_old_versions_lose_their_arrays_but_the_active_one_never(workspace):
    for n in range(versions.KEPT_ARRAYS + 2):
        versions.add_version(workspace.db, "sgd", b"arrays", {}, {}, "Worse." if n else None)
    assert [version.id for version in versions.list_versions(workspace.db) if not version.usable] == [2]
    with pytest.raises(NewssiftError, match="Only the figures"):
        models.use_model(2)


def test_each_days_last_active_version_is_kept_for_two_weeks(each_database, workspace):
    def usable_after_many_more(**columns):
        for _ in range(versions.KEPT_ARRAYS):
            versions.add_version(workspace.db, "sgd", b"arrays", {}, {}, **columns)
        return [each.id for each in versions.list_versions(workspace.db) if each.usable][
            versions.KEPT_ARRAYS :
        ]

    for days in (30, 20, 3, 3, 2, 0, 0):
        model_id = versions.add_version(workspace.db, "sgd", b"arrays", {}, {})
        dating = update(model_versions).values(created_at=now() - timedelta(days=days))
        with workspace.db.write() as connection:
            connection.execute(dating.where(model_versions.c.id == model_id))
    # Model 2 was active until three days ago, and a warning advises going back to model 6.
    assert usable_after_many_more(fell_from=6) == [6, 5, 4, 2]
    assert usable_after_many_more(refusal="Worse.") == [17, 6, 5, 4, 2]


def test_a_promotion_scores_what_an_earlier_model_could_not_judge(small):
    for label, sites in TRAINING_SITES.items():
        german = [replace(a, language="de") for site in sites for a in made_up(site, label, 6, first=8)]
        add(small, german)
        retrain(small)
        unjudged = sum(row["fake_probability"] is None for row in rows(small))
        assert unjudged == (24 if label == "fake" else 0)


def test_reasons_name_no_parts_of_addresses_or_words_nor_initials(workspace):
    for label, sites in TRAINING_SITES.items():
        links = " See QZ, a non-shop at https://www.shop.com now." * 5 * (label == "fake")
        found = [replace(a, text=a.text + links) for site in sites for a in made_up(site, label, 6)]
        add(workspace, found, import_label=label)
    retrain(workspace)
    reasons = " ".join(row["reason"] for row in rows(workspace))
    assert "shop" in reasons and not {"com", "www", "https", "non", "QZ"} & set(re.findall(r"\w+", reasons))


def test_two_trainings_do_not_run_at_once(workspace):
    with workspace.db.lock("training"):
        assert retrain_if_due(workspace) is None
        with pytest.raises(NewssiftError, match="Another training"):
            retrain(workspace)


def test_rows_without_sites_and_from_different_periods_train_with_a_warning(workspace, cli):
    for label, years in (("fake", 5), ("reputable", 0)):
        earlier = timedelta(days=365 * years)
        found = [
            replace(a, site=None, url=None, published_at=a.published_at - earlier)
            for a in made_up("a.test", label, 25)
        ]
        add(workspace, found, import_label=label)
    summary = models.train().summary
    assert "Random split" in summary and "name no site" in summary and "different periods" in summary
    assert models.models()["state"].tolist() == ["active"]
    said = cli("status").output
    assert "25 articles that name no site" in said and "figures overstate" in said


@pytest.mark.parametrize(
    "kind", ["grammar", "embedding"]
)  # the two that score by other code than the default
def test_other_kinds_score_in_a_crawl(small, web, kind):
    retrain(small, kind)
    relist(small, TRAINING_LIST + list_text(watch=["http://new.test"]))
    site_pages.publish(web, "http://new.test", make_articles("new.test", "fake", 3))
    crawl("-a", "site=new.test")
    assert [(row["model_id"], row["fake_probability"] is None) for row in rows(small)[64:]] == [
        (2, False)
    ] * 3


def test_mending_swapped_sections_mends_the_scores_and_decisions(each_database, workspace):
    relist(workspace, list_text(fake=TRAINING_SITES["reputable"], reputable=TRAINING_SITES["fake"]))
    add_training_articles(workspace, 8)
    add(workspace, made_up("loud.test", "fake", 10))
    retrain_if_due(workspace)
    assert {row["decision"] for row in rows(workspace, site="loud.test")} == {"keep"}
    relist(workspace, TRAINING_LIST)
    assert retrain_if_due(workspace).promoted
    assert {(row["decision"], row["model_id"]) for row in rows(workspace, site="loud.test")} == {
        ("review", 2)
    }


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


def test_status_says_that_the_model_has_not_learned_an_edit_of_the_list(small, cli):
    assert "may not reflect the list" not in cli("status").output
    relist(small, list_text(fake=TRAINING_SITES["reputable"], reputable=TRAINING_SITES["fake"]))
    assert "may not reflect the list" in cli("status").output


def test_a_damaged_model_is_replaced_by_the_next_retrain(small):
    with small.db.write() as connection:
        connection.execute(update(model_versions).values(arrays=b"PK half a file"))
    assert load_scorer(small.db) is None
    assert retrain_if_due(small).promoted and scored_by(small) == {2}


def test_a_retrain_is_due_when_learned_articles_opt_out_but_not_when_new_ones_do(small):
    add(small, [replace(each, opted_out=True) for each in made_up("paper0.test", first=50)])
    assert retrain_if_due(small) is None
    with small.db.write() as connection:
        opt_out_stored(connection, "paper1.test", lambda _: True)
    assert "24 reputable articles" in retrain_if_due(small).summary
    assert retrain_if_due(small) is None


def test_old_scores_wait_for_time_and_status_says_so_but_check_never_uses_them(small, cli, monkeypatch):
    old = [
        replace(each, published_at=now() - timedelta(days=30))
        for each in made_up("paper0.test", count=9, first=50)
    ]
    add(small, old, score=Score(0.99, "fake", "", 1))
    monkeypatch.setattr("corpus.articles.scores.MOST_OUTDATED", 4)
    assert "left to renew: 5" in retrain(small).summary
    assert "left to renew: 5" in cli("status").output
    assert newssift.check([old[0].url])["verdict"].tolist() == ["reputable"]
    assert scored_by(small) == {2}  # the site's other articles give the risk
    retrain_if_due(small)
    assert scored_by(small) == {2} and "left to renew" not in cli("status").output
