from functools import partial

import numpy as np
import pytest
from sklearn.metrics import pairwise
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from references import lesson, references
from svmlab.checking.wrong import Wrong
from svmlab.rules import gram, kernels
from worked_examples import LINEAR

ref = references("08_psd_gram")


@pytest.mark.parametrize("example", LINEAR, ids=lambda example: example.name)
def test_recovered_features_give_the_published_scores(example):
    Phi = ref.features_from_gram(ref.gram_matrix(np.dot, example.X))
    model = SVC(kernel="linear", C=1e6, tol=1e-8).fit(Phi, example.y)
    assert model.decision_function(Phi) == pytest.approx(example.scores, abs=2e-3)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize(
    ("K", "psd"),
    [
        (np.outer([1, 2, 3], [1, 2, 3]), True),
        ([[1, -1], [-1, 1]], True),
        ([[0]], True),
        ([[1, 5], [0, 1]], False),
        ([[1, 2], [2, 1]], False),
        (2 - np.eye(3), False),
        (np.diag([0, -1]), False),
        ([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], False),
        (np.tanh(np.outer([1, 2], [1, 2])), False),
    ],
)
def test_known_matrices_at_any_scale(K, psd, scale):
    K = scale * np.array(K, dtype=float)
    assert ref.is_psd(K) is psd
    if (K == K.T).all():
        v = ref.negative_direction(K)
        assert v is None if psd else v @ K @ v < 0


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_scikit_learn(seed):
    F, G = np.split(np.random.default_rng(seed).normal(size=(12, 4 + seed)), [2], axis=1)
    K = ref.gram_matrix(partial(kernels.bump, sigma=1.5, power=2), G)
    product = ref.product_features(F, ref.features_from_gram(K))
    assert pairwise.rbf_kernel(G, gamma=1.5**-2) == pytest.approx(K)
    assert ref.feature_space_distances(G @ G.T) == pytest.approx(pairwise.euclidean_distances(G, squared=True))
    assert ref.normalised_gram(G @ G.T) == pytest.approx(pairwise.linear_kernel(normalize(G)))
    features = np.c_[2 * F, product, np.full(12, 3)]
    assert ref.combined_gram(F @ F.T, K, 4, 9) == pytest.approx(pairwise.linear_kernel(features))


def test_refuting_points_refute():
    X = ref.refuting_points(partial(kernels.sigmoid, a=1, c=1), 4, 3)
    assert np.linalg.eigvalsh(pairwise.sigmoid_kernel(X, gamma=1, coef0=1))[0] < -1e-10


def cases(name, seed):
    return [case.inputs for case in lesson("08_psd_gram").authored[name].exercise.cases(np.random.default_rng(seed))]


@pytest.mark.parametrize("seed", range(20))
def test_no_matrix_lies_near_the_cut_off(seed):
    for (K,) in cases("is_psd", seed) + cases("negative_direction", seed):
        miss = max(np.abs(K - K.T).max(), -np.linalg.eigvalsh(K)[0]) / (np.abs(K).max() or 1)
        assert not gram.ROUNDING < miss < gram.CLEARLY


def test_one_random_set_in_fifty_refutes():
    for kernel, m, d in cases("refuting_points", 0):
        grams = np.array([ref.gram_matrix(kernel, X) for X in np.random.default_rng(0).normal(size=(200, m, d))])
        assert np.mean(np.linalg.eigvalsh(grams)[:, 0] < -gram.CLEARLY * np.abs(grams).max(axis=(1, 2))) >= 0.02


def test_rounding_refutes_nothing():
    X = np.random.default_rng(0).normal(size=(8, 2))
    with pytest.raises(Wrong, match="PSD up to rounding"):
        gram.refutes(X, X, partial(kernels.polynomial, c=1, degree=1))


def test_kernels_refuse_whole_matrices():
    for kernel, X in cases("gram_matrix", 0):
        with pytest.raises(ValueError, match="two flat vectors"):
            kernel(X, X.T)
