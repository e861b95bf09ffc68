"""A failure that comes from the grading machine is never a 0, and is never used again."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
from classic import Classic, exercise
from support import BIN, cell, configure, grade, hand_in
from tiny import FULL_MARKS, WRONG_SIGMOID

pytestmark = pytest.mark.usefixtures("forked")


def sigmoid_after(line, above=""):
    return f"{above}\ndef sigmoid(z):\n    {line}\n    return 1 / (1 + np.exp(-z))"


def saved(notebook, mark=None, colab=False):
    if mark:
        notebook["sigmoid"]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": [f"{mark} sigmoid: ..."]}]
    if colab:
        notebook.document["metadata"]["colab"] = {"provenance": []}
    return notebook


TABLE = "import pandas as pd, warnings\nwarnings.simplefilter('ignore')\nt = pd.DataFrame({'a': [0]})"
GUARDED = "try:\n    import absent\nexcept ImportError:\n    absent = None"
# An answer, what its notebook shows, and its score. None is review.
ANSWERS = {
    "newer-python": (sigmoid_after("list(batched(z, 1))", "from itertools import batched"), {}, 2),
    "older-numpy": (sigmoid_after("np.trapz(z), np.in1d(z, z)"), {}, 2),
    "known-change": (sigmoid_after("z.tostring()"), {}, None),
    "array-of-one-as-a-number": (sigmoid_after("float(np.ones(1))"), {}, 2),
    "array-of-one-for-math": (sigmoid_after("math.exp(np.ones(1))", "import math"), {}, None),
    "array-of-one-into-a-place": (sigmoid_after("y = np.ones(2); y[0] = np.ones(1)"), {}, None),
    "array-of-two-as-a-number": (sigmoid_after("float(np.ones(2))"), {}, 0),
    "series-by-position": (sigmoid_after("pd.Series([1], ['a'])[0]", "import pandas as pd"), {}, None),
    "values-written-to": (sigmoid_after("pd.Series([1]).values[0] = 2", "import pandas as pd"), {}, None),
    "chained-assignment": (sigmoid_after("t['a'][0] = 1; z = z * t.a[0]", TABLE), {}, None),
    "wrong-column-on-colab": (sigmoid_after("t.b", TABLE), {"colab": True}, 0),
    "own-keyword-on-colab": (sigmoid_after("own(n_iter=1)", "def own(): pass"), {"colab": True}, 0),
    "slip-beside-an-f-string": (sigmoid_after('print(f"z is {z}"))'), {}, 0),
    "guarded-import": (sigmoid_after("absent.run()", GUARDED), {}, None),
    "guarded-inside": (sigmoid_after("try: import absent\n    except ImportError: return z"), {}, None),
    "guarded-and-unused": (f"{GUARDED}\n{WRONG_SIGMOID}", {}, 0),
    "file-elsewhere": (sigmoid_after("open('/var/tmp/mlgrader-test-cache', 'w')"), {}, None),
    "misspelt": (sigmoid_after("np.expp"), {}, 0),
    "unknown-on-colab": (sigmoid_after("np.expp"), {"colab": True}, None),
    "unknown-but-passed": (sigmoid_after("np.expp"), {"mark": "✅"}, None),
    "misspelt-on-colab-too": (sigmoid_after("np.expp"), {"mark": "❌", "colab": True}, 0),
    "error-but-passed-on-colab": (sigmoid_after("float(z)"), {"mark": "✅", "colab": True}, None),
    "value-but-passed-on-colab": (WRONG_SIGMOID, {"mark": "✅", "colab": True}, None),
    "edited-after-its-check": (WRONG_SIGMOID, {"mark": "✅"}, 0),
    "helper-deleted-on-colab": (sigmoid_after("helper()"), {"mark": "✅", "colab": True}, 0),
    "newer-syntax": (sigmoid_after("""f"{dict(a=1)["a"]}" """), {}, None if sys.version_info < (3, 12) else 2),
    "broken-syntax": (sigmoid_after("z = = 1"), {"colab": True}, 0),
}


@pytest.fixture(scope="module")
def graded(new_course, right):
    notebooks = {name: saved(right().answer("sigmoid", code), **shown) for name, (code, shown, _) in ANSWERS.items()}
    course = new_course()
    return grade(course, hand_in(course / "inbox", notebooks), status=1)


@pytest.mark.parametrize("student", ANSWERS)
def test_only_the_students_own_fault_is_a_zero(graded, student):
    assert graded.item(student, "sigmoid")["score"] == ANSWERS[student][2], graded[student]["notes"]


def test_the_same_holds_for_a_classic_assignment(tmp_path):
    hw = Classic(tmp_path, one=[cell("import numpy as np"), *exercise("a", "a = 1", "assert a == 1")])
    answers = {
        "known-change": "a = np.ones(1).tostring()",
        "guarded": f"{GUARDED}\na = 1 if absent else 0",
        "ran-there": "a = np.expp(0)",
        "misspelt": "a = np.expp(0)",
    }
    notebooks = {student: hw.right().answer("a", code) for student, code in answers.items()}
    notebooks["ran-there"]["a-answer"]["execution_count"] = 2
    assert grade(hw.hand_in(**notebooks), week="hw", status=1).scores == dict.fromkeys(answers) | {"misspelt": 0}


def test_a_full_disk_is_reviewed_and_tried_again(course, right, tmp_path):
    """The student's own cell fails to write, and their answer then fails like any wrong one."""
    (tmp_path / "disk.py").write_text("def save():\n    raise OSError(28, 'No space left on device')")
    notebook = right().answer("sigmoid", sigmoid_after("z = z * ONE", "import disk\nONE = 0\nONE = disk.save()"))
    inbox, env = hand_in(course / "inbox", {"a": notebook}), {"PYTHONPATH": str(tmp_path)}
    assert "ran out of disk space" in grade(course, inbox, env=env, status=1)["a"]["notes"][0]
    (tmp_path / "disk.py").write_text("def save():\n    return 1")
    assert grade(course, env=env, status=0).scores == {"a": FULL_MARKS}


