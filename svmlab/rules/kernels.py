"""Functions of two vectors, for cases to pass to an answer. Some are kernels, and some only look like kernels."""

import numpy as np
from numpy.typing import ArrayLike


def _vectors(u: ArrayLike, v: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Refuses matrices, on which a formula for vectors can give the right table by luck."""
    first, second = np.atleast_1d(np.asarray(u, dtype=float), np.asarray(v, dtype=float))
    if first.ndim > 1 or first.shape != second.shape:
        raise ValueError("kernel(u, v) takes two flat vectors of the same length, one point each")
    return first, second


def _dot(u: ArrayLike, v: ArrayLike) -> np.float64:
    return np.dot(*_vectors(u, v))


def _distance(u: ArrayLike, v: ArrayLike) -> np.floating:
    return np.linalg.norm(np.subtract(*_vectors(u, v)))


def polynomial(u: ArrayLike, v: ArrayLike, *, c: float, degree: int) -> float:
    """(u·v + c)^degree: a kernel if c ≥ 0."""
    return float((_dot(u, v) + c) ** degree)


def bump(u: ArrayLike, v: ArrayLike, *, sigma: float, power: float) -> float:
    """exp(−(‖u − v‖/σ)^power): Gaussian if the power is 2, and no kernel if it is higher."""
    return float(np.exp(-((_distance(u, v) / sigma) ** power)))


def sigmoid(u: ArrayLike, v: ArrayLike, *, a: float, c: float) -> float:
    """tanh(a·u·v + c): no kernel."""
    return float(np.tanh(a * _dot(u, v) + c))


def neighbours(u: ArrayLike, v: ArrayLike, *, radius: float) -> float:
    """1 for points within `radius` of each other, and otherwise 0: no kernel."""
    return float(_distance(u, v) < radius)


def lopsided(u: ArrayLike, v: ArrayLike, *, c: float) -> float:
    """u·v + c·u₁: not even symmetric."""
    return float(_dot(u, v) + c * _vectors(u, v)[0][0])
