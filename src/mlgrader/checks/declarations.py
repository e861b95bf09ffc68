"""What a grader file declares: an exercise with its mistakes and other right answers, or a quiz."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

from mlgrader.language import _

Implementation = TypeVar("Implementation", bound=Callable[..., Any])
SHORTCUT = "library-shortcut"
INPUT_CHANGED = "input-changed"


@dataclass(eq=False)
class Exercise:
    name: str
    _: KW_ONLY
    examples: Sequence[str] = ()
    curves: Sequence[str] = ()
    optional: bool = False
    helpers: Sequence[str] = ()
    shortcuts: Sequence[str] = ()
    in_place: bool = False
    messages: dict[str, str] = field(default_factory=dict, init=False)
    mistakes: list[tuple[str, Callable[..., Any]]] = field(default_factory=list, init=False)
    right_answers: list[Callable[..., Any]] = field(default_factory=list, init=False)

    def mistake(self, id: str, message: str = "") -> Callable[[Implementation], Implementation]:
        """Declare a wrong implementation. It names the mistake of a student whose results are the same."""
        if message:
            self.messages.setdefault(id, message)
        elif id not in (*self.messages, SHORTCUT, INPUT_CHANGED):
            raise ValueError(f"the mistake {id} needs a message")

        def declare(function: Implementation) -> Implementation:
            self.mistakes.append((id, function))
            return function

        return declare

    def right(self, function: Implementation) -> Implementation:
        """Declare another right answer, which the audit proves to get full marks."""
        self.right_answers.append(function)
        return function


def mistake_message(exercise: Exercise, mistake: str) -> str:
    if mistake in exercise.messages:
        return _(exercise.messages[mistake])
    return {
        SHORTCUT: _("Your function calls a library's own version of this exercise. Here, write it yourself."),
        INPUT_CHANGED: _(
            "Your function changes an argument that it was given, so its caller's data is damaged. "
            "Look for `-=`, `/=`, `.sort()` or an assignment to a part of it, and work on a copy."
        ),
    }[mistake]


@dataclass(eq=False)
class Quiz:
    name: str
    _: KW_ONLY
    key: str
    why: dict[str, str]
    points: float = 1
    optional: bool = False

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or self.key not in self.why:
            raise ValueError(f"the quiz {self.name} needs a variable's name, and a key among its options")
