"""The part of a course that goes to Gradescope: what grading one week needs, in nbgrader's default layout."""

import pickle
import re
from pathlib import Path

from traitlets.config import Config

from mlgrader.course.catalogue import course_catalogues
from mlgrader.course.files import LITTER, files_in
from mlgrader.course.settings import CONFIG_FILE, Course
from mlgrader.errors import UserError
from mlgrader.questions.assignment import Assignment

_SECTIONS = (
    "MLGrader ClearSolutions ClearHiddenTests ClearMarkScheme LockCells IgnorePattern InstantiateTests "
    "Execute ExecutePreprocessor NotebookClient"
)
_OPTIONS = {"CourseDirectory": "ignore", "Autograde": "exclude_overwriting", "GenerateAssignment": "preprocessors"}


def course_files(assignment: Assignment) -> dict[str, bytes]:
    """Read this week's files: no other week, nobody's work, and no hidden file that students do not get, as `.env`."""
    course = assignment.course
    source = files_in(assignment.folder, LITTER, links=True)
    given = (name for name in source if "/." not in f"/{name}" or name in assignment.data_files)
    paths = {f"source/{assignment.id}/{name}": source[name] for name in given}
    paths |= {name: path for name, path in assignment.grader_files.items() if "/." not in name}
    paths |= course.autotest_templates | course_catalogues(course, assignment.id)
    config = _config(course)
    for part in ("header", "footer"):
        if name := course.option(part, "", "IncludeHeaderFooter"):
            config.IncludeHeaderFooter[part] = f"{part}.ipynb"
            paths[f"{part}.ipynb"] = course.root / name
    files = {name: path.read_bytes() for name, path in paths.items()} | {CONFIG_FILE: _as_file(config)}
    return {f"course/{name}": content for name, content in (files | _modules(course, files)).items()}


def _config(course: Course) -> Config:
    """Select the settings that can change a score. The others name this machine's folders, and may hold passwords."""
    steps = course.option("preprocessors", [], "GenerateAssignment")
    own = [getattr(step, "__name__", str(step)).rpartition(".")[2] for step in steps]
    config = Config({name: dict(course.config[name]) for name in [*_SECTIONS.split(), *own] if name in course.config})
    for section, name in _OPTIONS.items():
        if name in course.config[section]:
            config[section][name] = course.config[section][name]
    return config


def _as_file(config: Config) -> bytes:
    """A setting may be a class, or a recipe such as `append`, and only a pickle keeps those."""
    try:
        return f"import pickle\n\nget_config().merge(pickle.loads({pickle.dumps(config, 0)!r}))\n".encode()
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise UserError(
            f"A class is defined in {CONFIG_FILE} itself ({error}). Move it to a module of its own."
        ) from error


def _modules(course: Course, files: dict[str, bytes]) -> dict[str, bytes]:
    """Read those of the course's own Python modules that the graders or the settings name, directly or not."""
    unused: list[Path] = [path for path in course.root.glob("*.py") if path.name != CONFIG_FILE]
    found: dict[str, bytes] = {}
    texts = [content for name, content in files.items() if name.endswith(".py")]
    for text in texts:
        for path in [path for path in unused if re.search(re.escape(path.stem.encode()) + rb"\b", text)]:
            unused.remove(path)
            found[path.name] = path.read_bytes()
            texts.append(found[path.name])
    return found
