"""A two-week course that needs no build, and synthetic submissions for it."""

import io
import json
import re
import shlex
import zipfile
from collections.abc import Mapping
from pathlib import Path

from mlgrader.course.settings import Course
from mlgrader.intake import Given, Intake, Submission, collect, load, rulings

WEEK, OTHER_WEEK = "week1-sums", "week2-products"
STUB = "    raise NotImplementedError()"


def cell(kind: str, source: str, grade_id: str = "", **roles: bool) -> dict:
    metadata = {"nbgrader": {"grade_id": grade_id, "schema_version": 3, **roles}} if grade_id else {}
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": metadata, **extra}


def dump(cells: list[dict]) -> bytes:
    document = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1, ensure_ascii=False).encode()


def lesson(function: str, body: str, name: str = "", number: str = "", *, korean: bool = False) -> list[dict]:
    def text(english: str) -> str:
        return f"{function}에 관한 {len(english)}번째 설명입니다." if korean else english

    return [
        cell("markdown", text(f"# A lesson about {function}")),
        cell("code", f'student_name = "{name}"  #@param {{type:"string"}}\nstudent_id = "{number}"'),
        cell("code", "import numpy as np", "setup", locked=True),
        cell("markdown", text(f"Write `{function}`, which takes a list of numbers.")),
        cell("code", f'def {function}(xs):\n    """{text("Combine the numbers.")}"""\n{body}', function, solution=True),
        cell("code", f'check("{function}")', f"{function}-check", grade=True),
        cell("code", f'q_{function} = "?"  #@param ["?", "A", "B"]', f"q_{function}-answer", solution=True),
    ]


def work(mark: object, name: str = "", number: str = "", *, korean: bool = False) -> bytes:
    """A worked copy of the first week, which `marks` tells from every other."""
    return dump(lesson("total", f"    return sum(xs) + {mark!r}", name, number, korean=korean))


def blank(name: str = "", *, korean: bool = False) -> bytes:
    return dump(lesson("total", STUB, name, korean=korean))


def other_week(name: str = "", number: str = "") -> bytes:
    return dump(lesson("product", "    return np.prod(xs)", name, number))


def zipped(files: Mapping[str | zipfile.ZipInfo, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zipped_in(encoding: str, name: str, content: bytes) -> bytes:
    """A zip whose one entry is named in an encoding that it does not state."""
    raw = name.encode(encoding)
    return zipped({"@" * len(raw): content}).replace(b"@" * len(raw), raw)


def write(folder: Path, files: Mapping[str, bytes]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def marks(intake: Intake) -> dict[str, object]:
    """For each student, the mark of the copy that counts, or "blank", or "held"."""

    def mark(submission: Submission) -> object:
        if submission.held:
            return "held"
        code = "\n".join(each.source for path in submission.notebooks.values() for each in load(path).cells)
        return int(code.partition("sum(xs) + ")[2].split()[0]) if "sum(xs) + " in code else "blank"

    return {submission.person.id: mark(submission) for submission in intake.submissions}


def reviewed(intake: Intake) -> list[str]:
    """The files that await a person, by their paths in the download."""
    said = " ".join([*(each.held or "" for each in intake.submissions), *map(str, intake.problems)])
    return sorted(set(re.findall(r"(?:^| )/\S*?/inbox/([^:`]*?)(?:@\w+)?: ", said)))


def offered(text: str) -> list[list[str]]:
    """The arguments of each command that a message offers, after its week."""
    commands = re.findall(r"`(mlgrader [^`]*)`", text)
    return [[word for word in shlex.split(command)[3:] if word != "--student"] for command in commands]


class Desk:
    """An instructor with a course, who gets each download in a new folder."""

    def __init__(self, folder: Path, *, classic: bool = False) -> None:
        self.folder = folder
        self.downloads = 0
        solution = "    ### BEGIN SOLUTION\n    return {}(xs)\n    ### END SOLUTION"
        files = {
            "nbgrader_config.py": b"",
            f"source/{WEEK}/{WEEK}.ipynb": dump(lesson("total", solution.format("sum"))),
            f"source/{OTHER_WEEK}/{OTHER_WEEK}.ipynb": dump(lesson("product", solution.format("np.prod"))),
        }
        graders = {} if classic else {f"graders/{WEEK}/test_total.py": b""}
        self.course = Course.open(write(folder / "course", files | graders))
        self.submitted = self.course.root / "submitted"

    def download(self, files: Mapping[str, bytes]) -> Path:
        self.downloads += 1
        return write(self.folder / str(self.downloads) / "inbox", files)

    def collect(
        self, *paths: Path | Mapping[str, bytes], roster: str = "", times: str = "", week=WEEK, **given
    ) -> Intake:
        tables = {"roster": roster, "times": times}
        given |= {name: write(self.folder, {name: text.encode()}) / name for name, text in tables.items() if text}
        return collect(
            self.course, week, [p if isinstance(p, Path) else self.download(p) for p in paths], Given(**given)
        )

    def marks(self, *paths: Path | Mapping[str, bytes], roster: str = "") -> dict[str, object]:
        return marks(self.collect(*paths, roster=roster))

    def choose(self, file: str, *students: str) -> None:
        rulings.choose(self.course, WEEK, file, students)

    def ignore(self, file: str) -> None:
        rulings.ignore(self.course, WEEK, file)

    def alias(self, name: str, student: str) -> None:
        rulings.alias(self.course, name, student)

    def shelf(self) -> dict[str, bytes]:
        files = (path for path in self.submitted.rglob("*") if path.is_file())
        return {path.relative_to(self.submitted).as_posix(): path.read_bytes() for path in files}

    def keeps(self, content: bytes) -> bool:
        return any(path.read_bytes() == content for path in (self.course.state / "files").iterdir())
