from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.data_files.importer.dates import DateColumn
from corpus.utils.dates import date_as_written, parse_date


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25T14:30:00Z",
        " 2024-03-25T15:30:00+01:00\n",
        "2024-03-25T09:30:00.000-0500",
        "2024-03-25t14:30:00z",
        "2024-03-25 14:30",
        "2024-03-25 14:30:00 UTC",
        "2024-03-25 20:00:00 +0530",
        "20240325T143000Z",
        "2024/3/25 14:30",
        "Mon, 25 Mar 2024 14:30:00 GMT",
        "Mon, 25 Mar 24 10:30:00 EDT",
        "Monday, 25-Mar-2024 15:30 CET",
        "Seg, 25 Mar 2024 11:30:00 -0300",
        "Mon Mar 25 14:30:00 UTC 2024",
        "Mon Mar 25 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "March 25th, 2024 at 2:30 p.m.",
        "Mar. 25, 2024 7:30AM PDT",
        "March 25, 2024 10:30 a.m.EDT",
        "2:30 p.m.March 25, 2024",
        "25. März 2024 14:30",
        "25.03.2024 14:30",
        "3/25/2024 2:30:00 PM",
        "25/03/2024 14:30",
        "2024年3月25日 23:30 JST",
        "March 25, 2024 10:30 AM ET",
        "25. März 2024, 14:30 Uhr",
        "25 марта 2024 г., 17:30 MSK",
        "mar, 25 mar 2024 21:30:00 GMT+7",
        "Mon, 25 Mar 2024 09:30:00 America/Chicago",
        "25 mars 2024 à 14h30",
        "٢٥ مارس ٢٠٢٤ ٢:٣٠ م",
        "25 مارس 2024 - 02:30 مساءً",
        "２０２４／３／２５ １４：３０",
        "1711377000",
        "1711377000000",
    ],
)
def test_spellings_of_one_moment_agree(text):
    assert parse_date(text) == datetime(2024, 3, 25, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize("text", ["2024-03-05", "20240305", "5 March 2024", "Mar 5, 2024", "5.3.2024"])
def test_a_day_alone_is_midnight_in_utc(text):
    assert parse_date(text) == datetime(2024, 3, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    ["", "yesterday", "2024", "2024-03", "03/04/2024", "2024-02-30", "0000-00-00 00:00:00", "14:30",
     "25 Mar 2024 14:30 IST", "0001-01-01T00:00:00+01:00", "5 things 2024", "0001-01-01", "1402/12/15"],
)  # fmt: skip
def test_what_is_ambiguous_or_no_date_gives_none(text):
    assert parse_date(text) is None


def test_a_file_s_dates_in_another_script_s_digits_settle_their_order():
    column, values = DateColumn(), ["٣/٥/٢٠٢٤", "٣\u200f/٢٥\u200f/٢٠٢٤"]
    for line, value in enumerate(values):
        column.note(value, line)
    column.settle("a.csv")
    assert [column.read(value) for value in values] == [datetime(2024, 3, day, tzinfo=UTC) for day in (5, 25)]


def test_a_region_s_zone_follows_the_season():
    assert [parse_date(f"{month} 5, 2024 10:30 AM ET").hour for month in ("January", "July")] == [15, 14]


@pytest.mark.parametrize(
    ("text", "language", "month"),
    [
        ("3/4/2024", "en-us", 3),
        ("3/4/2024", "en-gb", 4),
        ("3 listopada 2024", "pl", 11),
        ("3 listopada 2024", "hr", 10),
    ],
)
def test_the_language_settles_what_is_ambiguous(text, language, month):
    moment = date_as_written(text, language)
    assert (moment.month, moment.tzinfo) == (month, None)


@settings(derandomize=True, max_examples=60)
@given(st.integers(0, 4_000_000_000), st.integers(-48, 56))
def test_iso_and_rfc_822_round_trip_in_any_zone(seconds, quarter_hours):
    moment = datetime.fromtimestamp(seconds, timezone(timedelta(minutes=15 * quarter_hours)))
    assert parse_date(moment.isoformat()) == parse_date(format_datetime(moment)) == moment


@settings(derandomize=True, max_examples=150)
@given(st.text("0123456789-:/.+TZ marpm²٣", max_size=30))
def test_any_text_gives_utc_or_none(text):
    moment = parse_date(text)
    assert moment is None or moment.tzinfo is UTC
