"""Turns a typed search into a condition that finds the same articles in SQLite and PostgreSQL.

Their stemmers disagree, and one takes "news" for "new", so both index words as written and a search
spells out the plural itself.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, TextClause, column, select, table, text

from corpus.db.schema import texts
from corpus.errors import NewssiftError

MAX_WORDS = 100
MIN_PREFIX = 3  # a shorter one begins so many words that the search reads much of the index
# PostgreSQL keeps 255 positions of a word, which "the" passes at some 25,000 bytes. In texts that may
# have lost positions, a phrase is also sought in the text itself.
LONG_TEXT_BYTES = 15_000

_text_index = table("text_index", column("rowid"), column("text_index"))
_TERM = re.compile(r'(-?)(?:["“„]([^"“”]*)["“”]?|(\S+))')
_WORD_CATEGORIES = ("L", "M", "Nd", "Nl")  # as in the index
_EMOJI_MARKS = "\ufe0e\ufe0f\u20e3"
_NOT_PLURAL = re.compile(r".*(ss|us|is)")


class _Phrase(NamedTuple):
    words: str  # only letters, digits and spaces
    is_prefix: bool = False


class _Search(NamedTuple):
    wanted: list[list[_Phrase]]  # an article needs one phrase of each group
    unwanted: list[_Phrase]

    def spelled(self, phrase: Callable[[_Phrase], str], both: str, either: str, without: str) -> str:
        """The search in a database's own syntax."""

        def any_of(phrases: list[_Phrase]) -> str:
            return f"({either.join(map(phrase, phrases))})"

        needed = f"({both.join(map(any_of, self.wanted))})"
        return needed + without + any_of(self.unwanted) if self.unwanted else needed


def word_match(dialect: str, typed: str) -> tuple[ColumnElement[int], Any]:
    """The column of article ids in the full-text index, and the condition on its table."""
    search = parse_search(typed)
    if dialect != "sqlite":
        return texts.c.article_id, _postgres_match(search)
    query = search.spelled(lambda p: f'"{p.words}"' + "*" * p.is_prefix, " AND ", " OR ", " NOT ")
    return _text_index.c.rowid, _text_index.c.text_index.op("MATCH")(query)


def all_matches(connection: Connection, typed: str) -> Select[Any]:
    """A query for the ids of every article that has the words."""
    if connection.dialect.name != "sqlite":
        # Its planner does not count the cost of unpacking each text's words, and would pass over the index.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
    ids, match = word_match(connection.dialect.name, typed)
    return select(ids).where(match)


def has_phrase(typed: str) -> bool:
    return any(" " in phrase.words for group in parse_search(typed).wanted for phrase in group)


def _postgres_match(search: _Search) -> TextClause:
    names: dict[str, str] = {}

    def words(phrase: _Phrase) -> str:
        return f"searchable(:{names.setdefault(phrase.words, f'phrase{len(names)}')})"

    def in_any_order(phrase: _Phrase) -> str:
        if phrase.is_prefix:
            return f"to_tsquery('simple', quote_literal({words(phrase)}) || ':*')"
        return f"plainto_tsquery('simple', {words(phrase)})"

    def in_order(phrase: _Phrase) -> str:
        present = f"texts.words @@ {in_any_order(phrase)}"
        if " " not in phrase.words:
            return present
        pattern = rf"'(^|\s)' || replace(lower({words(phrase)}), ' ', '\s+') || '(\s|$)'"
        return (
            f"(texts.words @@ phraseto_tsquery('simple', {words(phrase)}) OR CASE WHEN {present} "
            f"AND octet_length(texts.text) > {LONG_TEXT_BYTES} "
            f"THEN lower(searchable(texts.text)) ~ ({pattern}) ELSE false END)"
        )

    # The first condition is the index's; the second checks what that finds.
    candidates = search._replace(unwanted=[]).spelled(in_any_order, " && ", " || ", "")
    condition = f"texts.words @@ {candidates}"
    if search.unwanted or any(" " in phrase.words for group in search.wanted for phrase in group):
        condition += " AND " + search.spelled(in_order, " AND ", " OR ", " AND NOT ")
    return text(condition).bindparams(**{name: value for value, name in names.items()})


def parse_search(typed: str) -> _Search:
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
    return _Search(wanted, unwanted)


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
