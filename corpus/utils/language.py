"""Which language a text is in."""

lazy import py3langid  # its model takes half a second to load, and 90 MB

SAMPLE_CHARACTERS = 700  # on news articles, more gives the same answers
LONG_SAMPLE_CHARACTERS = 4000  # evens out a passage that is full of names
CONFIRMING_CHARACTERS = 150  # enough to bear out the language that a page declares
PROSE_CHARACTERS = 80  # shorter lines, and the rows of tables, are mostly names and numbers
MIN_SAMPLE_WORDS = 50  # fewer could be an English quotation within another language
ENGLISH_SHARE = 0.1  # of a sample's words; English prose has about a sixth, other languages next to none

# Common in English and rare in other languages, unlike "a", "in", "is", "of", "to", "was" and "for".
_ENGLISH_WORDS = frozenset({
    "the", "and", "that", "with", "this", "from", "have", "has", "been", "were", "are", "which", "they",
    "their", "would", "said", "not", "but", "his", "she", "it", "who", "its", "about", "you", "there",
    "when", "after",
})  # fmt: skip
_NO_LANGUAGE = "zxx"


def detect_language(text: str, declared: str = "") -> str | None:
    """The ISO 639 code of the text's language, or None if it has none. `declared` only saves time."""
    text = " ".join(text.split()) if "   " in text else text  # a sample of padding says nothing
    prose = " ".join([line for line in text.split("\n") if len(line) > PROSE_CHARACTERS and line[0] != "|"])
    text = prose if len(prose) > SAMPLE_CHARACTERS / 2 else text
    start = max(0, (len(text) - SAMPLE_CHARACTERS) // 2)  # the ends hold bylines and standing lines
    sample = text[start : start + SAMPLE_CHARACTERS]
    if not any(map(str.isalpha, sample)):
        return None
    if _is_plainly_english(sample) or _is_plainly_english(text[:LONG_SAMPLE_CHARACTERS]):
        return "en"
    if declared not in ("", "en") and py3langid.classify(sample[:CONFIRMING_CHARACTERS])[0] == declared:
        return declared
    language = str(py3langid.classify(sample)[0])
    return None if language == _NO_LANGUAGE else language


def _is_plainly_english(sample: str) -> bool:
    words = sample.lower().split()
    english = sum(map(_ENGLISH_WORDS.__contains__, words))
    return len(words) >= MIN_SAMPLE_WORDS and english >= ENGLISH_SHARE * len(words)
