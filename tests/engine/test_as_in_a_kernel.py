"""Classic assignments behave as under ipykernel, with the warm libraries and without a word from the proof."""

import json
import sqlite3
from contextlib import closing
from importlib.util import find_spec

import pytest
from classic import Classic, answer, check, exercise, skipped
from support import Grading, cell, grade, mlgrader

pytestmark = pytest.mark.usefixtures("forked")

SQUARE = "def square(x):\n    return x * x\n"
# The cells before an answer, the answer, and its test. Each gets its point in a real kernel, and a blank does not.
CASES = {
    "no-numpy": ([], "total = sum([1, 2])", "assert total == 3 and 'numpy' not in sys.modules"),
    "pandas-loaded": ([], "import pandas", "assert 'pandas' in sys.modules and 'numpy' in sys.modules"),
    "asks-for-colab": (["on_colab = 'google.colab' in sys.modules"], "a = 1", "assert a and not on_colab"),
    "tries-colab": (
        ["try:\n    from google.colab import drive\n    folder = '/content'\nexcept ImportError:\n    folder = '.'"],
        "b = 1",
        "assert b and folder == '.'",
    ),
    "kernel-magics": (["%autosave 120\n%config InlineBackend.figure_format = 'png'\nc = 1"], "d = 1", "assert c == d"),
    "other-notebook": (["%run helpers.ipynb"], "e = 2", "assert from_helpers(e) == 4"),
    "own-notebook": ([], "f = 1", "assert f and 'own-notebook' in open('one.ipynb').read()"),
    "tagged": (["g = 1", skipped("g = 2")], "h = 1", "assert g == h"),
    "script": (
        [],
        "open('greet.sh', 'w').write('#!/bin/sh\\necho hi')\n!chmod u+x greet.sh",
        "said = !./greet.sh\nassert said == ['hi']",
    ),
    "mode": ([], "open('m', 'w').close()\nos.chmod('m', 0o640)", "assert os.stat('m').st_mode & 0o777 == 0o640"),
    "pool": (
        [],
        f"import multiprocessing\n{SQUARE}with multiprocessing.Pool(2) as p:\n    pooled = p.map(square, [2, 3])",
        "assert pooled == [4, 9]",
    ),
    "executors": (
        ["from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor"],
        f"{SQUARE}both = [list(pool(2).map(square, [2])) for pool in (ProcessPoolExecutor, ThreadPoolExecutor)]",
        "assert both == [[4], [4]]",
    ),
    "shared-value": (
        ["import multiprocessing as mp"],
        "n = mp.Value('i')\nworker = mp.Process(target=setattr, args=(n, 'value', 7))\nworker.start()\nworker.join()",
        "assert n.value == 7",
    ),
    "progress-bar": ([], "i = 3", "from tqdm.auto import tqdm\nassert sum(tqdm(range(i))) == 3"),
    "interact": ([], "j = 1", "from ipywidgets import interact\nassert j\ninteract(lambda x: 1 / x, x=0);"),
    "shell-class": ([], "k = 1", "assert k and type(get_ipython()).__name__ == 'ZMQInteractiveShell'"),
    "event-loop": (["import asyncio"], "m = await asyncio.sleep(0, 1)", "assert m and asyncio.get_running_loop()"),
    "changes-folder": (["os.mkdir('data')\n%cd data\n%cd ..\no = 1"], "p = 1\n%store p", "assert o == p"),
    "streams": ([], "breakpoint()\nq = sys.stdout.name, sys.stdin.encoding.lower()", "assert q == ('stdout', 'utf-8')"),
    "stray-module": ([], "from statistics import mean", "assert mean([1, 3]) == 2"),
    "cached-numba": (
        [],
        "from numba import njit\n@njit(cache=True)\ndef twice(x):\n    return 2 * x",
        "assert twice(2) == 4",
    ),
}
if not find_spec("numba"):
    del CASES["cached-numba"]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    cells = [cell("import os, sys")]
    for name, (before, solution, test) in CASES.items():
        cells += [*(cell(c) if isinstance(c, str) else c for c in before), *exercise(name, solution, test)]
    hw = Classic(tmp_path_factory.mktemp("cases"), one=cells, helpers=[cell("def from_helpers(x):\n    return 2 * x")])
    course = hw.hand_in(right=hw.right(), blank=hw.blank())
    (course / "submitted/right/hw/statistics.py").write_text("print('my notes')")
    done = mlgrader("grade", "hw", "--json", cwd=course, status=None)
    assert not done.stderr
    return Grading(done.returncode, json.loads(done.stdout))


