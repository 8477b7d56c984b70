import numpy as np
import pytest
from sklearn.svm import SVC

from references import references
from svmlab import draws
from worked_examples import LINEAR

ref = references("04_dual_qp")


@pytest.mark.parametrize("example", LINEAR, ids=lambda example: example.name)
def test_published_problems(example):
    X, y = example.X, example.y
    alpha = ref.fit_dual(X, y)
    w, b = ref.recover_primal(alpha, X, y)
    assert ref.dual_objective(alpha, X, y) == pytest.approx(example.objective, rel=1e-5)
    assert np.r_[w, b] == pytest.approx(np.r_[example.w, example.b], abs=2e-3)
    assert ref.scores_from_dots(alpha, y, X @ X.T, b) == pytest.approx(example.scores, abs=2e-3)
    if example.alpha is not None:
        assert alpha == pytest.approx(example.alpha, abs=2e-3)


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_libsvm(seed):
    X, y = draws.separable(np.random.default_rng(seed), 40, 1 + seed % 5)
    peer = SVC(kernel="linear", C=1e6, tol=1e-8).fit(X, y)
    alpha = ref.fit_dual(X, y)
    w, b = ref.recover_primal(alpha, X, y)
    assert np.r_[w, b] == pytest.approx(np.r_[peer.coef_[0], peer.intercept_], abs=2e-3)
    assert ref.duality_gap(peer.coef_[0], alpha, X, y) == pytest.approx(0, abs=1e-4)
    assert np.r_[*ref.lagrangian_gradient(w, b, alpha, X, y)] == pytest.approx(0, abs=1e-8)
    assert ref.lagrangian(w, b, alpha, X, y) == pytest.approx(ref.dual_objective(alpha, X, y))
