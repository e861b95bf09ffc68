"""A course's folders and settings, read from `nbgrader_config.py` without importing nbgrader, which takes seconds."""

import contextlib
import glob
import os
import re
import sqlite3
import stat
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import Config, LazyConfigValue, PyFileConfigLoader

from mlgrader.errors import UserError

CONFIG_FILE = "nbgrader_config.py"
MEMBERS = "members"
"""The folder of a study group's repository that its members write to."""
_ANY_NAME = "\x01"
Language = Literal["en", "ko"]
Step = Literal["source", "release", "submitted", "autograded", "feedback"]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `c.MLGrader` section; docs/settings.md explains each field."""

    language: Language = "en"
    seconds: Annotated[float, msgspec.Meta(gt=0)] = 5
    memory_mb: Annotated[int, msgspec.Meta(gt=0)] = 2048
    readable: tuple[str, ...] = ()
    trust: bool = False


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config
    settings: Settings
    opened_at: Path
    """The folder of its configuration, which may set another root."""

    @classmethod
    def open(cls, folder: Path) -> "Course":
        folder = folder.resolve()
        if not (folder / CONFIG_FILE).is_file() and not (folder / "source").is_dir():
            raise UserError(
                f"{folder} is not a course: it has no {CONFIG_FILE} and no source folder. "
                "Go to the course's folder, give --course DIR, or make a course with `mlgrader init DIR`."
            )
        config = Config()
        for place in [*map(Path, reversed(jupyter_config_path())), folder]:
            if (place / CONFIG_FILE).is_file():
                config.merge(_load(place / CONFIG_FILE, folder))
        _follow_older_names(config)
        course = cls.configured(folder / config.CourseDirectory.get("root", ""), config)
        return replace(course, opened_at=folder)

    @classmethod
    def configured(cls, root: Path, config: Config) -> "Course":
        if misspelt := [name for name in config if name != "MLGrader" and re.fullmatch("(?i)ml_?grader?", name)]:
            raise UserError(f"{CONFIG_FILE} sets c.{misspelt[0]}, which nothing reads. Write c.MLGrader.")
        try:
            section = {name: _resolve(value, []) for name, value in config.MLGrader.items()}
            return cls(root.resolve(), config, msgspec.convert(section, Settings), root)
        except msgspec.ValidationError as error:
            raise UserError(f"A c.MLGrader setting in {CONFIG_FILE} is wrong: {error}") from error

    def option(self, name: str, default: Any, *sections: str) -> Any:
        """An nbgrader option, from the first section that sets it."""
        for section in sections or ("CourseDirectory",):
            if name in self.config[section]:
                value = _resolve(self.config[section][name], default)
                if isinstance(default, str | list) and isinstance(default, str) != isinstance(value, str):
                    form = "text in quotes, with commas between several" if isinstance(default, str) else "a list"
                    raise UserError(f"c.{section}.{name} in {CONFIG_FILE} must be {form}.")
                return value
        return default

    @property
    def ignored(self) -> list[str]:
        return list(self.option("ignore", [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]))

    @property
    def excluded(self) -> list[str]:
        """The ids of those who are no students."""
        return [name.strip() for name in self.option("student_id_exclude", "").split(",")]

    @property
    def readable(self) -> list[Path]:
        """What student code may read outside its folder."""
        return [self.root / path for path in self.settings.readable]

    @property
    def autotest_templates(self) -> dict[str, Path]:
        """nbgrader's file for all assignments, if there is one."""
        return {path.name: path for path in self.root.glob("autotests.yml")}

    @property
    def solution_markers(self) -> list[str]:
        return [
            self.option(f"{side}_solution_delimeter", f"{side.upper()} SOLUTION", "ClearSolutions")
            for side in ("begin", "end")
        ]

    @property
    def text_stub(self) -> str:
        return str(self.option("text_stub", "YOUR ANSWER HERE", "ClearSolutions"))

    @property
    def state(self) -> Path:
        """Where mlgrader keeps what nbgrader has no place for."""
        return self.root / ".mlgrader"

    def graders(self, assignment: str) -> Path:
        return self.root / "graders" / assignment

    def folder(self, step: Step, assignment: str, student: str = ".") -> Path:
        structure = self.option("directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}")
        name = self.option(f"{step}_directory", step)
        relative = structure.format(nbgrader_step=name, student_id=student, assignment_id=assignment)
        return Path(os.path.normpath(self.root / relative))

    def assignments(self) -> list[str]:
        found = _names_at(self.folder("source", _ANY_NAME))
        return [name for name in found if self.source_notebooks(name)]

    def source_notebooks(self, assignment: str) -> list[Path]:
        """As for nbgrader, a hidden file such as macOS's `._week.ipynb` is none."""
        return sorted(self.folder("source", assignment).glob("[!.]*.ipynb"))

    def students(self, assignment: str) -> list[str]:
        """Those with a folder for the assignment in `submitted/`."""
        excluded = self.excluded
        return [name for name in _names_at(self.folder("submitted", assignment, _ANY_NAME)) if name not in excluded]

    def find(self, week: str) -> str:
        """Return the assignment with this id, or the only one that starts with it."""
        known = self.assignments()
        week = week.rstrip("/")
        matches = [week] if week in known else [name for name in known if is_short_for(week, name)]
        if len(matches) > 1:
            raise UserError(f"'{week}' fits several assignments: {', '.join(matches)}.")
        if not matches:
            raise UserError(f"No assignment is called '{week}'. This course has: {', '.join(known) or 'none'}.")
        return matches[0]

    def find_all(self, weeks: Sequence[str]) -> list[str]:
        """These assignments, or with none given, all of them."""
        if chosen := [self.find(week) for week in weeks] or self.assignments():
            return chosen
        raise UserError(f"The course has no assignment: no notebook is in {self.folder('source', '<assignment>')}.")

    def keep_from_students(self, path: Path, assignment: str = ".") -> None:
        """Refuse to write a file where nbgrader would hand it out."""
        if any(path.resolve().is_relative_to(self.folder(step, assignment)) for step in ("source", "release")):
            raise UserError(f"{path} is among the files that students get. Write it somewhere else.")

    def share_with_group(self) -> None:
        """Under nbgrader's `groupshared`, make all that this process writes from now on writable by the group."""
        if self.option("groupshared", False):
            os.umask(os.umask(0) & ~stat.S_IRWXG)
            for folder in (self.state, *(self.folder(step, ".") for step in get_args(Step)[1:])):
                with contextlib.suppress(PermissionError):  # It is another instructor's, who has shared it.
                    folder.mkdir(parents=True, exist_ok=True)
                    folder.chmod(folder.stat().st_mode | stat.S_ISGID | stat.S_IRWXG)

    def database(self, path: Path) -> Path:
        """Create an empty database file if there is none. SQLite itself would never let the group write to it."""
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        return path

    def as_working_folder(self) -> contextlib.AbstractContextManager[None]:
        """Enter the course's folder, for the course's own plugins and preprocessors, which may rely on that."""
        return _working_in(self.root)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer of the course's folders. SQLite's lock works everywhere, and ends with the process."""
        with contextlib.closing(sqlite3.connect(self.database(self.state / "lock"), timeout=2)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.DatabaseError as error:
                if not isinstance(error, sqlite3.OperationalError):
                    raise UserError(f"{self.state / 'lock'} is damaged. It holds no data: delete it.") from error
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise OSError(f"{self.state} cannot be written: {error}") from error
                raise UserError("Another mlgrader run is writing to this course. Run again when it ends.") from error
            yield


def is_short_for(start: str, assignment: str) -> bool:
    """Whether an assignment's id starts so. A number is never cut: `week1` does not stand for `week10`."""
    return assignment.startswith(start) and not (start[-1:].isdigit() and assignment[len(start) :][:1].isdigit())


