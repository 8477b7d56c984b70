"""Random problems for exercises.py to build cases from. Numbers are rounded, so that a student can read them."""

import warnings
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.random import Generator

T = TypeVar("T")
MOST_TRIES = 2000


def numbers(rng: Generator, *shape: int) -> np.ndarray:
    """Entries of either sign, between 0.2 and 2 in size: none is 0, so no term can go missing unnoticed."""
    return (rng.uniform(0.2, 2, shape) * rng.choice([-1, 1], shape)).round(2)


def number(rng: Generator) -> float:
    return float(numbers(rng, 1)[0])


def whole_numbers(rng: Generator, n: int, d: int) -> np.ndarray:
    """Points with what `numbers` never has: zeros, equal entries in a row, and arithmetic with no rounding."""
    X = rng.integers(1, 4, (n, d)) * rng.choice([-1.0, 1.0], (n, d))
    X[0], X[-1, 0] = X[0, 0], 0
    return X


def positive(rng: Generator, low: float, high: float) -> float:
    return round(float(rng.uniform(low, high)), 2)


def labels(rng: Generator, n: int) -> np.ndarray:
    """Both classes, in no order, and of different sizes where n allows."""
    minority = max(1, (n - 1) // 2)
    return rng.permutation(np.where(np.arange(n) < minority, 1.0, -1.0)) * rng.choice([-1, 1])


def separable(rng: Generator, n: int, d: int, gap: float = 0.3) -> tuple[np.ndarray, np.ndarray]:
    """Each point lies at least about `gap` on its own side of a plane that passes well away from the origin."""
    y, normal, X = labels(rng, n), _direction(rng, d), rng.normal(size=(n, d))
    heights = y * (gap + rng.uniform(0, 1.5, n)) + rng.choice([-1, 1]) * rng.uniform(0.8, 1.6)
    return (X + np.outer(heights - X @ normal, normal)).round(2), y


def overlapping(rng: Generator, n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    """No plane separates these: one point lies midway between two of the other class. Needs n ≥ 4."""
    y, normal = labels(rng, n), _direction(rng, d)
    X = (0.8 * rng.normal(size=(n, d)) + np.outer(0.8 * y + rng.choice([-1, 1]) * rng.uniform(0.8, 1.6), normal)).round(
        2
    )
    majority = y == np.sign(y.sum())
    X[rng.choice(np.flatnonzero(~majority))] = X[rng.choice(np.flatnonzero(majority), 2, replace=False)].mean(axis=0)
    return X, y


def close_classes(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Multipliers above 100, so that a cap on them shows, yet small enough for a ridge on P to do no harm."""
    X, y = until(lambda: separable(rng, 10, 2, gap=0.1), lambda Xy: 12 < solved(Xy[0] @ Xy[0].T, Xy[1])[0].max() < 40)
    return (0.3 * X).round(3), y


def _direction(rng: Generator, d: int) -> np.ndarray:
    vector = numbers(rng, d)
    return vector / np.linalg.norm(vector)


def until(draw: Callable[[], T], suits: Callable[[T], object]) -> T:
    """The first draw that suits."""
    for _ in range(MOST_TRIES):
        if suits(drawn := draw()):
            return drawn
    raise RuntimeError(f"No draw suited in {MOST_TRIES} tries")


def solved(K: np.ndarray, y: np.ndarray, box: float | None = None, tol: float = 1e-9) -> tuple[np.ndarray, float]:
    """libsvm's (α, b) for the Gram matrix K, good to about 1e-6, with exact zeros and bounds. No box: hard margin."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC

    # libsvm keeps K in single precision, and may circle just short of `tol` until its iterations run out.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = SVC(C=box or 1e6, kernel="precomputed", tol=tol, max_iter=1_000_000).fit(K, y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return alpha, float(model.intercept_[0])


def clean_soft_solution(
    rng: Generator, K: np.ndarray, y: np.ndarray, C: float, free: bool | None = None
) -> np.ndarray | None:
    """The soft margin's α as an interior-point solver leaves it: within 1e-7·C/n of exact, and never on a bound.

    Entries that are strictly inside the box lie at least 0.03·C/n from both its ends. `free` asks for some such entry
    (True) or for none (False: common only where C/n is below about 0.3). None if the problem does not suit.
    """
    box = C / len(y)
    alpha, b = solved(K, y, box, tol=1e-5)  # asked for more, libsvm can stall where K is singular
    inside = (alpha > 0) & (alpha < box)
    if (np.abs(alpha[inside] / box - 0.5) > 0.47).any() or free not in (None, inside.any()):
        return None
    levels = y * (K @ (alpha * y) + b)
    if (np.abs(levels[~inside] - 1) < 1e-3).any():  # too near the edge to be sure that it belongs on a bound
        return None
    if inside.any():
        # With the bounds known, the other entries follow exactly from linear equations.
        Q, count = np.outer(y, y) * K, inside.sum()
        system = np.block([[Q[inside][:, inside], y[inside, None]], [y[inside], 0]])
        if np.linalg.cond(system) > 1e6:
            return None
        alpha[inside] += np.linalg.solve(system, np.r_[1 - Q[inside] @ alpha, -alpha @ y])[:count]
    return alpha + np.where(alpha < box / 2, 1, -1) * box * rng.uniform(2e-8, 9e-8, len(y))


def roughened(alpha: np.ndarray, C: float) -> np.ndarray:
    """A clean solution, moved into the box by most of the 1e-6·C/n that the exercises allow."""
    box = C / len(alpha)
    return alpha + np.where(alpha < box / 2, 7e-7, -7e-7) * box


def lopsided_rows(alpha: np.ndarray, y: np.ndarray, K: np.ndarray) -> np.ndarray:
    """Every row, then the one furthest beyond its edge as often again. Such copies leave the solution as it is."""
    levels = y * (K @ (alpha * y) + solved(K, y, alpha.max(), tol=1e-5)[1])
    return np.r_[: len(y), [levels.argmax()] * len(y)]
