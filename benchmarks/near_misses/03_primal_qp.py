"""Unusual right answers and near misses for lesson 3, model-written from the student's notebook alone."""

import numpy as np
from cvxopt import matrix, solvers, sparse, spdiag, spmatrix
from scipy.optimize import linprog, minimize, nnls


def _qp(*parts, **options):
    parts = [p if isinstance(p, (matrix, spmatrix)) else matrix(np.array(p, dtype=float)) for p in parts]
    return np.array(solvers.qp(*parts, options={"show_progress": False, **options})["x"]).ravel()


def _signed(X, y):
    return y[:, None] * np.column_stack([X, np.ones(len(y))])


def _gram(X, y):
    return np.outer(y, y) * (X @ X.T)


def right_two_point_plane__least_norm(x_pos, x_neg):
    w = np.linalg.pinv((x_pos - x_neg)[None, :]) @ [2.0]
    return list(w), 1 - w @ x_pos


def wrong_two_point_plane__bias_from_lengths(x_pos, x_neg):
    v = x_pos - x_neg
    return 2 * v / (v @ v), -abs(x_pos @ x_pos - x_neg @ x_neg) / (v @ v)


def wrong_two_point_plane__divides_entrywise(x_pos, x_neg):
    w = 2 / (len(x_pos) * (x_pos - x_neg))
    return w, 1 - w @ x_pos


def right_bowl_in_standard_form__in_place(a, p):
    a *= 2
    return np.eye(len(a)) * a, -a * p


def wrong_bowl_in_standard_form__half_scale(a, p):
    # The same minimiser, but the text allows only a constant difference.
    return np.diag(a), -a * p


def wrong_bowl_in_standard_form__integer_matrix(a, p):
    P = np.diag([0] * len(a))
    np.fill_diagonal(P, 2 * a)
    return P, -2 * a * p


def right_nearest_feasible_point__shifted_early_return(p, A, c):
    if np.all(A @ p >= c):
        return p
    return p + _qp(2 * np.eye(len(p)), np.zeros(len(p)), -A, A @ p - c)


def right_nearest_feasible_point__cvxopt_column(p, A, c):
    return solvers.qp(
        spdiag([1.0] * len(p)),
        matrix(-1.0 * p),
        sparse(matrix(-1.0 * A)),
        matrix(-1.0 * c),
        options={"show_progress": False},
    )["x"]


def wrong_nearest_feasible_point__only_broken_rows(p, A, c):
    bad = A @ p < c
    return _qp(np.eye(len(p)), -p, -A[bad], -c[bad]) if bad.any() else p


def wrong_nearest_feasible_point__any_for_all(p, A, c):
    return p if np.any(A @ p >= c) else _qp(np.eye(len(p)), -p, -A, -c)


def right_constraint_row__tuple(x, label):
    return (*(-label * v for v in x), -label)


def wrong_constraint_row__label_misses_bias(x, label):
    return -np.append(label * x, 1)


def wrong_constraint_row__integer_row(x, label):
    g = np.full(len(x) + 1, -int(label))
    g[:-1] = -label * x
    return g


def _primal(X, y):
    n, d = X.shape
    return np.diag([1.0] * d + [0.0]), np.zeros(d + 1), -_signed(X, y), -np.ones(n)


def right_primal_qp__unit_rows_by_class(X, y):
    P, q, G, h = _primal(X, y)
    order, lengths = np.argsort(y), np.linalg.norm(G, axis=1)
    return 2 * P, q, (G / lengths[:, None])[order], (h / lengths)[order]


def right_primal_qp__sparse_cvxopt(X, y):
    P, q, G, h = _primal(X, y)
    return sparse(matrix(P)), matrix(q), sparse(matrix(G)), matrix(h)


def right_primal_qp__unique_rows_columns(X, y):
    P, q, G, _ = _primal(X, y)
    G = np.unique(G, axis=0)
    return [np.asmatrix(P / len(y)), q[:, None], np.asmatrix(G), -np.ones((len(G), 1))]


