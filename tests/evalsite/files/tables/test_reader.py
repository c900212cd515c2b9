import json

import pytest
import xlsxwriter

from evalsite.errors import Refusal
from evalsite.files.tables import Column, ReadOptions, Table, limits, text_files
from evalsite.files.tables.columns import CASE_ID, PROMPT, TAGS
from evalsite.files.tables.rows import Remembered

COLUMNS = [CASE_ID, PROMPT, TAGS, Column("output", ("response", "answer"), required=True), Column("score")]
CLEAN = [("007", "Hi, you", ' two\n"lines" ', 4), ("b", "你好", "NA", None)]


@pytest.fixture
def read(tmp_path):
    def read(content, name="file.csv", parse=None, **options):
        path = tmp_path / name
        if isinstance(content, dict):
            with xlsxwriter.Workbook(path) as book:
                for title, rows in content.items():
                    sheet = book.add_worksheet(title)
                    for line, row in enumerate(rows):
                        sheet.write_row(line, 0, row)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        parse = parse or (lambda r: (r.name("case_id"), r.text("prompt"), r.text("output"), r.whole("score")))
        return list(Table(path, COLUMNS, ReadOptions(**options)).read(parse))

    return read


def sheet(separator=",", end="\n", header="case_id|prompt|output|score", score="4"):
    rows = [header, f'007|"Hi, you"|" two\n""lines"" "|{score}', "b|你好|NA|"]
    return "".join(row.replace("|", separator) + end for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        sheet(),
        sheet(";", score="4,0"),
        sheet("\t", score="4.0"),
        sheet(end="\r\n"),
        sheet(end="\r"),
        sheet(", "),
        "\ufeff" + sheet(),
        "sep=;\n" + sheet(";"),
        "Results, March\n\n,,,\n" + sheet() + ",,,\n\n",
        sheet(header=" Case ID |QUESTION|Response|Score"),
        sheet(end=",,\n"),
        sheet() + "case_id,prompt,output,score\n",
    ],
)
def test_sheets_as_people_save_them_read_alike(read, content):
    assert read(content) == CLEAN


@pytest.mark.parametrize("layout", ["lines", "array", "indented array", "indented objects"])
def test_json_layouts_read_alike(read, layout, monkeypatch):
    monkeypatch.setattr(text_files, "CHUNK", 7)
    rows = [dict(zip(["case_id", "prompt", "output", "score"], row, strict=True)) for row in CLEAN]
    indent = 2 if "indented" in layout else None
    text = (
        json.dumps(rows, indent=indent)
        if "array" in layout
        else "\n".join(json.dumps(r, indent=indent) for r in rows)
    )
    assert read(text, "file.json") == CLEAN


def test_a_workbook_is_read_from_the_worksheet_that_holds_the_table(read):
    rows = [[], ["", "March"], [], ["", "ID", "Question", "Answer", "Score"], *[["", *row] for row in CLEAN]]
    book = {"Notes": [["Read me"], ["first"]], "Empty": [], "Data": rows}
    assert read(book, "file.xlsx") == CLEAN
    assert read(book, "file.xlsx", lambda row: row.line) == [5, 6]


def test_two_likely_worksheets_need_a_choice(read):
    book = {name: [["id", "output"], [1, name]] for name in ("A", "B")}
    with pytest.raises(Refusal, match="--worksheet"):
        read(book, "file.xlsx")
    assert read(book, "file.xlsx", worksheet="b") == [("1", "", "B", None)]


def test_merged_cells_fill_their_rows_and_errors_read_as_shown(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "f.xlsx") as book:
        book.add_worksheet("Empty")
        worksheet = book.add_worksheet()
        worksheet.write_row("B2", ["prompt", "output"])
        worksheet.merge_range("B3:B4", "Shared?")
        worksheet.write("C3", "first")
        worksheet.write_formula("C4", "=-a list", value="#NAME?")
        worksheet.write("C5", "last")
    rows = Table(tmp_path / "f.xlsx", COLUMNS).read(lambda row: (row.text("prompt"), row.text("output")))
    assert list(rows) == [("Shared?", "first"), ("Shared?", "#NAME?"), ("", "last")]


