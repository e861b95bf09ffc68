"""Small classic assignments, written in a line or two."""

from support import Notebook, cell, configure


def answer(name, solution):
    return cell(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", grade_id=f"{name}-answer", solution=True)


def check(name, source, points=1):
    return cell(source, grade_id=name, grade=True, locked=True, points=points)


def exercise(name, solution, test, points=1):
    return [answer(name, solution), check(name, test, points)]


def skipped(source):
    return cell(source) | {"metadata": {"tags": ["skip-execution"]}}


class Classic:
    """A course with one assignment, `hw`. Each keyword is a notebook's name."""

    def __init__(self, folder, *settings, **notebooks):
        self.folder = folder
        self.source = {name: Notebook.of(cells) for name, cells in notebooks.items()}
        for name, notebook in self.source.items():
            notebook.save(folder / "source/hw" / f"{name}.ipynb")
        configure(folder, "c = get_config()", *settings)

    def right(self, name="one"):
        notebook = self.source[name].copy()
        for each in notebook.cells:
            each["source"] = each["source"].replace("### BEGIN SOLUTION\n", "").replace("\n### END SOLUTION", "")
        return notebook

    def blank(self, name="one"):
        notebook = self.right(name)
        for each in notebook.cells:
            if each["metadata"].get("nbgrader", {}).get("solution"):
                each["source"] = "# YOUR CODE HERE\nraise NotImplementedError()"
        return notebook

    def hand_in(self, name="one", **students):
        for student, notebook in students.items():
            notebook.save(self.folder / "submitted" / student / "hw" / f"{name}.ipynb")
        return self.folder
