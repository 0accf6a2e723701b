"""Commands that find articles and review them."""

from typing import Any, cast

import click

import newssift
from newssift.cli.group import SearchCommand, main, one_of
from newssift.cli.options import filter_options, format_option
from newssift.cli.output import say, show_rows
lazy from corpus.articles.search import COLUMNS
lazy from newssift.api.filters import FilterArguments
lazy from newssift.api.search import search_rows

TABLE_COLUMNS = ("id", "published_at", "site", "fake_probability", "risk", "decision", "title", "decided_by")
REVIEW_COLUMNS = ("id", "reviewed_at", "label", "site", "fake_probability", "title")
_HEADINGS = {"published_at": "published", "fake_probability": "score"}  # short, to leave room for titles


@main.command(cls=SearchCommand)
@click.argument("words", nargs=-1)
@filter_options
@click.option("--limit", type=int, default=20, show_default=True, help="How many articles to show.")
@format_option
def search(words: tuple[str, ...], limit: int, output_format: str, **filters: Any) -> None:
    """Find articles by their words and by filters, newest first.

    An article must have all the WORDS, in its title or text. Case, accents and plurals do not matter.

    \b
    newssift search vaccine trial --since 30d
    newssift search '"climate change"' hoax OR fraud -satire
    newssift search 'vaccin*' --decision review --format jsonl
    """
    columns: tuple[str, ...] = TABLE_COLUMNS if output_format == "table" else COLUMNS
    if filters["reviewed"] and output_format == "table":
        columns = REVIEW_COLUMNS
    rows, has_more = search_rows(" ".join(words), cast(FilterArguments, filters), columns, limit)
    if output_format == "table":
        rows = [{_HEADINGS.get(name, name): value for name, value in row.items()} for row in rows]
        columns = tuple(_HEADINGS.get(name, name) for name in columns)
    show_rows(rows, columns, output_format, empty="No article matches.")
    if has_more and output_format == "table":
        say(f"More articles match than these {limit:,}. --limit shows more.", aside=True)


@main.command()
@click.argument("articles", nargs=-1, required=True)
@click.argument("verdict", type=one_of("fake", "reputable", "none"))
@format_option
def review(articles: tuple[str, ...], verdict: Any, output_format: str) -> None:
    """Record your own verdict on articles, or with `none` withdraw it.

    ARTICLES are ids or URLs. A review settles the decision, outranks the list in training, and survives
    retraining. The URL may be that of an item that `check` could not fetch.
    """
    rows = newssift.review(articles, None if verdict == "none" else verdict)
    show_rows(rows, list(rows[0]), output_format)
