"""What a model learns from, and the arithmetic of its scores and figures."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB
from support import TRAINING_SITES, add, made_up

from classifier.evaluation.metrics import auc, clearly_better, measure
from classifier.features.groups import FeatureGroup
from classifier.features.hashing import TermCounts
from classifier.features.matrix import TermMatrix
from classifier.kinds import NAIVE_BAYES
from classifier.scoring.model import probability
from classifier.training.calibration import calibrate
from classifier.training.dataset import Dataset
from classifier.training.fit import group_sums
from classifier.training.folds import site_folds
from classifier.training.learners import TrainingFold, naive_bayes
from classifier.training.naive_bayes import SMOOTHING, TOPIC_PENALTY, log_ratios
from classifier.training.sampling import TooLittleData, learnable, sample, training_examples
from classifier.training.thresholds import Thresholds, cutoffs, fit_thresholds, risks
from corpus.blacklist.settings import ListSettings
from corpus.models.training_rows import Example, LabelledRow
from corpus.records import Article
from corpus.sites.risk import RiskScale

WORDS = FeatureGroup("text", "word")


def examples(sites=TRAINING_SITES, count=10):
    found = [(a, label) for label in sites for site in sites[label] for a in made_up(site, label, count)]
    return [Example(article, label, story) for story, (article, label) in enumerate(found)]


def labelled(fake, sites):
    rows = enumerate(zip(fake, sites, strict=True))
    return Dataset(
        [Example(Article("", "", site=f"{s}.test"), "fake" if f else "reputable", n) for n, (f, s) in rows]
    )


def test_folds_share_no_site_and_no_story():
    found = examples({**TRAINING_SITES, "fake": [*TRAINING_SITES["fake"], "paper0.test/sponsored"]})
    for site in range(1, 4):
        found[10 * site].story_id = found[0].story_id
    data = Dataset(found)
    folds = site_folds(data)
    assert folds.split == "sites"
    for fold in range(folds.count):
        learned, held_out = folds.train_rows(fold), folds.test_rows(fold)
        hosts = [{found[row].article.site.partition("/")[0] for row in rows} for rows in (learned, held_out)]
        assert not hosts[0] & hosts[1]
        assert not set(data.stories[learned]) & set(data.stories[held_out])


def test_a_label_with_one_site_is_held_out_by_article():
    folds = site_folds(Dataset(examples({**TRAINING_SITES, "fake": ["only.test"]}, 25)))
    assert folds.split == "random"
    assert folds.by_site.tolist() == [False] * 25 + [True] * 100


def test_labels_weigh_equally_and_a_large_site_counts_by_the_root_of_its_size():
    data = labelled([1] * 101 + [0] * 5, ["large"] * 100 + ["small"] + ["paper"] * 5)
    weights = data.weights(np.arange(106))
    assert weights[:101].sum() == pytest.approx(weights[101:].sum())
    assert weights[:100].sum() == pytest.approx(10 * weights[100])


def test_rows_without_a_site_weigh_as_one_site_beside_enough_named_ones():
    found = examples(count=10) + examples({"fake": ["file.test"]}, 40)
    for story, each in enumerate(found[80:], 80):
        each.story_id, each.article.site = story, None
    weights = Dataset(found).weights(np.arange(120))
    assert weights[80:].sum() == pytest.approx(2 * weights[:10].sum(), rel=0.05)


def test_old_articles_weigh_less():
    found = examples()
    found[0].article.published_at -= timedelta(days=730)
    weights = Dataset(found).weights(np.arange(len(found)))
    assert weights[0] / weights[1] == pytest.approx(0.5, abs=0.02)


def test_a_sample_takes_reviews_then_each_sites_newest_in_turn():
    large = [LabelledRow(n, "large", "fake", "en", False) for n in range(1, 100)]
    rest = [LabelledRow(100, "small", "fake", "en", False), LabelledRow(101, "large", "fake", "en", True)]
    assert sample(large + rest, limit=5) == [1, 2, 3, 100, 101]


def test_a_further_language_needs_several_sites_of_both_labels():
    def german(sites):
        found = examples(
            {label: [f"de.{site}" for site in names[:sites]] for label, names in TRAINING_SITES.items()}, 11
        )
        return [
            Example(replace(each.article, language="de"), each.label, -1 - each.story_id) for each in found
        ]

    assert {each.article.language for each in learnable(examples() + german(2))} == {"en"}
    assert {each.article.language for each in learnable(examples() + german(3))} == {"en", "de"}


def test_labels_in_different_languages_teach_nothing():
    found = examples()
    for each in found[:40]:
        each.article.language = "de"
    with pytest.raises(TooLittleData, match="in one language"):
        learnable(found)


def test_stories_of_both_sides_and_opted_out_articles_are_not_learned(each_database, workspace):
    for label, site in (("fake", "fake.test"), ("reputable", "paper.test")):
        wire, reserved = made_up("wire.test", count=2)
        own = [*made_up(site, label, 22), replace(wire, site=site, url=None)]
        add(workspace, own, import_label=label)
    add(workspace, [replace(reserved, opted_out=True)], import_label="fake")
    learned = Counter(each.article.site for each in training_examples(workspace.db))
    assert learned == {"fake.test": 22, "paper.test": 22}


def test_a_term_is_learned_only_if_three_sites_use_it():
    found = examples()
    for each in found[:20]:
        each.article.text += " zebra"
    for each in found[:30]:
        each.article.text += " yak"
    vocabulary = TermMatrix(Dataset(found), [WORDS]).vocabulary
    assert [TermCounts("", word, [WORDS]).keys[0] in vocabulary for word in ("zebra", "yak")] == [False, True]


def test_the_stored_arrays_reproduce_scikit_learns_naive_bayes():
    table, rows = TermMatrix(Dataset(examples()), [FeatureGroup("title", "word")]), np.arange(80)
    fold = TrainingFold(table, rows)
    matrix = fold.groups[0].matrix
    alpha = SMOOTHING * float((fold.weights @ matrix).mean()) / 2
    joint = MultinomialNB(alpha=alpha).fit(matrix, fold.fake, fold.weights).predict_joint_log_proba(matrix)
    ours = group_sums([naive_bayes(fold)], table, rows)[:, 0, 0]
    assert ours == pytest.approx(joint[:, 1] - joint[:, 0], abs=0.01)


# Columns: a habit of the fake site, a topic of some of its articles, and a word that everybody uses.
HABIT_AND_TOPIC = csr_array([[1.0, 2, 1], [1, 0, 1], [0, 0, 1], [0, 0, 1]])
TWO_SITES = np.array([True, True, False, False]), np.ones(4), np.array([0, 0, 1, 1])


def test_a_topic_of_some_articles_counts_for_less_than_a_habit_of_the_whole_site():
    habit, topic, _ = log_ratios(HABIT_AND_TOPIC, *TWO_SITES[:2])
    assert habit == pytest.approx(topic)
    share = ((2 + SMOOTHING * 8 / 6) / (6 + SMOOTHING * 4) + (SMOOTHING * 8 / 6) / (2 + SMOOTHING * 4)) / 2
    scatter = 2 / 8  # its squared deviations within the site, over the mass of all terms
    corrected = log_ratios(HABIT_AND_TOPIC, *TWO_SITES)
    assert corrected[:2] == pytest.approx([habit, topic * share / (share + TOPIC_PENALTY * scatter)])


@pytest.mark.parametrize("sites", [[0, 1, 2, 3], [0, 1, 0, 1]], ids=["no sites", "both labels on a site"])
def test_nothing_is_corrected_without_two_articles_of_one_site_and_label(sites):
    plain = log_ratios(HABIT_AND_TOPIC, *TWO_SITES[:2])
    assert log_ratios(HABIT_AND_TOPIC, *TWO_SITES[:2], np.array(sites)) == pytest.approx(plain)


def test_calibration_finds_the_true_odds_and_a_missing_block_counts_for_neither_side():
    fake = np.arange(4000) % 2 == 0
    evidence = np.random.default_rng(0).normal(np.where(fake, 1, -1))  # whose true log odds are twice itself
    sums = np.stack([50 * evidence + 7, np.zeros(4000)], axis=1)[:, None]
    calibration = calibrate(sums, fake, np.ones(4000), [NAIVE_BAYES], sites=100)
    scores = probability(calibration.log_odds(np.array([[[57, 0]], [[np.nan, 0]]])))
    assert scores == pytest.approx([1 / (1 + np.exp(-2)), 0.5], abs=0.03)


def test_verdicts_keep_to_the_tolerances_and_never_cross_one_half():
    fake = np.arange(202) > 100
    overlapping = np.concatenate([np.linspace(0, 0.8, 101), np.linspace(0.2, 1, 101)])
    assert cutoffs(overlapping, fake, 0.05, 0.1) == pytest.approx((0.76, 0.28), abs=0.01)
    assert cutoffs(fake * 0.8 + 0.1, fake, 0.05, 0.05) == (0.5, 0.5)


def decisions(site_scores):
    """The shares of fake and of reputable articles that are kept. The first 20 sites are fake."""
    sites = np.repeat(np.arange(40), 10)
    data, scores = labelled(sites < 20, sites), np.array(site_scores)[sites]
    scale = fit_thresholds(scores, data, ListSettings()).risk
    kept = risks(scores, data, scale) < scale.keep_below
    return kept[data.fake].mean(), kept[~data.fake].mean()


def test_no_more_fake_articles_are_kept_than_tolerated_where_several_fake_sites_write_soberly():
    assert decisions([0.2, 0.22, 0.24, *[0.9] * 17, *[0.1] * 15, *[0.3] * 5]) == (0, 0.75)


def test_a_fake_site_that_outdoes_the_outlets_does_not_hold_them_all_back():
    assert decisions([0.001, *[0.99] * 19, *[0.01] * 20]) == (0.05, 1)


def test_figures_of_a_worked_example():
    scores, data = np.array([0.9, 0.4, 0.6, 0.2, 0.2, 0.2]), labelled([1, 1, 0, 0, 0, 0], "abccdd")
    held_out = measure(scores, data, Thresholds(0.55, 0.3, RiskScale()))
    assert list(held_out["confusion"].values()) == [1, 1, 0, 1, 0, 3]
    stricter = measure(scores, data, Thresholds(0.95, 0.3, RiskScale()))
    assert (held_out["recall"], stricter["recall"]) == (0.5, 0)  # of the verdict, not of a score above 0.5
    assert (held_out["balanced_accuracy"], held_out["auc"], held_out["precision"]) == pytest.approx(
        (0.625, 0.875, 0.5)
    )
    assert held_out["precision_when_rare"] == pytest.approx(0.015 / (0.015 + 0.2425))
    assert held_out["calibration_error"] == pytest.approx(0.1 / 4 + 0.6 / 4 + 0.6 / 8 + 0.2 * 3 / 8)
    # b.test's article is below 0.5, but its verdict is `unsure`.
    assert held_out["misjudged_sites"] == [
        {"site": "c.test", "label": "reputable", "articles": 2, "wrong": 1}
    ]


def test_auc_agrees_with_scikit_learn_on_ties_and_weights():
    scores, fake, weights = np.random.default_rng(0).integers(1, 5, (3, 200))
    assert auc(scores, fake > 2, weights) == pytest.approx(
        roc_auc_score(fake > 2, scores, sample_weight=weights)
    )


def test_a_gap_that_one_site_makes_is_not_clear():
    data = labelled(np.arange(200) < 100, np.arange(200) // 20)
    right = data.fake.astype(float)
    assert not clearly_better(right, np.where(np.arange(200) < 20, -1, right), data, 0.02)
    assert clearly_better(right, np.where(np.arange(200) % 10 == 0, -1, right), data, 0.02)
