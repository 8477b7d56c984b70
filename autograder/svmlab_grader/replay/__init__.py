"""Replays a student's cells in a contained process, and turns what they return into verdicts."""

from svmlab_grader.replay.examination import Examination, examine
from svmlab_grader.replay.jobs import Executor, GraderFault
from svmlab_grader.replay.local import LocalExecutor
from svmlab_grader.replay.sandbox import missing_containment

__all__ = ["Examination", "Executor", "GraderFault", "LocalExecutor", "examine", "missing_containment"]
