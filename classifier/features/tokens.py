"""Splits text into tokens, and gives the ways of seeing one token."""

import re
import unicodedata
from typing import NamedTuple

from corpus.utils.text import INVISIBLE, UNSPACED_SCRIPTS

_MARKS = "\u0900-\u0dff"  # Indic vowel signs, which are not \w
# In an unspaced script each character is a token. Matching the leading space saves a failed match a token.
_TOKEN = re.compile(rf" ?([{_MARKS}]+|[^\W{UNSPACED_SCRIPTS}]{{1,40}}(?:['’]\w{{1,20}})?|[\S\n])")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")

# Written here because nltk's list needs a download, and scikit-learn's holds content words ("fire", "bill").
STOP_WORDS = frozenset(
    """a about above across after again against all almost along already also although always am among an
    and another any anyone anything are around as at back be because been before behind being below between
    beyond both but by can cannot could despite did do does down during each either else enough even ever
    every everyone everything few for from further had has have he her here hers herself him himself his
    how however i if in indeed instead into is it its itself just last least less many may me meanwhile
    might more most much must my myself neither never next no nobody none nor not nothing now of off often
    on once one only onto or other others otherwise our ours ourselves out over own per perhaps please
    quite rather same several shall she should since so some someone something sometimes still such than
    that the their them themselves then there therefore these they this those though through throughout
    thus to together too toward towards under unless until up upon us very via was we well were what
    whatever when where whether which while who whom whose why will with within without would yet you your
    yours yourself""".split()  # noqa: SIM905
)


def tokenize(text: str) -> list[str]:
    """Words, punctuation marks and line breaks."""
    return _TOKEN.findall(normalised(text))


def normalised(text: str) -> str:
    """Without the unseen marks that split words. Crawled text has none, but imported text may."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def word(token: str) -> str:
    return token.lower().replace("’", "'")


def shape(token: str) -> str:
    """`Xx` for a capitalised word, `XX` for capitals, `x` for any other, `9` for a number."""
    if token[0].isdigit():
        return "9"
    if not token[0].isalpha():
        return token
    if token.isupper():
        return "XX"[: len(token)]
    return "Xx" if token[0].isupper() else "x"


def stop_word(token: str) -> str:
    return word(token) if word(token) in STOP_WORDS else ""


def content_word(token: str) -> str:
    return word(token) if token[0].isalpha() and word(token) not in STOP_WORDS else ""


class Views(NamedTuple):
    """The ways of seeing one token."""

    token: str
    word: str
    masked: str  # the word, or the shape of a name or number: those tell the topic, not the writer
    skeleton: str  # a stop word, or any other token's shape
    suffix: str  # the skeleton with word endings, which stand in for parts of speech at no cost
    shape: str


def views_of(token: str) -> Views:
    lower, form = word(token), shape(token)
    skeleton = lower if lower in STOP_WORDS else form
    masked = lower if token[0].islower() or form == "x" else skeleton
    return Views(token, lower, masked, skeleton, f"x{token[-2:]}" if skeleton == "x" else skeleton, form)
