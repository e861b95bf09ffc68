"""Whether a failure may come from the grading machine and not from the student. Such a failure goes to a person."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence

from mlgrader.course.notebook import Cell, joined_text
from mlgrader.course.program import with_prerequisites
from mlgrader.course.statements import Statement
from mlgrader.questions.question import Work
from mlgrader.sandbox.wire.messages import Failure, Lacked
from mlgrader.sandbox.wire.versions import is_newer_syntax

CAUSES: dict[Lacked, str] = {
    "package": "it needs a package that is not installed",
    "network": "it needs the network",
    "file": "it needs a file outside its folder",
    "version": "it needs another version of Python or of a library",
    "resources": "this machine ran out of disk space, files or threads",
    "import": "it reached the time limit while importing a package; raise the limit, and grade again",
    "load": "this machine was too busy to run it in time; grade again",
    "memory": "other cells had used up the memory before it ran",
}
_SAME_ANYWHERE = ("NameError", "UnboundLocalError", "NotImplementedError", "SyntaxError", "IndentationError")


class Machine:
    """Weighs one notebook's failures."""

    def __init__(self, work: Work) -> None:
        self._is_from_elsewhere = _is_from_elsewhere(work)
        self._stumbles: dict[str, Failure] = {}

    def note(self, failure: Failure, names: Iterable[str]) -> None:
        """Remember the names that a failure left undefined."""
        self._stumbles |= dict.fromkeys(names, self._root(failure))

    def lacked(self, failure: Failure, name: str = "", *, hidden: bool = False) -> str | None:
        """Say what the error itself shows to be lacking. After `hidden` inputs its words could leak them."""
        root = self._root(failure, name)
        cause = CAUSES.get(root.lacked)
        return cause and (cause if hidden and root is failure else _with_error(cause, root))

    def unlike_the_students(self, failure: Failure | None, passed_there: bool | None, name: str = "") -> str | None:
        """Weigh a visible check that fails here, by an error or else by its value. It takes two of three signs."""
        root = failure and self._root(failure, name)
        if passed_there is False or (root and (root.kind != "error" or root.type_name in _SAME_ANYWHERE)):
            return None
        if sum([bool(root and root.lacked == "name"), bool(passed_there), self._is_from_elsewhere]) < 2:
            return None
        shown = "it fails here, but the saved outputs show it working. Versions may differ, or it was edited since"
        return _with_error(shown if passed_there else "it may need another version of Python or of a library", root)

    def _root(self, failure: Failure, name: str = "") -> Failure:
        return self._stumbles.get(name if failure.kind == "missing" else failure.unknown_name, failure)


def unseen_lack(wanted: Sequence[Statement], everything: Sequence[Statement], missing: Iterable[str]) -> str | None:
    """Find what the wanted statements depend on that raised no error: a guarded import, or a newer Python's syntax."""
    packages = sorted(set(missing))
    if not packages and not any(statement.error for statement in everything):
        return None
    for statement in with_prerequisites(wanted, everything):
        if is_newer_syntax(statement.error):
            return f"{CAUSES['version']} ({' '.join(statement.error.split())})"
        for package in packages:
            if re.search(rf"\b(?:import|from|import_module|find_spec)\b.*\b{re.escape(package)}\b", statement.source):
                return f"{CAUSES['package']} ({package[:100]})"
    return None


def saved_check(cells: Sequence[Cell], name: str) -> tuple[bool | None, str]:
    """Return whether a question's self-check last passed in the student's own kernel, and the rest of its line."""
    outputs = (output for cell in cells for output in cell.outputs if isinstance(output, dict))
    said = re.findall(rf"(?m)^([✅❌⬜]) {name}: (.*)", "\n".join(joined_text(each.get("text")) for each in outputs))
    return (said[-1][0] == "✅", said[-1][1]) if said else (None, "")


def saved_run(cells: Sequence[Cell], source: str) -> bool | None:
    """Return whether the cell with this text ran without an error in the student's own kernel, if it ran."""
    cell = next((cell for cell in cells if cell.was_run and cell.source.strip() == source.strip()), None)
    if not cell:
        return None
    return not any(isinstance(each, dict) and each.get("output_type") == "error" for each in cell.outputs)


def _is_from_elsewhere(work: Work) -> bool:
    """Whether the notebook was saved by Colab, or by another Python than this one."""
    version = _python_of(work.metadata)
    is_here = version in ("", _python_of(work.source.notebooks[work.name].metadata), "{}.{}".format(*sys.version_info))
    return "colab" in work.metadata or not is_here


def _python_of(metadata: Mapping[str, object]) -> str:
    match metadata:
        case {"language_info": {"version": str(version)}}:
            return ".".join(version.split(".")[:2])
    return ""


def _with_error(cause: str, failure: Failure | None) -> str:
    if not failure or failure.kind != "error":
        return cause
    return f"{cause} ({failure.type_name}: {failure.message[:200]})"
