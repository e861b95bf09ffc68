"""Running commands quickly, and killing them. As a program, this imports mlgrader once and forks for each request."""

import contextlib
import gc
import importlib
import json
import os
import pkgutil
import select
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import traceback
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

CRASHED = 70
PATIENCE_SECONDS = 120


@dataclass
class Done:
    status: int
    stdout: str
    stderr: str
    seconds: float
    points: int
    """How often it came to commit a change to a database, or to rename a file."""

    @property
    def was_killed(self):
        return self.status == -signal.SIGKILL


class Commands:
    def __init__(self, scratch):
        environment = os.environ | {"TMPDIR": str(scratch), "COLUMNS": "200", "PATH": os.defpath}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._server = subprocess.Popen([sys.executable, "-P", __file__], env=environment, text=True, **pipes)

    def run(self, course, *command, kill_at_point=0, kill_after_seconds=PATIENCE_SECONDS):
        """`command` is the arguments of `mlgrader`, or "hand_in" or "set_mark" with those of the function below."""
        print(
            json.dumps([str(course), command, kill_at_point, kill_after_seconds]), file=self._server.stdin, flush=True
        )
        return Done(*json.loads(self._server.stdout.readline()))

    def close(self):
        self._server.communicate()


def hand_in(week, student, notebook, file, time):
    from mlgrader.intake import Person

    with week.assignment.course.locked():
        week.hand_in(Person(student), {notebook: Path(file).read_bytes()}, datetime.fromisoformat(time))


def set_mark(week, student, notebook, cell, field, value):
    week.set_mark(student, (notebook, cell), value, field=field, by="assistant")


def _execute(name, *arguments):
    from mlgrader.cli import main
    from mlgrader.course.settings import Course
    from mlgrader.questions.assignment import Assignment
    from mlgrader.records.week import Week

    if call := {"hand_in": hand_in, "set_mark": set_mark}.get(name):
        call(Week(Assignment.open(Course.open(Path.cwd()), arguments[0])), *arguments[1:])
    else:
        sys.argv = ["mlgrader", name, *arguments]
        main()


def _count_points(tally, fatal):
    """Add a byte to `tally` just before each commit or rename, and die at the `fatal` one."""
    process, connect = os.getpid(), sqlite3.connect

    def reach_point():
        if os.getpid() == process:
            tally.write(b".")
            if tally.tell() == fatal:
                os.kill(process, signal.SIGKILL)

    def watched(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(lambda statement: statement == "COMMIT" and db.total_changes and reach_point())
        return db

    sqlite3.connect = sqlite3.dbapi2.connect = watched
    sys.addaudithook(lambda event, _arguments: event == "os.rename" and reach_point())


def _be_command(course, command, kill_at_point, stdout, stderr, tally):
    status = 0
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(stdout.fileno(), 1)
        os.dup2(stderr.fileno(), 2)
        os.chdir(course)
        _count_points(tally, kill_at_point)
        _execute(*command)
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        traceback.print_exc()
        status = CRASHED
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


def _answer(course, command, kill_at_point, kill_after_seconds):
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(3)]
        began = time.monotonic()
        if not (child := os.fork()):
            _be_command(course, command, kill_at_point, *files)
        ended = stack.enter_context(open(os.pidfd_open(child)))
        if not select.select([ended], [], [], kill_after_seconds)[0]:
            os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        for file in files:
            file.seek(0)
        stdout, stderr, tally = (file.read().decode(errors="replace") for file in files)
        return status, stdout, stderr, time.monotonic() - began, len(tally)


def _warm_up():
    from mlgrader.sandbox.process import set_up_process

    set_up_process()
    for name in ("cli", "course", "checks", "engine", "grading", "pages", "records", "authoring"):
        package = importlib.import_module(f"mlgrader.{name}")
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if not module.ispkg:
                importlib.import_module(module.name)
    for name in ("mlgrader.integrations.export", "sqlalchemy.dialects.sqlite", "scipy.special"):
        importlib.import_module(name)

    import typer

    from mlgrader.cli.commands import app
    from mlgrader.pages.html import _environment

    typer.main.get_command(app)
    for template in _environment().list_templates():
        _environment().get_template(template)
    gc.freeze()


def _serve():
    _warm_up()
    for line in sys.stdin:
        print(json.dumps(_answer(*json.loads(line))), flush=True)


if __name__ == "__main__":
    _serve()
