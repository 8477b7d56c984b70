"""Model-written answers to lesson 4, from the student's notebook alone. benchmarks/verdicts.py judges them."""

import numpy as np
from cvxopt import matrix, solvers
from scipy.optimize import minimize_scalar


def right_lowest_bill__formula(alpha, a, c):
    return alpha * c - (alpha * a) ** 2 / 2


def right_lowest_bill__numerical(alpha, a, c):
    return minimize_scalar(lambda w: w**2 / 2 + alpha * (c - a * w)).fun


def wrong_lowest_bill__a_not_squared(alpha, a, c):
    return alpha * c - a * alpha**2 / 2


def wrong_lowest_bill__w_is_alpha(alpha, a, c):
    return alpha**2 / 2 + alpha * (c - a * alpha)


def wrong_lowest_bill__divided_by_a(alpha, a, c):
    return alpha * c / a - alpha**2 / 2


def wrong_lowest_bill__no_refund(alpha, a, c):
    return (alpha * a) ** 2 / 2 + alpha * max(0, c - a * a * alpha)


def right_lagrangian__vector(w, b, alpha, X, y):
    return w @ w / 2 + alpha @ (1 - y * (X @ w + b))


def right_lagrangian__loop(w, b, alpha, X, y):
    total = 0.5 * np.linalg.norm(w) ** 2
    for price, x, label in zip(alpha, X, y, strict=False):
        total -= price * (label * (np.dot(w, x) + b) - 1)
    return float(total)


def wrong_lagrangian__no_refund(w, b, alpha, X, y):
    return w @ w / 2 + alpha @ np.maximum(0, 1 - y * (X @ w + b))


def wrong_lagrangian__bias_outside(w, b, alpha, X, y):
    return w @ w / 2 + alpha @ (1 - (y * (X @ w) + b))


def wrong_lagrangian__norm_not_squared(w, b, alpha, X, y):
    return np.linalg.norm(w) / 2 + alpha @ (1 - y * (X @ w + b))


def wrong_lagrangian__objective_in_the_sum(w, b, alpha, X, y):
    return np.sum(w @ w / 2 + alpha * (1 - y * (X @ w + b)))


def right_lagrangian_gradient__vector(w, b, alpha, X, y):
    return w - (alpha * y) @ X, -alpha @ y


def right_lagrangian_gradient__in_place(w, b, alpha, X, y):
    for i in range(len(y)):
        w -= alpha[i] * y[i] * X[i]
    return [list(w), -sum(alpha * y)]


def right_lagrangian_gradient__differences(w, b, alpha, X, y):
    z, h = np.append(w, b), 1e-5

    def bill(z):
        return right_lagrangian__vector(z[:-1], z[-1], alpha, X, y)

    slopes = np.array([(bill(z + h * e) - bill(z - h * e)) / (2 * h) for e in np.eye(len(z))])
    return slopes[:-1], slopes[-1]


def wrong_lagrangian_gradient__stationarity(w, b, alpha, X, y):
    return (alpha * y) @ X, alpha @ y


def wrong_lagrangian_gradient__b_kept(w, b, alpha, X, y):
    return w - (alpha * y) @ X, -b * (alpha @ y)


def wrong_lagrangian_gradient__no_axis(w, b, alpha, X, y):
    return w - np.sum((alpha * y)[:, None] * X), -alpha @ y


def wrong_lagrangian_gradient__b_sign(w, b, alpha, X, y):
    return w - (alpha * y) @ X, alpha @ y


def right_dual_objective__through_w(alpha, X, y):
    return alpha.sum() - np.sum(((alpha * y) @ X) ** 2) / 2


def right_dual_objective__loops(alpha, X, y):
    rows = range(len(y))
    return sum(alpha) - sum(alpha[i] * alpha[j] * y[i] * y[j] * (X[i] @ X[j]) for i in rows for j in rows) / 2


def wrong_dual_objective__diagonal(alpha, X, y):
    return alpha.sum() - np.sum(((alpha * y)[:, None] * X) ** 2) / 2


def wrong_dual_objective__labels_broadcast(alpha, X, y):
    return alpha.sum() - alpha @ (y * y.T * (X @ X.T)) @ alpha / 2


def wrong_dual_objective__plus(alpha, X, y):
    return alpha.sum() + np.sum(((alpha * y) @ X) ** 2) / 2


def wrong_dual_objective__guards_constraints(alpha, X, y):
    return right_dual_objective__through_w(alpha, X, y) if abs(alpha @ y) < 1e-8 else -np.inf


