"""What a file is, by its content."""

import contextlib
import json
import re
from collections.abc import Iterable
from enum import StrEnum

import msgspec
from msgspec.structs import replace

from mlgrader.course.notebook import UnreadableError, parse_notebook
from mlgrader.intake.handouts import Handouts
from mlgrader.intake.names import suffix
from mlgrader.intake.scripts import is_export, is_script, parse_export
from mlgrader.people.names import tidy

HEAD_BYTES = 4096

_DOCUMENTS = {".doc", ".docx", ".gdoc", ".htm", ".html", ".hwp", ".hwpx", ".pdf", ".url", ".webloc"}
_OTHER_ARCHIVES = {".7z", ".alz", ".egg", ".rar", ".tar", ".tgz"}
_NOTEBOOK_START = re.compile(rb'\W{0,64}"(cells|nbformat|metadata"\s*:.*"(kernelspec|colab|cells))"', re.DOTALL)
_TYPED = re.compile(
    r"""^[ \t]*(student_name|student_id|NAME)[ \t]*=[ \t]*"""
    r"""(?:"(?:"")?([^"\n]*)"|'(?:'')?([^'\n]*)'|[“‘]([^”’\n]*)[”’]|(\w[\w ]*+)(?=#|$))""",
    re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"\W*|none|(your|student)[ _](full )?(name|id)( here)?|이름|학번", re.IGNORECASE)


class Kind(StrEnum):
    NOTEBOOK = "notebook"
    EXPORT = "export"
    SCRIPT = "script"
    """Python that holds the answers but was not exported. Beside a notebook, it is that notebook's helper."""
    OTHER_WEEK = "other-week"
    UNKNOWN = "unknown"
    DAMAGED = "damaged"
    REFUSED = "refused"
    DOCUMENT = "document"
    OTHER = "other"


class Reading(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a file is. `stem` is the source notebook that it is, or is named for; `cause` is why it cannot be graded."""

    kind: Kind
    stem: str = ""
    cause: str = ""
    typed_name: str = ""
    typed_id: str = ""
    is_python: bool = False

    @property
    def is_gradable(self) -> bool:
        return self.kind in (Kind.NOTEBOOK, Kind.EXPORT, Kind.SCRIPT)

    @property
    def is_attempt(self) -> bool:
        """Whether someone meant the file as their notebook."""
        return self.kind not in (Kind.REFUSED, Kind.DOCUMENT, Kind.OTHER)

    @property
    def typed(self) -> str:
        return self.typed_name or self.typed_id


def may_be_notebook(name: str, head: bytes) -> bool:
    return _promises_notebook(name) or is_script(name, head) or bool(_NOTEBOOK_START.match(head))


def by_name(name: str, handouts: Handouts, refusal: str = "") -> Reading:
    """Classify a file by its name, when its content is no notebook or was not read."""
    if name in handouts.given_files:
        return Reading(Kind.OTHER, cause="is one of the assignment's own files")
    if suffix(name) in _OTHER_ARCHIVES or name.lower().endswith(".tar.gz"):
        return Reading(Kind.DAMAGED, cause="is an archive other than a zip, and was not unpacked")
    if refusal and (_promises_notebook(name) or suffix(name) == ".zip") and "/" not in name:
        return Reading(Kind.DAMAGED, max((s for s in handouts.own if s in name), key=len, default=""), refusal)
    if refusal:
        return Reading(Kind.REFUSED, cause=refusal)
    return Reading(Kind.DOCUMENT if suffix(name) in _DOCUMENTS else Kind.OTHER, cause="is not a notebook")


def read(name: str, content: bytes, handouts: Handouts) -> Reading:
    script = is_script(name, content)
    plain_script = script and not is_export(content)
    try:
        notebook = parse_export(content) if script else parse_notebook(content)
    except UnreadableError as error:
        if plain_script:
            return by_name(name, handouts)
        damaged = by_name(name if _promises_notebook(name) else f"{name}.ipynb", handouts, str(error))
        typed_name, typed_id = _typed(_lines_left(content))
        return replace(damaged, typed_name=typed_name, typed_id=typed_id)
    handout = handouts.identify(notebook, name)
    typed = _typed(cell.source for cell in notebook.cells if cell.kind == "code")
    if handout and handout.week == handouts.week:
        kind = Kind.SCRIPT if plain_script else Kind.EXPORT if script else Kind.NOTEBOOK
        return Reading(kind, handout.stem, "", *typed, is_python=script)
    if plain_script:
        return by_name(name, handouts)
    if handout:
        return Reading(
            Kind.OTHER_WEEK, "", f"is a notebook of {handout.week}, not of {handouts.week}", *typed, is_python=script
        )
    return Reading(
        Kind.UNKNOWN, "", f"is a notebook, but does not look like one of {handouts.week}", *typed, is_python=script
    )


def _promises_notebook(name: str) -> bool:
    return ".ipynb" in name.lower() and suffix(name) not in _DOCUMENTS


def _lines_left(content: bytes) -> Iterable[str]:
    """Yield the strings near the start of a damaged notebook, which may still say whose it is."""
    for string in re.findall(rb'"(?:student_|NAME)(?:[^"\\\n]|\\.){0,500}"', content[: 2**18]):
        with contextlib.suppress(ValueError):
            yield json.loads(string)


def _typed(code: Iterable[str]) -> tuple[str, str]:
    """Return the name and the id that the student typed. An empty assignment further down does not undo them."""
    typed = {}
    for source in code:
        if "student_" in source or "NAME" in source:
            for variable, *forms in _TYPED.findall(source):
                value = " ".join(tidy("".join(forms)[:200]).split())
                if not _PLACEHOLDER.fullmatch(value):
                    typed[variable] = value
    return typed.get("student_name") or typed.get("NAME", ""), typed.get("student_id", "")