@contextmanager
def while_an_answer_waits(course, right):
    """Gives the command's processes, the student's last. Their score must be full all the same."""
    configure(course, "c.MLGrader.seconds = 2")
    waits = "import time\ndef wait():\n    open('waiting', 'w')\n    time.sleep(0.5)\n    time.sleep(0.5)\n    return 1"
    hand_in(course / "inbox", {"a": right().answer("sigmoid", sigmoid_after("ONE", f"{waits}\nONE = wait()"))})
    (scratch := course / "tmp").mkdir()
    command = [BIN / "mlgrader", "grade", "week1", "inbox", "--json"]
    with psutil.Popen(command, cwd=course, env={"TMPDIR": str(scratch)}, stdout=subprocess.PIPE) as grader:
        while not any("waiting" in names for _parent, _folders, names in os.walk(scratch)):
            assert grader.poll() is None
            time.sleep(0.02)
        yield [grader, *sorted(grader.children(recursive=True), key=lambda process: process.create_time())]
        assert json.load(grader.stdout)["submissions"][0]["score"] == FULL_MARKS


def test_a_pause_costs_no_marks(course, right):
    with while_an_answer_waits(course, right) as processes:
        for sign, seconds in ((signal.SIGSTOP, 4), (signal.SIGCONT, 0)):
            for process in processes:
                process.send_signal(sign)
            time.sleep(seconds)


def test_a_process_that_is_killed_from_outside_is_run_again(course, right):
    with while_an_answer_waits(course, right) as processes:
        processes[-1].kill()


def test_threads_that_wait_for_a_core_cost_no_marks(course, right, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os\nos.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n")
    configure(course, "c.MLGrader.seconds = 1")
    busy = (
        "import time\nfrom concurrent.futures import ThreadPoolExecutor\n"
        "def busy(_):\n    while time.process_time() < 0.5:\n        pass\n    return 1\n"
        "ONE = min(ThreadPoolExecutor(2).map(busy, 'ab'))"
    )
    inbox = hand_in(course / "inbox", dict.fromkeys("abcdef", right().answer("sigmoid", sigmoid_after("ONE", busy))))
    graded = grade(course, inbox, "--jobs", 6, env={"PYTHONPATH": str(tmp_path)}, status=0)
    assert graded.scores == dict.fromkeys("abcdef", FULL_MARKS)


def test_blocked_code_is_stopped_where_every_process_is_called_running(course, right, tmp_path):
    """As psutil has it on macOS and Windows. Past 20 times the limit it would go to review, as if starved."""
    (tmp_path / "sitecustomize.py").write_text("import psutil\npsutil.Process.status = lambda self: 'running'\n")
    configure(course, "c.MLGrader.seconds = 0.5")
    inbox = hand_in(course / "inbox", {"a": right().answer("sigmoid", sigmoid_after("__import__('time').sleep(5)"))})
    graded = grade(course, inbox, env={"PYTHONPATH": str(tmp_path)}, status=0)
    assert graded.item("a", "sigmoid")["verdict"] == "limit"
