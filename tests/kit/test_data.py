import numpy as np
import pytest
from scipy.optimize import linprog

from svmlab import data

SYNTHETIC = [data.separable, data.overlapping, data.moons, data.rings, data.xor]


def is_separable(X, y, bias=True):
    Z = np.column_stack([X, np.ones(len(X))]) if bias else X
    return linprog(np.zeros(Z.shape[1]), -y[:, None] * Z, -np.ones(len(X)), bounds=(None, None)).success


@pytest.mark.parametrize("make", SYNTHETIC)
@pytest.mark.parametrize("n", [2, 7, 200])
def test_sets_are_balanced_floats_near_unit_scale(make, n):
    X, y = make(n)
    assert (X.shape, y.shape, X.dtype, y.dtype) == ((n, 2), (n,), float, float)
    assert set(y) == {-1, 1} and abs(y.sum()) <= 1
    assert np.abs(X).max() < 6


@pytest.mark.parametrize("make", SYNTHETIC)
def test_the_seed_decides_the_points(make):
    assert np.array_equal(make(seed=5)[0], make(seed=np.random.default_rng(5))[0])
    assert not np.array_equal(make(seed=5)[0], make(seed=6)[0])


def test_separable_always_is_and_needs_its_bias():
    assert all(is_separable(*data.separable(200, seed)) for seed in range(20))
    assert not is_separable(*data.separable(), bias=False)


@pytest.mark.parametrize("make", SYNTHETIC[1:])
def test_no_line_separates_the_others(make):
    assert not is_separable(*make())


def test_rings_and_xor_follow_their_rules():
    X, y = data.rings()
    assert np.array_equal(np.sign(np.linalg.norm(X, axis=1) - 1), y)
    X, y = data.xor()
    assert np.array_equal(np.sign(X.prod(axis=1)), y)
    assert np.unique(np.sign(X), axis=0, return_counts=True)[1].tolist() == [20] * 4


def test_penguins():
    X, y = data.penguins()
    assert ((y < 0).sum(), (y > 0).sum()) == (151, 123)
    assert np.allclose(X.mean(axis=0), 0) and np.allclose(X.std(axis=0), 1)
    assert is_separable(X, y) and not is_separable(*data.penguins(("Adelie", "Chinstrap")))
    X, y = data.penguins(("Gentoo", "Adelie"), ("body_mass_g", "bill_length_mm"), standardise=False)
    assert (X[0].tolist(), y[0]) == ([3750, 39.1], 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: data.moons(1), "at least 2"),
        (lambda: data.penguins(("Adelie", "Emperor")), "two of Adelie, Chinstrap, Gentoo"),
        (lambda: data.penguins(("Adelie", "Adelie")), "two of"),
        (lambda: data.penguins(features=("beak",)), "bill_length_mm"),
    ],
)
def test_bad_arguments_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
