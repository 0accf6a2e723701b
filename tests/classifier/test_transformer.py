"""The kind `transformer`, with the smallest real encoder."""

import json
import pickle
import shutil
import sys

import pytest
from sqlalchemy import func, select
from support import TRAINING_LIST, add_training_articles, crawl, made_up, rows

import newssift
from classifier.transformer import encoder
from classifier.transformer.source import EncoderSource
from classifier.versions.active import load_scorer
from classifier.versions.retrain import retrain_if_due
from corpus.db.schema import vectors
from corpus.records import Article
from newssift.demo.articles import make_articles
from newssift.demo.site_pages import publish
from newssift.web.app import create_app

pytestmark = pytest.mark.transformer

SMALLEST = "sentence-transformers/all-MiniLM-L6-v2"


def choose(workspace, name, watch=""):
    settings = f"settings: {{model: transformer, transformer: '{name}'}}"
    workspace.list_path.write_text(f"{TRAINING_LIST}watch: [{watch}]\n{settings}")
    workspace.refresh()


def stored_vectors(workspace):
    with workspace.db.read() as connection:
        return connection.scalar(select(func.count()).select_from(vectors))


@pytest.fixture
def labelled(workspace):
    choose(workspace, SMALLEST)
    add_training_articles(workspace, 6)
    return workspace


@pytest.fixture
def encoded(monkeypatch):
    """The titles of the articles that this process encodes."""
    titles, original = [], encoder._mean_states

    def recording(tokenizer, network, texts):
        titles.extend(text.partition("\n")[0] for text in texts if text.find("\n") > 0)
        return original(tokenizer, network, texts)

    monkeypatch.setattr(encoder, "_mean_states", recording)
    return titles


def test_it_scores_rates_and_explains_and_encodes_each_article_once(each_database, labelled, encoded):
    assert retrain_if_due(labelled).promoted
    assert newssift.train().promoted and newssift.rescore() == 48
    assert len(encoded) == stored_vectors(labelled) == 48
    scorer = load_scorer(labelled.db)
    assert scorer.model.encoder[0] == SMALLEST and len(scorer.model.encoder[1]) == 40
    fake, reputable = made_up("new.test", "fake", 3), made_up("new.test", "reputable", 3)
    assert min(scorer.probabilities(fake)) > 0.5 > max(scorer.probabilities(reputable))
    assert scorer.evidence(fake[0]).log_odds > 0 < scorer._predict(fake[0]).vector_log_odds
    lines = (each[0].text.split("\n")[0] for each in (fake, reputable))
    first, second = scorer.rate_paragraphs(Article("", "\n".join(lines)))
    assert first < second
    assert "<mark" in create_app(labelled).test_client().get("/articles/1").text
    newssift.forget(site="fake0.test")
    assert stored_vectors(labelled) == 42


def test_a_vector_is_renewed_when_its_text_changes():
    (article,), (other,) = made_up("a.test"), made_up("b.test")
    encoding = encoder.Encoder(EncoderSource.find(SMALLEST))
    encoding.add_vectors([article, other])
    article.title, article.text = other.title, other.text
    encoding.add_vectors([article])
    assert encoder.vector_of(article) == pytest.approx(encoder.vector_of(other), abs=0.02)


def test_a_vector_reads_both_ends_of_a_long_text_and_ignores_its_typography():
    filler = "The council met again and talked about the bridge. " * 150
    texts = [
        f'It\'s "news". {filler}{middle}{filler}{end}'
        for middle, end in [("", ""), ("Odd. ", ""), ("", "Share!")]
    ]
    typeset = texts[0].replace('\'s "news". ', "’s “ne\xadws”.\xa0 ")
    articles = [Article("A title", text) for text in (*texts, typeset)]
    encoder.Encoder(EncoderSource.find(SMALLEST)).add_vectors(articles)
    first, *others = (encoder.vector_of(each).tolist() for each in articles)
    assert [each == first for each in others] == [True, False, True]


