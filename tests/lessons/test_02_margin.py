import numpy as np
import pytest
from scipy.linalg import null_space
from sklearn.svm import SVC

from references import references
from svmlab import draws
from worked_examples import LINEAR

ref = references("02_margin")


@pytest.mark.parametrize("scale", [0.01, 1, 7])
@pytest.mark.parametrize("example", LINEAR, ids=lambda example: example.name)
def test_published_problems(example, scale):
    X, y, w, b = example.X, example.y, scale * example.w, scale * example.b
    assert ref.geometric_margin(X, w, b) == pytest.approx(example.margin)
    assert ref.signed_distance(X, w, b) == pytest.approx(example.scores * example.margin)
    assert ref.centred_bias(X, y, w) == pytest.approx(b)
    w, b = ref.canonical_form(X, y, w, b)
    assert np.r_[w, b] == pytest.approx(np.r_[example.w, example.b])
    assert ref.margin_width(w) == pytest.approx(2 * example.margin)
    assert set(ref.rows_on_levels(X, w, b)) == example.on_margin


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_libsvm(seed):
    rng = np.random.default_rng(seed)
    X, y = draws.separable(rng, 40, 2 + seed % 4)
    peer = SVC(kernel="linear", C=1e6, tol=1e-8).fit(X, y)
    w, b = peer.coef_[0], peer.intercept_[0]
    assert ref.centred_bias(X, y, w) == pytest.approx(b, abs=1e-4)
    assert ref.margin_width(w) == pytest.approx(2 / np.sqrt(np.abs(peer.dual_coef_).sum()), rel=1e-4)
    assert ref.geometric_margin(X, 3 * w, 3 * b) == pytest.approx(ref.margin_width(w) / 2, rel=1e-4)

    W, biases = w + rng.normal(0, 0.1, (6, len(w))), b + rng.normal(0, 0.1, 6)
    W[seed % 6], biases[seed % 6] = 0.1 * w, 0.1 * b
    assert ref.widest_candidate(X, y, W, biases) == seed % 6

    start = ref.nearest_on_plane(X[0], w, b + 1)
    assert peer.decision_function([start, start + ref.crossing_multiple(w) * w]) == pytest.approx([-1, 1])
    assert (X[0] - start) @ null_space(w[None]) == pytest.approx(0, abs=1e-12)
