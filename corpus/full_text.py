"""Turns a typed search into a condition that finds the same articles in SQLite and PostgreSQL.

Their stemmers disagree, and one takes "news" for "new", so both index words as written and a search
spells out the plural itself.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, column, table, text

from corpus.errors import NewssiftError
from corpus.schema import texts

MAX_WORDS = 100
MIN_PREFIX = 3  # a shorter one begins so many words that the search reads much of the index

_text_index = table("text_index", column("rowid"), column("text_index"))
_TERM = re.compile(r'(-?)(?:["“„]([^"“”]*)["“”]?|(\S+))')
_WORD_CATEGORIES = ("L", "M", "Nd", "Nl")  # as in the index
_EMOJI_MARKS = "\ufe0e\ufe0f\u20e3"
_NOT_PLURAL = re.compile(r".*(ss|us|is)")


class _Phrase(NamedTuple):
    words: str  # only letters, digits and spaces
    is_prefix: bool = False


def word_match(dialect: str, typed: str) -> tuple[ColumnElement[int], Any]:
    """The column of article ids in the full-text index, and the condition on its table."""
    if dialect == "sqlite":
        query = _spell(typed, lambda p: f'"{p.words}"' + "*" * p.is_prefix, " AND ", " OR ", " NOT ")
        return _text_index.c.rowid, _text_index.c.text_index.op("MATCH")(query)
    values: dict[str, str] = {}

    def tsquery(phrase: _Phrase) -> str:
        values[name := f"phrase{len(values)}"] = phrase.words
        star = " || ':*'" * phrase.is_prefix
        return f"to_tsquery('simple', quote_literal(searchable(:{name})){star})"

    query = _spell(typed, tsquery, " && ", " || ", " && !! ")
    return texts.c.article_id, text(f"texts.words @@ ({query})").bindparams(**values)


def _spell(typed: str, spelled: Callable[[_Phrase], str], both: str, either: str, without: str) -> str:
    """The search in a database's own syntax."""
    wanted, unwanted = _parse(typed)

    def any_of(phrases: list[_Phrase]) -> str:
        return f"({either.join(map(spelled, phrases))})"

    needed = f"({both.join(map(any_of, wanted))})"
    return needed + without + any_of(unwanted) if unwanted else needed


def _parse(typed: str) -> tuple[list[list[_Phrase]], list[_Phrase]]:
    """Groups of phrases, of which an article needs one each, and phrases that it must not have."""
    if len(typed) > 100 * MAX_WORDS or len(_words(typed)) > MAX_WORDS:
        raise NewssiftError(f"A search can have {MAX_WORDS} words at most.")
    wanted: list[list[_Phrase]] = []
    unwanted: list[_Phrase] = []
    operator = ""
    for minus, quoted, bare in _TERM.findall(typed):
        if bare in ("AND", "OR", "NOT") and not minus:
            operator = bare
        elif phrases := _phrases(quoted, bare):
            if minus or operator == "NOT":
                unwanted += phrases
            elif operator == "OR" and wanted:
                wanted[-1] += phrases
            else:
                wanted.append(phrases)
            operator = ""
    if not wanted:
        raise NewssiftError("A search needs at least one word to look for.")
    return wanted, unwanted


def _phrases(quoted: str, bare: str) -> list[_Phrase]:
    words = _words(quoted or bare)
    if quoted or len(words) != 1:
        return [_Phrase(" ".join(words))] if words else []
    if not bare.endswith("*"):
        return [_Phrase(form) for form in _singular_and_plural(words[0])]
    if len(words[0]) < MIN_PREFIX:
        raise NewssiftError(f"A * needs at least {MIN_PREFIX} letters before it.")
    return [_Phrase(words[0], is_prefix=True)]


def _words(typed: str) -> list[str]:
    def in_word(character: str) -> bool:
        return unicodedata.category(character).startswith(_WORD_CATEGORIES) and character not in _EMOJI_MARKS

    spaced = "".join(character if in_word(character) else " " for character in typed)
    return [word for word in spaced.split() if any(map(str.isalnum, word))]


def _singular_and_plural(word: str) -> list[str]:
    """The word with its regular English forms. One that does not exist finds nothing, and does no harm."""
    lower = word.lower()
    if len(word) < 3 or not word.isalpha() or lower in ("new", "news"):
        return [word]
    if lower.endswith("s") and not _NOT_PLURAL.fullmatch(lower):
        others = [word[:-1]] if len(word) > 3 else [word + "es"]  # gas
        if re.search(r"(s|x|z|ch|sh|o)es$", lower):
            others.append(word[:-2])
        if lower.endswith("ies"):
            others.append(word[:-3] + "y")
    elif re.search(r"[^aeiou]y$", lower):
        others = [word[:-1] + "ies"]
    else:
        others = (
            [word + "s", word + "es"] if lower.endswith(("s", "x", "z", "ch", "sh", "o")) else [word + "s"]
        )
    return [word, *(other for other in others if len(other) > 2)]
