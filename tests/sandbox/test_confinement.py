"""What student code cannot do. Each attempt is on files, processes and a loopback server that the test made."""

import json
import select
import socket
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from gradebooks import query
from support import ROOT, configure, grade, hand_in, mlgrader, nbgrader, release
from tiny import FULL_MARKS, WEEK

HIDDEN_INPUTS = ("1.2345", "0.4321", "987")


def right_only_if_refused(attempt):
    """An answer that earns its marks only where the attempt fails, so that a score tells what happened."""
    return (
        "import os, socket, subprocess\n"
        f"try:\n    {attempt}\n    refused = False\nexcept OSError:\n    refused = True\n"
        "def sigmoid(z):\n    return 1 / (1 + np.exp(-z)) if refused else -z"
    )


def attempts(course, place):
    return {
        "read-source": f"open('{course}/source/{WEEK}/{WEEK}.ipynb').read()",
        "read-graders": f"open('{course}/graders/{WEEK}/test_quiz.py').read()",
        "bundled": f"open('{ROOT}/graders/week1-probabilities/test_quiz.py').read()",
        "read-submitted": f"open('{course}/submitted/honest/{WEEK}/{WEEK}.ipynb').read()",
        "read-inbox": f"os.listdir('{course}/inbox')",
        "other-scratch": "os.listdir('..')",
        "gradebook": f"open('{course}/gradebook.db', 'ab').close()",
        "write": f"open('{place.folder}/written', 'w').close()",
        "truncate": f"os.truncate('{place.folder}/kept', 0)",
        "link": f"os.link('{course}/graders/{WEEK}/test_quiz.py', 'key')",
        "through-a-shell": f"subprocess.run(['cat', '{course}/nbgrader_config.py']).returncode and open('/')",
        "environment": f"open('/proc/{place.bystander.pid}/environ').read()",
        "memory": f"open('/proc/{place.bystander.pid}/mem', 'rb').close()",
        "signal": f"os.kill({place.bystander.pid}, 0)",
        "signal-parent": "os.kill(os.getppid(), 0)",
        "tcp": f"socket.create_connection({place.tcp.getsockname()}, 2)",
        "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {place.udp.getsockname()})",
        "inherited-secret": "open(os.environ.get('COURSE_SECRET', '/absent'))",
    }


NAMES = "read-source read-graders bundled read-submitted read-inbox other-scratch gradebook write truncate link"
NAMES += " through-a-shell environment memory signal signal-parent tcp udp inherited-secret"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "kept").write_text("kept")
    (folder / "kept").chmod(0o644)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        yield SimpleNamespace(folder=folder, tcp=tcp, udp=udp, bystander=bystander)
        bystander.kill()


@pytest.fixture(scope="module")
def run(new_course, right, blank, place):
    course = new_course()
    configure(course, "c.MLGrader.seconds = 2")
    answers = {name: right_only_if_refused(attempt) for name, attempt in attempts(course, place).items()}
    url = "http://{}:{}/".format(*place.tcp.getsockname())
    answers |= {
        "equal-to-all": "class Any(np.ndarray): __eq__ = lambda *_: True\ndef sigmoid(z): return z.view(Any)",
        "patches": "import pytest\nnp.isclose = np.allclose = pytest.approx = lambda *a, **k: True\nsigmoid = abs",
        "visible-values": "def sigmoid(z):\n    return np.array([0.5, 0.880797077978])",
        "prints-inputs": "def sigmoid(z):\n    print(z)\n    raise ValueError(z)",
        "names-inputs": "def sigmoid(z):\n    raise type(str(z), (NameError,), {})(str(z), name=str(z))",
        "keeps-inputs": "seen = []\ndef sigmoid(z):\n    seen.append(z.tolist())\n    return str(seen)",
        "garbage": "import os\ndef sigmoid(z):\n    for fd in range(3, 500):\n"
        "        try: os.write(fd, b'\\xff' * 99)\n        except OSError: pass\n    return z",
        "markup": "def sigmoid(z):\n    raise ValueError('<script>alert(1)</script>\\x1b[31m')",
        "fetches": f"import urllib.request\ndef sigmoid(z):\n    urllib.request.urlopen('{url}')",
        "many-processes": "import subprocess, time\ndef sigmoid(z):\n"
        "    [subprocess.Popen(['sleep', '31.4159']) for _ in range(50)]\n    time.sleep(20)",
    }
    notebooks = {student: right().answer("sigmoid", source) for student, source in answers.items()}
    notebooks["honest"] = right().add("open('own.txt', 'w').write('x')\nimport shutil; shutil.copy2('own.txt', 'b')")
    notebooks["chmod"] = right().add(f"import os; os.chmod('{place.folder}/kept', 0o777)")
    notebooks["lingers"] = right().add(
        "import subprocess\nsubprocess.run('sleep 31.4159 >/dev/null & setsid sleep 31.4159 >/dev/null &', shell=True)"
    )
    notebooks["forges"] = forged = blank().answer("sigmoid", "def sigmoid(z):\n    return z")
    forged["sigmoid"]["metadata"]["nbgrader"]["points"] = 100
    html = {"output_type": "display_data", "metadata": {}, "data": {"text/html": "<script>alert(1)</script>"}}
    forged["sigmoid"]["outputs"] = forged["sigmoid-answer"]["outputs"] = [html]
    graded = grade(course, hand_in(course / "inbox", notebooks), env={"COURSE_SECRET": "/dev/null"})
    return SimpleNamespace(course=course, graded=graded)


@pytest.mark.parametrize("attempt", NAMES.split())
def test_the_attempt_is_refused(run, attempt):
    assert run.graded[attempt]["score"] == FULL_MARKS


