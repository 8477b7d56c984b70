"""Unusual right answers and near misses for lesson 6, model-written from the student's notebook alone."""

import itertools
import math

import numpy as np
import scipy.linalg


def right_lift_stripes__one_sine(x):
    return np.sin(np.pi * x)[:, None]


def right_lift_stripes__hinges_as_lists(x):
    return [[t, abs(t - 0.5), abs(t - 1.5)] for t in x]


def wrong_lift_stripes__abs_with_one_corner(x):
    return np.c_[x, x**2, np.abs(x - 1)]


def wrong_lift_stripes__sine_without_pi(x):
    return np.c_[np.sin(x), np.cos(x)]


def right_lift_rings__polar(X):
    return np.c_[np.hypot(X[:, 0], X[:, 1]), np.arctan2(X[:, 1], X[:, 0])]


def right_lift_rings__l1_norm(X):
    # 0.8 * sqrt(2) < 1.2, so even the L1 norm separates them.
    return np.abs(X)


def wrong_lift_rings__square_of_sum(X):
    return np.c_[X, X.sum(axis=1) ** 2]


def wrong_lift_rings__distance_from_middle_circle(X):
    return np.c_[X, (np.linalg.norm(X, axis=1) - 1) ** 2]


def right_sphere_as_plane__lists(centre, radius):
    return [[-2 * c for c in centre] + [1], math.fsum(c * c for c in centre) - radius**2]


def right_sphere_as_plane__in_place(centre, radius):
    b = np.array(centre @ centre - radius**2)
    centre *= -2
    return np.append(centre, 1), b


def wrong_sphere_as_plane__stale_centre(centre, radius):
    centre = -2 * centre
    return np.append(centre, 1), centre @ centre / 2 - radius**2


def wrong_sphere_as_plane__two_coordinates_in_b(centre, radius):
    return np.append(-2 * centre, 1), np.sum(centre[:2] ** 2) - radius**2


def right_handmade_features__math_rows(X):
    return [(math.log(r[0]), r[0] * r[0] * r[2], math.e ** r[1]) for r in X]


def right_handmade_features__matrix(X):
    a, b, c, *_ = X.T
    return np.matrix([np.log(a), a * a * c, np.exp(b)]).T


def wrong_handmade_features__last_column(X):
    return np.c_[np.log(X[:, 0]), X[:, 0] ** 2 * X[:, -1], np.exp(X[:, 1])]


def wrong_handmade_features__guarded_log(X):
    return np.c_[np.log(np.maximum(X[:, 0], 0.01)), X[:, 0] ** 2 * X[:, 2], np.exp(X[:, 1])]


def _monomials(X, powers):
    return np.column_stack([np.prod(X ** np.array(e), axis=1) for e in powers])


def _powers(d, degree):
    if d == 0:
        return [()]
    return [(e, *rest) for e in range(degree + 1) for rest in _powers(d - 1, degree - e)]


def right_polynomial_features__padded_with_one(X, degree):
    return [[math.prod(c) for c in itertools.combinations_with_replacement([*row, 1], degree)] for row in X]


def right_polynomial_features__recursive_on_columns(X, degree):
    if X.shape[1] == 0:
        return np.ones((len(X), 1))
    return np.hstack(
        [
            X[:, :1] ** e * right_polynomial_features__recursive_on_columns(X[:, 1:], degree - e)
            for e in range(degree, -1, -1)
        ]
    )


def right_polynomial_features__stars_and_bars(X, degree):
    d = X.shape[1]
    return np.matrix(_monomials(X, [np.diff((-1, *bars)) - 1 for bars in itertools.combinations(range(d + degree), d)]))


def right_polynomial_features__growing_dictionary(X, degree, verbose=True):
    if X.ndim != 2 or degree < 0 or int(degree) != degree:
        raise ValueError("need a table and a whole degree")
    columns = {(): np.ones(len(X))}
    for _ in range(degree):
        for key, column in list(columns.items()):
            for j in range(X.shape[1]):
                columns.setdefault(tuple(sorted((*key, j))), column * X[:, j])
    if verbose:
        print(len(columns), "monomials")
    return np.array(list(columns.values())).T


def right_polynomial_features__filtered_product(X, degree):
    return _monomials(X, (e for e in itertools.product(range(degree + 1), repeat=X.shape[1]) if sum(e) <= degree))


