"""Running the real commands on notebooks made from a course's own."""

import json
import os
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from copy import deepcopy

LESSON = "04_dual_qp"
AUTOMATIC_POINTS, WRITTEN_POINTS = 13, 2
QUESTION = "why_deleting_is_harmless"
SVMLAB = [sys.executable, "-m", "svmlab_grader"]


def svmlab(*arguments, cwd=None, succeeds=True):
    return run([*SVMLAB, *arguments], cwd, succeeds)


def nbgrader(course, *arguments, succeeds=True):
    return run([sys.executable, "-m", "nbgrader", *arguments], course.root, succeeds, env=activated())


def activated():
    return os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


def run(command, cwd=None, succeeds=True, **options):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8", **options)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done


def grade(course, *arguments):
    """Each student's line of `svmlab grade --json`."""
    return by_student(svmlab("grade", *arguments, "--course", course.root, "--json").stdout)


def by_student(json_lines):
    return {line["student"]: line for line in map(json.loads, json_lines.splitlines())}


def source_of(notebook, name):
    return "".join(next(cell for cell in notebook["cells"] if cell["id"] == name)["source"])


def answered(notebook, **sources):
    """A copy of the notebook, with these cells' sources replaced."""
    notebook = deepcopy(notebook)
    for cell in notebook["cells"]:
        cell["source"] = sources.pop(cell["id"], cell["source"])
    assert not sources
    return notebook


def solved(course, lesson=LESSON, **sources):
    """The released notebook with the references typed in, a line for each written question, and then `sources`."""
    typed = {}
    for cell in course.solution(lesson)["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            code = "".join(line for line in cell["source"] if "SOLUTION" not in line)
            typed[cell["id"]] = code if cell["cell_type"] == "code" else r"Its multiplier is $\alpha_k = 0$."
    return answered(course.released(lesson), **typed | sources)


def without_equality(course):
    """A solved notebook, but for the mistake no_equality_constraint in fit_dual, which is worth 3."""
    return solved(course, fit_dual=source_of(solved(course), "fit_dual").replace(", matrix(A), matrix(c)", ""))


def hand_in(folder, lesson=LESSON, **notebooks):
    """Writes each student's notebook, in nbgrader's layout."""
    for student, notebook in notebooks.items():
        path = folder / student / lesson / f"{lesson}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(notebook), encoding="utf-8")
    return folder


def marks(course, column="auto_score"):
    """{(student, cell): mark}, read from the gradebook with no help from the code under test."""
    query = f"""SELECT a.student_id, c.name, g.{column} FROM grade g JOIN base_cell c ON c.id = g.cell_id
        JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment a ON a.id = n.assignment_id"""
    with closing(sqlite3.connect(course.gradebook_path, timeout=60)) as database:
        return {(student, cell): mark for student, cell, mark in database.execute(query)}


def configure(course, text):
    """Replaces all of course.toml but its seed."""
    (course.root / "course.toml").write_text(f'seed = "{course.settings.seed}"\n{text}\n', encoding="utf-8")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
