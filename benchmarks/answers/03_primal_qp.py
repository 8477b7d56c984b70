"""Model-written answers to lesson 3, from the student's notebook alone. benchmarks/verdicts.py judges them."""

import numpy as np
from cvxopt import matrix, solvers
from scipy.optimize import linprog


def qp(*parts):
    return np.ravel(solvers.qp(*map(matrix, parts), options={"show_progress": False})["x"])


def rows(X, y):
    return -y[:, None] * np.c_[X, np.ones(len(y))]


def parts(X, y):
    n, d = X.shape
    return np.diag([1.0] * d + [0.0]), np.zeros(d + 1), rows(X, y), -np.ones(n)


def split(z):
    return z[:-1], z[-1]


def lp(G, h, bounds=(None, None)):
    return linprog(np.zeros(G.shape[1]), A_ub=G, b_ub=h, bounds=bounds)


def right_two_point_plane__formula(x_pos, x_neg):
    v = x_pos - x_neg
    w = 2 * v / (v @ v)
    return w, 1 - w @ x_pos


def right_two_point_plane__in_place(x_pos, x_neg):
    middle = (x_pos + x_neg) / 2
    x_pos -= middle
    x_pos /= sum(x_pos**2)
    return [list(x_pos), -float(x_pos @ middle)]


def wrong_two_point_plane__norm_not_squared(x_pos, x_neg):
    w = 2 * (x_pos - x_neg) / np.linalg.norm(x_pos - x_neg)
    return w, -w @ (x_pos + x_neg) / 2


def wrong_two_point_plane__bias_sign(x_pos, x_neg):
    w, b = right_two_point_plane__formula(x_pos, x_neg)
    return w, -b


def wrong_two_point_plane__divides_by_vector(x_pos, x_neg):
    w = 2 / (x_pos - x_neg) / len(x_pos)
    return w, 1 - w @ x_pos


def wrong_two_point_plane__midpoint_not_halved(x_pos, x_neg):
    w, _ = right_two_point_plane__formula(x_pos, x_neg)
    return w, -w @ (x_pos + x_neg)


def right_bowl_in_standard_form__diag(a, p):
    return 2 * np.diag(a), -2 * a * p


def right_bowl_in_standard_form__in_place(a, p):
    a *= 2
    P = np.eye(len(a)) * a
    return P, -P @ p


def wrong_bowl_in_standard_form__halved(a, p):
    return np.diag(a), -a * p


def wrong_bowl_in_standard_form__no_a_in_q(a, p):
    return 2 * np.diag(a), -2 * p


def wrong_bowl_in_standard_form__a_squared(a, p):
    return 2 * np.diag(a**2), -2 * a**2 * p


def wrong_bowl_in_standard_form__dot(a, p):
    return 2 * np.diag(a), -2 * a @ p


def right_nearest_feasible_point__qp(p, A, c):
    return qp(2 * np.eye(len(p)), -2 * p, -A, -c)


def right_nearest_feasible_point__step(p, A, c):
    if np.all(A @ p >= c):
        return p
    return p + qp(np.eye(len(p)), np.zeros(len(p)), -A, A @ p - c)


def right_nearest_feasible_point__raw_matrix(p, A, c):
    return solvers.qp(*map(matrix, (np.eye(len(p)), -p, -A, -c)), options={"show_progress": False})["x"]


def wrong_nearest_feasible_point__only_a_negated(p, A, c):
    return qp(np.eye(len(p)), -p, -A, c)


def wrong_nearest_feasible_point__mixed_factor(p, A, c):
    return qp(2 * np.eye(len(p)), -p, -A, -c)


def wrong_nearest_feasible_point__step_only(p, A, c):
    return qp(np.eye(len(p)), np.zeros(len(p)), -A, A @ p - c)


def wrong_nearest_feasible_point__one_wall_at_a_time(p, A, c):
    for row, level in zip(A, c, strict=True):
        p = p + max(0, level - row @ p) * row / (row @ row)
    return p


def right_constraint_row__append(x, label):
    return -label * np.append(x, 1)


def right_constraint_row__list(x, label):
    return [-label * v for v in x] + [-label]


def wrong_constraint_row__last_unsigned(x, label):
    return np.append(-label * x, -1)


def wrong_constraint_row__minus_b(x, label):
    return np.append(-label * x, label)


def wrong_constraint_row__bias_first(x, label):
    return -label * np.r_[1, x]


def wrong_constraint_row__list_plus_array(x, label):
    return -label * x + [-label]


def right_primal_qp__arrays(X, y):
    return parts(X, y)


