"""The page, made from synthetic results and read in Chromium."""

import re
from dataclasses import replace as with_fields

import pytest
from msgspec.structs import replace
from support import ROOT

from mlgrader.authoring.english import marked_in_python, marked_in_template
from mlgrader.intake import Person
from mlgrader.language import speaking
from mlgrader.pages.feedback import Feedback, automatic_headline, shown_answers
from mlgrader.questions.choice import Choice
from mlgrader.questions.exercise import Exercise
from mlgrader.questions.results import Check, Example, Plot
from mlgrader.questions.written import Written
from mlgrader.records.answers import Answer
from mlgrader.records.standing import Standing


def answer(kind, id, points, verdict, score=0, asked=(), **found):
    question = kind(notebook="", id=id, points=points, **dict(asked))
    return Answer(question, replace(question.item(verdict, score), **found))


def finding(answer, /, **fields):
    return with_fields(answer, item=replace(answer.item, **fields))


def asking(answer, **fields):
    return with_fields(answer, question=replace(answer.question, **fields))


PLOT = Plot("z", "f(z)", [-1, 0, 1], [0.25, 0.5, 0.75], [0.9, 0.5, 0.25])
WRONG = answer(
    *(Exercise, "sigmoid", 3, "wrong", 1),
    asked={"task": "Return the sigmoid.", "solution": "def sigmoid(z): ..."},
    message="The curve falls.",
    checks=[Check("Takes a number.", True), Check("Rises with `z`.", False)],
    example=Example("sigmoid(2)", "0.88", "0.12"),
    plots=[PLOT],
    answer='def sigmoid(z):\n    """Doc."""\n    return 1 / (1 + np.exp(z))  # ' + "long" * 40,
    next_step="Read “Section 4” again.",
)
QUIZ = answer(
    Choice, "q_shape", 1, "wrong", 0, {"prompt": "What is $e^0$?", "is_code": False}, choice="A", message="No."
)
ESSAY = answer(Written, "why", 2, "unmarked", None, {"is_code": False}, answer=r"Since $\frac{1}{2} < 1$.")
ANSWERS = [
    answer(Exercise, "extra", 9, "error", asked={"optional": True}),
    answer(Exercise, "blank_" + "name" * 12, 4, "unattempted"),
    QUIZ,
    with_fields(WRONG, comments=["Try $e^{-z}$."]),
    answer(Exercise, "right", 2, "passed", 2),
    answer(Exercise, "slow", 1, "limit", asked={"optional": True}),
    ESSAY,
]
CONTRASTS = """() => {
    const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => c / 255)
        .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
        .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
    const behind = node => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
    };
    return [...document.querySelectorAll("main :not(.grid)")].map(node => {
        const ink = getComputedStyle(node)[{text: "fill", path: "stroke"}[node.tagName] ?? "color"];
        const ratio = light(ink) / light(behind(node));
        return Math.max(ratio, 1 / ratio);
    });
}"""


def html(answers=ANSWERS, *, withheld=False, words=("Week 1", "student-1", "en")):
    shown = shown_answers(Standing(Person(words[1]), "pending", answers=answers, automatic=0, withheld=withheld))
    solutions = {each.question.key: each.question.solution for each in shown}
    return Feedback(*words[:2], shown, *automatic_headline(shown), solutions=solutions).html(words[2])


def essay(text, **fields):
    return html([asking(finding(ESSAY, answer=text), **fields)])


def test_what_to_fix_first_is_required_and_begun_and_costs_most(show):
    first = show(html()).get_by_role("navigation", name="Start here")
    assert first.get_by_role("link").all_inner_texts() == ["sigmoid", "q_shape", ANSWERS[1].question.id]
    assert first.locator("li").first.inner_text().endswith("points to gain: 2\nStill to get right: Rises with z.")


def test_an_item_that_the_instructor_gave_full_marks_is_not_to_fix(show):
    page = show(html([*ANSWERS[:3], with_fields(WRONG, mark=3), *ANSWERS[4:]]))
    assert page.locator(".first a").first.inner_text() == "q_shape"
    assert page.locator(".score .spoken").text_content() == "5 out of 20"


def test_nothing_on_the_page_depends_on_a_withheld_result(show):
    wrong = asking(finding(QUIZ, next_step="Read again."), solution="B")
    right = with_fields(finding(QUIZ, score=1, verdict="passed", message="Yes."), mark=1, comments=["Well done."])
    assert html([wrong, WRONG], withheld=True) == html([right, WRONG], withheld=True)
    page = show(html([wrong, WRONG], withheld=True))
    assert page.locator(".score .spoken").text_content() == "1 out of 3"
    assert page.locator(".first a").all_inner_texts() == ["sigmoid"]
    assert "The result comes after the due date." in page.locator("#item-0").inner_text()


def test_solutions_are_shown_when_set(show):
    answers = [WRONG, asking(QUIZ, solution="B: it is $1$."), asking(WRONG, id="other", solution="")]
    page = show(html([*answers, asking(ESSAY, solution="It is **bounded**.")]))
    solutions = page.locator("details", has_text="A solution").locator("> :not(summary)").all_text_contents()
    assert [text.strip() for text in solutions] == ["def sigmoid(z): ...", "B: it is 1.", "It is bounded."]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_and_lines_have_the_contrast_of_wcag_aa(show, scheme):
    page = show(html(), scheme)
    assert (page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 33, 40)") == (scheme == "light")
    assert min(page.evaluate(CONTRASTS)) >= 4.5


