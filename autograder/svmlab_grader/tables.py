"""CSV and TSV tables as people and spreadsheets save them: the one reader and the one writer."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from svmlab_grader.errors import UserError

MAX_MB = 32
MAX_CELLS = 2_000_000
MAX_TITLE_ROWS = 20

# These codecs leave the byte-order mark in the text, so that encoding it again gives the same bytes.
_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBERS = {  # by decimal mark
    ".": re.compile(r"[+-]?(\d+\.?\d*|\.\d+|\d{1,3}(,\d{3})+\.\d+)([eE][+-]?\d{1,2})?"),
    ",": re.compile(r"[+-]?(\d*,\d+|\d{1,3}(\.\d{3})+,\d+)([eE][+-]?\d{1,2})?"),
}


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    start: int  # in the table's text
    cells: tuple[str, ...]

    def __getitem__(self, column: int | None) -> str:
        """A cell without the spaces round it; empty if the row is short or the table lacks the column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[Row, ...]  # below the header, without the empty ones
    separator: str
    text: str
    encoding: str

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles that the table has, whatever its case and spacing."""
        keys = [title_key(title) for title in self.header]
        return next((keys.index(key) for key in map(title_key, titles) if key in keys), None)

    def with_column(self, column: int, values: Mapping[Row, str]) -> bytes:
        """The file with these rows' cells in one column replaced, and every other byte as it was."""
        pieces, done = [], 0
        for row in sorted(values, key=lambda row: row.start):
            fields = list(islice(_fields(self.text, self.separator, row.start), column + 1))
            start, end = fields[-1].span("field")
            missing = column + 1 - len(fields)
            value = values[row]
            if fields[-1]["quoted"] is not None or any(mark in value for mark in f'{self.separator}"\r\n'):
                value = '"' + value.replace('"', '""') + '"'
            pieces += [self.text[done : end if missing else start], self.separator * missing, value]
            done = end
        return "".join([*pieces, self.text[done:]]).encode(self.encoding)


def title_key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).casefold()


def table_bytes(path: Path) -> bytes:
    """A table file's contents, cut just past the size that `read_table` refuses."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_MB * 2**20 + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def read_table(content: bytes, name: str, needs: Sequence[str] | Callable[[set[str]], bool], hint: str = "") -> Table:
    """Read the table called `name` in messages.

    Its header is the row that has all the titles in `needs`, or whose set of `title_key`s satisfies `needs`;
    `hint` then says in words what such a row holds.
    """
    if len(content) > MAX_MB * 2**20:
        raise UserError(f"{name} is larger than {MAX_MB} MB.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f'{name} is a workbook, not a table of text. Save it as "CSV UTF-8".')
    encoding = _ENCODINGS.get(content[:2], "utf-8")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise UserError(f'{name} is not saved as UTF-8 or UTF-16. Save it as "CSV UTF-8".') from None
    if max(map(text.count, ",;\t|")) + max(map(text.count, "\r\n")) > MAX_CELLS:
        raise UserError(f"{name} has more than {MAX_CELLS:,} cells.")

    is_header = needs if callable(needs) else {title_key(title) for title in needs}.issubset
    headers = [
        (separator, row)
        for separator in ",;\t|"
        for row in islice(_rows(text, separator), MAX_TITLE_ROWS + 1)
        if is_header({title_key(cell) for cell in row.cells})
    ]
    if not headers:
        wanted = hint if callable(needs) else "the columns " + ", ".join(needs)
        raise UserError(f"{name} has no header row with {wanted}.")
    # A title or a wrong separator can pass for a header, but for a narrower one.
    separator, header = max(headers, key=lambda found: sum(map(bool, found[1].cells)))
    rows = tuple(row for row in _rows(text, separator) if row.start > header.start and row.cells != header.cells)
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise UserError(f"{name}, line {row.line}: more cells than the header. Quote any that holds {separator!r}.")
    return Table(header.cells, rows, separator, text, encoding)


def write_table(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """A CSV file that Excel reads as UTF-8, and in which no string can become a formula."""
    out = io.StringIO()
    csv.writer(out).writerows(
        ["'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in (header, *rows)
    )
    return out.getvalue().encode("utf-8-sig", errors="replace")


def parse_number(text: str, where: str = "") -> float:
    """A number with a decimal point or comma. `where` starts the message if it is none."""
    digits = text.strip().replace("−", "-")
    start = f"{where}: " if where else ""
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits):
        raise UserError(f"{start}the comma in {digits} could mark decimals or thousands. Use a point, or neither.")
    for mark, pattern in _NUMBERS.items():
        if len(digits) < 40 and pattern.fullmatch(digits):
            return float(digits.replace("," if mark == "." else ".", "").replace(",", "."))
    raise UserError(f"{start}{text[:40]!r} is not a number.")


def _fields(text: str, separator: str, start: int) -> Iterator[re.Match[str]]:
    """One row's fields. The csv module cannot say where a field lies, which `with_column` needs."""
    stop = re.escape(separator) + r"\r\n"
    pattern = re.compile(rf'(?P<field> *"(?P<quoted>[^"]*+(?:""[^"]*+)*+)" *|[^{stop}]*)(?P<end>\r\n|[{stop}]|\Z)')
    for field in pattern.finditer(text, start):
        yield field
        if field["end"] != separator:
            return


def _rows(text: str, separator: str) -> Iterator[Row]:
    line, start = 1, int(text.startswith("\ufeff"))
    while start < len(text):
        cells, end = [], start
        for field in _fields(text, separator, start):
            cells.append(_text_of(field))
            end = field.end()
        if any(cells):
            yield Row(line, start, tuple(cells))
        line += max(text.count("\n", start, end), 1)
        start = end


def _text_of(field: re.Match[str]) -> str:
    text = field["field"] if field["quoted"] is None else field["quoted"].replace('""', '"')
    return (text[1:] if text.startswith("'") and _FORMULA.match(text) else text).strip()
