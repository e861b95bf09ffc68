"""Reading a table of people, as spreadsheets and LMSs save it: a roster, an LMS's template or a list of times."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlgrader.errors import UserError
from mlgrader.people.names import tidy, words

MAX_BYTES = 20 * 2**20
MAX_ROWS = 50_000
MAX_COLUMNS = 2_000

_HEADINGS = {
    "number": "sisuserid studentid studentnumber studentno idnumber 학번 id번호 학생번호 수험번호 id",
    "login": "sisloginid username userid login loginid netid github githubid 아이디 사용자이름",
    "lms_id": "lmsuserid lmsid canvasid canvasuserid",
    "participant": "identifier 식별자",
    "name": "fullname studentname name student 이름 성명 학생명 학생이름 전체이름 학생",
    "first": "firstname givenname first",
    "last": "lastname surname familyname last 성",
    "email": "email emailaddress studentemail mail 이메일 이메일주소 메일 전자우편",
    "group": "group groupname team teamname pair 조 팀 그룹 모둠",
    "section": "section class 분반 반",
    "zone": "timezone zone tz 시간대",
    "time": "lastmodifiedsubmission 최종수정제출 handedin submittedat submissiontime submitted timestamp time "
    "제출일시 제출시간 제출시각 타임스탬프",
    "day": "submissiondate datesubmitted date 제출일 날짜",
    "grade": "grade 성적",
    "maximum": "maximumgrade 최고성적 최대성적",
    "changeable": "gradecanbechanged",
}
"""The headings of each column, without case, spaces or punctuation. An earlier one is preferred."""
Rows = list[list[str]]


@dataclass
class Table:
    """The rows under a table's headings, by their numbers in the file. None is empty, or shorter than the headings."""

    title: str
    """What messages call it, as in "The roster class.csv"."""
    headings: list[str]
    columns: dict[str, int]
    rows: dict[int, list[str]]
    separator: str

    def value(self, line: int, column: str) -> str:
        """Return a cell without what spreadsheets add to keep an id as text, or by taking it for a number."""
        if column not in self.columns:
            return ""
        cell = self.rows[line][self.columns[column]]
        if re.search("\n.*[,;\t]", cell):
            raise self.error(f"has several rows inside one cell of row {line}. A closing quote may be missing.")
        value = " ".join(tidy(cell).split())
        wrapped = re.fullmatch(r"""="(.*)"|'(\d+)|(\d+)[.,]0+""", value)
        return wrapped[wrapped.lastindex or 0] if wrapped else value

    def error(self, cause: str) -> UserError:
        return UserError(f"{self.title} {cause}")


def read_table(path: Path, kind: str, encoding: str, option: str) -> Table:
    """Read CSV or xlsx. The headings are the row that names most columns. `option` is the one that sets `encoding`."""
    title = f"The {kind} {path}"
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UserError(f"is larger than the limit of {MAX_BYTES // 2**20} MB.")
        if content.startswith(b"\xd0\xcf\x11\xe0"):
            raise UserError("is an old or password-protected Excel file. Save it as .xlsx or CSV.")
        readings = list(_sheets(content) if content.startswith(b"PK\x03\x04") else _splits(content, encoding, option))
    except OSError as error:
        raise UserError(f"{title} cannot be read: {error.strerror}.") from error
    except UserError as error:
        raise UserError(f"{title} {error}") from error
    tables = (
        (Table(title, row, _columns(row), {}, separator), rows, number)
        for separator, rows in readings
        for number, row in enumerate(rows[:50], 1)
    )
    empty: tuple[Table, Rows, int] = Table(title, [], {}, {}, ","), [], 0
    table, rows, number = max(tables, key=lambda each: (len(each[0].columns), len(each[0].headings)), default=empty)
    for line, row in enumerate(rows[number:], number + 1):
        if any(map(words, row)) and row != table.headings:
            table.rows[line] = row + [""] * (len(table.headings) - len(row))
    return table


def number_in(cell: str) -> float | None:
    """Read a number with either decimal sign. In `1,000` and `1.000,5` the first sign parts thousands."""
    text = re.sub(r"[\s']", "", cell)
    match = re.fullmatch(r"(-?[1-9]\d{0,2}([.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", text)
    if match and (match[3] or match[2] == ","):
        text = f"{match[1].replace(match[2], '')}.{match[3] or 0}"
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?", text) else None


def _columns(row: list[str]) -> dict[str, int]:
    """Find the columns that a row names. A gloss, as in `학번 (ID)`, may follow a heading."""
    whole, short = (["".join(words(re.sub(gloss, "", cell[:100]))) for cell in row] for gloss in ("", r"\(.*"))
    # Canvas heads an assignment's column with its title and its number, and a title may be anything.
    short = ["" if re.search(r"\(\d+\)\s*$", cell) else heading for cell, heading in zip(row, short)]
    columns = {}
    for column, known in _HEADINGS.items():
        places = (each.index(heading) for heading in known.split() for each in (whole, short) if heading in each)
        if (place := next(places, None)) is not None:
            columns[column] = place
    if "id" in short and ({"sisuserid", "sisloginid"} & set(short) or short[:3] == ["student", "id", "section"]):
        columns = {column: place for column, place in columns.items() if short[place] != "id"}
        columns["lms_id"] = short.index("id")
    if "canvasuserid" in short and "userid" in short:  # Canvas's list of groups.
        columns["number"] = short.index("userid")
        columns |= {"login": short.index("loginid")} if "loginid" in short else {}
    return columns


def _splits(content: bytes, encoding: str, option: str) -> Iterator[tuple[str, Rows]]:
    """Yield the rows as split at each separator in use. Only the right one shows the headings."""
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise UserError(f"cannot be read: there is no encoding called '{encoding}'.") from error
    except UnicodeError as error:
        raise UserError(
            f"is not {encoding.removesuffix('-sig')} text. Save it as .xlsx or as CSV UTF-8, or give {option} "
            "cp949 for Korean Excel's CSV, cp1252 for Western, utf-16 for Unicode Text."
        ) from error
    for separator in ",;\t|":
        try:
            yield separator, list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise UserError(f"is not valid CSV: {error}.") from error


def _sheets(content: bytes) -> list[tuple[str, Rows]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return [(",", [list(map(_shown, row)) for row in _rows(sheet)]) for sheet in sheets]
    except Exception as error:  # openpyxl raises whatever its zip and XML parsers raise.
        raise UserError("is not a valid .xlsx file. Save it again, as .xlsx or CSV.") from error


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some exporters state a wrong size, which would cut the sheet short.
    return (row[:MAX_COLUMNS] for row, _ in zip(sheet.iter_rows(), range(MAX_ROWS)))


def _shown(cell: Any) -> str:
    """Return a cell as Excel shows it: a number may get its leading zeros from its format."""
    if isinstance(cell.value, int | float) and float(cell.value).is_integer():
        return str(int(cell.value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    return "" if cell.value is None else str(cell.value).removesuffix(" 00:00:00")