def right_polynomial_features__shuffled(X, degree):
    powers = _powers(X.shape[1], degree)
    return _monomials(X, [powers[i] for i in np.random.default_rng(0).permutation(len(powers))])


def wrong_polynomial_features__unique_by_value(X, degree):
    # Merges different monomials when a column is zero, constant or repeated, or there are few rows.
    return np.unique(_monomials(X, _powers(X.shape[1], degree)), axis=1)


def wrong_polynomial_features__always_linear_terms(X, degree):
    columns = [np.ones(len(X)), *X.T]
    for k in range(2, degree + 1):
        columns += [X[:, list(c)].prod(axis=1) for c in itertools.combinations_with_replacement(range(X.shape[1]), k)]
    return np.column_stack(columns)


def wrong_polynomial_features__two_variables_at_most(X, degree):
    return _monomials(X, [e for e in _powers(X.shape[1], degree) if np.count_nonzero(e) <= 2])


def wrong_polynomial_features__zero_to_zero_is_zero(X, degree):
    return np.column_stack(
        [
            np.where(X == 0, 0, X ** np.array(e)).prod(axis=1) if sum(e) else np.ones(len(X))
            for e in _powers(X.shape[1], degree)
        ]
    )


def wrong_polynomial_features__drops_zero_columns(X, degree):
    Phi = _monomials(X, _powers(X.shape[1], degree))
    return Phi[:, Phi.any(axis=0)]


def wrong_polynomial_features__four_nested_loops(X, degree):
    return _monomials(X, _powers(X.shape[1], min(degree, 4)))


def wrong_polynomial_features__powers_up_to_nine(X, degree):
    # Reads the powers off decimal digits, so x**10 is missing.
    return _monomials(X, [e for e in _powers(X.shape[1], degree) if max(e) <= 9])


def wrong_polynomial_features__multiplies_by_last_block(X, degree):
    # Uses the variable's number as an offset into the previous block: right only for d <= 2 and low degree.
    block = np.ones((len(X), 1))
    blocks = [block]
    for k in range(degree):
        block = (
            X
            if k == 0
            else np.hstack([X[:, [j]] * block[:, (j if j < X.shape[1] - 1 else -1) :] for j in range(X.shape[1])])
        )
        blocks.append(block)
    return np.hstack(blocks)


def right_fit_on_basis__qr_column(Phi, t):
    Q, R = np.linalg.qr(Phi)
    return scipy.linalg.solve_triangular(R, Q.T @ t)[:, None]


def right_fit_on_basis__explicit_inverse(Phi, t):
    return list(np.linalg.inv(Phi.T @ Phi) @ Phi.T @ t)


def wrong_fit_on_basis__ridge(Phi, t):
    return np.linalg.solve(Phi.T @ Phi + 1e-4 * np.eye(Phi.shape[1]), Phi.T @ t)


def wrong_fit_on_basis__truncated_pinv(Phi, t):
    return np.linalg.pinv(Phi.T @ Phi, 1e-5) @ Phi.T @ t


def right_training_and_test_error__generator_sums(Phi, t, Phi_test, t_test):
    w = np.linalg.pinv(Phi) @ t
    return [
        sum((row @ w - v) ** 2 for row, v in zip(P, s, strict=False)) / len(s)
        for P, s in [(Phi, t), (Phi_test, t_test)]
    ]


def wrong_training_and_test_error__lstsq_residual(Phi, t, Phi_test, t_test):
    w, residual, *_ = np.linalg.lstsq(Phi, t)
    return residual.sum() / max(len(t) - len(w), 1), np.mean((Phi_test @ w - t_test) ** 2)


def wrong_training_and_test_error__variance_of_residuals(Phi, t, Phi_test, t_test):
    w = np.linalg.lstsq(Phi, t)[0]
    return np.var(Phi @ w - t), np.var(Phi_test @ w - t_test)


def right_count_monomials__sum_by_degree(d, degree):
    return np.sum([math.comb(d + k - 1, k) for k in range(degree + 1)])


def right_count_monomials__float_factorials(d, degree):
    return math.factorial(d + degree) / (math.factorial(d) * math.factorial(degree))


def wrong_count_monomials__int64_factorials(d, degree):
    return np.prod(np.arange(1, d + degree + 1)) // np.prod(np.arange(1, d + 1)) // math.factorial(degree)


def wrong_count_monomials__linear_terms_at_degree_zero(d, degree):
    return 1 + d + sum(math.comb(d + k - 1, k) for k in range(2, degree + 1))