def right_primal_qp__adds_implied_rows(X, y):
    # Each class mean obeys its class's constraint whenever the points do.
    P, q, G, _ = _primal(X, y)
    G = np.vstack([G] + [G[y == t].mean(0) for t in np.unique(y)])
    return P, q, G, -np.ones(len(G))


def right_primal_qp__hull_points_in_one_dimension(X, y):
    # On a line, the two ends of each class imply all its other constraints.
    if X.shape[1] == 1:
        keep = [np.flatnonzero(y == t)[f(X[y == t, 0])] for t in np.unique(y) for f in (np.argmin, np.argmax)]
        X, y = X[keep], y[keep]
    return _primal(X, y)


def wrong_primal_qp__small_bias_penalty(X, y):
    P, q, G, h = _primal(X, y)
    P[-1, -1] = 0.01
    return P, q, G, h


def wrong_primal_qp__rows_scaled_but_not_h(X, y):
    P, q, G, h = _primal(X, y)
    return P, q, G / np.linalg.norm(G, axis=1, keepdims=True), h


def wrong_primal_qp__bias_sign(X, y):
    P, q, G, h = _primal(X, y)
    G[:, -1] *= -1
    return P, q, G, h


def wrong_primal_qp__third_entry_is_bias(X, y):
    P, q, G, h = _primal(X, y)
    P = np.eye(len(q))
    P[2:, 2:] = 0
    P[-1, -1] = 0
    return P, q, G, h


def wrong_primal_qp__box_on_variables(X, y):
    P, q, G, h = _primal(X, y)
    return P, q, np.vstack([G, np.eye(len(q)), -np.eye(len(q))]), np.r_[h, np.full(2 * len(q), 1000.0)]


def wrong_primal_qp__assumes_sorted_labels(X, y):
    return _primal(np.vstack([X[y > 0], X[y < 0]]), y)


def wrong_primal_qp__last_row_left_empty(X, y):
    P, q, G, h = _primal(X, y)
    G[-1], h[-1] = 0, 0
    return P, q, G, h


def wrong_primal_qp__transposes_wide_data(X, y):
    return _primal(X.T if X.shape[0] == X.shape[1] else X, y)


def _fit(X, y, **options):
    z = _qp(*_primal(X, y), **options)
    return z[:-1], z[-1]


def right_fit_primal__ridge_and_sparse(X, y):
    P, q, G, h = _primal(X, y)
    z = _qp(sparse(matrix(P + 1e-10 * np.eye(len(q)))), q, sparse(matrix(G)), h)
    return z[:-1].round(8), round(z[-1], 8)


def right_fit_primal__centres_in_place(X, y):
    mean = X.mean(0)
    X -= mean
    w, b = _fit(X, y)
    return w.tolist(), b - w @ mean


def right_fit_primal__from_dual(X, y):
    n = len(y)
    a = _qp(_gram(X, y), -np.ones(n), -np.eye(n), np.zeros(n), y[None, :], [0.0])
    w = (a * y) @ X
    return w, -((X[y > 0] @ w).min() + (X[y < 0] @ w).max()) / 2


def right_fit_primal__pairs_nnls(X, y):
    # Least-distance programming on the differences between the classes.
    D = (X[y > 0][:, None] - X[y < 0][None]).reshape(-1, X.shape[1]) / 2
    E, f = np.vstack([D.T, np.ones(len(D))]), np.r_[np.zeros(X.shape[1]), 1]
    r = E @ nnls(E, f)[0] - f
    w = -r[:-1] / r[-1]
    return w, -((X[y > 0] @ w).min() + (X[y < 0] @ w).max()) / 2


def right_fit_primal__slsqp(X, y):
    mean = X.mean(0)
    scale = np.abs(X - mean).max()
    Z = _signed((X - mean) / scale, y)
    z = minimize(
        lambda z: z[:-1] @ z[:-1] / 2,
        np.zeros(Z.shape[1]),
        jac=lambda z: np.append(z[:-1], 0),
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda z: Z @ z - 1, "jac": lambda z: Z},
        options={"maxiter": 1000},
    ).x
    w = z[:-1] / scale
    return w, z[-1] - w @ mean


