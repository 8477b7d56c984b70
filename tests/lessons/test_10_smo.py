import numpy as np
import pytest
from cvxopt import matrix, solvers
from sklearn.metrics.pairwise import rbf_kernel

from references import references
from svmlab import draws
from svmlab.checking.wrong import Wrong
from svmlab.rules import smo
from worked_examples import EXAMPLES

ref = references("10_smo")

LINE = np.array([5.0, 0, 1, 3, 4, 6, 7, -2])
SIDES = np.array([-1.0, -1, -1, 1, 1, 1, 1, -1])


def objective(alpha, y, K):
    return alpha.sum() - (alpha * y) @ K @ (alpha * y) / 2


def joined(K, y, C):
    """The solver that a student gets by joining the earlier answers."""
    alpha = np.zeros(len(y))
    E = ref.smo_errors(alpha, y, K)
    for _ in range(20_000):
        if ref.kkt_gap(alpha, y, E, C) < 1e-3:
            return alpha
        i, j = ref.choose_pair(alpha, y, K, E, C)
        new = ref.pair_step(alpha, y, K, E, i, j, *ref.segment_ends(alpha, y, i, j, C))
        E = ref.updated_errors(E, y, K, i, j, *(new - alpha[[i, j]]))
        alpha[[i, j]] = new
    pytest.fail("It did not converge")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_published_problems(example):
    dots, y = example.X @ example.X.T, example.y
    K = (dots + 1) ** example.degree if example.degree else dots
    alpha = ref.fit_smo(K, y, 100.0 * len(y))
    assert objective(alpha, y, K) == pytest.approx(example.objective, rel=1e-5)
    assert ref.smo_errors(alpha, y, K) + y + example.b == pytest.approx(example.scores, abs=1e-2)


@pytest.mark.parametrize("solver", [ref.fit_smo, joined])
def test_a_soft_margin_problem_worked_by_hand(solver):
    assert solver(np.outer(LINE, LINE), SIDES, 8.0) == pytest.approx([1, 0, 8 / 9, 1, 8 / 9, 0, 0, 0], abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_reaches_the_objective_of_cvxopt_and_libsvm_with_points_given_twice(seed):
    rng, n, box = np.random.default_rng(seed), 40, [0.1, 1.0, 10.0][seed % 3]
    X, y = draws.overlapping(rng, n, 1 + seed % 4)
    X[-6:] = X[:6]
    K = rbf_kernel(X, gamma=0.5) if seed % 2 else X @ X.T
    problem = np.outer(y, y) * K, -np.ones(n), np.r_[-np.eye(n), np.eye(n)], np.repeat([0, box], n), y[None], 0.0
    peers = np.ravel(solvers.qp(*map(matrix, problem))["x"]), draws.solved(K, y, box)[0]
    for alpha in (ref.fit_smo(K, y, box * n), joined(K, y, box * n)):
        assert np.r_[alpha.clip(0, box), 0] == pytest.approx(np.r_[alpha, alpha @ y], abs=1e-10)
        assert ref.kkt_gap(alpha, y, ref.smo_errors(alpha, y, K), box * n) < 1e-3
        assert [objective(peer, y, K) for peer in peers] == pytest.approx([objective(alpha, y, K)] * 2, rel=1e-5)


def test_every_winner_of_a_tie_passes_with_its_own_best_partner():
    inputs = np.zeros(8), SIDES, np.outer(LINE, LINE), -SIDES, 8.0
    want = np.array(ref.choose_pair(*inputs), dtype=float)

    def passes(*pair):
        try:
            smo.best_pair(np.array(pair, dtype=float), want, *inputs)
        except Wrong:
            return False
        return True

    # Each positive point with its nearest negative one. For x = 3, those at 1 and 5 tie.
    winners = {(3, 0), (3, 2), (4, 0), (5, 0), (6, 0)}
    assert {(i, j) for i in range(-1, 9) for j in range(-1, 9) if passes(i, j)} == winners