def test_too_many_rows_are_refused_before_any_is_parsed(read, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 50)
    monkeypatch.setattr(text_files, "CHUNK", 64)
    assert len(read("id,output\n" + '1,"a\nb\nc"\n' * 50)) == 50
    for content, name in (("id,output\n" + "1,a\n" * 99, "f.csv"), ('{"output":1}\n' * 99, "f.jsonl")):
        with pytest.raises(Refusal, match="limit of 50 rows"):
            read(content, name, parse=pytest.fail)


def test_a_count_has_no_fractions(read):
    def count(row):
        return row.whole("score", minimum=0)

    assert read("output;score\nx;1,300\nx;1.300\nx;2,000\nx;１２", parse=count) == [1300, 1300, 2000, 12]
    with pytest.raises(Refusal, match="could be 2000 or 2"):
        read("output;score\nx;2.000", parse=count)


def test_a_stray_cell_in_a_far_corner_is_refused_before_loading(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        worksheet = book.add_worksheet()
        worksheet.write("A1", "output")
        worksheet.write("XFD100000", "x")
    with pytest.raises(Refusal, match="XFD100000"):
        Table(tmp_path / "far.xlsx", COLUMNS)


def test_json_numbers_keep_their_spelling_as_text(read):
    assert read('{"id": 4.0, "output": 4.50}', "f.jsonl") == [("4", "", "4.50", None)]


def test_a_key_that_first_appears_late_is_read(read):
    text = '{"output": "a"}\n' * 300 + '{"output": "b", "Score": 3}'
    assert read(text, "f.jsonl")[-1] == ("", "", "b", 3)


def test_mapping_settles_rival_headings(read):
    text = "question,answer,response\nq,right,given\n"
    with pytest.raises(Refusal, match="could be 'answer' or 'response'"):
        read(text)
    assert read(text, mapping={"output": "Response"}) == [("", "q", "given", None)]


def test_every_problem_is_reported_with_its_line(read):
    with pytest.raises(Refusal) as refusal:
        read('output,score\n"a\nb",x\nc,1\nd,2.5\ne,1,extra\n')
    assert [problem.line for problem in refusal.value.problems] == [2, 5, 6]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "f.csv", "is empty"),
        ("prompt,output\n", "f.csv", "no rows"),
        ("prompt,reply\na,b\n", "f.csv", "no output column.*'reply'"),
        ("output,output\na,b\n", "f.csv", "2 columns are headed"),
        ('prompt,output\na,"b\nc,d\n', "f.csv", "line 2.*never closed"),
        ('prompt,output\na,"b" said\n', "f.csv", "line 2.*closing quote"),
        ('prompt\toutput\na\t"b\nc\td"\n', "f.tsv", "line 2.*look like rows"),
        ('prompt,output\na,"b\nc,d"\n', "f.csv", "line 2.*look like rows"),
        ('prompt;output\na;"b\nc;d"\n', "f.csv", "line 2.*look like rows"),
        ("prompt,output\na,b\nc,é\n".encode("cp1252"), "f.csv", "line 3.*--encoding"),
        ("prompt,output\na,b\n".encode("utf-16"), "f.csv", "--encoding"),
        ('{"output": "a"}\n{"output": "\\u0000"}', "f.jsonl", "line 2.*NUL"),
        ('[\n{"output": "a"},\n{"output": "\\ud83d"}]', "f.json", "line 3.*half of a character"),
        ('{"output": "a"}\n{"output": ', "f.jsonl", "line 2.*not valid JSON"),
        ('[{"output": "a"},', "f.json", "ends in the middle"),
        ('{"output": ' + "[" * 100 + "]" * 100 + "}", "f.jsonl", "nested"),
        pytest.param('{"output": ' + "[" * 100_000, "f.jsonl", "nested", id="very deep"),
        (b"PK\x03\x04 broken", "f.xlsx", "cannot be read as a workbook"),
        ('output,score\na,"1,000"\n', "f.csv", "could be 1000 or 1.000"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, name, message):
    with pytest.raises(Refusal, match=message):
        read(content, name)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('"Stop!"', '"Stop!"'),
        ('"b" said', '"b" said'),
        ('a 5" nail', 'a 5" nail'),
        ('"Hi, you"', "Hi, you"),
        ('"""Stop!"""', '"Stop!"'),
        ('"if x:\n\tgo()"', "if x:\n\tgo()"),
    ],
)
def test_a_tsv_keeps_the_quotes_that_no_spreadsheet_would_have_added(read, cell, text):
    assert read(f"prompt\toutput\na\t{cell}\n", "f.tsv") == [("", "a", text, None)]