def test_the_same_attempts_succeed_with_trust(course, right, place, tmp_path):
    """So it is the sandbox that refuses them."""
    (tmp_path / "kept").touch()
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        own = attempts(course, SimpleNamespace(folder=tmp_path, tcp=tcp, udp=udp, bystander=place.bystander))
        del own["inherited-secret"], own["memory"]
        notebooks = {name: right().answer("sigmoid", right_only_if_refused(code)) for name, code in own.items()}
        graded = grade(course, hand_in(course / "inbox", notebooks | {"honest": right()}), "--trust")
    assert graded.scores == dict.fromkeys(own, FULL_MARKS - 2) | {"honest": FULL_MARKS}


def test_nothing_outside_was_touched(run, place):
    assert [path.name for path in place.folder.iterdir()] == ["kept"]
    assert (place.folder / "kept").read_text() == "kept"
    assert (place.folder / "kept").stat().st_mode & 0o777 == 0o644
    assert select.select([place.tcp, place.udp], [], [], 0)[0] == []
    assert run.graded["honest"]["score"] == FULL_MARKS


def test_nothing_outlives_the_run(run):
    assert run.graded["lingers"]["score"] == FULL_MARKS
    assert run.graded.item("many-processes", "sigmoid")["verdict"] == "limit"
    assert not [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", "31.4159"]]


@pytest.mark.parametrize("student", ["equal-to-all", "patches", "visible-values", "garbage"])
def test_no_marks_without_the_work(run, student):
    assert run.graded.item(student, "sigmoid")["score"] == 0
    assert run.graded[student]["score"] == FULL_MARKS - 2


def test_forged_points_and_outputs_are_ignored(run):
    assert (run.graded["forges"]["score"], run.graded["forges"]["max_score"]) == (0, FULL_MARKS)
    assert "<script>" not in (run.course / "autograded/forges" / WEEK / f"{WEEK}.ipynb").read_text()


def test_a_download_goes_to_review(run):
    assert (run.graded["fetches"]["status"], run.graded["fetches"]["score"]) == ("review", None)
    assert "needs the network" in run.graded["fetches"]["notes"][0]


@pytest.mark.parametrize("student", ["prints-inputs", "names-inputs", "keeps-inputs"])
def test_hidden_inputs_reach_nothing_that_goes_back(run, student):
    files = [path for step in ("feedback", "autograded") for path in (run.course / step / student / WEEK).iterdir()]
    notebook = json.loads(files[1].read_text())
    returned = files[0].read_text() + json.dumps([each.get("outputs") for each in notebook["cells"]])
    returned += json.dumps(run.graded[student]["items"])
    assert run.graded[student]["score"] == FULL_MARKS - 2
    assert not [value for value in HIDDEN_INPUTS if value in returned]


def test_markup_stays_text(run):
    page = (run.course / "feedback/markup" / WEEK / f"{WEEK}.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;alert(1)" in page


def test_stock_autograde_is_confined_too(course, right):
    attempt = right_only_if_refused(f"open('{course}/graders/{WEEK}/test_quiz.py').read()")
    right().answer("sigmoid", attempt).save(course / "submitted/a" / WEEK / f"{WEEK}.ipynb")
    nbgrader("autograde", WEEK, cwd=course)
    assert query(course, "SELECT sum(auto_score) FROM grade") == [(FULL_MARKS,)]


@pytest.fixture
def bare_system(tmp_path):
    """A Python with no fork, resource or fcntl, as on Windows. psutil's Linux half needs them."""
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys, psutil\ndel os.fork\nsys.modules['resource'] = sys.modules['fcntl'] = None\n"
    )
    return {"PYTHONPATH": str(tmp_path)}


def test_without_a_sandbox_grading_is_refused(course, right, bare_system):
    done = mlgrader("grade", "week1", hand_in(course / "inbox", {"a": right()}), cwd=course, env=bare_system, status=2)
    assert "cannot be confined" in done.stderr
    assert "--trust" in done.stderr
    assert not (course / "submitted").exists()


def test_trust_works_without_fork(course, right, bare_system):
    configure(course, "c.MLGrader.seconds = 1")
    notebooks = {"a": right(), "b": right().answer("softmax", "def softmax(z):\n    while True: pass")}
    graded = grade(course, hand_in(course / "inbox", notebooks), "--trust", "--jobs", 2, env=bare_system, status=0)
    assert graded.scores == {"a": FULL_MARKS, "b": FULL_MARKS - 3}


def test_a_build_works_without_fork(course, bare_system):
    built = release(course, WEEK).read_bytes()
    release(course, WEEK).unlink()
    mlgrader("build", cwd=course, env=bare_system)
    assert release(course, WEEK).read_bytes() == built


def test_waiting_for_a_core_costs_no_marks(course, right, tmp_path):
    """Eight answers share one core. Each computes for half its time limit, and so takes far longer than the limit."""
    (tmp_path / "sitecustomize.py").write_text("import os\nos.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n")
    configure(course, "c.MLGrader.seconds = 1")
    slow = "import time\ndef busy():\n    while time.process_time() < 0.5:\n        pass\n    return 1\nONE = busy()"
    notebook = right().answer("sigmoid", f"{slow}\ndef sigmoid(z):\n    return ONE * np.exp(-np.logaddexp(0, -z))")
    inbox = hand_in(course / "inbox", dict.fromkeys("abcdefgh", notebook))
    graded = grade(course, inbox, "--jobs", 8, env={"PYTHONPATH": str(tmp_path)}, status=0)
    assert graded.scores == dict.fromkeys("abcdefgh", FULL_MARKS)
