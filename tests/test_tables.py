import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmlab_grader import tables
from svmlab_grader.errors import UserError
from svmlab_grader.tables import parse_number, read_table, table_bytes, write_table

CLEAN = 'id,Full name,mark\ns01,"Doe, Zoë",7\ns02,Roe,\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        "id;Full name;mark\ns01;Doe, Zoë;7\ns02;Roe".encode(),
        "id\tFull name\tmark\ns01\tDoe, Zoë\t7\ns02\tRoe\t\n".encode(),
        ("Marks, autumn; week 4\n,,\n\n" + CLEAN.replace("\ns02", "\n,,\n \ns02") + ",,\n").encode(),
        ' ID , FULL_NAME ,Mark,\n s01 , "Doe, Zoë" , 7,\ns02,Roe,,\n'.encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    table = read_table(content, "marks.csv", ["id", "mark"])
    columns = [table.column(title) for title in ("id", "full name", "mark")]
    assert [[row[column] for column in columns] for row in table.rows] == [["s01", "Doe, Zoë", "7"], ["s02", "Roe", ""]]


def test_rows_know_their_lines():
    table = read_table(b'Title\n\nid,text\na,"two\nlines"\nb,x\n', "t", ["id"])
    assert [row.line for row in table.rows] == [4, 6]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header row with the columns id, mark"),
        (CLEAN.encode("cp1252"), "not saved as UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (b"id,mark\ns01,7,5\n", "line 2: more cells than the header"),
        (b"," * (tables.MAX_CELLS + 1), "more than 2,000,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_the_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        read_table(content, "marks.csv", ["id", "mark"])


def test_a_missing_or_huge_file_is_refused(tmp_path):
    with pytest.raises(UserError, match="Cannot read"):
        table_bytes(tmp_path / "marks.csv")
    with (tmp_path / "marks.csv").open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(UserError, match="larger than 32 MB"):
        read_table(table_bytes(tmp_path / "marks.csv"), "marks.csv", ["id"])


@pytest.mark.parametrize(
    ("text", "number"),
    [("7", 7), (" 7.5 ", 7.5), ("7,5", 7.5), ("0,125", 0.125), ("1,000.50", 1000.5), ("1.000,50", 1000.5), ("−2", -2)],
)
def test_numbers(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_0", "7/10", "1,234", "1,2,3"])
def test_what_is_not_plainly_a_number_is_refused(text):
    with pytest.raises(UserError, match=r"^line 3: "):
        parse_number(text, "line 3")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("=+-@'\",;\t\n aé1", max_size=6), max_size=5))
def test_written_text_is_never_a_formula_and_comes_back(texts):
    content = write_table(["n", "text"], [(-1.5, text) for text in texts])
    for number, cell in list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))[1:]:
        assert number == "-1.5"
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert [row[1] for row in read_table(content, "t", ["n", "text"]).rows] == [text.strip() for text in texts]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_filling_a_column_leaves_every_other_byte(encoding):
    before = '\ufeffTitle\r\nid,x,mark,y\r\n"a", 1 ,"",é\n\r\nb,"p\nq",3,\r\nc\r\nd,,9'
    table = read_table(before.encode(encoding), "t", ["id"])
    after = table.with_column(2, dict(zip(table.rows, ["1", "2,5", "4"], strict=False)))
    assert after == '\ufeffTitle\r\nid,x,mark,y\r\n"a", 1 ,"1",é\n\r\nb,"p\nq","2,5",\r\nc,,4\r\nd,,9'.encode(encoding)
