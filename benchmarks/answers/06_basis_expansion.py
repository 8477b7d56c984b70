"""Model-written answers to lesson 6, from the student's notebook alone. benchmarks/verdicts.py judges them."""

import itertools
import math

import numpy as np


def right_lift_stripes__powers(x):
    return np.c_[x, x**2, x**3]


def right_lift_stripes__flat_sine(x):
    return np.sin(np.pi * x)


def right_lift_stripes__steps(x):
    return [[v > 0, v > 1, v > 2] for v in x]


def wrong_lift_stripes__constant_wastes_a_column(x):
    return np.vander(x, 3)


def wrong_lift_stripes__cosine(x):
    return np.c_[x, np.cos(np.pi * x)]


def wrong_lift_stripes__truncates_towards_zero(x):
    return (x.astype(int) % 2)[:, None]


def wrong_lift_stripes__features_as_rows(x):
    return np.array([x, x**2, x**3])


def right_lift_rings__radius(X):
    return np.hypot(X[:, 0], X[:, 1])[:, None]


def right_lift_rings__squares_in_place(X):
    X **= 2
    return X


def right_lift_rings__taxicab(X):
    return np.abs(X)  # 0.8 √2 < 1.2


def wrong_lift_rings__product(X):
    return np.c_[X, X[:, 0] * X[:, 1]]


def wrong_lift_rings__square_of_sum(X):
    return np.c_[X, X.sum(axis=1) ** 2]


def wrong_lift_rings__norm_of_everything(X):
    return np.c_[X, np.full(len(X), np.linalg.norm(X))]


def wrong_lift_rings__four_columns(X):
    return np.c_[X, X**2]


def right_sphere_as_plane__formula(centre, radius):
    return np.append(-2 * centre, 1), centre @ centre - radius**2


def right_sphere_as_plane__lists(centre, radius):
    return [[-2 * c for c in centre] + [1], sum(c * c for c in centre) - radius * radius]


def wrong_sphere_as_plane__halved(centre, radius):
    return np.append(-centre, 0.5), (centre @ centre - radius**2) / 2


def wrong_sphere_as_plane__norm_not_squared(centre, radius):
    return np.append(-2 * centre, 1), np.linalg.norm(centre) - radius**2


def wrong_sphere_as_plane__height_first(centre, radius):
    return np.append(1, -2 * centre), centre @ centre - radius**2


def wrong_sphere_as_plane__plane_only(centre, radius):
    return np.array([-2 * centre[0], -2 * centre[1], 1]), centre @ centre - radius**2


def right_handmade_features__columns(X):
    return np.c_[np.log(X[:, 0]), X[:, 0] ** 2 * X[:, 2], np.exp(X[:, 1])]


def right_handmade_features__loop(X):
    return [(math.log(a), a * a * c, math.e**b) for a, b, c, *_ in X]


def wrong_handmade_features__last_column(X):
    return np.c_[np.log(X[:, 0]), X[:, 0] ** 2 * X[:, -1], np.exp(X[:, 1])]


def wrong_handmade_features__overwrites_as_it_goes(X):
    X[:, 0] = np.log(X[:, 0])
    X[:, 1], X[:, 2] = X[:, 0] ** 2 * X[:, 2], np.exp(X[:, 1])
    return X[:, :3]


def wrong_handmade_features__reshaped_not_transposed(X):
    return right_handmade_features__columns(X).T.reshape(-1, 3)


def wrong_handmade_features__squares_the_product(X):
    return np.c_[np.log(X[:, 0]), (X[:, 0] * X[:, 2]) ** 2, np.exp(X[:, 1])]


def products(X, degrees, choose=itertools.combinations_with_replacement):
    return np.column_stack([X[:, list(js)].prod(axis=1) for k in degrees for js in choose(range(X.shape[1]), k)])


def powers(X, top, keep):
    return np.column_stack([(X**e).prod(axis=1) for e in itertools.product(range(top), repeat=X.shape[1]) if keep(e)])


def right_polynomial_features__combinations(X, degree):
    return products(X, range(degree + 1))


def right_polynomial_features__filtered_powers(X, degree):
    return powers(X, degree + 1, lambda e: sum(e) <= degree)


def right_polynomial_features__padded_with_ones(X, degree):
    return products(np.c_[X, np.ones(len(X))], [degree]).tolist()


