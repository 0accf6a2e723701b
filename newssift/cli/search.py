"""Commands that find articles and review them."""

from typing import Any, cast

import click

import newssift
from newssift.cli.group import SearchCommand, main, one_of
from newssift.cli.options import filter_options, format_option
from newssift.cli.output import show_rows

TABLE_COLUMNS = ("id", "published_at", "site", "fake_probability", "risk", "decision", "title", "decided_by")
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
    from corpus.articles.search import COLUMNS
    from newssift.api.filters import FilterArguments
    from newssift.api.search import search_rows

    columns = TABLE_COLUMNS if output_format == "table" else COLUMNS
    rows = search_rows(" ".join(words), cast(FilterArguments, filters), columns, limit)
    if output_format == "table":
        rows = [{_HEADINGS.get(name, name): value for name, value in row.items()} for row in rows]
        columns = tuple(_HEADINGS.get(name, name) for name in columns)
    show_rows(rows, columns, output_format, empty="No article matches.")


@main.command()
@click.argument("articles", nargs=-1, required=True)
@click.argument("verdict", type=one_of("fake", "reputable", "none"))
@format_option
def review(articles: tuple[str, ...], verdict: Any, output_format: str) -> None:
    """Record your own verdict on articles, or with `none` withdraw it.

    ARTICLES are ids or URLs. A review settles the decision, outranks the list in training, and survives
    retraining.
    """
    rows = newssift.review(articles, None if verdict == "none" else verdict)
    show_rows(rows, list(rows[0]), output_format)
