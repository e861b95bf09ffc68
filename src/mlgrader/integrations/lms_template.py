"""Filling marks into the instructor's own export from Canvas or Moodle, and leaving the rest as it is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mlgrader.errors import UserError
from mlgrader.intake.names import fold, words
from mlgrader.integrations.lms import Lms, mark_for
from mlgrader.integrations.sheets import as_text, csv_text
from mlgrader.pages.labels import points
from mlgrader.records.overview import WeekStandings
from mlgrader.records.standing import Standing

_IDS = "sisuserid sisloginid idnumber username id번호 학번 사용자이름 아이디"
_NAMES = "student fullname firstname lastname surname 이름 성 성명 전체이름"
_GRADE = "grade 성적"
_MAXIMUM = "maximumgrade 최고성적 최대성적"
_NUMBER = re.compile(r"\d+([.,]\d+)?")


class LmsTemplate:
    def __init__(self, lms: Lms, path: Path, encoding: str) -> None:
        self._lms, self._path, self._encoding = lms, path, encoding
        self._separator, self._rows = _read(path, encoding)
        self._headings = self._rows[0]
        self._body = [row for row in self._rows[1:] if any(cell.strip() for cell in row)]
        self._filled: dict[int, str] = {}
        self.notes: list[str] = []
        self.problems: list[str] = []
        if any(len(row) != len(self._headings) for row in self._body):
            raise UserError(f"The rows of {path} are not as long as its first row, which must hold the headings.")
        if lms == "canvas" and not self._columns("id"):
            raise UserError(f"{path} has no column ID in its first row. Give Canvas's export as it came.")
        # In any language, a grading worksheet starts each row as in "Participant 73".
        starts = {match and match[1] for row in self._body for match in [re.fullmatch(r"(\D+)\d+", row[0].strip())]}
        self._is_worksheet = lms == "moodle" and len(starts) == 1 and None not in starts

    def fill(self, week: WeekStandings, heading: str) -> None:
        column = self._chosen(heading) if heading else self._found(week)
        if self._filled.setdefault(column, week.id) != week.id:
            raise UserError(f"'{self._headings[column]}' fits several weeks. Export one WEEK at a time.")
        stated = self._maximum(column)
        most = float(stated.replace(",", ".")) if _NUMBER.fullmatch(stated) else 0
        scale = most / week.rules.out_of if most and week.rules.out_of else 1
        scaled = (
            f", scaled from {points(week.rules.out_of)} to {stated}"
            if scale != 1
            else f", out of {points(week.rules.out_of)}"
        )
        self.notes.append(f"{week.id} is in the column '{self._headings[column]}'{scaled}.")
        rows = self._match(week.students)
        for each in week.students:
            mark = mark_for(self._lms, each)
            if (row := rows.get(each.person.id)) is None and mark is not None:
                self.problems.append(f"{week.id}: {each.person.id} has a mark, but no one row of {self._path.name}.")
            elif row is not None and (each.status != "missing" or mark is not None):
                text = mark or "" if mark is None or isinstance(mark, str) else points(mark * scale)
                row[column] = text.replace(".", ",") if "," in stated else text

    def content(self) -> bytes:
        for row in self._body:
            for column in self._columns(_NAMES):
                row[column] = as_text(row[column])
        return csv_text(self._rows, self._separator).encode(self._encoding)

    def _columns(self, names: str) -> list[int]:
        return [n for n, heading in enumerate(self._headings) if "".join(words(heading)) in names.split()]

    def _chosen(self, heading: str) -> int:
        same = [n for n, each in enumerate(self._headings) if fold(each) == fold(heading)]
        starting = [n for n, each in enumerate(self._headings) if fold(each).startswith(fold(heading))]
        return self._only(same or starting, f"'{heading}'")

    def _found(self, week: WeekStandings) -> int:
        if self._is_worksheet:
            return self._only(self._columns(_GRADE), "the grade")
        spellings = [r"[\W_]*".join(words(name)) for name in (week.id, week.rules.outline.title) if words(name)]
        if numbered := re.match(r"([^\W\d_]+)[\W_]*0*(\d+)", week.id):
            spellings += [rf"{numbered[1]}[\W_]*0*{numbered[2]}", f"0*{numbered[2]} ?주차"]
        # Canvas ends an assignment's heading with its number. Its other columns are totals.
        open_ = {n: h for n, h in enumerate(self._headings) if self._lms == "moodle" or re.search(r"\(\d+\)\s*$", h)}
        fits = ([n for n, h in open_.items() if re.search(rf"\b{each}\b", h, re.IGNORECASE)] for each in spellings)
        return self._only(next(filter(None, fits), []), week.id)

    def _only(self, columns: list[int], wanted: str) -> int:
        if len(columns) == 1:
            return columns[0]
        listed = "; ".join(self._headings[n] for n in columns or range(len(self._headings)))
        raise UserError(
            f"{self._path} has {'several columns' if columns else 'no column'} for {wanted}. "
            f"Export one WEEK, and name its column with --column: {listed}."
        )

    def _maximum(self, column: int) -> str:
        if self._is_worksheet:
            return self._body[0][min([*self._columns(_MAXIMUM), column + 1, len(self._headings) - 1])].strip()
        (own,) = self._columns("id")[:1] or [0]
        stated = (row[column].strip() for row in self._body if self._lms == "canvas" and not row[own].strip())
        return next(filter(_NUMBER.fullmatch, stated), "")

    def _match(self, students: list[Standing]) -> dict[str, list[str]]:
        """Find students' rows: by the LMS's number, else by e-mail or id, else, with no e-mail, by an unshared name."""
        index: dict[tuple[str, str], list[int]] = {}
        for place, row in enumerate(self._body):
            for key in set(self._keys(row)):
                index.setdefault(key, []).append(place)
        namesakes = Counter(_name(each.person.name) for each in students)
        places = {}
        for person, attempt in ((each.person, each.attempt) for each in students):
            accounts = [claim.account for claim in (attempt.claims if attempt else ()) if claim.by == self._lms]
            keys = [("number", account) for account in accounts]
            if self._lms == "canvas":
                keys.append(("number", person.lms_id))
            is_numbered = any(value for _kind, value in keys) and (self._lms == "canvas" or self._is_worksheet)
            if not is_numbered:
                keys = [("id", fold(person.email)), ("id", fold(person.id).lstrip("0"))]
                if namesakes[_name(person.name)] == 1 and not person.email:
                    keys.append(("name", _name(person.name)))
            found = next((index[key] for key in keys if key[1] and key in index), [])
            if len(found) == 1:
                places[person.id] = found[0]
        uses = Counter(places.values())
        return {student: self._body[place] for student, place in places.items() if uses[place] == 1}

    def _keys(self, row: list[str]) -> Iterator[tuple[str, str]]:
        if self._lms == "canvas" or self._is_worksheet:
            own = row[0 if self._is_worksheet else self._columns("id")[0]]
            yield from (("number", digits) for digits in re.findall(r"\d+", own)[:1])
        yield from (("id", fold(cell)) for cell in row if re.fullmatch(r"\S+@\S+", cell.strip()))
        yield from (("id", fold(row[column]).lstrip("0")) for column in self._columns(_IDS))
        yield "name", _name(" ".join(row[column] for column in self._columns(_NAMES)))


def _name(name: str) -> str:
    """Normalise a name, so that it is the same whether the family name comes first or last."""
    return " ".join(sorted(words(name)))


def _read(path: Path, encoding: str) -> tuple[str, list[list[str]]]:
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        raise UserError(f"{path} is a workbook. Export the gradebook as CSV, which is what the LMS takes back.")
    try:
        text = content.decode(encoding)
        separator = max(",;\t", key=text.partition("\n")[0].count)
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    except (UnicodeError, LookupError) as error:
        raise UserError(
            f"{path} is not {encoding.removesuffix('-sig')} text. Export it again, or give --encoding: "
            "cp949 for Korean Excel's CSV, cp1252 for Western, utf-16 for Unicode Text."
        ) from error
    except csv.Error as error:
        raise UserError(f"{path} is not valid CSV: {error}.") from error
    rows = [row for row in rows if row]
    if len(rows) < 2:
        raise UserError(f"{path} lists nobody under a row of headings.")
    return separator, rows