def _qp(P, y, equality=True, top=None):
    n = len(y)
    G, h = -np.eye(n), np.zeros(n)
    if top is not None:
        G, h = np.vstack([G, -G]), np.append(h, np.full(n, top))
    rest = (matrix(y[None] * 1.0), matrix(0.0)) if equality else ()
    options = {"show_progress": False}
    return solvers.qp(matrix(P * 1.0), matrix(-np.ones(n)), matrix(G), matrix(h), *rest, options=options)["x"]


def _signed(X, y):
    return np.outer(y, y) * (X @ X.T)


def right_fit_dual__cvxopt(X, y):
    return np.ravel(_qp(_signed(X, y), y))


def right_fit_dual__ridge_and_cleaned(X, y):
    alpha = np.ravel(_qp(_signed(X, y) + 1e-10 * np.eye(len(y)), y))
    return np.where(alpha > 1e-6 * alpha.max(), alpha, 0).tolist()


def right_fit_dual__multipliers_of_primal(X, y):
    n, d = X.shape
    G = -y[:, None] * np.c_[X, np.ones(n)]
    parts = np.diag([1.0] * d + [0.0]), np.zeros(d + 1), G, -np.ones(n)
    return np.ravel(solvers.qp(*map(matrix, parts), options={"show_progress": False})["z"])


def wrong_fit_dual__no_equality(X, y):
    return np.ravel(_qp(_signed(np.c_[X, np.ones(len(y))], y), y, equality=False))


def wrong_fit_dual__half_twice(X, y):
    return np.ravel(_qp(_signed(X, y) / 2, y))


def wrong_fit_dual__capped(X, y):
    return np.ravel(_qp(_signed(X, y), y, top=100.0))


def wrong_fit_dual__absolute_cutoff(X, y):
    alpha = right_fit_dual__cvxopt(X, y)
    return np.where(alpha > 1e-2, alpha, 0)


def right_recover_primal__largest(alpha, X, y):
    w, k = (alpha * y) @ X, np.argmax(alpha)
    return w, y[k] - X[k] @ w


def right_recover_primal__midpoint(alpha, X, y):
    w = (alpha * y) @ X
    return w, -((X[y > 0] @ w).min() + (X[y < 0] @ w).max()) / 2


def right_recover_primal__weighted(alpha, X, y):
    w = (alpha * y) @ X
    return list(w), np.average(y - X @ w, weights=alpha)


def right_recover_primal__support_only(alpha, X, y):
    keep = alpha > 1e-4 * alpha.max()
    return _averaged(alpha[keep], X[keep], y[keep], slice(None))


def _averaged(alpha, X, y, keep):
    w = (alpha * y) @ X
    return w, np.mean((y - X @ w)[keep])


def wrong_recover_primal__above_zero(alpha, X, y):
    return _averaged(alpha, X, y, alpha > 0)


def right_recover_primal__absolute_cutoff(alpha, X, y):
    return _averaged(alpha, X, y, alpha > 1e-5)


def wrong_recover_primal__one_for_label(alpha, X, y):
    w = (alpha * y) @ X
    return w, 1 - X[np.argmax(alpha)] @ w


def wrong_recover_primal__centre_of_support(alpha, X, y):
    w = (alpha * y) @ X
    return w, -np.mean(X[alpha > 1e-4 * alpha.max()] @ w)


def right_scores_from_dots__product(alpha, y, dots, b):
    return dots @ (alpha * y) + b


def right_scores_from_dots__loops(alpha, y, dots, b):
    return [b + sum(a * label * dot for a, label, dot in zip(alpha, y, row, strict=False) if a > 0) for row in dots]


def wrong_scores_from_dots__bias_in_sum(alpha, y, dots, b):
    return np.sum(alpha * y * dots + b, axis=1)


def wrong_scores_from_dots__bias_in_bracket(alpha, y, dots, b):
    return (dots + b) @ (alpha * y)


def wrong_scores_from_dots__transposed(alpha, y, dots, b):
    return (alpha * y) @ dots + b


def right_duality_gap__difference(w, alpha, X, y):
    return w @ w / 2 - right_dual_objective__through_w(alpha, X, y)


def right_duality_gap__absolute(w, alpha, X, y):
    return abs(right_dual_objective__loops(alpha, X, y) - np.linalg.norm(w) ** 2 / 2)


def wrong_duality_gap__same_w(w, alpha, X, y):
    return w @ w - alpha.sum()


def wrong_duality_gap__no_brackets(w, alpha, X, y):
    return w @ w / 2 - alpha.sum() - alpha @ _signed(X, y) @ alpha / 2


def wrong_duality_gap__lagrangian(w, alpha, X, y):
    return w @ w / 2 - right_lagrangian__vector(w, 0, alpha, X, y)


def wrong_duality_gap__relative(w, alpha, X, y):
    return right_duality_gap__difference(w, alpha, X, y) / (w @ w / 2)
