"""Which language a text is in."""

SAMPLE_CHARACTERS = 1000


def detect_language(text: str) -> str | None:
    """The ISO 639 code of the text's language, or None if it has no letters."""
    import py3langid  # loads NumPy and a model, which most commands never need

    start = max(0, (len(text) - SAMPLE_CHARACTERS) // 2)  # the ends hold bylines and standing lines
    sample = text[start : start + SAMPLE_CHARACTERS]
    if not any(map(str.isalpha, sample)):
        return None
    return str(py3langid.classify(sample)[0])