def test_a_point_before_three_digits_is_ambiguous_among_semicolons(read):
    def score(row):
        return row.decimal("score")

    with pytest.raises(Refusal, match=r"line 2: score: '1\.234' could be 1234 or 1\.234"):
        read("output;score\nx;1.234\n", parse=score)
    assert (
        read("output;score\nx;1.2340\n", parse=score)
        == read("output,score\nx,1.234\n", parse=score)
        == [1.234]
    )


def test_another_encoding_is_read_when_named(read):
    assert read(sheet().encode("utf-16"), encoding="utf-16") == CLEAN


def test_long_cells_are_read_up_to_the_limit(read):
    assert len(read("id,output\n1," + "x" * 500_000)[0][2]) == 500_000
    with pytest.raises(Refusal, match="longer than the limit"):
        read("id,output\n1," + "x" * (limits.CELL_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0,5", "1,234", "1.234", "1.234,5"], [0.5, 1.234, 1234, 1234.5]),
        (["0.5", "1,234", "1.234", "1,234.5"], [0.5, 1234, 1.234, 1234.5]),
        (["1 234", "1e3", "0", "n/a", "0,002"], [1234, 1000, 0, None, 0.002]),
    ],
)
def test_a_column_shows_which_decimal_mark_it_uses(read, cells, numbers):
    text = "output;score\n" + "".join(f"x;{cell}\n" for cell in cells)
    assert read(text, parse=lambda row: row.decimal("score")) == numbers


@pytest.mark.parametrize(
    "cells",
    [
        {"tags": "language=en; difficulty=hard"},
        {"tags": "language=en, difficulty=hard"},
        {"tags": '{"language": "en", "difficulty": "hard"}'},
        {"tags": "{'language': 'en', 'difficulty': 'hard'}"},
        {"tags": ["language=en", "difficulty:hard"]},
        {"tags": {"language": "en"}, "Tag: difficulty": "hard"},
    ],
)
def test_tags_in_every_spelling(read, cells):
    text = json.dumps({"output": "x", **cells})
    assert read(text, "f.jsonl", lambda row: row.tags()) == [{"language": "en", "difficulty": "hard"}]


def test_a_remembered_part_is_parsed_once_for_each_different_cell(read):
    parsed = []

    def parse(row):
        parsed.append(row.line)
        return row.has("output"), row.text("output"), row.text("prompt")

    rows = [{"output": 1}, {"output": True}, {"output": "1"}, {"output": None}, {}, {"output": 1}]
    lines = "\n".join(json.dumps({"prompt": f"Question {n}", **row}) for n, row in enumerate(rows))
    found = read(lines, "file.jsonl", Remembered(parse, lambda column: column == "output"))
    assert [text for _, text, _ in found] == ["1", "true", "1", "", "", "1"]
    assert (found[3], found[4], parsed) == ((True, "", ""), (False, "", ""), [1, 2, 3, 4, 5])


def test_json_lines_joined_end_to_end_may_each_begin_with_a_byte_order_mark(read):
    text = '{"output": "a"}\n\ufeff{"output": "b"}\n\ufeff {"output": "c"}\n'
    assert read(text, "file.jsonl", lambda row: row.text("output")) == ["a", "b", "c"]
