"""The workflow that `init --github` adds: linted, and its commands run on a real merge commit."""

import os
import shutil
import subprocess
import sys
import sysconfig
import unicodedata
import venv
from pathlib import Path

import pytest
import tiny
import yaml
from support import ROOT, configure, mlgrader, system_program

WORKFLOW = Path(".github/workflows/homework.yml")


def git(folder, *arguments):
    settings = ["-c", "user.name=Synthetic", "-c", "user.email=synthetic@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *settings, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "Change")


@pytest.fixture(scope="module")
def repository(new_course, right):
    course = new_course()
    mlgrader("init", ".", "--github", cwd=course)
    (course / ".gitignore").write_text("gradebook.db\n.mlgrader/\nbuild/\n")
    right().save(course / "members" / "earlier" / "week1" / "work.ipynb")
    git(course, "init", "--initial-branch=main")
    commit(course)
    return course


@pytest.fixture(scope="module")
def workflow(repository):
    return yaml.safe_load((repository / WORKFLOW).read_text())


@pytest.fixture(scope="module")
def run_step(workflow, repository, tmp_path_factory):
    """The runner's Python is a new environment that sees our libraries, and gets mlgrader from the workflow."""
    folder = tmp_path_factory.mktemp("runner")
    venv.create(folder / "venv", symlinks=True)
    (site,) = folder.glob("venv/lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_DEPS": "1", "PIP_COMPILE": "0"}
    environment = os.environ | offline | {"PATH": f"{folder / 'venv' / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    scripts = {step["name"]: step["run"] for step in workflow["jobs"]["grade"]["steps"] if "run" in step}
    assert list(scripts) == ["Install mlgrader", "Grade"]

    def run(name, workspace):
        variables = environment | {"GITHUB_STEP_SUMMARY": str(workspace / "summary.md")}
        done = subprocess.run(["bash", "-ec", scripts[name]], cwd=workspace, env=variables, capture_output=True)
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return done

    git(folder, "clone", repository, "course")
    installed = run("Install mlgrader", folder)
    assert (site / "mlgrader" / "authoring").is_dir(), installed.stderr.decode()
    return run


@pytest.fixture
def proposed(repository, tmp_path):
    git(tmp_path, "clone", repository, "proposed")
    git(tmp_path / "proposed", "switch", "-c", "homework")
    return tmp_path / "proposed"


@pytest.fixture
def check(proposed, run_step, tmp_path):
    """Lays out what the two checkouts give, and grades. Gives the finished process and the summary."""

    def run():
        commit(proposed)
        git(proposed, "switch", "main")
        git(tmp_path, "clone", proposed, "course")
        git(proposed, "merge", "--no-ff", "--no-edit", "homework")
        return run_step("Grade", tmp_path), (tmp_path / "summary.md").read_text(encoding="utf-8")

    return run


def test_actionlint_accepts_it(repository):
    done = subprocess.run([system_program("actionlint"), WORKFLOW], cwd=repository, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_it_has_no_rights_and_no_expression_in_a_command(workflow, repository):
    steps = workflow["jobs"]["grade"]["steps"]
    base, merged, python, *_others = (step["with"] for step in steps if "with" in step)
    assert list(workflow[True]) == ["pull_request"]  # YAML reads `on` as true.
    assert workflow["permissions"] == {"contents": "read"}
    assert "secrets" not in str(workflow)
    assert not [step for step in steps if "${{" in step.get("run", "")]
    assert base == {"ref": "${{ github.base_ref }}", "path": "course", "persist-credentials": False}
    assert merged == {"path": "proposed", "fetch-depth": 2, "persist-credentials": False}
    version = (repository / python["python-version-file"].removeprefix("course/")).read_text()
    assert version == f"{sys.version_info.major}.{sys.version_info.minor}\n"


def test_a_pull_request_is_graded_with_the_base_branchs_graders(proposed, check, right, tmp_path):
    member = proposed / "members" / "O'Neil, Jr. $(x)"
    wrong = right().answer("sigmoid", tiny.WRONG_SIGMOID).answer("q_binary_function", 'q_binary_function = "A"')
    wrong.save(member / "week1" / "my copy.ipynb")
    right(tiny.OTHER_WEEK).save(member / unicodedata.normalize("NFD", "2주차") / "숙제.ipynb")
    (member / "week1" / "timestamp.txt").write_text("2020-01-01 00:00:00 UTC")
    grader = proposed / "graders" / tiny.WEEK / "test_quiz.py"
    grader.write_text(grader.read_text().replace('key="B"', 'key="A"'))
    (proposed / "nbgrader_config.py").write_text("raise RuntimeError")
    done, summary = check()
    assert done.returncode == 0, summary
    assert f"graders/{tiny.WEEK}/test_quiz.py\nnbgrader_config.py\n" in summary
    assert [line for line in summary.splitlines() if line.startswith(("## ", "Required"))] == [
        f"## `{member.name}`: week1-tiny",
        "Required: 3/4 done. Optional: 0/0 done.",
        f"## `{member.name}`: week2-other",
        "Required: 1/1 done. Optional: 0/0 done.",
    ]
    assert "| sigmoid | ✗ 0 / 2 sigmoid-sign |" in summary
    assert "| q_binary_function | ✗ 0 / 1 |" in summary
    assert "The curve falls." in summary
    assert not list((tmp_path / "course" / "submitted").rglob("timestamp.txt"))
    assert b"Neil" not in done.stdout + done.stderr
    assert (tmp_path / "course" / "feedback" / member.name / tiny.WEEK / f"{tiny.WEEK}.html").is_file()


def test_what_cannot_be_graded_fails_the_check_and_quizzes_wait(proposed, check, right):
    (proposed / "term.toml").write_text('timezone = "UTC"\n[weeks.week1]\ndue = "2999-01-01"\n')
    git(proposed, "switch", "main")
    commit(proposed)
    git(proposed, "switch", "-C", "homework")
    members = proposed / "members"
    right().answer("q_binary_function", 'q_binary_function = "A"').save(members / "early" / "week1" / "work.ipynb")
    right().save(members / "loose.ipynb")
    right().save(members / "cut" / "week1" / "work.ipynb").write_text(right().dumps()[:300])
    (members / "link" / "week1").mkdir(parents=True)
    (members / "link" / "week1" / "work.ipynb").symlink_to(members / "earlier" / "week1" / "work.ipynb")
    shutil.rmtree(members / "earlier")
    done, summary = check()
    assert done.returncode == 1
    assert "members/loose.ipynb" in summary
    assert "cut short" in summary
    assert "members/link/week1/work.ipynb" in summary
    assert summary.count("Required: ") == 1
    assert "| q_binary_function | After the due date |" in summary
    assert "A line has no bounds" not in summary


def test_the_leaders_trust_does_not_reach_pull_requests(proposed, check, right, tmp_path):
    git(proposed, "switch", "main")
    configure(proposed, "c.MLGrader.trust = True")
    commit(proposed)
    git(proposed, "switch", "-C", "homework")
    right().add(f"open('{tmp_path}/escaped', 'w')").save(proposed / "members/a/week1/work.ipynb")
    assert "Required: 4/4 done." in check()[1]
    assert not (tmp_path / "escaped").exists()


def test_this_repositorys_own_workflow_is_accepted():
    done = subprocess.run([system_program("actionlint"), ROOT / ".github/workflows/tests.yml"], capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


def test_init_again_renews_the_engine_and_keeps_an_edited_workflow(repository, tmp_path):
    course = shutil.copytree(repository, tmp_path / "course")
    (course / WORKFLOW).write_text("edited")
    (course / ".github" / "mlgrader" / "engine.zip").write_text("old")
    mlgrader("init", course, "--github", cwd=tmp_path)
    assert (course / WORKFLOW).read_text() == "edited"
    assert (course / ".github" / "mlgrader" / "engine.zip").read_bytes().startswith(b"PK")
