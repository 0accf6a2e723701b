"""The options that say how to read a file's label column."""

import click

fake_value_option = click.option(
    "--fake-value",
    "fake_values",
    multiple=True,
    metavar="VALUE",
    help="What stands for fake in the label column, such as 1. Repeatable.",
)
reputable_value_option = click.option(
    "--reputable-value",
    "reputable_values",
    multiple=True,
    metavar="VALUE",
    help="Likewise for reputable. Needed only if the column has more than two values.",
)
