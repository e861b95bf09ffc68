"""One student's scores: the stored result, the gradebook's rows and a person's marks, brought together."""

from collections.abc import Sequence

from msgspec.structs import replace

from mlgrader.course.assignment import Assignment
from mlgrader.gradebook.scores import auto_scores
from mlgrader.gradebook.structure import registered
from mlgrader.results.records import CellKey, Item, Marks, Result, Verdict, Written
from mlgrader.term.records import Part


def parts_of(assignment: Assignment, sample: Result | None) -> list[Part]:
    """The cells as the gradebook has them. Any result tells which are optional, far sooner than the graders would."""
    known = registered(assignment.course, assignment.id)
    cells = {
        (name, cell.grade_id): cell
        for name, notebook in assignment.notebooks.items()
        for cell in notebook.cells
        if cell.is_test or cell.is_manual
    }
    optional = {item.id for item in sample.items if item.optional} if sample else set()
    points = {key: cell.points for key, cell in cells.items()}
    if assignment.has_graders and not sample:
        from mlgrader.checks.graders import Graders

        graders = Graders(assignment)
        optional = {name for name, item in graders.items.items() if item.optional}
        points |= {key: graders.points(key[1]) for key, cell in cells.items() if cell.is_test}
    if known:
        graded = {(name, id): c.points for name in known for id, c in known[name].items() if c.points is not None}
        points = {key: graded[key] for key in [*cells, *graded] if key in graded}
    written = {key for key, cell in cells.items() if cell.is_manual}
    return [
        Part(*key, most, "written" if key in written else "optional" if key[1] in optional else "required")
        for key, most in points.items()
    ]


def if_recorded(stored: Result, recorded: dict[CellKey, float | None]) -> Result | None:
    """The stored result, unless the gradebook shows that nbgrader has graded since."""
    if auto_scores(stored) == recorded:
        return stored
    return Result(concerns=stored.concerns) if stored.needs_review and set(recorded.values()) <= {None} else None


def from_gradebook(recorded: dict[CellKey, float | None], parts: Sequence[Part]) -> Result:
    """Scores alone: the gradebook keeps no answers and no messages."""
    result = Result()
    for part in parts:
        score = recorded.get(part.key)
        if part.kind == "written":
            cell = Written(id=part.id, notebook=part.notebook, max_score=part.points, text="", answered=score is None)
            result.written.append(cell)
            continue
        verdict: Verdict = "grader-error" if score is None else "passed" if score >= part.points else "wrong"
        item = Item(id=part.id, notebook=part.notebook, score=score, max_score=part.points, verdict=verdict)
        result.items.append(replace(item, optional=part.kind == "optional"))
        if score is None:
            result.concerns.append(f"{part.id}: it has no score. Grade the week again")
    return result


def settled(result: Result, marks: Marks) -> Result:
    """An item that went to review is settled once a person has given it a mark."""
    open_ = {(item.notebook, item.id) for item in result.items if item.score is None}
    return with_scores(result, {key: score for key, score in marks.scores.items() if key in open_})


def with_scores(result: Result, scores: dict[CellKey, float]) -> Result:
    """The items with these scores, and without the concerns about them."""
    items = [replace(i, score=scores[i.notebook, i.id]) if (i.notebook, i.id) in scores else i for i in result.items]
    names = {id for _notebook, id in scores}
    return replace(result, items=items, concerns=[c for c in result.concerns if c.partition(":")[0] not in names])
