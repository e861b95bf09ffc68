"""Reading a roster, as people and LMSs save it."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from mlgrader.errors import UserError
from mlgrader.intake.names import fold, full_name, safe_name, tidy, words

MAX_BYTES = 20 * 2**20
MAX_ROWS = 50_000

_HEADINGS = {
    "id": "sisuserid studentid studentnumber studentno idnumber 학번 id번호 학생번호 수험번호 id",
    "login": "sisloginid username userid login loginid netid github githubid 아이디 사용자이름",
    "lms_id": "lmsuserid lmsid canvasid canvasuserid",
    "participant": "identifier 식별자",
    "name": "fullname studentname name student 이름 성명 학생명 학생이름 전체이름 학생",
    "first": "firstname givenname first",
    "last": "lastname surname familyname last 성",
    "email": "email emailaddress studentemail mail 이메일 이메일주소 메일 전자우편",
}
_NOT_PEOPLE = {"points possible", "student, test", "test student", "total", "합계", "계"}

Rows = list[list[str]]


class Member(msgspec.Struct, frozen=True, omit_defaults=True):
    """A row of the roster. `participant` is Moodle's number for this person in one assignment."""

    id: str
    name: str = ""
    email: str = ""
    lms_id: str = ""
    login: str = ""
    participant: str = ""


def read_roster(path: Path, encoding: str) -> list[Member]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"The roster {path} cannot be read: {error.strerror}.") from error
    try:
        if len(content) > MAX_BYTES:
            raise UserError(f"is larger than the limit of {MAX_BYTES // 2**20} MB.")
        if content.startswith(b"\xd0\xcf\x11\xe0"):
            raise UserError("is an old or password-protected Excel file. Save it as .xlsx or CSV.")
        return _members(list(_sheets(content) if content.startswith(b"PK\x03\x04") else _splits(content, encoding)))
    except UserError as error:
        raise UserError(f"The roster {path} {error}") from error


def _splits(content: bytes, encoding: str) -> Iterator[Rows]:
    """Yield the rows as split at each separator in use. Only the right one shows the headings."""
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise UserError(f"cannot be read: there is no encoding called '{encoding}'.") from error
    except UnicodeError as error:
        raise UserError(
            f"is not {encoding.removesuffix('-sig')} text. Save it as .xlsx or as CSV UTF-8, or give its encoding: "
            "--roster-encoding cp949 for Korean Excel's CSV, cp1252 for Western, utf-16 for Unicode Text."
        ) from error
    for separator in ",;\t|":
        try:
            yield list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise UserError(f"is not valid CSV: {error}.") from error


def _sheets(content: bytes) -> list[Rows]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return [[list(map(_shown, row)) for row in _rows(sheet)] for sheet in sheets]
    except Exception as error:  # openpyxl raises whatever its zip and XML parsers raise.
        raise UserError("is not a valid .xlsx file. Save it again, as .xlsx or CSV.") from error


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some exporters state a wrong size, which would cut the sheet short.
    return (row[:200] for row, _ in zip(sheet.iter_rows(), range(MAX_ROWS)))


def _shown(cell: Any) -> str:
    """Return a cell as Excel shows it: a number may get its leading zeros from its format."""
    if isinstance(cell.value, int | float) and float(cell.value).is_integer():
        return str(int(cell.value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    return "" if cell.value is None else str(cell.value)


def _members(tables: list[Rows]) -> list[Member]:
    headers = [(_columns(row), rows, number) for rows in tables for number, row in enumerate(rows[:50], 1)]
    columns, rows, number = max(headers, key=lambda header: len(header[0]), default=({}, [], 0))
    if not columns:
        raise UserError("has no row of headings. It needs a column called id, name or email (학번, 이름, 이메일).")
    members: dict[str, tuple[int, Member]] = {}
    for line, row in enumerate(rows[number:], number + 1):
        if any(re.search("\n.*[,;\t]", row[column]) for column in columns.values() if column < len(row)):
            raise UserError(f"has several rows inside one cell of row {line}. A closing quote may be missing.")
        values = {field: _value(row[column]) for field, column in columns.items() if column < len(row)}
        if _columns(row) == columns or not (member := _member(values, columns, line)):
            continue
        first_line, first = members.setdefault(fold(member.id), (line, member))
        if first_line != line and (first != member or member.id == member.name):
            raise UserError(f"has '{member.id}' in rows {first_line} and {line}. Give each person an id of their own.")
    if not members:
        raise UserError("lists nobody under its headings.")
    return [member for _, member in members.values()]


def _columns(row: list[str]) -> dict[str, int]:
    """Find each field's column, if this row holds the headings. A gloss, as in `학번 (ID)`, may follow a heading."""
    headings = ["".join(words(re.sub(r"\(.*", "", cell[:100]))) for cell in row]
    columns = {}
    for field, known in _HEADINGS.items():
        if heading := next((heading for heading in known.split() if heading in headings), None):
            columns[field] = headings.index(heading)
    if "id" in headings and {"sisuserid", "sisloginid"} & set(headings):  # Canvas, whose ID is its own.
        columns["lms_id"] = headings.index("id")
        columns = {field: column for field, column in columns.items() if (field, column) != ("id", columns["lms_id"])}
    return columns


def _value(cell: str) -> str:
    """Strip a cell of what spreadsheets add to keep an id as text, or by taking it for a number."""
    value = " ".join(tidy(cell).split())
    wrapped = re.fullmatch(r"""="(.*)"|'(\d+)|(\d+)[.,]0+""", value)
    return wrapped[wrapped.lastindex or 0] if wrapped else value


def _member(values: dict[str, str], columns: dict[str, int], line: int) -> Member | None:
    number, login, lms_id, participant, name, first, last, email = (values.get(field, "") for field in _HEADINGS)
    if not first and "last" in columns:  # Korean Moodle calls the given name 이름.
        first, name = name, ""
    name = name or full_name(first, last)
    filled = [value for value in values.values() if value]
    is_remark = len(filled) == 1 < len(columns) and re.search(r":|^[#*※]|^(total|합계|총)\s", fold(filled[0]))
    identifier = number or login or email.partition("@")[0] or lms_id or name
    if not words(identifier) or is_remark or {fold(name), fold(number)} & _NOT_PEOPLE:
        return None
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", identifier, re.IGNORECASE):
        raise UserError(f"has the id {identifier} in row {line}, rounded by a spreadsheet. Format that column as text.")
    return Member(safe_name(identifier), name, email, lms_id, login, re.sub(r"\D", "", participant))
