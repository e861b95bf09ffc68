"""Filling marks into the instructor's own export from Canvas or Moodle, and leaving the rest as it is."""

import re
from collections import defaultdict
from pathlib import Path

from mlgrader.errors import UserError
from mlgrader.intake.names import week_spellings
from mlgrader.integrations.lms import Lms, LmsFile, mark_for
from mlgrader.integrations.sheets import as_text, csv_text
from mlgrader.pages.labels import few, points
from mlgrader.people.names import fold, resembles, same_name, words
from mlgrader.people.roster import Member, members_in
from mlgrader.people.tables import Table, number_in, read_table
from mlgrader.records.overview import WeekStandings
from mlgrader.records.store import open_store

_NO_MARK = ("", "-", "–", "n/a")
_OTHER_ITEM = re.compile(r"\b(total|attendance|participation|feedback)\b|합계|총점|출석|출결", re.IGNORECASE)
_NO = ("no", "아니오", "아니요")


class LmsTemplate(LmsFile):
    def __init__(self, lms: Lms, path: Path, encoding: str, *, overwrite: bool) -> None:
        super().__init__()
        self._lms, self._name, self._encoding, self._overwrite = lms, path.name, encoding, overwrite
        self._table = table = read_table(path, "template", encoding, "--encoding")
        self._filled: dict[int, str] = {}
        if long := [line for line, row in table.rows.items() if any(row[len(table.headings) :])]:
            raise table.error(f"has more cells in row {long[0]} than it has headings.")
        if lms == "canvas" and "lms_id" not in table.columns:
            raise table.error("has no columns Student and ID. Give Canvas's export as it came.")
        self._is_worksheet = lms == "moodle" and _read_as_worksheet(table)
        self._members = members_in(table)

    def fill(self, week: WeekStandings, heading: str) -> None:
        table, column = self._table, self._chosen(heading) if heading else self._found(week)
        if self._filled.setdefault(column, week.id) != week.id:
            raise UserError(f"'{table.headings[column]}' fits several weeks. Export one WEEK at a time.")
        stated, out_of = self._maximum(column), week.rules.out_of
        most = number_in(stated) or out_of
        scaled = f"scaled from {points(out_of)} to {stated}" if most != out_of else f"out of {points(out_of)}"
        self.notes.append(f"{week.id} is in the column '{table.headings[column]}', {scaled}.")
        lines, said = self._match(week), defaultdict(list)
        with open_store(week.week.assignment.course) as store:
            ours = {student: store.exported(week.id, student) for student in lines}
        for each in week.students:
            student, mark = each.person.id, mark_for(self._lms, each)
            if isinstance(mark, int | float):
                mark = mark * most / (out_of or most or 1)
                if self._is_worksheet and mark > most:
                    mark = most
                    said[f"Moodle takes no mark above {stated}, so that is written for"].append(student)
                mark = points(mark).replace(".", "," if re.search(r",\d\d?$", stated) else ".")
            if mark is not None and student not in lines:
                self.problems.append(f"{week.id}: {student} has a mark, but no one row of {self._name}.")
            for line in lines.get(student, ()):
                old = table.rows[line][column].strip()
                if mark is None and fold(old) not in _NO_MARK:
                    said["The LMS's mark stays, since there is none here, for"].append(student)
                elif mark is not None and self._may_write(week.id, student, line, old, mark, ours[student]):
                    table.rows[line][column] = mark
                    self.written.append((week.id, student, mark))
        self.notes += [f"{week.id}: {text} {few(ids)}." for text, ids in said.items()]

    def content(self) -> bytes:
        table = self._table
        for row in table.rows.values():
            for column in (table.columns[name] for name in ("name", "first", "last") if name in table.columns):
                row[column] = as_text(row[column])
        rows = [table.headings, *(row[: len(table.headings)] for row in table.rows.values())]
        separator = "," if self._lms == "canvas" and table.separator not in ",;" else table.separator
        return csv_text(rows, separator).encode(self._encoding)

    def _may_write(self, week: str, student: str, line: int, old: str, mark: str, ours: list[str]) -> bool:
        """A mark in the LMS is replaced only if an earlier export wrote it, or on request."""
        if fold(old) not in _NO_MARK and not self._overwrite and not any(_is_same(old, each) for each in [mark, *ours]):
            ways = "It stays; --overwrite replaces it."
            self.problems.append(f"{week}: {student} has {mark} here, but {old} in {self._name}. {ways}")
            return False
        if fold(self._table.value(line, "changeable")) in _NO and not _is_same(old, mark):
            self.problems.append(f"{week}: {student}'s grade is locked in Moodle, which will skip it. Unlock it.")
        return True

    def _chosen(self, heading: str) -> int:
        same = [n for n, each in enumerate(self._table.headings) if fold(each) == fold(heading)]
        starting = [n for n, each in enumerate(self._table.headings) if fold(each).startswith(fold(heading))]
        return self._only(same or starting, f"'{heading}'")

    def _found(self, week: WeekStandings) -> int:
        table = self._table
        if self._is_worksheet:
            return self._only([table.columns["grade"]] if "grade" in table.columns else [], "the grade")
        whole, *numbered = week_spellings(week.id)
        title = [r"[\W_]*".join(words(title))] if words(title := week.rules.outline.title) else []
        # Canvas ends an assignment's heading with its number. Its other columns are totals.
        open_ = {n: h for n, h in enumerate(table.headings) if self._lms == "moodle" or re.search(r"\(\d+\)\s*$", h)}
        open_ = {n: heading for n, heading in open_.items() if not _OTHER_ITEM.search(heading)}
        spellings = (re.compile(rf"\b{each}\b", re.IGNORECASE) for each in [whole, *title, *numbered])
        fits = ([n for n, heading in open_.items() if each.search(heading)] for each in spellings)
        return self._only(next(filter(None, fits), []), week.id)

    def _only(self, columns: list[int], wanted: str) -> int:
        if len(columns) == 1:
            return columns[0]
        headings = self._table.headings
        listed = "; ".join(headings[n] for n in columns or range(len(headings)))
        raise self._table.error(
            f"has {'several columns' if columns else 'no column'} for {wanted}. "
            f"Export one WEEK, and name its column with --column: {listed}."
        )

    def _maximum(self, column: int) -> str:
        """Return the maximum as the file writes it. Moodle's gradebook states none."""
        table = self._table
        if self._is_worksheet:
            stated = [*table.rows[min(self._members)], ""][table.columns.get("maximum", column + 1)].strip()
            if not number_in(stated) and (stated or "maximum" not in table.columns):
                raise table.error(f"has '{stated}' as its maximum. In Moodle, grade the assignment by points.")
            return stated
        others = (row[column].strip() for line, row in table.rows.items() if not table.value(line, "lms_id"))
        return next(filter(number_in, others), "") if self._lms == "canvas" else ""

    def _match(self, week: WeekStandings) -> dict[str, list[int]]:
        """Find each student's row. A group that no roster explains has all the rows with its name."""
        people = week.week.term.directory_of(week.id)
        senders: dict[str, list[tuple[str, str]]] = defaultdict(list)
        groups: dict[str, set[str]] = defaultdict(set)
        for each in week.students:
            claims = each.attempt.claims if each.attempt and not each.attempt.partners else []
            for claim in (claim for claim in claims if claim.by == "moodle" == self._lms):
                senders[claim.account].append((each.person.id, "" if claim.is_anonymous else claim.name))
                groups[fold(claim.name)].add(each.person.id)
        ids = {each.person.id for each in week.students if each.status != "missing" or people.listed}
        lines: dict[str, list[int]] = defaultdict(list)
        by_group: dict[str, list[int]] = defaultdict(list)
        for line, row in self._members.items():
            fits = people.of_row(row)
            numbered = {id for id, name in senders.get(row.participant, ()) if _is_sender(name, row)}
            if len(fits := (fits & numbered if fits & ids and numbered else numbered or fits)) == 1:
                lines[min(fits)].append(line)
            if min(fits, default="") not in ids and len(group := groups.get(fold(row.group), set())) == 1:
                by_group[min(group)].append(line)
        taken = {line for own in by_group.values() for line in own}
        return {id: own for id, own in lines.items() if len(own) == 1 and own[0] not in taken} | by_group


def _is_sender(name: str, row: Member) -> bool:
    """Moodle's number may be a group's, or another assignment's, so the name must agree unless it is hidden."""
    return same_name(name, row.name) if name and row.name else not row.group and resembles(name, row.name)


def _read_as_worksheet(table: Table) -> bool:
    """In any language, a grading worksheet starts each row as in "Participant 73", and goes on with the name."""
    starts = {match and match[1] for row in table.rows.values() for match in [re.fullmatch(r"(\D{3,})\d+", row[0])]}
    if "participant" not in table.columns and len(starts) == 1 and None not in starts:
        if table.columns.keys() & {"name", "first", "last"}:
            return False
        table.columns = {name: place for name, place in table.columns.items() if place} | {"participant": 0}
        table.columns |= {"name": 1} if len({row[1] for row in table.rows.values()}) == len(table.rows) else {}
    return "participant" in table.columns


def _is_same(old: str, mark: str) -> bool:
    """An LMS shows a mark rounded, usually to two decimals."""
    one, other = number_in(old), number_in(mark)
    return fold(old) == fold(mark) if one is None or other is None else abs(one - other) < 0.0051
