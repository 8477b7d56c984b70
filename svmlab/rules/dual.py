"""Rules for multipliers. An optimal α need not be unique, so feasibility and the objective decide."""

import numpy as np

from svmlab.checking.values import show
from svmlab.checking.wrong import Wrong
from svmlab.rules import pictures
from svmlab.rules.soft import optimal_biases

FEASIBILITY = 1e-4  # relative to the largest multiplier; zeroing a solver's tiny entries costs 5e-6
OBJECTIVE = 1e-4  # relative; SLSQP is within 1e-5
BARRIER = 2e-4  # absolute, for each multiplier: trust-constr at its defaults stops up to 1.6e-4 short for each


def hard_margin(got: np.ndarray, want: np.ndarray, X: np.ndarray, y: np.ndarray) -> None:
    _linear(got, want, X, y, np.inf)


def soft_margin(got: np.ndarray, want: np.ndarray, X: np.ndarray, y: np.ndarray, C: float) -> None:
    _linear(got, want, X, y, C / len(y))


def kernel(got: np.ndarray, want: np.ndarray, K: np.ndarray, y: np.ndarray, C: float) -> None:
    optimal(got, want, K, y, C / len(y))


def optimal(
    got: np.ndarray, want: np.ndarray, K: np.ndarray, y: np.ndarray, box: float, barrier: float = BARRIER
) -> None:
    """Raises Wrong unless `got` is feasible and as good as `want`."""
    slack = FEASIBILITY * want.max()
    # Mistakes are known by what α does, K(αy) and its sums, since solvers share weight between duplicates differently.
    seen, wanted = (np.r_[K @ (alpha * y), alpha.sum(), alpha @ y] for alpha in (got, want))

    def wrong(kind: str, fact: str, hint: str) -> Wrong:
        return Wrong(kind, fact, hint, seen, wanted)

    if np.abs(got).max() > 1e4 * want.max():
        fact = f"The multipliers reach {show(np.abs(got).max())} in size."
        raise Wrong(
            "multipliers_diverge", fact, "The solver found no maximum: a constraint is missing or reversed.", ()
        )
    if got.min() < -slack:
        fact = f"alpha[{got.argmin()}] is {show(got.min())}, but no multiplier may be negative."
        raise wrong("negative_multiplier", fact, "α ≥ 0 is one of the dual's constraints, whatever a point's label.")
    if got.max() > box + slack:
        fact = (
            f"alpha[{got.argmax()}] is {show(got.max())}, but no multiplier may exceed {show(box)}, the top of the box."
        )
        raise wrong("above_the_box", fact, "Every multiplier has the same upper bound. Is yours missing, or too high?")
    if abs(got @ y) > FEASIBILITY * want.sum():
        fact = f"Σ αᵢyᵢ is {show(got @ y)}, but must be 0."
        raise wrong("equality_broken", fact, "This is the constraint that came from the derivative with respect to b.")
    value, best = (alpha.sum() - (alpha * y) @ K @ (alpha * y) / 2 for alpha in (got, want))
    # What little of the equality is broken, as by zeroing tiny entries, moves the objective by b times as much.
    if value - _bias(K @ (want * y), y) * (got @ y) < best - max(OBJECTIVE * abs(best), barrier * len(y)):
        fact = f"alpha is feasible, but its dual objective is {show(value)} and the maximum is {show(best)}."
        raise wrong("not_optimal", fact, "Either the objective is not quite the dual's, or a constraint is too tight.")


def _linear(got: np.ndarray, want: np.ndarray, X: np.ndarray, y: np.ndarray, box: float) -> None:
    try:
        optimal(got, want, X @ X.T, y, box)
    except Wrong as wrong:
        if wrong.kind != "multipliers_diverge":
            outside = (got < -FEASIBILITY * want.max()) | (got > box + FEASIBILITY * want.max())
            wrong.picture = pictures.planes(X, y, _plane(got, X, y), _plane(want, X, y), outside)
        raise


def _plane(alpha: np.ndarray, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """For the picture: the plane along α's direction whose offset has the least hinge loss."""
    w = X.T @ (alpha * y)
    return w, _bias(X @ w, y)


def _bias(scores: np.ndarray, y: np.ndarray) -> float:
    return sum(optimal_biases(scores, y)) / 2
