"""When a model is trained and pinned, and what becomes of the scores."""

import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest
from retraining import add_sites, relist, scored_by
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


def test_sites_keep_their_folds_when_others_come_and_go(workspace):
    add_sites(workspace, range(7))
    retrain(workspace)
    before = load_scorer(workspace.db).model.site_folds
    forget(site="fake0.test")
    add(workspace, made_up("large.test", "fake", 12), import_label="fake")
    retrain(workspace)
    after = load_scorer(workspace.db).model.site_folds
    assert before.items() - after.items() == {("fake0.test", before["fake0.test"])}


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
