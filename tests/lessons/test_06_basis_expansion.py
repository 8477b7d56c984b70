import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from references import references
from svmlab import data
from svmlab.checking.wrong import Wrong
from svmlab.rules import features
from worked_examples import EXAMPLES

ref = references("06_basis_expansion")


def separated(Phi, y):
    return (SVC(kernel="linear", C=1e4).fit(Phi, y).predict(Phi) == y).all()


@pytest.mark.parametrize("example", [each for each in EXAMPLES if each.degree], ids=lambda example: example.name)
def test_published_problems_are_separable_at_their_degree(example):
    assert separated(ref.polynomial_features(example.X, example.degree), example.y)


def test_lifts_separate_fresh_points():
    X, y = data.rings(200, seed=5)
    assert separated(ref.lift_rings(X), y)
    x = np.repeat([-1, 0, 1, 2], 9) + np.tile(np.linspace(0.1, 0.9, 9), 4)
    assert separated(ref.lift_stripes(x), np.repeat([-1, 1, -1, 1], 9))


@pytest.mark.parametrize(("d", "degree"), [(1, 4), (2, 3), (3, 1), (5, 4)])
def test_monomials_agree_with_scikit_learn(d, degree):
    X = np.random.default_rng(d).normal(size=(7, d))
    peer = PolynomialFeatures(degree).fit_transform(X)
    assert ref.polynomial_features(X, degree) == pytest.approx(peer)
    assert ref.count_monomials(d, degree) == peer.shape[1]


@pytest.mark.parametrize("d", [1, 2, 5])
def test_the_plane_scores_as_the_sphere_does(d):
    centre, *points = np.random.default_rng(d).normal(size=(6, d))
    w, b = ref.sphere_as_plane(centre, 1.3)
    for x in points:
        assert w @ np.r_[x, x @ x] + b == pytest.approx(np.linalg.norm(x - centre) ** 2 - 1.69)


def test_handmade_features_by_hand():
    assert ref.handmade_features(np.array([[np.e, 0, -2, 7]]))[0] == pytest.approx([1, -2 * np.e**2, 1])


@pytest.mark.parametrize("seed", range(5))
def test_least_squares_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    Phi, t = rng.normal(size=(30, seed + 1)), rng.normal(size=30)
    peer = LinearRegression(fit_intercept=False).fit(Phi[:12], t[:12])
    errors = [mean_squared_error(t[rows], peer.predict(Phi[rows])) for rows in (slice(12), slice(12, None))]
    assert ref.fit_on_basis(Phi[:12], t[:12]) == pytest.approx(peer.coef_)
    assert ref.training_and_test_error(Phi[:12], t[:12], Phi[12:], t[12:]) == pytest.approx(errors)


@pytest.mark.parametrize(
    ("alter", "fact"),
    [
        (lambda Phi, X: Phi[:, :-1], "No column is x₂²."),
        (lambda Phi, X: np.c_[Phi, X[:, 0] * X[:, 1]], "Columns 4 and 6 are both x₁x₂."),
        (lambda Phi, X: np.c_[Phi, X[:, 0] ** 2 * X[:, 1]], "Column 6 is x₁²x₂,"),
    ],
)
def test_the_rule_names_the_monomial_at_fault(alter, fact):
    X = np.array([[1.5, -0.7], [0.4, 1.2], [0, 2]])
    Phi = ref.polynomial_features(X, 2)
    with pytest.raises(Wrong) as raised:
        features.monomials(alter(Phi, X), Phi, X, 2)
    assert raised.value.fact.startswith(fact)