def right_primal_qp__scaled_and_sorted(X, y):
    P, q, G, _h = parts(X, y)
    G = np.unique(G, axis=0)
    size = np.linalg.norm(G, axis=1)
    return matrix(2 * P), matrix(q), matrix(G / size[:, None]), matrix(-1 / size)


def right_primal_qp__columns(X, y):
    P, q, G, h = parts(X, y)
    return [P, q[:, None], G, h[:, None]]


def wrong_primal_qp__identity(X, y):
    _P, q, G, h = parts(X, y)
    return np.eye(len(q)), q, G, h


def wrong_primal_qp__zero_in_first_place(X, y):
    P, q, G, h = parts(X, y)
    return P[::-1, ::-1], q, G, h


def wrong_primal_qp__h_is_minus_y(X, y):
    P, q, G, _h = parts(X, y)
    return P, q, G, -y


def wrong_primal_qp__block_of_ones(X, y):
    P, q, G, h = parts(X, y)
    P[:-1, :-1] = 1
    return P, q, G, h


def right_fit_primal__qp(X, y):
    return split(qp(*parts(X, y)))


def right_fit_primal__tiny_ridge(X, y):
    P, q, G, h = parts(X, y)
    z = qp(P + 1e-10 * np.eye(len(q)), q, G, h)
    return z[:-1, None], z[-1:]


def right_fit_primal__pairs(X, y):
    D = np.array([u - v for u in X[y > 0] for v in X[y < 0]])
    w = qp(np.eye(X.shape[1]), np.zeros(X.shape[1]), -D, np.full(len(D), -2.0))
    return w, 1 - min(X[y > 0] @ w)


def wrong_fit_primal__centred_not_restored(X, y):
    return split(qp(*parts(X - X.mean(0), y)))


def wrong_fit_primal__unit_w(X, y):
    z = qp(*parts(X, y))
    return split(z / np.linalg.norm(z[:-1]))


def wrong_fit_primal__two_features(X, y):
    z = qp(*parts(X, y))
    return z[:2], z[2]


def wrong_fit_primal__penalised_bias(X, y):
    _P, q, G, h = parts(X, y)
    return split(qp(np.eye(len(q)), q, G, h))


def right_rows_that_move_the_band__mask(X_new, y_new, w, b):
    return y_new * (X_new @ w + b) < 1


def right_rows_that_move_the_band__set(X_new, y_new, w, b):
    return {i for i, x in enumerate(X_new) if y_new[i] * (w @ x + b) < 1}


def right_rows_that_move_the_band__where(X_new, y_new, w, b):
    return np.where(y_new * (X_new @ w + b) < 1 - 1e-9)


def wrong_rows_that_move_the_band__in_band(X_new, y_new, w, b):
    return np.abs(X_new @ w + b) < 1


def wrong_rows_that_move_the_band__edge_too(X_new, y_new, w, b):
    return np.flatnonzero(y_new * (X_new @ w + b) <= 1)


def wrong_rows_that_move_the_band__distance(X_new, y_new, w, b):
    return y_new * (X_new @ w + b) / np.linalg.norm(w) < 1


def wrong_rows_that_move_the_band__bracket(X_new, y_new, w, b):
    return y_new * (X_new @ w) + b < 1


def right_is_linearly_separable__lp(X, y):
    return lp(rows(X, y), -np.ones(len(y))).status == 0


def right_is_linearly_separable__best_level(X, y):
    d = X.shape[1]
    G = np.c_[rows(X, y), np.ones(len(y))]
    return -linprog([0] * (d + 1) + [-1], A_ub=G, b_ub=np.zeros(len(y)), bounds=(-1, 1)).fun > np.float64(1e-8)


def right_is_linearly_separable__hulls(X, y):
    A = np.vstack([rows(X, y).T, np.ones(len(y))])
    return not linprog(np.zeros(len(y)), A_eq=A, b_eq=np.eye(len(A))[-1]).success


def wrong_is_linearly_separable__zero_level(X, y):
    return lp(rows(X, y), np.zeros(len(y))).success


def wrong_is_linearly_separable__boxed(X, y):
    return lp(rows(X, y), -np.ones(len(y)), (-100, 100)).success


def wrong_is_linearly_separable__bias_not_free(X, y):
    return lp(rows(X, y), -np.ones(len(y)), [(None, None)] * X.shape[1] + [(0, None)]).success


def wrong_is_linearly_separable__status_itself(X, y):
    return bool(lp(rows(X, y), -np.ones(len(y))).status)