def wrong_polynomial_features__powers_stop_short(X, degree):
    return powers(X, max(degree, 1), lambda e: sum(e) <= degree)


def wrong_polynomial_features__no_repeats(X, degree):
    return products(X, range(degree + 1), itertools.combinations)


def wrong_polynomial_features__unique_by_value(X, degree):
    return np.unique(products(X, range(degree + 1), lambda js, k: itertools.product(js, repeat=k)), axis=1)


def wrong_polynomial_features__always_linear_terms(X, degree):
    return products(X, [0, 1, *range(2, degree + 1)])


def right_fit_on_basis__normal_equations(Phi, t):
    return np.linalg.solve(Phi.T @ Phi, Phi.T @ t)


def right_fit_on_basis__inverse(Phi, t):
    return np.linalg.inv(Phi.T @ Phi) @ Phi.T @ t


def right_fit_on_basis__qr(Phi, t):
    Q, R = np.linalg.qr(Phi)
    return list(np.linalg.solve(R, Q.T @ t))


def wrong_fit_on_basis__each_column_alone(Phi, t):
    return Phi.T @ t / (Phi**2).sum(axis=0)


def wrong_fit_on_basis__first_rows_only(Phi, t):
    return np.linalg.solve(Phi[: Phi.shape[1]], t[: Phi.shape[1]])


def wrong_fit_on_basis__whole_lstsq_result(Phi, t):
    return np.linalg.lstsq(Phi, t, rcond=None)


def wrong_fit_on_basis__ridge_for_safety(Phi, t):
    return np.linalg.solve(Phi.T @ Phi + 1e-3 * np.eye(Phi.shape[1]), Phi.T @ t)


def residuals(Phi, t, Phi_test, t_test):
    w = np.linalg.pinv(Phi) @ t
    return Phi @ w - t, Phi_test @ w - t_test


def right_training_and_test_error__means(Phi, t, Phi_test, t_test):
    return tuple(np.mean(r**2) for r in residuals(Phi, t, Phi_test, t_test))


def right_training_and_test_error__inverse_and_array(Phi, t, Phi_test, t_test):
    w = np.linalg.inv(Phi.T @ Phi) @ Phi.T @ t
    return np.array([np.linalg.norm(A @ w - z) ** 2 / len(z) for A, z in [(Phi, t), (Phi_test, t_test)]])


def wrong_training_and_test_error__one_n(Phi, t, Phi_test, t_test):
    return tuple(r @ r / len(t) for r in residuals(Phi, t, Phi_test, t_test))


def wrong_training_and_test_error__variance(Phi, t, Phi_test, t_test):
    return tuple(np.var(r) for r in residuals(Phi, t, Phi_test, t_test))


def wrong_training_and_test_error__square_of_mean(Phi, t, Phi_test, t_test):
    return tuple(np.mean(r) ** 2 for r in residuals(Phi, t, Phi_test, t_test))


def wrong_training_and_test_error__lstsq_residual_is_empty_when_square(Phi, t, Phi_test, t_test):
    w, total, *_ = np.linalg.lstsq(Phi, t, rcond=None)
    return total[0] / len(t), np.mean((Phi_test @ w - t_test) ** 2)


def right_count_monomials__binomial(d, degree):
    return math.comb(d + degree, d)


def right_count_monomials__float_product(d, degree):
    return np.prod([(d + j) / j for j in range(1, degree + 1)])


def right_count_monomials__sum_over_degrees(d, degree):
    return sum(math.comb(d + k - 1, k) for k in range(degree + 1))


def wrong_count_monomials__extra_bar(d, degree):
    return math.comb(d + degree + 1, degree)


def wrong_count_monomials__ordered(d, degree):
    return math.perm(d + degree, degree)


def wrong_count_monomials__sum_stops_short(d, degree):
    return sum(math.comb(d + k - 1, k) for k in range(degree))


def wrong_count_monomials__constant_twice(d, degree):
    return math.comb(d + degree, degree) + 1


def wrong_polynomial_features__repeats_dropped_by_value(X, degree):
    powers = [each for each in itertools.product(range(degree + 1), repeat=X.shape[1]) if sum(each) <= degree]
    return np.unique(np.prod(X[:, None] ** np.array(powers), axis=2), axis=1)
