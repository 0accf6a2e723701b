"""Turns an article into one vector: the mean of a middle layer's states over its two ends."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from threading import Lock
from typing import Any

import numpy as np

from classifier.features.cleaning import QUOTATION, TITLE_CHARACTERS, clip, without_credits
from classifier.features.hashing import Array
from classifier.features.tokens import normalised
from classifier.transformer.source import EncoderSource, EncoderUnavailable, explaining_failure
from corpus.records import Article
from corpus.utils.text import single_spaced

# Much of a site's manner is in how it signs off, so both ends tell more than an opening of the same length.
HEAD_TOKENS = 160
TAIL_TOKENS = 96
END_CHARACTERS = 2000  # more than the tokens of either end take
DEPTH = 0.6  # of the layers: earlier ones know little of style, and later ones cost time for no gain
KEY_BYTES = 8
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def vector_of(article: Article) -> Array | None:
    return None if article.vector is None else np.frombuffer(article.vector, "<f2", offset=KEY_BYTES)


class Encoder:
    """It loads its weights only when a vector is missing."""

    def __init__(self, source: EncoderSource) -> None:
        self.source = source
        self._loaded: tuple[Any, Any] | EncoderUnavailable | None = None
        self._lock = Lock()  # a tokenizer serves one thread at a time

    def __reduce__(self) -> tuple[type[Encoder], tuple[EncoderSource]]:
        return Encoder, (self.source,)  # so that an estimator can be pickled, and without the weights

    def add_vectors(self, articles: Iterable[Article]) -> None:
        """A vector starts with a hash of the encoder and the text, which shows whether it still holds."""
        due = []
        for article in articles:
            text = _excerpt(article.title, without_credits(clip(article.text)))
            key = blake2b(
                f"{self.source.revision}\n{text}".encode("utf-8", "replace"), digest_size=KEY_BYTES
            ).digest()
            if not (article.vector or b"").startswith(key):
                due.append((article, key, text))
        for (article, key, _), vector in zip(due, self._encode([text for _, _, text in due]), strict=True):
            article.vector = key + vector.astype("<f2").tobytes()

    def paragraph_vectors(self, lines: Iterable[str]) -> list[Array]:
        return self._encode([_excerpt("", line) for line in lines])

    def load(self) -> tuple[Any, Any]:
        """The tokenizer and the network. A failure is remembered, since each try may wait for the hub."""
        with self._lock:
            try:
                self._loaded = self._loaded or _load(self.source)
            except EncoderUnavailable as error:
                self._loaded = error
        if isinstance(self._loaded, EncoderUnavailable):
            raise self._loaded.with_traceback(None)
        return self._loaded

    def _encode(self, texts: Sequence[str]) -> list[Array]:
        if not texts:
            return []
        tokenizer, network = self.load()
        with self._lock:
            return _mean_states(tokenizer, network, texts)


def _excerpt(title: str, text: str) -> str:
    """In one typography, since curly quotes and double spaces tell a site's software, not its writers."""
    narration = QUOTATION.sub("“…”", text)
    if len(narration) > 2 * END_CHARACTERS:
        narration = narration[:END_CHARACTERS] + narration[-END_CHARACTERS:]
    lines = normalised(f"{title[:TITLE_CHARACTERS]}\n{narration}").translate(_STRAIGHT_QUOTES).split("\n")
    return "\n".join(map(single_spaced, lines))


def _load(source: EncoderSource) -> tuple[Any, Any]:
    with explaining_failure(source.name):
        import torch
        from transformers import AutoConfig, AutoModel, AutoTokenizer
        from transformers.utils import logging

        # It would list the layers that are left out.
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        folder, device = source.folder(), torch.accelerator.current_accelerator(check_available=True)
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        config.num_hidden_layers = max(1, round(DEPTH * config.num_hidden_layers))
        # The shorter floats give the same scores, and are much faster, but only where the processor has them.
        has_bfloat16 = not device and torch.cpu.get_capabilities().get("avx512_bf16")
        network = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.bfloat16 if has_bfloat16 else torch.float32,
            attn_implementation="eager",  # on a processor, a fifth faster than the fused one at this length
            use_safetensors=True,
            trust_remote_code=False,
        ).to(device or "cpu")
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        _mean_states(tokenizer, network, ["A model that is no text encoder fails here."])
    return tokenizer, network


def _mean_states(tokenizer: Any, network: Any, texts: Sequence[str]) -> list[Array]:
    """Each core takes whole texts. Cores that share one wait for each other, and long on a busy machine."""
    import torch

    def mean_state(ids: list[int]) -> Array:
        ids = ids[:HEAD_TOKENS] + ids[HEAD_TOKENS:][-TAIL_TOKENS:]
        with torch.inference_mode():
            states = network(input_ids=torch.tensor([ids], device=network.device)).last_hidden_state
            return np.asarray(states[0].float().mean(0).cpu())

    tokens, cores = tokenizer(list(texts), verbose=False), torch.get_num_threads()
    try:
        with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as threads:
            return list(threads.map(mean_state, tokens["input_ids"]))
    finally:
        torch.set_num_threads(cores)
