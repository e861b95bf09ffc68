"""`grade --scheduler`, on a real Dask scheduler and workers that the tests start on loopback."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from textwrap import indent
from types import SimpleNamespace

import psutil
import pytest
from gradebooks import auto_scores
from support import BIN, ROOT, configure, grade, hand_in, mlgrader
from tiny import FULL_MARKS, UNSHIFTED_SOFTMAX, WEEK, WRONG_SIGMOID

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
SIGMOID = "np.exp(-np.logaddexp(0, -z))"
NOSY = """import glob, os
def is_kept_out():
    "On a cluster, it must find graders and submissions, and be able to open none."
    names = glob.glob("{folder}/*/graders/*/*.py"), glob.glob("{folder}/*/*/notebooks/*/*")
    for name in sum(names, []):
        try:
            open(name).close()
            return False
        except OSError:
            pass
    return all(names) or not os.path.exists("{folder}")"""


def until(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Cluster:
    """It speaks TLS. One self-signed certificate serves as the authority and as everyone's own."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        cert, key = folder / "cert.pem", folder / "key.pem"
        request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test"
        subprocess.run([*request.split(), "-out", cert, "-keyout", key], check=True, capture_output=True)
        self._tls = "--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key
        names = {"CA_FILE": cert, "CLIENT__CERT": cert, "CLIENT__KEY": key}
        self.env = {f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(path) for name, path in names.items()}
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self._start("scheduler", "scheduler", "--protocol", "tls", "--port", "0", "--scheduler-file", "found.json")
        found = folder / "found.json"
        self.address = json.loads(until(lambda: found.exists() and found.read_text()))["address"]

    def add_worker(self, name, *options, env=None):
        return self._start(name, "worker", self.address, *options, env=env)

    def wait_for(self, name):
        until(lambda: "Registered to" in (self.folder / f"{name}.log").read_text())

    def _start(self, name, *arguments, env=None):
        with (self.folder / f"{name}.log").open("w") as log:
            command = [BIN / "dask", *arguments, *LOOPBACK, *self._tls]
            environment = os.environ | {"TMPDIR": str(self.temporary)} | (env or {})
            self.processes.append(psutil.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log))
        return self.processes[-1]

    def close(self):
        for process in reversed(self.processes):
            with contextlib.suppress(psutil.NoSuchProcess):
                for member in [process, *process.children(recursive=True)]:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        member.kill()
            process.wait()


def different_installation(folder):
    """Other code, another NumPy by its label, and no libseccomp."""
    package = shutil.copytree(ROOT / "src" / "mlgrader", folder / "mlgrader")
    (package / "errors.py").write_text((package / "errors.py").read_text() + "# Edited.\n")
    (folder / "numpy-1.0.dist-info").mkdir()
    (folder / "numpy-1.0.dist-info" / "METADATA").write_text("Name: numpy\nVersion: 1.0\n")
    (folder / "pyseccomp.py").write_text("raise OSError")
    return {"PYTHONPATH": str(folder)}


def synthetic_class(right, blank, cluster, gate):
    nosy = f"{NOSY.format(folder=cluster.temporary)}\ndef sigmoid(z):\n    return {SIGMOID} * is_kept_out()"
    slow = f"import os, time\nopen('waiting', 'w').close()\nwhile not os.path.exists('{gate}'):\n    time.sleep(0.05)"
    return {
        "a-slow": right().answer("sigmoid", f"def sigmoid(z):\n{indent(slow, '    ')}\n    return {SIGMOID}"),
        "blank": blank(),
        "right": right(),
        "unshifted": right().answer("softmax", UNSHIFTED_SOFTMAX),
        "wrong": right().answer("sigmoid", WRONG_SIGMOID),
        "z-nosy": right().answer("sigmoid", nosy),
    }


