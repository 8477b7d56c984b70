"""Naming what is wrong with an answer, from its behaviour on every case."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from svmlab.checking.findings import Finding, distance, trace
from svmlab.checking.relations import relate
from svmlab.checking.suite import FrozenExercise, FrozenMistake
from svmlab.checking.wrong import UNEXPLAINED, Wrong


@dataclass(frozen=True)
class Diagnosis:
    name: str | None
    hint: str
    fits_all: bool = True  # if not, it explains only the case that is shown, and is no hint about the whole answer


def diagnose(exercise: FrozenExercise, findings: list[Finding], ignored: list[str], shown: Wrong) -> Diagnosis:
    """The most exact explanation that fits. `shown` is the failure that the student will read about."""
    return next(filter(None, _explanations(exercise, findings, ignored, shown)))


def _explanations(
    exercise: FrozenExercise, findings: list[Finding], ignored: list[str], shown: Wrong
) -> Iterator[Diagnosis | None]:
    has_results = all(finding.got for finding in findings)
    uses_nothing = len(ignored) == len(exercise.needs) > 0
    if has_results and uses_nothing:
        yield _CONSTANT
    yield _known(exercise.mistakes, findings)
    if has_results and is_constant(findings):
        yield _CONSTANT
    if has_results and ignored:
        yield Diagnosis(
            "ignores_argument",
            f"The result never depends on {' or '.join(ignored)}, but it must. Is a term missing, "
            "or has a fixed number or one of the notebook's variables taken the argument's place?",
        )
    if has_results and (relation := relate(exercise, findings)):
        yield Diagnosis(*relation)
    yield _known(exercise.alterations, findings)
    yield _special_case(exercise, findings)
    if has_results and (relation := relate(exercise, findings, vague=True)):
        yield Diagnosis(*relation)
    fits_all = all(finding.wrong.kind == shown.kind for finding in findings if finding.wrong)
    yield Diagnosis(None if shown.kind == UNEXPLAINED else shown.kind, shown.hint, fits_all)


_CONSTANT = Diagnosis("constant_answer", "The result is the same whatever the inputs are.")


def is_constant(findings: list[Finding]) -> bool:
    """Whether the answer raises one and the same error, or fills each part with one and the same number."""
    if not all(finding.got for finding in findings):
        return len({finding.error for finding in findings}) == 1 and not any(finding.got for finding in findings)
    for parts in zip(*(finding.got for finding in findings), strict=True):
        entries = np.concatenate([np.ravel(np.inf if part is None else part) for part in parts])
        if not np.allclose(entries, entries[:1], rtol=1e-9, atol=1e-6):
            return False
    return True


def _known(mistakes: list[FrozenMistake], findings: list[Finding]) -> Diagnosis | None:
    away = partial(distance, findings, [trace(finding) for finding in findings])
    nearest = min(mistakes, key=away, default=None)
    return Diagnosis(nearest.name, nearest.hint) if nearest and away(nearest) <= 1 else None


_SPECIAL_CASES: list[tuple[str, str, Callable[[Any], bool]]] = [
    ("only_two_dimensions", "{} has two columns", lambda value: np.ndim(value) == 2 and value.shape[1] == 2),
    ("only_two_dimensions", "{} has two entries", lambda value: np.shape(value) == (2,)),
    ("only_two_dimensions", "{} has at most two columns", lambda value: np.ndim(value) == 2 and value.shape[1] <= 2),
    ("only_two_dimensions", "{} has at most two entries", lambda value: np.shape(value) in ((1,), (2,))),
    ("only_one_dimension", "{} has one column", lambda value: np.ndim(value) == 2 and value.shape[1] == 1),
    ("only_square", "{} is square", lambda value: np.ndim(value) == 2 and value.shape[0] == value.shape[1]),
    ("only_non_negative", "{} is not negative", lambda value: isinstance(value, float) and value >= 0),
    ("only_small_values", "{} is at most 2", lambda value: isinstance(value, int) and value <= 2),
    ("only_one_value", "{} is 2", lambda value: isinstance(value, int | float) and value == 2),
]


def _special_case(exercise: FrozenExercise, findings: list[Finding]) -> Diagnosis | None:
    passed = [finding.wrong is None for finding in findings]
    if not 2 <= sum(passed) <= len(passed) - 2:  # with fewer on either side, chance would fit too often
        return None
    for name, condition, holds in _SPECIAL_CASES:
        for index, argument in enumerate(exercise.arguments):
            if passed == [holds(inputs[index]) for inputs in exercise.inputs]:
                return Diagnosis(name, f"It is right whenever {condition.format(argument)}, and only then.")
    return None
