"""Gives training examples their vectors, and keeps the new ones, so that each is computed once."""

from collections.abc import Sequence
from itertools import batched

from classifier.transformer.encoder import Encoder
from classifier.transformer.source import EncoderSource, encoder_name
from corpus.articles.vectors import save_vectors
from corpus.models.training_rows import Example
from corpus.utils.progress import Progress
from corpus.workspace import Workspace

BATCH = 200  # a stopped training loses seconds of work


def encode_examples(workspace: Workspace, examples: Sequence[Example], progress: Progress) -> Encoder:
    """Returns the encoder that the settings name."""
    encoder, done = (
        Encoder(EncoderSource.find(encoder_name(workspace.settings.transformer, workspace.folder))),
        0,
    )
    for some in batched(examples, BATCH):
        progress(done, len(examples))
        before = [each.article.vector for each in some]
        encoder.add_vectors(each.article for each in some)
        changed = (each for each, old in zip(some, before, strict=True) if each.article.vector != old)
        if new := {each.article_id: each.article.vector for each in changed}:
            with workspace.db.write() as connection:
                save_vectors(connection, new)
        done += len(some)
    return encoder