def test_the_keyboard_goes_in_reading_order_and_follows_a_link(show):
    page = show(html())
    stops = page.locator("a, summary").all_text_contents()
    for stop in stops:
        page.keyboard.press("Tab")
        assert page.locator(":focus").text_content() == stop
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.locator(".first a").first.press("Enter")
    assert page.locator(":focus").get_attribute("id") == "item-3"
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.get_by_text("def sigmoid(z): ...").is_visible()


def test_a_screen_reader_gets_names_for_scores_marks_and_plots(show):
    section = show(html()).locator("#item-3")
    assert re.findall(r'- (?:heading|img) "(.+)"', section.aria_snapshot()) == [
        *("sigmoid 1 out of 3", "Your instructor says", "What is expected", "Passed", "Not yet right"),
        *("Example", "Plot of f(z) against z", "Next step"),
    ]
    assert section.locator("figcaption p").last.inner_text() == (
        "As z goes from −1 to 1, f(z) should start at 0.25 and end at 0.75. "
        "Yours is furthest off at −1, where it gives 0.9 in place of 0.25."
    )


def test_a_plots_points_lie_at_their_ticks(show):
    page = show(html([finding(WRONG, plots=[Plot("x", "y", [10, 20], [0, 1], [1, 0])])]))
    x = {tick: page.locator(f"text:text-is('{tick}')").get_attribute("x") for tick in (10, 20)}
    y = {tick: float(page.locator(f"text:text-is('{tick}')").get_attribute("y")) for tick in (0, 1)}
    drawn = page.locator("figure > svg .got").get_attribute("d")
    assert drawn == f"M{float(x[10]):g},{y[1]:g} {float(x[20]):g},{y[0]:g}h0"


@pytest.mark.parametrize(
    ("got", "strokes", "words"),
    [
        ([None, None, None], 0, "NaN or infinity at −1"),
        ([1, None, 1], 2, "NaN or infinity at 0"),
        ([1.7e308, -1.7e308, 1], 1, "gives 1.7e+308 in place of 1"),
        ([1, 1, 1.001], 1, "gives 1.001 in place of 1"),
    ],
)
def test_any_values_can_be_drawn(show, got, strokes, words):
    page = show(html([finding(WRONG, plots=[replace(PLOT, expected=[1, 1, 1], got=got)])]))
    assert page.locator("figure > svg .got").get_attribute("d").count("M") == strokes
    assert words in page.locator("figcaption").inner_text()


def test_mathematics_is_laid_out_without_a_script(show):
    page = show(html())
    top, bottom = (each.bounding_box() for each in page.locator("blockquote mfrac > *").all())
    assert top["y"] + top["height"] <= bottom["y"]
    assert page.locator("#item-2 msup").count() == page.locator(".comment msup").count() == 1


@pytest.mark.parametrize(
    "text",
    [
        "<script>document.title = 1</script> <img src=x.png>",
        "![picture](x.png) and [a link](other.html)",
        "It costs $5 and $6.",
        "x" * 30_000,
    ],
    ids=["tags", "links", "prices", "long"],
)
def test_a_students_text_stays_text(show, text):
    assert show(essay(text)).locator("blockquote").inner_text().strip() == text


def test_a_students_tex_stays_harmless(show):
    unconverted = [r"\newcommand{\a}{\a\a}\a", "x^1^2", "{" * 4000, "∑" * 12_000]
    converted = [
        r"\href{x.html}{x}",
        r"\text{<img src=x.png>}",
        "(" * 900,
        r"\color{white}x\hspace{999em}y",
        "x+" * 140 + "x",
        r"\sqrt{" * 30 + "x" + "}" * 30,
    ]
    page = show(essay("# Heading\n\n" + "\n\n".join(f"${tex}$" for tex in unconverted + converted)))
    assert page.locator("blockquote code").all_inner_texts() == unconverted
    assert page.locator("blockquote math").count() == len(converted)
    assert page.locator("blockquote").locator("b, h1, [style]").count() == 0


def test_code_that_a_person_marks_stays_code(show):
    code = "# Mean\nif a:\n    b = a*2*c"
    assert show(essay(code, is_code=True)).locator("blockquote pre").inner_text().strip() == code


def test_all_of_the_pages_own_words_are_translated(show):
    folder = ROOT / "src" / "mlgrader" / "pages"
    texts = [text for path in folder.glob("*.py") for text in marked_in_python(path.read_text("utf-8"))]
    texts += [text for path in folder.glob("*/*.html") for text in marked_in_template(path.read_text("utf-8"))]
    plots, asked = [replace(PLOT, x_name="가", y_name="나")], {"task": "가", "solution": "가"}
    first = answer(Exercise, "가", 1, "wrong", 0, asked, next_step="가", answer="가", example=Example("가", "1", "2"))
    marked = with_fields(asking(finding(first, checks=[Check("가", False)]), optional=True), mark=0.5)
    answers = [finding(first, plots=plots), answer(Choice, "나", 1, "wrong", choice="가"), marked]
    answers.append(with_fields(answer(Written, "글", 2, "unmarked", None, answer="답"), mark=1, is_for_earlier=True))
    with speaking({text: " ".join(["한국어로 쓴 문장", *re.findall(r"\{\w+\}", text)]) for text in texts}):
        page = show(html(answers, withheld=True, words=("제목", "학생", "ko")))
    labels = page.locator("[aria-label]").evaluate_all("nodes => nodes.map(node => node.ariaLabel).join()")
    assert not re.findall("[A-Za-z]+", page.locator("main").text_content() + labels)
    assert page.locator("html").get_attribute("lang") == "ko"