def right_fit_primal__cvxopt_slices(X, y):
    result = solvers.qp(*map(matrix, _primal(X, y)), options={"show_progress": False})
    print(result["status"])
    return result["x"][:-1], result["x"][-1]


def wrong_fit_primal__ridge_of_a_thousandth(X, y):
    P, q, G, h = _primal(X, y)
    z = _qp(P + 1e-3 * np.eye(len(q)), q, G, h)
    return z[:-1], z[-1]


def wrong_fit_primal__standardises_features(X, y):
    sd = np.where(X.std(0) > 0, X.std(0), 1)
    w, b = _fit(X / sd, y)
    return w / sd, b


def wrong_fit_primal__centres_then_penalises_bias(X, y):
    mean = X.mean(0)
    _P, q, G, h = _primal(X - mean, y)
    z = _qp(np.eye(len(q)), q, G, h)
    return z[:-1], z[-1] - z[:-1] @ mean


def wrong_fit_primal__soft_margin_price_100(X, y):
    n, d = X.shape
    G = np.block([[-_signed(X, y), -np.eye(n)], [np.zeros((n, d + 1)), -np.eye(n)]])
    z = _qp(np.diag([1.0] * d + [0.0] * (n + 1)), [0.0] * (d + 1) + [100.0] * n, G, [-1.0] * n + [0.0] * n)
    return z[:d], z[d]


def wrong_fit_primal__nearest_ten_of_each_class(X, y):
    keep = np.concatenate(
        [
            np.flatnonzero(y == t)[np.argsort(np.linalg.norm(X[y == t] - X[y != t].mean(0), axis=1))[:10]]
            for t in (-1, 1)
        ]
    )
    return _fit(X[keep], y[keep])


def wrong_fit_primal__six_iterations(X, y):
    return _fit(X, y, maxiters=6)


def wrong_fit_primal__zeroes_small_weights(X, y):
    w, b = _fit(X, y)
    return np.where(np.abs(w) < 0.01, 0, w), b


def wrong_fit_primal__unique_rows_misalign_labels(X, y):
    U = np.unique(X, axis=0)
    return _fit(X, y) if len(U) == len(X) else _fit(U, y[: len(U)])


def right_rows_that_move_the_band__mask_list(X_new, y_new, w, b):
    return [not t * (x @ w + b) >= 1 for x, t in zip(X_new, y_new, strict=False)]


def right_rows_that_move_the_band__generator(X_new, y_new, w, b):
    return (i for i in reversed(range(len(y_new))) if y_new[i] * (X_new[i] @ w + b) < 1)


def wrong_rows_that_move_the_band__inside_band_only(X_new, y_new, w, b):
    return np.flatnonzero(np.abs(X_new @ w + b) < 1)


def wrong_rows_that_move_the_band__misses_points_on_plane(X_new, y_new, w, b):
    a = y_new * (X_new @ w + b)
    return np.flatnonzero((a < 0) | ((a > 0) & (a < 1)))


def right_is_linearly_separable__hulls_meet(X, y):
    A = np.vstack([(X * y[:, None]).T, y > 0, y < 0])
    return linprog(np.zeros(len(y)), A_eq=A, b_eq=[0] * X.shape[1] + [1, 1]).status == 2


def right_is_linearly_separable__least_total_slack(X, y):
    n, d = X.shape
    result = linprog(
        [0] * (d + 1) + [1] * n,
        A_ub=np.hstack([-_signed(X, y), -np.eye(n)]),
        b_ub=-np.ones(n),
        bounds=[(None, None)] * (d + 1) + [(0, None)] * n,
    )
    return np.bool_(result.fun < 0.5)


def wrong_is_linearly_separable__bounds_of_1000(X, y):
    return (
        linprog(np.zeros(X.shape[1] + 1), A_ub=-_signed(X, y), b_ub=-np.ones(len(y)), bounds=(-1000, 1000)).status == 0
    )


def wrong_is_linearly_separable__drops_repeated_points(X, y):
    X, first = np.unique(X, axis=0, return_index=True)
    return (
        linprog(np.zeros(X.shape[1] + 1), A_ub=-_signed(X, y[first]), b_ub=-np.ones(len(X)), bounds=(None, None)).status
        == 0
    )
