"""The `settings:` section of the list."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ListSettings:
    model: str | None = None  # None keeps the active model's kind
    transformer: str = "FacebookAI/roberta-base"  # a name on the model hub, or a folder
    reputable_called_fake: float = 0.05
    fake_called_reputable: float = 0.05
    model_may_drop: bool = False
    train_on_opted_out: bool = False
    articles_per_site: int = 300
    backlog_days: int = 90
    run_minutes: float = 50  # an hourly run ends before the next begins
    contact: str | None = None
    warc_folder: str | None = None


def parse_switch(text: str) -> bool:
    if text.lower() not in ("true", "yes", "on", "false", "no", "off"):
        raise ValueError("true or false")
    return text.lower() in ("true", "yes", "on")


def _share(text: str) -> float:
    number = re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", text)
    share = float(number[1].replace(",", ".")) / (100 if number[2] else 1) if number else 0
    if not 0 < share <= 0.5:
        raise ValueError("a share above 0 and up to 50%, such as 0.05 or 5%")
    return share


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d{0,4}", text):
        raise ValueError("a whole number from 1 to 99999, without separators")
    return int(text)


def _minutes(text: str) -> float:
    if not re.fullmatch(r"\d{1,5}(\.\d+)?", text) or not float(text):
        raise ValueError("a number of minutes above 0, such as 50 or 2.5")
    return float(text)


def _contact(text: str) -> str:
    # It goes into a comment of the User-Agent header.
    if not re.fullmatch(r"[ -'*-~]{3,200}", text):
        raise ValueError("an e-mail address or URL in plain ASCII, without brackets")
    return text


# Each raises a ValueError that says what it takes.
PARSERS: dict[str, Callable[[str], Any]] = {
    "model": lambda text: re.sub(r"[ _]", "-", text.lower()),
    "transformer": str,
    "reputable_called_fake": _share,
    "fake_called_reputable": _share,
    "model_may_drop": parse_switch,
    "train_on_opted_out": parse_switch,
    "articles_per_site": _count,
    "backlog_days": _count,
    "run_minutes": _minutes,
    "contact": _contact,
    "warc_folder": str,
}