def _follow_older_names(config: Config) -> None:
    """Move the settings that nbgrader still accepts under earlier names to where they are read."""
    for section in ("NbGraderConfig", "BasicConfig", "BaseNbGraderApp", "BaseApp"):
        config.NbGrader.merge(config[section])
    for name in ("db_url", "ignore", "course_id", "directory_structure", *(f"{s}_directory" for s in get_args(Step))):
        if name in config.NbGrader:
            config.CourseDirectory[name] = config.NbGrader[name]
    for section, old, new in (("NbGrader", "course_directory", "root"), ("Exchange", "course_id", "course_id")):
        if old in config[section]:
            config.CourseDirectory[new] = config[section][old]


@contextlib.contextmanager
def _working_in(folder: Path) -> Iterator[None]:
    """As for nbgrader's commands, paths and a course's own plugins are found from its folder."""
    sys.path.append(str(folder))
    try:
        with contextlib.chdir(folder):
            yield
    finally:
        sys.path.remove(str(folder))


def _load(path: Path, folder: Path) -> Config:
    try:
        with _working_in(folder):
            return PyFileConfigLoader(path.name, str(path.parent)).load_config()
    except Exception as error:
        raise UserError(f"{path} could not be read: {type(error).__name__}: {error}") from error


def _resolve(value: Any, default: Any) -> Any:
    """`c.Section.option.append(...)` leaves a recipe in place of a value."""
    return value.get_value(default) if isinstance(value, LazyConfigValue) else value


def _names_at(template: Path) -> list[str]:
    """The names that make the template an existing folder when they stand in place of `_ANY_NAME`."""
    pattern = re.compile("(.+)".join(map(re.escape, str(template).split(_ANY_NAME))))
    paths = glob.glob(glob.escape(str(template)).replace(_ANY_NAME, "*"))
    return sorted(match[1] for path in paths if os.path.isdir(path) and (match := pattern.fullmatch(path)))
