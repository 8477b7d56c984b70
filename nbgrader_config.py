"""Lets nbgrader's own commands work in this course folder."""

import os
from pathlib import Path

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent

c.CourseDirectory.root = str(root)
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "notebooks"
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "*.kept-*", ".earlier"]

# Hidden suites lie outside solutions/, because nbgrader hands out whatever lies beside a notebook.
os.environ["SVMLAB_HIDDEN"] = str(root / "hidden")


def require_hidden_suite(assignment, **_):
    lessons = [folder.name for folder in (root / "solutions").glob(assignment or "*")]
    if not all((root / "hidden" / f"{lesson}.json").is_file() for lesson in lessons):
        # nbgrader only logs any other exception, and would then give everybody 0.
        raise SystemExit("The hidden suites are missing. Run: svmlab build")


c.Autograde.pre_convert_hook = require_hidden_suite
