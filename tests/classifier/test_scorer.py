"""What a stored model says of an article."""

import re
import subprocess
import sys
from dataclasses import replace
from statistics import mean

import numpy as np
import pandas
import pytest
from support import TRAINING_SITES, made_up, rows

import newssift
from classifier.features.groups import WORDS_AND_STYLE
from classifier.features.hashing import TermCounts
from classifier.kinds import KINDS_WITHOUT_DOWNLOAD
from classifier.scoring.explanation import top_terms
from classifier.scoring.model import Prediction
from classifier.scoring.scorer import Scorer
from classifier.versions.active import load_scorer
from classifier.versions.candidate import train_candidate
from corpus.blacklist.settings import ListSettings
from corpus.models.training_rows import Example
from corpus.records import Article
from corpus.utils.progress import no_progress


def arrays_of(kind):
    found = [
        (a, label)
        for label, sites in TRAINING_SITES.items()
        for site in sites
        for a in made_up(site, label, 12)
    ]
    examples = [Example(article, label, story) for story, (article, label) in enumerate(found)]
    return train_candidate(examples, kind, ListSettings(), no_progress).arrays


@pytest.fixture(scope="module")
def arrays():
    return arrays_of("naive-bayes")


@pytest.fixture
def scorer(arrays):
    return Scorer(7, arrays)


def score_of(scorer, article, **changes):
    return scorer.score([replace(article, **changes)])[0].fake_probability


@pytest.mark.parametrize("kind", KINDS_WITHOUT_DOWNLOAD)
def test_every_kind_tells_the_styles_apart_on_an_unseen_site_and_says_why(kind):
    scorer = Scorer(7, arrays_of(kind))
    fake, reputable = (scorer.score(made_up("new.test", style, 10)) for style in ("fake", "reputable"))
    assert mean(s.fake_probability for s in fake) > 0.7 and mean(s.fake_probability for s in reputable) < 0.3
    clearest = max(fake, key=lambda score: score.fake_probability)
    assert (clearest.verdict, clearest.model_id) == ("fake", 7)
    assert clearest.reason.startswith("Like fake sites: ")


def test_a_trained_site_and_its_parts_are_scored_by_the_fold_that_held_it_out(scorer):
    [article] = made_up("new.test", "fake")
    held_out = score_of(scorer, article, site="fake0.test")
    assert held_out != score_of(scorer, article) == score_of(scorer, article, site=None)
    assert held_out == score_of(scorer, article, site="blogs.fake0.test/opinion")


def test_a_learned_text_that_comes_without_its_site_is_still_held_out(scorer):
    article = made_up("fake0.test", "fake", 12)[0]
    assert score_of(scorer, article, site=None) == score_of(scorer, article)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Wake up!", "Too short"),
        ("Der Gemeinderat hat am Montag beschlossen, die alte Brücke zu erneuern. " * 5, "language (de)"),
        ("12 34 " * 100, "no words"),
    ],
)
def test_what_cannot_be_judged_gets_a_reason_and_no_score(scorer, text, cause):
    [score] = scorer.score([Article("A title", text)])
    assert (score.fake_probability, score.verdict, score.model_id) == (None, None, 7)
    assert cause in score.reason


def test_a_text_is_judged_alike_without_a_title_and_with_windows_line_ends(scorer):
    [article] = made_up("new.test", "fake")
    assert score_of(scorer, article, title="") > 0.5
    assert score_of(scorer, article, text=article.text.replace("\n", "\r\n\r\n")) == score_of(scorer, article)


def test_evidence_is_spelled_as_in_the_article(scorer):
    [article] = made_up("new.test", "fake")
    evidence = scorer.evidence(article)
    assert evidence.log_odds > 0 < sum(evidence.text.values())
    assert evidence.title and all(phrase in article.title for phrase in evidence.title)
    assert all(phrase in article.text for phrase in evidence.text)


def test_evidence_is_strongest_for_the_words_that_a_reason_names_first(scorer):
    [fake], [reputable] = made_up("new.test", "fake"), made_up("new.test", "reputable")
    weights = scorer.evidence(replace(fake, text=f"{fake.text}\n{reputable.text}")).text.values()
    against = [-weight for weight in weights if weight < 0]
    assert len(against) > 5 and against == sorted(against, reverse=True)


