import numpy as np
import pytest
from cvxopt import solvers
from sklearn.metrics import hinge_loss
from sklearn.svm import SVC

from references import references
from svmlab import draws
from svmlab.checking.wrong import Wrong
from svmlab.rules import soft
from worked_examples import LINEAR

ref = references("05_soft_margin")


@pytest.mark.parametrize("example", LINEAR, ids=lambda example: example.name)
def test_dear_slack_gives_the_published_hard_margin(example):
    X, y, C = example.X, example.y, 10.0 * len(example.y)
    w, b = ref.fit_soft_primal(X, y, C)
    assert np.r_[w, b] == pytest.approx(np.r_[example.w, example.b], abs=2e-3)
    assert (ref.fit_soft_dual(X, y, C) * y) @ X == pytest.approx(example.w, abs=2e-3)
    assert ref.soft_objective(X, y, example.w, example.b, C) == pytest.approx(example.objective)
    if example.alpha is not None:
        assert ref.soft_bias(example.alpha, X, y, C) == pytest.approx(example.b)


def test_a_problem_with_every_kind_of_point():
    X, y = np.array([[5.0, 0, 1, 3, 4, 6, 7, -2]]).T, np.array([-1.0, -1, -1, 1, 1, 1, 1, -1])
    alpha = np.array([1, 0, 8 / 9, 1, 8 / 9, 0, 0, 0])
    assert np.r_[*ref.fit_soft_primal(X, y, 8)] == pytest.approx([2 / 3, -5 / 3], abs=1e-4)
    assert ref.fit_soft_dual(X, y, 8) == pytest.approx(alpha, abs=1e-4)
    assert ref.soft_objective(X, y, np.array([2 / 3]), -5 / 3, 8) == pytest.approx(32 / 9)
    assert ref.soft_bias(alpha, X, y, 8) == pytest.approx(-5 / 3)
    assert ref.point_kinds(alpha, 8).tolist() == [2, 0, 1, 2, 1, 0, 0, 0]
    assert ref.slack_slopes(alpha, 1 - alpha, 8) == pytest.approx(0)
    assert ref.multiplier_range(8, 8) == (alpha.min(), alpha.max())


def test_every_bias_of_the_interval_passes_and_no_other():
    X, y, alpha, C = np.array([[10.0], [-1], [3]]), np.array([1.0, -1, 1]), np.array([0, 0.05, 0.05]), 0.15
    w, best = np.array([0.2]), ref.soft_bias(alpha, X, y, C)
    assert best == pytest.approx(-0.2)
    for b in (-0.8, 0, 0.4):
        soft.bias(b, best, alpha, X, y, C)
        soft.primal((w, b), (w, best), X, y, C)
    for b in (-0.85, 0.45):
        with pytest.raises(Wrong, match="bias_outside_interval"):
            soft.bias(b, best, alpha, X, y, C)
        with pytest.raises(Wrong, match="bias_not_optimal"):
            soft.primal((w, b), (w, best), X, y, C)


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_libsvm(seed):
    X, y = draws.overlapping(np.random.default_rng(seed), 40, 1 + seed % 5)
    C = [2, 20, 200][seed % 3]
    peer = SVC(kernel="linear", C=ref.to_sklearn_c(C, X), tol=1e-6).fit(X, y)
    least = np.sum(peer.coef_**2) / 2 + C * hinge_loss(y, peer.decision_function(X))
    w, b = ref.fit_soft_primal(X, y, C)
    assert w == pytest.approx(peer.coef_[0], abs=2e-3)
    assert (ref.fit_soft_dual(X, y, C) * y) @ X == pytest.approx(peer.coef_[0], abs=2e-3)
    assert ref.soft_objective(X, y, w, b, C) == pytest.approx(least, rel=1e-4)
    assert ref.slacks(X, y, w, b).mean() == pytest.approx(hinge_loss(y, X @ w + b))
    alpha = np.bincount(peer.support_, np.abs(peer.dual_coef_[0]), len(y))
    assert ref.soft_bias(alpha, X, y, C) == pytest.approx(peer.intercept_[0], abs=1e-3)


@pytest.mark.parametrize("free", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_drawn_multipliers_keep_the_exercises_promise(seed, free, monkeypatch):
    rng, box = np.random.default_rng(seed), 0.1

    def draw():
        X, y = draws.overlapping(rng, 10, 2)
        return draws.clean_soft_solution(rng, X @ X.T, y, 10 * box, free), X, y

    alpha, X, y = draws.until(draw, lambda drawn: drawn[0] is not None)
    for option in ("abstol", "reltol", "feastol"):
        monkeypatch.setitem(solvers.options, option, 1e-12)
    assert alpha == pytest.approx(ref.fit_soft_dual(X, y, 10 * box), abs=1e-6 * box)
    from_an_end = np.minimum(alpha, box - alpha) / box
    assert ((from_an_end > 0) & (from_an_end < 1e-6) | (from_an_end > 1e-2)).all()
    assert (from_an_end > 1e-2).any() == free
