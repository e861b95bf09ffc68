"""Reading what each view shows. A reader gives, for each student, values under the names that `Expected` has."""

import csv
import json
import re

from bs4 import BeautifulSoup
from tiny import WEEK

from random_terms.files import gradebook

_FLAG = re.compile(r"(\w+): (?:the answer has changed|it was marked out of)")


def closing_table(text):
    rows = re.findall(r"^ (\w+) +(?:–|(\S+) / \S+) +(\S+)", text, re.MULTILINE)
    return {
        name: {
            "automatic": _value(score),
            "mark_or_status": _value(mark),
            "flagged": _flagged(*re.findall(rf"^  {name}: (.*)", text, re.MULTILINE)),
        }
        for name, score, mark in rows
    }


def grade_json(text):
    return {
        each["student"]: {
            "status": each["standing"],
            "total": each["total"],
            "out_of": each["out_of"],
            "flagged": _flagged(*each["notes"]),
        }
        | ({"automatic": each["score"]} if each["standing"] in ("pending", "review") else {})
        | {f"scores/{item['id']}": item["score"] for item in each["items"]}
        for each in json.loads(text)["submissions"]
    }


def feedback_pages(course):
    found = {}
    for folder in course.glob(f"feedback/*/{WEEK}"):
        for path in (paths := list(folder.glob("*.html"))):
            assert len(paths) == 1, f"{folder.parent.name} has several pages: {[each.name for each in paths]}"
            page = _html(path)
            headline = page.select_one(".score [aria-hidden]")
            found[folder.parent.name] = shown = {"headline": headline and _value(headline.text.split()[0])}
            for section in (each for each in page.select("section") if each.select_one("h2 .points")):
                question, comment = section.h2.span.contents[0].strip(), section.select_one(".comment p")
                score, most = section.select_one("h2 [aria-hidden]").text.split(" / ")
                shown[f"comments/{question}"] = comment and comment.text
                if most != "0":
                    shown[f"scores/{question}"] = _value(score)
    return found


def week_report(course):
    found = {}
    for row in _html(course / "reports" / f"{WEEK}.html").select("#students tbody tr"):
        _items, automatic, total, label = (cell.text for cell in row.select("td"))
        status, _comma, late = label.partition(", ")
        found[row.th.text] = {
            "automatic": _value(automatic),
            "total": _value(total),
            "status": status,
            "late": bool(late),
        }
    return found


def board(course):
    found = {}
    for row in _html(course / "reports" / "board.html").select("#members tbody tr"):
        shown = re.search(r"excused|handed in|\S+(?= of \S+ points)", row.td.text)
        found[row.th.text] = {"board": _value(shown[0]) if shown else "no points"}
    return found


def csv_export(course):
    found = {}
    for row in _rows(course, WEEK):
        headings = list(row)
        questions = headings[headings.index("handed_in") + 1 : headings.index("notes")]
        found[row["student"]] = {name: _value(row[name]) for name in ("status", "total", "out_of", "automatic")} | {
            "late": row["late"] == "yes",
            "scores": {each.removesuffix(" (void)"): float(row[each]) for each in questions if row[each]},
            "comments": dict(re.findall(r"(\w+)(?:-answer)?: (.*)", row["comments"])),
            "flagged": _flagged(row["notes"]),
        }
    return found


def canvas_export(course):
    most, *rows = _rows(course, f"{WEEK}-canvas")
    return {row["Student"]: {"canvas": _value(row[WEEK]), "out_of": _value(most[WEEK])} for row in rows}


def moodle_export(course):
    return {row["ID number"]: {"moodle": _value(row[WEEK])} for row in _rows(course, f"{WEEK}-moodle")}


def nbgraders_gradebook(course):
    found = {}
    with gradebook(course) as book:
        for submission in book.assignment_submissions(WEEK):
            (notebook,) = submission.notebooks
            grades = notebook.grades
            found[submission.student_id] = {
                "total": max(0, submission.score - submission.late_submission_penalty),
                "manual_scores": {each.name: each.manual_score for each in grades if each.manual_score is not None},
                "extra_credits": {each.name: each.extra_credit for each in grades if each.extra_credit is not None},
                "needs_manual_grade": {each.name for each in grades if each.needs_manual_grade},
                "comments": {
                    each.name.removesuffix("-answer"): each.manual_comment
                    for each in notebook.comments
                    if each.manual_comment
                },
            }
    return found


def _flagged(*notes):
    return set(_FLAG.findall(" ".join(notes)))


def _html(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def _rows(course, name):
    with (course / "exports" / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _value(text):
    try:
        return float(text)
    except ValueError:
        return None if text in ("", "–") else text