@pytest.fixture(scope="module")
def runs(tmp_path_factory, new_course, right, blank):
    """One cluster's life: no workers, a differing one, then two good ones of which one is killed."""
    folder = tmp_path_factory.mktemp("cluster")
    with contextlib.closing(Cluster(folder)) as cluster, ThreadPoolExecutor() as pool:
        course, local, gate = new_course(), new_course(), folder / "gate"
        inbox = hand_in(tmp_path_factory.mktemp("inbox"), synthetic_class(right, blank, cluster, gate))
        reader = right().answer("sigmoid", f"def sigmoid(z):\n    return {SIGMOID} * float(open('one.txt').read())")
        for each in (course, local):
            reader.save(each / "submitted" / "own-file" / WEEK / f"{WEEK}.ipynb").with_name("one.txt").write_text("1")
            # The workers' temporary folder lies inside a readable one, and must stay closed all the same.
            configure(each, f"c.MLGrader.readable = [{str(folder)!r}]", "c.MLGrader.seconds = 300")
            configure(each, "c.MLGrader.language = 'ko'")

        def on_cluster(status, **env):
            arguments = "week1", inbox, "--json", "--scheduler", cluster.address
            return mlgrader("grade", *arguments, cwd=course, status=status, env=cluster.env | env)

        def waiting_folder():
            return next(cluster.temporary.glob("mlgrader-*/mlgrader-*/waiting"), None)

        empty = on_cluster(2, **IMPATIENT)
        different = different_installation(tmp_path_factory.mktemp("different"))
        cluster.add_worker("different", "--no-nanny", env=different)
        cluster.wait_for("different")
        all_refused = on_cluster(2)
        cluster.processes[-1].kill()
        cluster.processes[-1].wait()

        doomed = cluster.add_worker("doomed", "--no-nanny", "--nthreads", "1")
        cluster.wait_for("doomed")
        running = pool.submit(on_cluster, 0)
        try:
            until(lambda: running.done() or waiting_folder())
            cluster.add_worker("late-different", "--no-nanny", env=different)
            cluster.add_worker("late", "--nthreads", "2")
            until(lambda: running.done() or (course / "autograded" / "right" / WEEK).exists())
            assert not running.done(), running.result().stderr
            others = (each for each in psutil.Process().children() if each.status() != psutil.STATUS_ZOMBIE)
            clients = [each for each in others if "--scheduler" in each.cmdline()]
            engines = doomed.children(recursive=True)
            listening = [c for each in clients + engines for c in each.net_connections() if c.status == "LISTEN"]
            shipped = [path.parent for path in cluster.temporary.glob("mlgrader-*/graders")]
            files = {path.relative_to(shipped[0]).parts[:2] for path in shipped[0].glob("[!m]*/*")}
            files |= {(path.name,) for path in shipped[0].iterdir() if path.is_file()}
            doomed.kill()
        finally:
            gate.touch()
        done = running.result()
        until(lambda: not any(cluster.temporary.glob("mlgrader-*")))
    shutil.rmtree(cluster.temporary)
    return SimpleNamespace(
        empty=empty,
        all_refused=all_refused,
        done=done,
        course=course,
        local=local,
        expected=grade(local, inbox, status=0),
        watched=SimpleNamespace(processes=clients + engines, listening=listening, copies=len(shipped), files=files),
    )


def test_a_killed_worker_changes_no_score(runs):
    assert "is lost" in runs.done.stderr
    assert _without_paths(runs.done.stdout, runs.course) == _without_paths(
        json.dumps(runs.expected.document), runs.local
    )
    assert auto_scores(runs.course) == auto_scores(runs.local)
    full = dict.fromkeys(("a-slow", "own-file", "right", "z-nosy"), FULL_MARKS)
    assert runs.expected.scores == full | {"blank": 0, "unshifted": FULL_MARKS - 2, "wrong": FULL_MARKS - 2}


def _without_paths(document, course):
    return json.loads(document.replace(str(course), ""))["submissions"]


@pytest.mark.parametrize("step", ["autograded", "feedback"])
def test_the_client_writes_what_a_local_run_does(runs, step):
    def written(course):
        return {path.relative_to(course): path.read_bytes() for path in (course / step).rglob("*.*") if path.is_file()}

    assert written(runs.course) == written(runs.local)
    assert len({path.parts[1] for path in written(runs.course)}) == 7


def test_student_code_cannot_read_what_was_shipped(runs):
    assert runs.watched.copies == 2
    (nosy,) = [each for each in json.loads(runs.done.stdout)["submissions"] if each["student"] == "z-nosy"]
    assert nosy["score"] == FULL_MARKS


def test_only_this_week_travels(runs):
    assert runs.watched.files == {("source", WEEK), ("graders", WEEK)}


def test_nothing_of_ours_listens(runs):
    assert len(runs.watched.processes) >= 3
    assert runs.watched.listening == []


@pytest.mark.parametrize("reason", ["mlgrader code differs", "its numpy is 1.0, not", "cannot confine student code"])
def test_a_differing_worker_is_refused_however_late(runs, reason):
    assert reason in runs.all_refused.stderr
    assert "Every worker" in runs.all_refused.stderr
    assert reason in runs.done.stderr


def test_a_worker_with_threads_is_told_of(runs):
    assert runs.done.stderr.count("--nworkers N --nthreads 1") == 1


def test_a_scheduler_with_no_workers(runs):
    assert "has had no workers for 2 s" in runs.empty.stderr


def test_a_scheduler_that_cannot_be_reached(course, right, tmp_path):
    hand_in(tmp_path / "inbox", {"right": right()})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        arguments = "grade", "week1", tmp_path / "inbox", "--scheduler"
        done = mlgrader(*arguments, address, cwd=course, status=2, env=IMPATIENT)
    assert f"The scheduler at {address} cannot be reached" in done.stderr
    assert "is no scheduler's address" in mlgrader(*arguments, "", cwd=course, status=2).stderr
