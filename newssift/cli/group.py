"""The `newssift` command, to which each module adds its own."""

import re
import sys
from collections import Counter
from io import TextIOWrapper
from typing import Any

import click

from corpus.errors import NewssiftError
from corpus.utils.text import printable


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Of an option that is given twice, click would silently keep the last value."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            is_switch = getattr(option, "is_flag", False) and not option.secondary_opts
            if times > 1 and not (option.multiple or is_switch):
                names = "/".join([option.opts[-1], *option.secondary_opts])
                raise click.UsageError(f"Give {names} only once.", ctx)
        return super().parse_args(ctx, args)


class _Group(click.Group):
    command_class = _Command
    group_class = type  # its own

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NewssiftError as error:
            raise click.ClickException(printable(str(error))) from None
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` leaves
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
            raise click.ClickException(printable(cause)) from None


class SearchCommand(_Command):
    """A command whose arguments are a search, in which `-satire` is a word to leave out, not an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A leading space hides the dash from click. Short options have one letter.
        return super().parse_args(ctx, [f" {arg}" if re.match("-[^-].", arg) else arg for arg in args])


def one_of(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="newssift")
def main() -> None:
    """Score news articles by whose writing they resemble: fake-news sites or reputable outlets.

    A score does not say whether an article is true. `scrapy crawl news` fills the corpus.
    """
    if isinstance(sys.stdout, TextIOWrapper):  # articles come in every script, whatever cron's locale
        sys.stdout.reconfigure(encoding="utf-8")
