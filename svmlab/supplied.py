"""Lessons 1 to 8 in one function, backed by libsvm, so that lesson 9 depends on no earlier answer."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import SVC


def train(X: ArrayLike, y: ArrayLike, C: float, sigma: float) -> Callable[[ArrayLike], np.ndarray]:
    """Fit a soft-margin SVM with the kernel exp(−‖u − v‖²/σ²), and return its score function f.

    `X` is (n, d), and `y` holds n labels, −1 and +1. Each multiplier is at most C/n, for this n.
    `f(X_new)` takes an (m, d) array and returns the m scores.
    """
    labels = np.ravel(y)
    if set(labels.tolist()) != {-1, 1}:
        raise ValueError("supplied.train needs the labels −1 and +1: both of them, and no others")
    model = SVC(C=C / len(labels), gamma=1 / sigma**2, tol=1e-6).fit(X, labels)
    return partial(_scores, model)


def _scores(model: SVC, X: ArrayLike) -> np.ndarray:
    """Called from here, libsvm does not count as a library that the student used."""
    return model.decision_function(X)
