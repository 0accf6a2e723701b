"""Commands that show what is being said, and by whom first."""

from itertools import groupby
from typing import Any, cast

import click

from newssift.cli.group import SearchCommand, main, one_of
from newssift.cli.options import filter_options, format_option
from newssift.cli.output import say, show_rows
lazy from classifier.features.rising_terms import TERM_COLUMNS, Rising, find_rising
lazy from corpus.articles.search import COLUMNS
lazy from corpus.trends.copying import PAIR_COLUMNS
lazy from corpus.trends.timeline import ATTENTION_COLUMNS, Timeline
lazy from newssift.api.filters import FilterArguments
lazy from newssift.api.trends import copying_rows, open_timeline, story_rows

SHOWN_ROWS = 20  # in a table; scripts get every row
STORY_COLUMNS = ("id", "published_at", "hours_later", "site", "label", "title")

limit_option = click.option(
    "--limit", type=click.IntRange(1), help=f"The most rows; by default {SHOWN_ROWS} in a table, or else all."
)


@main.command(cls=SearchCommand)
@click.argument("words", nargs=-1)
@filter_options
@click.option("--by", type=one_of("day", "week", "month", "year"), help="By default, what suits the span.")
@click.option(
    "--rising", is_flag=True, help="Give only the rising terms. Scripts get one table or the other."
)
@limit_option
@format_option
def trends(
    words: tuple[str, ...], by: Any, rising: bool, limit: int | None, output_format: str, **filters: Any
) -> None:
    """Show attention over time, and the terms that are rising on fake sites.

    Attention is the share of each label's articles that have the WORDS, which are written as for `search`.
    Without any, it is each label's share of all articles. --limit is of the terms.

    \b
    newssift trends vaccine --since 1y
    newssift trends --rising --by week
    """
    with open_timeline(" ".join(words), cast("FilterArguments", filters), by) as timeline:
        if output_format == "table":
            if not rising:
                _show_attention(timeline)
            _show_rising(find_rising(timeline, limit or SHOWN_ROWS))
        elif rising:
            show_rows(find_rising(timeline, limit).terms, TERM_COLUMNS, output_format)
        else:
            rows = (row | {"period": str(row["period"])} for row in timeline.attention())
            show_rows(rows, ATTENTION_COLUMNS, output_format)


@main.command(cls=SearchCommand)
@click.argument("article")
@click.argument("words", nargs=-1)
@filter_options
@format_option
def story(article: str, words: tuple[str, ...], output_format: str, **filters: Any) -> None:
    """Show an ARTICLE, named by id or URL, and its copies, in order of publication."""
    shown = STORY_COLUMNS if output_format == "table" else (*COLUMNS, "hours_later")
    stored = [name for name in shown if name in COLUMNS]
    rows = story_rows(article, " ".join(words), cast("FilterArguments", filters), stored)
    show_rows(rows, shown, output_format, empty="No article of the story matches.")


@main.command(cls=SearchCommand)
@click.argument("words", nargs=-1)
@filter_options
@limit_option
@format_option
def copying(words: tuple[str, ...], limit: int | None, output_format: str, **filters: Any) -> None:
    """Show who copies whom: how many stories a site published after another had them first.

    WORDS and filters are of the copies, but --site finds a site on either side. The dates are the sites' own.

    \b
    newssift copying --label fake --since 30d
    newssift copying --site paper.example
    """
    limit = limit or (SHOWN_ROWS if output_format == "table" else None)
    rows = copying_rows(" ".join(words), cast("FilterArguments", filters), limit and limit + 1)
    show_rows(rows[:limit], PAIR_COLUMNS, output_format, empty="No matching article is a dated copy.")
    if limit and len(rows) > limit:
        say(f"These are the first {limit:,} pairs. A larger --limit shows more.", aside=True)


def _show_attention(timeline: Timeline) -> None:
    rows = timeline.attention()
    columns = (timeline.by, *sorted({row["label"] for row in rows}))
    periods = [
        dict.fromkeys(columns)
        | {timeline.by: period}
        | {row["label"]: "{share:6.1%} ({articles:,} of {out_of:,})".format(**row) for row in labels}
        for period, labels in groupby(rows, lambda row: row["period"])
    ]
    if rows:
        say(timeline.caption())
    show_rows(periods, columns, empty="No dated article matches.")
    if undated := timeline.undated():
        say(f"Left out, since they have no date: {undated:,}.")
    say("")


def _show_rising(rising: Rising) -> None:
    say(rising.summary())
    rows = [
        {name: f"{value:.1%}" if isinstance(value, float) else value for name, value in term.items()}
        for term in rising.terms
    ]
    show_rows(rows, list(rows[0]) if rows else ())
