import numpy as np
import pytest
from sklearn.linear_model import Perceptron
from sklearn.svm import SVC

from references import references
from svmlab import data, draws
from worked_examples import EXAMPLES

ref = references("07_kernel_trick")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_published_problems(example):
    X, y = example.X, example.y
    K = ref.polynomial_kernel(X, X, example.degree) if example.degree else X @ X.T
    C = 20.0 * len(y)  # the box is then above every published multiplier
    alpha = ref.fit_kernel_dual(K, y, C)
    assert ref.squared_norm_from_gram(alpha, y, K) / 2 == pytest.approx(example.objective, rel=2e-3)
    b = ref.kernel_bias(alpha, y, K, C)
    assert ref.kernel_decision(alpha, y, K, b) == pytest.approx(example.scores, abs=5e-3)
    if example.alpha is not None:
        assert alpha == pytest.approx(example.alpha, abs=2e-3)


def test_the_bias_with_no_free_support_vector():
    x, y = np.array([10.0, -1, 3]), np.array([1.0, -1, 1])
    assert -0.8 - 1e-9 <= ref.kernel_bias(np.array([0, 0.05, 0.05]), y, np.outer(x, x), 0.15) <= 0.4


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("kernel", "settings"),
    [
        (lambda A, B: ref.rbf_kernel(A, B, 1.5), {"kernel": "rbf", "gamma": 1 / 1.5**2}),
        (lambda A, B: ref.polynomial_kernel(A, B, 3), {"kernel": "poly", "degree": 3, "gamma": 1, "coef0": 1}),
        (
            lambda A, B: ref.quadratic_features(A) @ ref.quadratic_features(B).T,
            {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 0},
        ),
    ],
    ids=["Gaussian", "polynomial", "quadratic features"],
)
def test_agrees_with_libsvm(kernel, settings, seed):
    X, y = draws.overlapping(np.random.default_rng(seed), 50, 2 + seed % 3)
    X, y, new = X[:40] / 2, y[:40], X[40:] / 2
    peer = SVC(C=60 / 40, tol=1e-8, **settings).fit(X, y)
    K = kernel(X, X)
    alpha = ref.fit_kernel_dual(K, y, 60)
    scores = ref.kernel_decision(alpha, y, kernel(new, X), ref.kernel_bias(alpha, y, K, 60))
    assert scores == pytest.approx(peer.decision_function(new), abs=1e-2)


def test_the_square_by_hand():
    assert ref.square_multiplied_out(np.array([3.0, -1])) == (9, -6, 1)


@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_perceptron_is_the_perceptron_in_feature_space(seed):
    X, y = data.rings(20, seed)
    Phi = ref.quadratic_features(X)
    peer, counts = Perceptron(shuffle=False).partial_fit(Phi[:1], y[:1], classes=[-1, 1]), np.eye(20)[0]
    while (wrong := np.flatnonzero(y * peer.decision_function(Phi) <= 0)[:1]).size:
        peer.partial_fit(Phi[wrong], y[wrong])
        counts[wrong] += 1
    assert (ref.kernel_perceptron(Phi @ Phi.T, y) == counts).all()