def test_a_reason_names_no_word_twice_and_not_the_sites_own_name(scorer):
    fake, reputable = made_up("new.test", "fake", 20), made_up("new.test", "reputable", 20)
    mixed = [replace(a, text=f"{a.text[:300]}\n{b.text[:500]}") for a, b in zip(fake, reputable, strict=True)]
    reasons = [score.reason for score in scorer.score(mixed)]
    assert any(reason.count("Like ") == 2 for reason in reasons)
    for reason in reasons:
        named = re.findall("“(.*?)”", reason.lower())
        assert len(named) == len(set(named))
    name = next(word for each in scorer.score(fake) for word in re.findall(r"“([A-Z]\w+)”", each.reason))
    own = scorer.score([replace(each, site=f"{name.lower()}.test") for each in fake])
    assert not any(name in score.reason for score in own)


def named_terms(title, text, language="en", site="new.test"):
    """What a model would name if it found every word and pair of the article like fake sites."""
    terms = TermCounts(title, text, WORDS_AND_STYLE)
    ones = np.ones(len(terms.keys))
    prediction = Prediction(3, terms, terms.keys, ones, ones, np.zeros(len(terms.groups)), 0)
    article = Article(title, text, site=site, language=language)
    return {term.phrase for term in top_terms(prediction, 100, article)}


def test_names_are_not_named_even_in_a_headline_in_capitals_or_with_an_apostrophe():
    title = "BREAKING: HILLARY, Obama, Scandal"
    text = "So, scandal, Hillary, Obama, Trump’s, McCain, MSNBC, SHOCKING."
    assert sorted(map(str.lower, named_terms(title, text))) == ["breaking", "scandal", "shocking"]


def test_a_site_s_own_name_is_not_named():
    assert named_terms("Planet", "", site="dailyplanet.test") == set()
    assert named_terms("Planet", "") == {"Planet"}


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("en", "it’s, here's, two, et al., pic.twitter.com, said", {"said"}),
        ("de", "der, und, für, nicht, einer, angeblich", {"angeblich"}),
        ("ja", "の地震（は", {"地震"}),
    ],
)
def test_only_words_that_a_reader_can_recognise_are_named(language, text, words):
    assert named_terms("", text, language) == words


def test_each_paragraph_is_rated_however_short(scorer):
    lines = [
        "The elites have buried the shocking truth, and you are paying for it!",
        "",
        "The council said on Monday that costs at the bridge rose by 4 percent since June.",
    ]
    fake, empty, reputable = scorer.rate_paragraphs(Article("", "\n".join(lines)))
    assert 1 <= fake < empty == 5 < reputable <= 10


def test_scoring_loads_no_heavy_library(arrays, folder):
    (folder / "model.npz").write_bytes(arrays)
    program = """
import sys
from classifier.scoring.scorer import Scorer
from corpus.records import Article
[score] = Scorer(1, open("model.npz", "rb").read()).score([Article("", "The council said so. " * 60)])
print(score.verdict is not None, {"sklearn", "nltk", "scipy", "pandas", "sqlalchemy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True set()\n"


def test_other_processes_import_and_rescore_as_this_one_scores(trained, monkeypatch):
    monkeypatch.setattr("corpus.data_files.importer.loader.BATCH_ROWS", 2)
    monkeypatch.setattr("corpus.articles.scores.BATCH", 30)
    articles = made_up("new.test", "fake", 10) + made_up("new.test", "reputable", 10)
    expected = load_scorer(trained.db).probabilities(articles)
    frame = pandas.DataFrame({"title": each.title, "text": each.text, "url": each.url} for each in articles)
    newssift.import_files(frame, label="none")
    assert [(row["fake_probability"], row["language"]) for row in rows(trained)[-20:]] == [
        (p, "en") for p in expected
    ]
    before = [row["reason"] for row in rows(trained)]
    assert newssift.rescore() == 260
    assert [row["reason"] for row in rows(trained)] == before
