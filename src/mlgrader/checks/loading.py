"""Slips in grader files, told with their line and their cure."""

import ast
import traceback
from collections.abc import Iterator
from pathlib import Path

import pytest

from mlgrader.checks.declarations import INPUT_CHANGED, SHORTCUT, Exercise
from mlgrader.course.places import place_in


def place(path: Path, line: int | None = None) -> str:
    """Name a file in `graders/<week>/` by its path in the course, with the line if one is given."""
    root = next((folder.parent for folder in path.parents if folder.name == "graders"), path.parent)
    return place_in(root, path, line)


def why_not_loaded(error: BaseException, path: Path) -> str:
    """Say where and why a grader file failed to load, unwrapping the errors that pytest wraps in its own."""
    while type(error).__module__.startswith(("_pytest", "pytest")) and error.__cause__:
        error = error.__cause__
    if isinstance(error, SyntaxError):
        where = place(Path(error.filename or path), error.lineno)
        return f"{where}: {type(error).__name__}: {error.msg}, at `{(error.text or '').strip()}`. Mend that line."
    frames = [each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename).parent == path.parent]
    where = place(Path(frames[-1].filename), frames[-1].lineno) if frames else place(path)
    cure = "Mend that line, or install the package" if isinstance(error, ModuleNotFoundError) else "Mend that line"
    return f"{where}: {type(error).__name__}: {str(error).rstrip('.')}. {cure}."


def slips_in(path: Path, exercise: Exercise, items: list[pytest.Item]) -> Iterator[str]:
    """Yield the slips that pytest would pass over in silence, or would meet only on some student's answer."""
    for field in ("examples", "curves", "helpers", "shortcuts"):
        if isinstance(getattr(exercise, field), str):
            yield f'{place(path)}: {field} must be a list. Write {field}=["..."].'
    for item in (item for item in items if isinstance(item, pytest.Function)):
        info = item._fixtureinfo
        for name in sorted({*info.names_closure} - {*info.name2fixturedefs, "request"}):
            yield (
                f"{place_of(item)}: {item.originalname} asks for the fixture {name}, which does not exist. "
                "Use student, reference or rng, or define it with @pytest.fixture."
            )
    tree = ast.parse(path.read_bytes())
    yield from _lost_checks(path, tree)
    known = [*exercise.messages, SHORTCUT, INPUT_CHANGED]
    for node in _named_mistakes(tree):
        if node.value not in known:
            yield (
                f"{place(path, node.lineno)}: the mistake {node.value!r} is not declared. Declare it with "
                f"@exercise.mistake(id, message), or use one of: {', '.join(known)}."
            )


def place_of(item: pytest.Item) -> str:
    return place(item.path, (item.location[1] or 0) + 1)


def _lost_checks(path: Path, tree: ast.Module) -> Iterator[str]:
    seen = set()
    for node in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        marks = [ast.unparse(each) for each in node.decorator_list]
        where = f"{place(path, node.lineno)}: {node.name}"
        if not node.name.startswith("test") and any("mark.points" in mark for mark in marks):
            yield f"{where} has points, but would never run. Start its name with test_."
        elif node.name in seen and (marks or node.name.startswith("test")):
            yield f"{where} hides an earlier function of that name. Give each its own name."
        seen.add(node.name)


def _named_mistakes(tree: ast.Module) -> Iterator[ast.Constant]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id="expect"), args=args, keywords=keywords):
                named = [*args[2:], *(keyword.value for keyword in keywords if keyword.arg == "mistake")]
                yield from (each for each in named if isinstance(each, ast.Constant) and each.value)