def test_a_crawl_stores_articles_without_the_weights_and_scores_them_once_they_are_back(
    labelled, web, folder
):
    shutil.copytree(EncoderSource.find(SMALLEST).folder(), folder / "weights")
    choose(labelled, "weights", "http://loud.test/")
    newssift.train()
    (folder / "weights").rename(folder / "away")
    publish(web, "http://loud.test", make_articles("loud.test", "fake", 3))
    assert "name a folder with the model" in crawl("-a", "site=loud.test")
    assert [(row["risk"], "could not be loaded" in row["reason"]) for row in rows(labelled)[48:]] == [
        (None, True)
    ] * 3
    assert all(row["fake_probability"] is not None for row in rows(labelled)[:48])
    assert newssift.check([rows(labelled)[-1]["url"]])["decision"].tolist() == ["review"]
    assert create_app(labelled).test_client().get("/articles/1").status_code == 200
    assert "could not be loaded" in newssift.status().why_unscored

    (folder / "away").rename(folder / "weights")
    publish(web, "http://loud.test", make_articles("loud.test", "fake", 5))
    crawl("-a", "site=loud.test")
    assert all(row["risk"] > 0.5 for row in rows(labelled, site="loud.test"))
    assert stored_vectors(labelled) == len(rows(labelled)) == 53
    assert not newssift.status().why_unscored


def test_a_sample_is_encoded_after_it_is_fetched_so_that_a_slow_encoder_cannot_shrink_it(
    labelled, web, encoded
):
    newssift.train()
    encoded.clear()
    for host in ("loud.test", "shrill.test"):
        publish(web, f"http://{host}", articles := make_articles(host, "fake", 6))
    assert newssift.check([f"http://shrill.test{articles[0].path}"])["risk"][0] > 0.5
    assert newssift.vet("http://loud.test/")["judged"].tolist() == [6]
    assert len(encoded) == 5 + 6 and stored_vectors(labelled) == 48 + 12
    assert all(row["fake_probability"] > 0.5 for row in rows(labelled)[48:])


def test_another_encoder_makes_a_retrain_due_after_going_back_from_another_kind(labelled, cli):
    newssift.train()
    newssift.train("naive-bayes")
    assert cli("models", "--use", 1).exit_code == cli("models", "--release").exit_code == 0
    labelled.list_path.write_text(f"{TRAINING_LIST}settings: {{transformer: ./gone}}")
    labelled.refresh()
    assert "could not be loaded" in retrain_if_due(labelled).summary


def test_import_status_and_going_back_say_that_the_extra_is_missing(labelled, cli, folder, monkeypatch):
    newssift.train()
    monkeypatch.setitem(sys.modules, "torch", None)
    (folder / "new.jsonl").write_text(json.dumps({"text": made_up("new.test")[0].text, "label": "fake"}))
    for command in (["import", "new.jsonl"], ["status"]):
        assert 'pip install "newssift[transformer]"' in cli(*command).output
    assert "Model 1 is active and pinned, but cannot score" in cli("models", "--use", 1).output


def test_without_the_extra_the_message_says_how_to_install_it(labelled, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    done = cli("train")
    assert done.exit_code == 1 and 'pip install "newssift[transformer]"' in done.output
    assert "newssift[transformer]" in rows(labelled)[0]["reason"]
    assert cli("train", "--model", "naive-bayes").exit_code == 0


def test_the_weights_are_fetched_although_the_hub_s_timeout_is_set_to_decades(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert EncoderSource.find(SMALLEST).folder().is_relative_to(tmp_path)


def test_pickled_weights_are_never_loaded(labelled, cli, folder):
    (folder / "weights").mkdir()
    (folder / "weights/pytorch_model.bin").write_bytes(pickle.dumps({}))
    choose(labelled, "weights")
    assert "there is no model.safetensors" in cli("train").output


def test_the_estimator_takes_the_kind_and_can_be_pickled():
    texts = [each.text for style in ("fake", "reputable") for each in made_up("a.test", style, 22)]
    fitted = newssift.StyleClassifier("transformer", SMALLEST).fit(texts, ["fake"] * 22 + ["real"] * 22)
    assert pickle.loads(pickle.dumps(fitted)).predict([made_up("b.test", "fake")[0].text]).tolist() == [
        "fake"
    ]
