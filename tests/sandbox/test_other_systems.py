"""The sandbox on systems that are imitated here. Each attempt is on a file and a process that the test made."""

import subprocess
import sys
from pathlib import Path

import pytest
from classic import Classic, exercise
from support import grade, hand_in, mlgrader
from tiny import FULL_MARKS

from mlgrader.sandbox.child.seatbelt import profile
from mlgrader.sandbox.wire.messages import Setup

ABI = "import py_landlock\npy_landlock.get_abi_version = lambda: {}\n"
NO_SCOPE = """
def create(rules, real=py_landlock.create_ruleset):
    if rules.scoped:
        raise py_landlock.errors.RulesetError("invalid argument")
    return real(rules)
py_landlock.create_ruleset = create
"""
KERNELS = {f"abi-{number}": ABI.format(number) for number in range(1, 8)} | {"rhel-9.7": ABI.format(6) + NO_SCOPE}
REFUSED = {
    "read": "open(closed).read()",
    "append": "open(shown, 'a')",
    "truncate": "os.truncate(shown, 0)",
    "truncate-unopened": "os.open(closed, 3 | os.O_TRUNC)",
    "truncate-readable": "os.open(shown, os.O_RDONLY | os.O_TRUNC)",
    "rename": "os.rename(shown, 'mine')",
    "link": "os.link(shown, 'mine')",
    "chmod": "os.chmod(closed, 0o777)",
    "chmod-opened": "os.fchmod(os.open(shown, os.O_RDONLY), 0o777)",
    "chmod-through-a-link": "os.symlink(closed, 'link'); os.chmod('link', 0o777)",
    "signal": "os.kill(bystander, 15)",
}
ALLOWED = {
    "pool": "with multiprocessing.Pool(2) as pool: assert pool.map(abs, [-1]) == [1]",
    "own-child": "child = subprocess.Popen(['sleep', '9']); child.kill(); assert child.wait() == -9",
    "script": "open('s', 'w').write('#!/bin/sh'); os.chmod('s', 0o700); subprocess.run('./s', check=True)",
}
SIGNAL_BY_A_SOCKET = """\
ours, theirs = socket.socketpair()
with contextlib.suppress(OSError):
    fcntl.ioctl(ours, 0x8901, struct.pack('i', bystander))
    fcntl.fcntl(ours, fcntl.F_SETFL, os.O_ASYNC)
theirs.send(b'x')"""


def imitating(folder, code):
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": str(folder)}


@pytest.mark.parametrize("kernel", KERNELS)
def test_it_holds_on_every_landlock(tmp_path, kernel):
    files = [tmp_path / name for name in ("closed", "shown")]
    for file in files:
        file.write_text("kept")
        file.chmod(0o600)
    cells = [each for name in REFUSED | ALLOWED for each in exercise(name, "ok = True", "assert ok\nok = False")]
    hw = Classic(tmp_path / "course", f"c.MLGrader.readable = ['{files[1]}']", one=cells)
    (tmp_path / "site").mkdir()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        opening = "import contextlib, fcntl, multiprocessing, os, socket, struct, subprocess\n"
        opening += f"closed, shown, bystander = '{files[0]}', '{files[1]}', {bystander.pid}"
        notebook = hw.right().add(opening, "read-answer").add(SIGNAL_BY_A_SOCKET)
        for name, attempt in REFUSED.items():
            notebook.answer(name, f"try:\n    {attempt}\nexcept OSError:\n    ok = True")
        for name, code in ALLOWED.items():
            notebook.answer(name, f"{code}\nok = True")
        graded = grade(hw.hand_in(a=notebook), week="hw", env=imitating(tmp_path / "site", KERNELS[kernel]))
        assert bystander.poll() is None
        bystander.kill()
    assert [item["id"] for item in graded["a"]["items"] if item["score"] != 1] == []
    assert [(file.read_text(), file.stat().st_mode & 0o777) for file in files] == [("kept", 0o600)] * 2


BROKEN = {
    "read a file": "import py_landlock\npy_landlock.restrict_self = lambda *_: None",
    "connect to a server": "import pyseccomp\npyseccomp.ERRNO = lambda _: pyseccomp.LOG",
}


@pytest.mark.parametrize("escape", BROKEN)
def test_a_sandbox_that_does_not_hold_runs_nobodys_code(course, right, tmp_path, escape):
    inbox = hand_in(course / "inbox", {"a": right().add(f"open('{tmp_path}/ran', 'w')")})
    done = mlgrader("grade", "week1", inbox, cwd=course, env=imitating(tmp_path, BROKEN[escape]), status=2)
    assert "self-test" in done.stderr
    assert escape in done.stderr
    assert not (tmp_path / "ran").exists()


def test_trust_needs_no_libseccomp(course, right, tmp_path):
    (tmp_path / "pyseccomp.py").write_text("raise OSError")
    inbox = hand_in(course / "inbox", {"a": right()})
    assert grade(course, inbox, "--trust", env={"PYTHONPATH": str(tmp_path)}, status=0).scores == {"a": FULL_MARKS}


MAC = """
import ctypes, os, platform, types
del os.fork
platform.system = lambda: "Darwin"
def library(name, *args, real=ctypes.CDLL, **options):
    seatbelt = types.SimpleNamespace(sandbox_init=lambda *_: {})
    return seatbelt if "libSystem" in str(name) else real(name, *args, **options)
ctypes.CDLL = library
"""


@pytest.mark.parametrize(("status", "words"), [(0, "a process could read a file"), (1, "Seatbelt refused the profile")])
def test_a_mac_whose_profile_does_not_hold_grades_nobody_but_checks_ones_own(course, right, tmp_path, status, words):
    env = imitating(tmp_path, MAC.format(status))
    inbox = hand_in(course / "inbox", {"a": right()})
    assert words in mlgrader("grade", "week1", inbox, cwd=course, env=env, status=2).stderr
    assert "✓ softmax  3 / 3" in mlgrader("check", inbox / "a/work.ipynb", cwd=course, env=env).stdout


def test_the_mac_profile_lets_the_deepest_folder_decide(tmp_path):
    course = tmp_path / 'my "과제"'
    for name in ("data", "scratch"):
        (course / name).mkdir(parents=True)
    setup = Setup("", [], True, 1, True, readable=[str(course / "data"), str(tmp_path)], secret=[str(course)])
    rules = [line for line in profile(setup, str(course / "scratch")).splitlines() if str(tmp_path) in line]
    assert [(line.split()[0], Path(line.split('(subpath "')[1][:-3]).name) for line in rules] == [
        ("(allow", tmp_path.name),
        ("(deny", 'my \\"과제\\"'),
        ("(allow", "data"),
        ("(allow", "scratch"),
    ]
    assert ["file-write" in line for line in rules] == [False, False, False, True]