@pytest.mark.parametrize("name", CASES)
def test_a_right_answer_earns_its_point_and_a_blank_none(cases, name):
    assert [cases.item(student, name)["score"] for student in ("right", "blank")] == [1, 0], cases["right"]["notes"]


def test_a_numpy_number_is_a_score_only_where_the_solution_gets_the_tests_points(tmp_path):
    cells = [
        cell("import numpy as np"),
        answer("acc", "acc, hits = np.float64(1), np.ones(4)"),
        check("incidental", "assert acc > 0.8\nacc", 5),
        check("incidental-of-one", "assert acc > 0.8\nacc"),
        check("partial", "hits.sum()", 4),
    ]
    hw = Classic(tmp_path, one=cells)
    course = hw.hand_in(a=hw.right().answer("acc", "acc, hits = np.float64(0.9), np.array([1.0, 0, 1, 1])"))
    assert [item["score"] for item in grade(course, week="hw", status=0)["a"]["items"]] == [5, 1, 3]


def test_an_answer_that_exhausts_memory_costs_only_itself(tmp_path):
    cells = [*exercise("a", "a = 1", "assert a"), *exercise("b", "b = len(bytes(150 * 2**20))", "assert b")]
    hw = Classic(tmp_path, "c.MLGrader.memory_mb = 300", one=cells)
    course = hw.hand_in(
        exhausts=hw.right().answer("a", "kept = []\nwhile True:\n    kept.append(bytes(2**20))\na = 1"),
        holds=hw.right().answer("a", "a = bytes(250 * 2**20)"),
    )
    graded = grade(course, week="hw", status=1)
    assert [item["verdict"] for item in graded["exhausts"]["items"]] == ["limit", "passed"]
    assert [item["score"] for item in graded["holds"]["items"]] == [1, None]
    assert "used up the memory" in graded["holds"]["notes"][0]


def test_cells_that_run_again_after_a_restart_find_the_folder_as_it_was(tmp_path):
    setup = cell("import os\nos.mkdir('out')\nK = int(open('earlier').read())")
    hw = Classic(
        tmp_path, one=[cell("open('earlier', 'w').write('2')")], two=[setup, *exercise("a", "a = K", "assert a")]
    )
    hw.hand_in(a=hw.right())
    course = hw.hand_in("two", a=hw.right("two").add("bytes(10**10)", "a-answer"))
    assert grade(course, week="hw", status=0).scores == {"a": 1}


def test_an_answer_may_take_a_name_that_another_test_uses(tmp_path):
    cells = [
        cell("import time"),
        *exercise("a", "a = 1", "assert a and time.time()"),
        *exercise("b", "b = int", "assert b(2) == 2"),
    ]
    hw = Classic(tmp_path, one=cells)
    course = hw.hand_in(a=hw.right().answer("b", "time = 1\ndef b(speed):\n    return speed * time"))
    assert grade(course, week="hw", status=0).scores == {"a": 2}


def test_what_the_sandbox_withholds_goes_to_review(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shared.db")) as db:
        db.execute("CREATE TABLE t (x)")
    needs = {
        "database": f"import sqlite3\nsqlite3.connect('{tmp_path}/shared.db').execute('SELECT * FROM t')",
        "manager": "import multiprocessing\nmultiprocessing.Manager()",
        "spawned": "import multiprocessing\nmultiprocessing.get_context('spawn').Pool(1)",
        "temporary": f"open('{tmp_path}/cache', 'w')",
        "drive": "from google.colab import drive\ndrive.mount('/content/drive')\nopen('/content/drive/data.csv')",
    }
    hw = Classic(tmp_path / "course", one=exercise("a", "a = 1", "assert a"))
    course = hw.hand_in(**{name: hw.right().answer("a", f"{code}\na = 1") for name, code in needs.items()})
    assert grade(course, week="hw", status=1).scores == dict.fromkeys(needs)


def test_a_notebook_that_works_in_its_own_order_keeps_its_marks(tmp_path):
    hw = Classic(tmp_path, one=[*exercise("a", "a = 1", "assert a == 1"), *exercise("b", "b = 2", "assert b == 2")])
    swapped = hw.right().answer("b", "b = 2\nhalf = b / 2").answer("a", "a = half")
    swapped.cells[:] = swapped.cells[2:] + swapped.cells[:2]
    assert grade(hw.hand_in(swapped=swapped), week="hw", status=0).scores == {"swapped": 2}
