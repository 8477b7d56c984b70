"""Taking submissions in: finding them in a download, telling whose they are, and repairing them."""

from svmlab_grader.intake.collection import Collection, Submission, collect
from svmlab_grader.intake.notebook import Submitted, Unreadable, read_notebook
from svmlab_grader.intake.rebuild import Repaired, repair
from svmlab_grader.intake.roster import read_roster
from svmlab_grader.intake.students import Student

__all__ = [
    "Collection",
    "Repaired",
    "Student",
    "Submission",
    "Submitted",
    "Unreadable",
    "collect",
    "read_notebook",
    "read_roster",
    "repair",
]
