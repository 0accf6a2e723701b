import csv
import gzip
import io
from pathlib import Path

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.data_files import reader
from corpus.data_files.reader import TableFile
from corpus.data_files.writers import write_csv
from corpus.errors import NewssiftError

KNOWN = ("title", "text")
ROWS = [{"title": "Café; £5", "text": 'One, "two"\nthree'}, {"title": "Second", "text": "More"}]


def as_csv(separator=",", header=("title", "text"), line_end="\n"):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=line_end, quoting=csv.QUOTE_ALL)
    writer.writerows([header, *(row.values() for row in ROWS)])
    return file.getvalue()


def cells(content):
    return [
        row.cells for row in TableFile(content if isinstance(content, bytes) else content.encode(), KNOWN)
    ]


JSON_LINES = pandas.DataFrame(ROWS).to_json(orient="records", lines=True, force_ascii=False)
FORMS = {
    "comma": as_csv(),
    "semicolon": as_csv(";"),
    "tab": as_csv("\t"),
    "separator line": "sep=:\n" + as_csv(":"),
    "Windows": as_csv(line_end="\r\n").encode("cp1252"),
    "old Mac": as_csv(line_end="\r"),
    "byte order mark": as_csv().encode("utf-8-sig"),
    "Unicode text": as_csv("\t").encode("utf-16"),
    "title rows": "Text\nSaved on Monday, by me, for you\n\n" + as_csv(";"),
    "empty rows": "\n,\n" + as_csv(line_end="\0").replace("\0", "\n\n,\n"),
    "header case": as_csv(header=(" TITLE", "Text ")),
    "header repeated": as_csv() + "title,text\n",
    "gzip": gzip.compress(as_csv().encode(), mtime=0),
    "JSON Lines": "\n" + JSON_LINES,
    "JSON Lines from PowerShell": JSON_LINES.encode("utf-16"),
    "JSON array": pandas.DataFrame(ROWS).to_json(orient="records", indent=1),
    "CSV in a code fence": f"```csv\n{as_csv()}```\n",
    "JSON Lines in a code fence": f"```\n{JSON_LINES}```",
    "JSON array in a code fence": f"```json\n{pandas.DataFrame(ROWS).to_json(orient='records')}\n```\n",
    "Parquet": pandas.DataFrame(ROWS).to_parquet(),
    "gzipped Parquet": gzip.compress(pandas.DataFrame(ROWS).to_parquet()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(form):
    assert cells(FORMS[form]) == ROWS


def test_rows_know_their_lines_and_the_table_its_header():
    table = TableFile(("Report\n" + as_csv(";", ("Title", "TEXT"))).encode(), KNOWN)
    assert (table.separator, table.header) == (";", ["Title", "TEXT"])
    assert [row.line for row in table] == [3, 5]


def test_a_row_of_data_that_holds_column_names_is_not_the_header():
    assert TableFile(b"text,x,y\nhttps://a.test/1,title,text\n", KNOWN).header == ["text", "x", "y"]


def test_columns_without_a_name_of_their_own_are_called_by_their_place():
    assert cells(",text,text\n0,a,b") == [{"column_1": "0", "text": "a", "column_3": "b"}]
    assert cells("a;b\nc;d") == [{"column_1": "a", "column_2": "b"}, {"column_1": "c", "column_2": "d"}]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("above", [0, 50_000])
def test_one_accent_anywhere_tells_the_encoding(encoding, above):
    assert cells(("text\n" + "plain\n" * above + "£5\n").encode(encoding))[-1] == {"text": "£5"}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Привет мир, новости дня", "cp1251"), ("naïve", "cp1252"), ("<meta charset=latin1> café", "utf-8")],
)
def test_the_encoding_is_told_from_the_text_and_not_from_html_in_a_cell(text, encoding):
    assert cells(f'text\n"{text}"\n'.encode(encoding)) == [{"text": text}]


def test_a_very_long_cell_is_whole():
    assert cells(f'title,text\na,"{"word, " * 100_000}end"')[0]["text"] == "word, " * 100_000 + "end"


def test_quotation_marks_in_unquoted_tsv_swallow_no_row():
    content = 'title\ttext\n"No," he said\tfirst\nb\t"open\nc\tthird "x" y\n'
    assert [tuple(row.values()) for row in cells(content)] == [
        ('"No," he said', "first"),
        ("b", '"open'),
        ("c", 'third "x" y'),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [('"No he said', "first"), ("Second", "text"), ('Up by 5"', "third")],
        [("First", '"It is open'), ("Second", "text"), ("Third", 'It is shut"')],
        [('"Open', "first"), ("Second", "text"), ("Third", "text")],
    ],
)
def test_a_stray_quotation_mark_in_csv_swallows_no_row(rows):
    content = "title,text\n" + "".join(f"{title},{text}\n" for title, text in rows)
    assert [tuple(row.values()) for row in cells(content)] == rows


def test_a_quoted_text_with_a_comma_in_each_paragraph_is_one_cell():
    text = "The first\nSecond, of many\nAbout 1,000 came"
    assert cells(f'title,text\nNews,"{text}"\n') == [{"title": "News", "text": text}]


def test_a_row_that_cannot_be_read_keeps_its_place():
    table = TableFile(b'{"text": "a"}\n{"text": \n[1]\n', KNOWN)
    assert [row.problem for row in table] == [None, "not a JSON object", "not a JSON object"]
    assert [row.problem for row in TableFile(b"title,text\na,b,c\n", KNOWN)] == ["more cells than the header"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FORMS["gzip"][:-12], "damaged or cut short"),
        (FORMS["Parquet"][:-12], "damaged or cut short"),
        ('title,text\na,b\nc,"cut sho', "line 3: a quoted cell is not closed"),
        (b"PK\x03\x04", "Save it as CSV"),
        ('{\n "rows": []}', "one JSON object"),
        (bytes(range(256)), "not a text file"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, cause):
    with pytest.raises(NewssiftError, match=cause):
        cells(content)


def test_limits_and_missing_files_are_named(monkeypatch):
    with pytest.raises(NewssiftError, match=r"Cannot read absent\.csv"):
        TableFile(Path("absent.csv"), KNOWN)
    monkeypatch.setattr(reader, "MAX_ROW_CHARACTERS", 50)
    with pytest.raises(NewssiftError, match="line 2 is longer than the limit"):
        cells("text\n" + "x" * 60)


@given(st.lists(st.text("ab'=+-@\",;\t\n é").map(lambda text: f"{text.lstrip()}."), min_size=1))
def test_what_is_written_for_spreadsheets_is_inert_and_reads_back(texts):
    rows, file = [{"title": "t", "text": text} for text in texts], io.StringIO()
    write_csv(rows, KNOWN, file)
    assert cells(file.getvalue()) == rows
    assert not any(text.startswith(tuple("=+-@")) for _, text in csv.reader(io.StringIO(file.getvalue())))
