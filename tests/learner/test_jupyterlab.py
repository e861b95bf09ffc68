"""Week 1 in a real JupyterLab: studying alone, and through nbgrader's exchange."""

import getpass
import re

import pytest
from learner.lab import studying
from playwright.sync_api import expect
from support import Notebook, configure, grade, mlgrader, nbgrader

from mlgrader.authoring.init import copy_course

WEEK = "week1-probabilities"
WRONG = "def softmax(z):\n    powers = np.exp(z)\n    return powers / powers.sum(axis=1, keepdims=True)"
MENDED = WRONG.replace("np.exp(z)", "np.exp(z - z.max(axis=1, keepdims=True))")
SOFTMAX_AND_QUIZ = 4 + 1


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("lab")
    copy_course(root / "course", "en")
    (root / "home").mkdir()
    (root / "exchange").mkdir()
    exchange = f"c.Exchange.root = {str(root / 'exchange')!r}"
    configure(root / "course", exchange)
    configure(root / "home", exchange, "c.Exchange.path_includes_course = True")
    mlgrader("build", "week1", cwd=root / "course")
    return root


@pytest.fixture(scope="module")
def lab(root):
    with studying("week1", "--course", root / "course", cwd=root, home=root / "home") as lab:
        yield lab


def test_a_mistake_is_named_mended_and_graded(root, lab):
    expect(lab.page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
    expect(lab.cell("Self-checks: run this cell once").locator(".jp-Placeholder")).to_be_visible()
    lab.page.keyboard.press("ControlOrMeta+b")
    lab.run("student_name", 'student_name = "minji"')
    lab.cell("value_counts()").locator(".cm-content").click()
    lab.menu("Run", "Run All Above Selected Cell")
    plot = lab.run("value_counts()", 'fish["Species"].value_counts().plot.bar()')
    expect(plot.locator("img")).to_be_visible()

    lab.run("def softmax(z):", WRONG)
    said = lab.run('check("softmax")')
    expect(said).to_contain_text("`np.exp` breaks down on very large or very negative ones")
    expect(said).to_contain_text("[[nan, nan], [nan, nan]]")
    first, second = (lab.cell("Exercise: softmax").locator("details").nth(n) for n in (0, 1))
    expect(second.locator("p")).to_be_hidden()
    second.get_by_text("Hint 2").click()
    expect(second.locator("p")).to_be_visible()
    expect(first.locator("p")).to_be_hidden()
    said.evaluate("output => output.scrollIntoView({block: 'end'})")
    lab.page.screenshot(path=root / "notebook.png")

    lab.run("def softmax(z):", MENDED)
    expect(lab.run('check("softmax")')).to_contain_text("the visible examples pass")
    lab.run("q_softmax_shift =", 'q_softmax_shift = "B"')
    expect(lab.run('check("q_softmax_shift")')).to_contain_text("read as B")

    # The feedback cell saves the notebook by itself.
    said = lab.run("import feedback")
    expect(said).to_contain_text(f"Required: {SOFTMAX_AND_QUIZ} of 28 points")
    lab.page.screenshot(path=root / "cell.png")
    lab.menu("File", "Save Notebook")
    expect(lab.page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
    said.get_by_role("link").click()
    expect(lab.page.frame_locator(".jp-HTMLViewer iframe").get_by_role("heading", level=1)).to_contain_text("Week 1")
    graded = grade(root / "course", root / "my-work" / WEEK / f"{WEEK}.ipynb", status=0)
    assert (graded["minji"]["score"], graded["minji"]["notes"]) == (SOFTMAX_AND_QUIZ, [])


def test_fetch_validate_submit_and_fetch_feedback(root, lab):
    course, page = root / "course", lab.page
    nbgrader("release_assignment", WEEK, cwd=course)
    lab.menu("Nbgrader", "Assignment List")
    page.get_by_role("button", name="Fetch", exact=True).click()
    fetched = page.locator("#fetched_assignments_list")
    fetched.get_by_text(WEEK).first.click()
    fetched.get_by_role("button", name="Validate").click()
    said = page.locator(".jp-Dialog-body").inner_text()
    page.screenshot(path=root / "validate.png")
    page.locator(".jp-Dialog").get_by_role("button", name="Ok").click()
    assert "softmax: not attempted yet" in said
    assert [text for text in ("Success", "Traceback", "fit_species_model") if text in said] == []

    (path,) = root.glob(f"my-work/machine-learning/{WEEK}/*.ipynb")
    Notebook.read(path).answer("softmax", WRONG).save(path)
    fetched.get_by_role("button", name="Submit").click()
    fetch_feedback = page.get_by_role("button", name="Fetch Feedback")
    expect(fetch_feedback).to_be_visible()
    nbgrader("collect", WEEK, cwd=course)
    assert grade(course, status=0)[getpass.getuser()]["score"] == 2
    nbgrader("release_feedback", WEEK, "--student", getpass.getuser(), cwd=course)
    fetch_feedback.click()
    expect(page.get_by_text(re.compile("view feedback"))).to_be_visible()
    (ours,) = path.parent.glob("feedback/*/*.html")
    assert "breaks down on very large or very negative ones" in ours.read_text(encoding="utf-8")
