"""Gives rows as a pandas frame, whose columns keep their types even without values."""

from collections.abc import Iterable, Sequence

lazy import pandas as pd

from corpus.articles.search import Row


def to_frame(rows: Iterable[Row], columns: Sequence[str]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=list(columns))
    for name in columns:
        if name == "period" or name.endswith("_at"):
            frame[name] = pd.to_datetime(frame[name], utc=True)
        elif name.endswith("share") or name in ("hours_later", "fake_probability", "risk"):
            frame[name] = frame[name].astype("float64")
        elif name in ("article_id", "model_id"):
            frame[name] = frame[name].astype("Int64")
    return frame
