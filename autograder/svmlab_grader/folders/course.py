"""`svmlab init`: a course folder with a seed of its own."""

import secrets
import shutil
from pathlib import Path

from svmlab_grader.course import Course
from svmlab_grader.errors import UserError
from svmlab_grader.files import write_whole

_SETTINGS = """\
version = 1

# The hidden cases are drawn from this. Keep it from students, and don't change it during a term.
seed = "{seed}"

# The rest is optional: remove the # from what you need.

# timezone = "Europe/London"  # of the times below, and of downloads that name no zone
# roster = "roster.csv"       # id,name,email, or your LMS's gradebook export

[due]
# 04_dual_qp = 2027-02-01 23:59:00

[late]
# steps = [{{ after_hours = 0, penalty = 0.1 }}, {{ after_hours = 24, penalty = 0.5 }}]  # shares of the marks earned
# taken_by_lms = true  # your LMS takes its own penalty, so none is taken here

[extensions]
# s01.04_dual_qp = 2027-02-08 23:59:00

[received]  # for submissions whose download gives no time
# s02.04_dual_qp = 2027-02-02 09:30:00

[partial_credit]  # a share of the points for everyone who made this mistake
# fit_dual.no_equality_constraint = 0.5

[limits]  # on a submission's code
{limits}
"""

_IGNORED = (
    "hidden/ submitted/ autograded/ withdrawn/ feedback/ outbox/ book/ gradebook.db* .svmlab* .ipynb_checkpoints/"
)
_COPIED = ("lessons", "solutions", "notebooks", "nbgrader_config.py")


def make_course(folder: Path, lessons: list[str]) -> Course:
    """With the shipped course's public suites, but not yet built. No `lessons` means all of them."""
    shipped = Course.shipped()
    left_out = set(shipped.lessons) - {shipped.lesson(typed) for typed in lessons or shipped.lessons}
    if (folder / "course.toml").exists():
        raise UserError(f"{folder} is a course already, and its seed stays as it is. To rebuild it: svmlab build")
    if taken := [name for name in _COPIED if (folder / name).exists()]:
        raise UserError(f"{folder} already holds {taken[0]}, which would be overwritten. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    unwanted = shutil.ignore_patterns("__pycache__", ".*", "*.kept-*", *left_out)
    for name in _COPIED:
        if (shipped.root / name).is_dir():
            shutil.copytree(shipped.root / name, folder / name, ignore=unwanted, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(shipped.root / name, folder / name)
    with (folder / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write("\n" + "\n".join(_IGNORED.split()) + "\n")
    limits = "\n".join(f"# {name} = {value:g}" for name, value in shipped.settings.limits)
    write_whole(folder / "course.toml", _SETTINGS.format(seed=secrets.token_hex(16), limits=limits))
    return Course.open(folder)
