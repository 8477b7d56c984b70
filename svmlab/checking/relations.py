"""Simple relations between an answer's numbers and the right ones, which have to hold on every case."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from svmlab.checking.findings import Finding
from svmlab.checking.suite import FrozenExercise
from svmlab.checking.values import show

# A guess maps the right numbers, the answer's and the case's index to what the answer's would be if it held.
Guess = Callable[[np.ndarray, np.ndarray, int], Any]
Pairs = dict[int, tuple[np.ndarray, np.ndarray]]


def relate(exercise: FrozenExercise, findings: list[Finding]) -> tuple[str, str] | None:
    """The name of a relation that fits, and a sentence that states it."""
    noise = max(finding.wrong.noise for finding in findings if finding.wrong)
    parts = _comparable_parts(exercise, findings)
    wrong = {name: pairs for name, pairs in parts.items() if not _fits(pairs, lambda want, *_: want, noise)}
    right = [name for name in parts if name not in wrong]
    preamble = f"Your {' and '.join(right)} agrees with the right answer on every case. " if right else ""
    stated = {name: _relation(exercise, pairs, noise) for name, pairs in wrong.items()}
    if stated and all(stated.values()):
        found = {name: relation for name, relation in stated.items() if relation}
        sentences = [f"On every case, {name} {sentence}." for name, (_, sentence) in found.items()]
        return next(iter(found.values()))[0], preamble + " ".join(sentences)
    if right and wrong:
        return "one_part_wrong", f"{preamble}Look again at {' and '.join(wrong)} alone."
    return None


def _comparable_parts(exercise: FrozenExercise, findings: list[Finding]) -> dict[str, Pairs]:
    parts = {
        name: {index: (finding.want[place], finding.got[place]) for index, finding in enumerate(findings)}
        for place, name in enumerate(exercise.returns)
    }
    pairs = [pair for part in parts.values() for pair in part.values()]
    return {} if any(want is None or got is None or want.shape != got.shape for want, got in pairs) else parts


def _relation(exercise: FrozenExercise, pairs: Pairs, noise: float) -> tuple[str, str] | None:
    with np.errstate(all="ignore"):
        guesses = _guesses(exercise, pairs)
        return next(((name, sentence) for name, sentence, guess in guesses if _fits(pairs, guess, noise)), None)


def _fits(pairs: Pairs, guess: Guess, noise: float) -> bool:
    for index, (want, got) in pairs.items():
        predicted = guess(want, got, index)
        size = np.abs(got).max(initial=0)
        if np.shape(predicted) != got.shape or not np.all(np.abs(predicted - got) <= noise * size + 1e-9):
            return False
    return True


def _factor(want: np.ndarray, got: np.ndarray) -> float:
    return float(np.sum(want * got) / np.sum(want * want)) if want.any() else 1.0


def _guesses(exercise: FrozenExercise, pairs: Pairs) -> Iterator[tuple[str, str, Guess]]:
    wants, gots = (np.concatenate([np.ravel(pair[side]) for pair in pairs.values()]) for side in (0, 1))
    factor, offset = _factor(wants, gots), float(np.mean(gots - wants))
    yield "wrong_sign", "has the opposite sign", lambda want, *_: -want
    if len(np.unique(wants)) <= 2:  # labels and truth values fit far too many formulas
        yield "zero_one_labels", "is 0 where it should be −1", lambda want, *_: np.maximum(want, 0)
        yield "opposite", "is the opposite of the truth", lambda want, *_: 1 - want
        return
    if abs(factor) > 1e-6:
        yield (
            "constant_factor",
            f"is {show(float(f'{factor:.3g}'))} times what it should be",
            lambda want, *_: factor * want,
        )
    yield "constant_offset", f"is off by {offset:+.3g}", lambda want, *_: want + offset
    yield "transposed", "is the transpose of what it should be", lambda want, *_: want.T
    yield "sign_lost", "has lost its sign", lambda want, *_: np.abs(want)
    yield "only_the_sign", "is only the sign of what it should be", lambda want, *_: np.sign(want)
    yield "negatives_cut_off", "is 0 wherever it should be negative", lambda want, *_: np.maximum(want, 0)
    yield "squared", "is the square of what it should be", lambda want, *_: want**2
    yield "square_root", "is the square root of what it should be", lambda want, *_: np.sqrt(want)
    yield "reciprocal", "is the reciprocal of what it should be", lambda want, *_: 1 / want
    yield "rounded", "is rounded", lambda want, got, _: _rounded_like(want, got)
    yield "rounded", "is cut down to whole numbers, as in an array of integers", lambda want, *_: np.trunc(want)
    for words, values in _quantities(exercise):
        yield from _guesses_with(words, values)
    if sum(np.count_nonzero(want) > 1 for want, _ in pairs.values()) >= 3:
        yield "wrong_order", "has the right entries in another order", _sorted_like
        yield (
            "wrong_scale",
            "is the right one times a number that varies",
            lambda want, got, _: _factor(want, got) * want,
        )
        yield (
            "wrong_shift",
            "is the right one plus a number that varies",
            lambda want, got, _: want + np.mean(got - want),
        )
        yield (
            "wrong_signs",
            "has entries of the right size, some with the wrong sign",
            lambda want, got, _: np.copysign(want, got),
        )


def _quantities(exercise: FrozenExercise) -> Iterator[tuple[str, list[Any]]]:
    """Things that an answer may have multiplied by, or added, once too often: arguments, their lengths and norms."""
    for name, values in zip(exercise.arguments, map(list, zip(*exercise.inputs, strict=True)), strict=True):
        if all(isinstance(value, int | float | np.ndarray) for value in values):
            yield name, values
        if all(isinstance(value, np.ndarray) for value in values):
            yield f"len({name})", [len(value) for value in values]
            yield f"‖{name}‖", [np.linalg.norm(value) for value in values]


def _guesses_with(words: str, values: list[Any]) -> Iterator[tuple[str, str, Guess]]:
    def by(operation: np.ufunc) -> Guess:
        return lambda want, _, i: operation(want, values[i]) if np.shape(values[i]) in ((), want.shape) else np.nan

    yield "extra_factor", f"is the right one times {words}", by(np.multiply)
    yield "missing_factor", f"is the right one divided by {words}", by(np.divide)
    yield "extra_term", f"is the right one plus {words}", by(np.add)
    yield "missing_term", f"is the right one minus {words}", by(np.subtract)


def _rounded_like(want: np.ndarray, got: np.ndarray) -> np.ndarray:
    return np.round(want, next((places for places in range(7) if np.array_equal(got, np.round(got, places))), 15))


def _sorted_like(want: np.ndarray, got: np.ndarray, _: int) -> np.ndarray:
    return np.sort(want, axis=None)[np.argsort(np.argsort(got, axis=None))].reshape(got.shape)
