"""Unusual right answers and near misses for lesson 4, model-written from the student's notebook alone."""

import numpy as np
from cvxopt import matrix, solvers, spdiag, spmatrix
from scipy.optimize import minimize_scalar, nnls


def _qp(*parts, **options):
    parts = [p if isinstance(p, (matrix, spmatrix)) else matrix(np.array(p, dtype=float)) for p in parts]
    return np.array(solvers.qp(*parts, options={"show_progress": False, **options})["x"]).ravel()


def _signed(X, y):
    return y[:, None] * np.column_stack([X, np.ones(len(y))])


def _gram(X, y):
    return np.outer(y, y) * (X @ X.T)


def _smo(X, y, top, steps=10**7, tol=1e-7):
    K, a, r = X @ X.T, np.zeros(len(y)), np.array(y, dtype=float)
    diagonal = np.diag(K)
    for _ in range(steps):
        up, down = np.where(y > 0, top - a, a), np.where(y > 0, a, top - a)
        i = np.argmax(np.where(up > 1e-14, r, -np.inf))
        gain = np.where(down > 1e-14, r[i] - r, -np.inf)
        if gain.max() < tol:
            break
        curve = np.maximum(diagonal[i] + diagonal - 2 * K[i], 1e-12)
        j = np.argmax(np.maximum(gain, 0) ** 2 / curve)
        t = min(gain[j] / curve[j], up[i], down[j])
        a[i] += y[i] * t
        a[j] -= y[j] * t
        r -= t * (K[i] - K[j])
    return np.clip(a, 0, top)


def right_lowest_bill__numerical(alpha, a, c):
    return minimize_scalar(lambda w: w * w / 2 + alpha * (c - a * w)).fun


def wrong_lowest_bill__never_negative(alpha, a, c):
    return max(0.0, alpha * c - (alpha * a) ** 2 / 2)


def wrong_lowest_bill__no_refund(alpha, a, c):
    w = alpha * a
    return w * w / 2 + alpha * max(0, c - a * w)


def right_lagrangian__loop(w, b, alpha, X, y):
    return sum(v * v for v in w) / 2 + sum(a * (1 - t * (x @ w + b)) for a, x, t in zip(alpha, X, y, strict=False))


def wrong_lagrangian__drops_bias_term(w, b, alpha, X, y):
    return w @ w / 2 - (alpha * y) @ (X @ w) + alpha.sum()


def wrong_lagrangian__no_refund(w, b, alpha, X, y):
    return w @ w / 2 + alpha @ np.maximum(0, 1 - y * (X @ w + b))


def right_lagrangian_gradient__central_differences(w, b, alpha, X, y):
    def L(z):
        return z[:-1] @ z[:-1] / 2 + alpha @ (1 - _signed(X, y) @ z)

    z = np.append(w, b)
    g = [(L(z + 1e-3 * e) - L(z - 1e-3 * e)) / 2e-3 for e in np.eye(len(z))]
    return g[:-1], g[-1]


def wrong_lagrangian_gradient__bias_sign(w, b, alpha, X, y):
    return w - (alpha * y) @ X, alpha @ y


def wrong_lagrangian_gradient__w_inside_sum(w, b, alpha, X, y):
    return (w - (alpha * y)[:, None] * X).sum(0), -alpha @ y


def right_dual_objective__triangle_loop(alpha, X, y):
    total = 0.0
    for i in range(len(y)):
        total += alpha[i] - alpha[i] ** 2 * (X[i] @ X[i]) / 2
        for j in range(i):
            total -= alpha[i] * alpha[j] * y[i] * y[j] * (X[i] @ X[j])
    return total


def right_dual_objective__np_matrix(alpha, X, y):
    a = np.asmatrix(alpha)
    return a.sum() - a * np.asmatrix(_gram(X, y)) * a.T / 2


def right_dual_objective__signs_in_place(alpha, X, y):
    total = alpha.sum()
    alpha *= y
    return np.array(total - np.linalg.norm(alpha @ X) ** 2 / 2)


def right_dual_objective__warns_if_infeasible(alpha, X, y, digits=10):
    import warnings

    if alpha.min() < 0 or abs(alpha @ y) > 1e-8:
        warnings.warn("alpha is not feasible", stacklevel=2)
    return round(alpha.sum() - np.einsum("i,j,i,j,ik,jk->", alpha, alpha, y, y, X, X) / 2, digits)


def wrong_dual_objective__positive_entries_only(alpha, X, y):
    a = np.maximum(alpha, 0)
    return a.sum() - a @ _gram(X, y) @ a / 2


def wrong_dual_objective__l1_norm(alpha, X, y):
    return np.linalg.norm(alpha, 1) - alpha @ _gram(X, y) @ alpha / 2


def wrong_dual_objective__perceptron_kernel(alpha, X, y):
    return alpha.sum() - (alpha * y) @ (X @ X.T + 1) @ (alpha * y) / 2


def wrong_dual_objective__centres_data(alpha, X, y):
    return alpha.sum() - alpha @ _gram(X - X.mean(0), y) @ alpha / 2


def wrong_dual_objective__twice_positive_class(alpha, X, y):
    return 2 * alpha[y > 0].sum() - alpha @ _gram(X, y) @ alpha / 2


def wrong_dual_objective__absolute_value(alpha, X, y):
    return abs(alpha @ _gram(X, y) @ alpha / 2 - alpha.sum())


def wrong_dual_objective__triangle_counts_diagonal_twice(alpha, X, y):
    return alpha.sum() - alpha @ np.tril(_gram(X, y)) @ alpha


def _dual(Q, y, **options):
    n = len(y)
    return _qp(Q, -np.ones(n), -np.eye(n), np.zeros(n), y[None, :], [0.0], **options)


def right_fit_dual__primal_multipliers(X, y):
    n, d = X.shape
    parts = np.diag([1.0] * d + [0.0]), np.zeros(d + 1), -_signed(X, y), -np.ones(n)
    return solvers.qp(*map(matrix, parts), options={"show_progress": False})["z"]


def right_fit_dual__ridge_sparse_zeroed(X, y):
    n = len(y)
    a = _qp(_gram(X, y) + 1e-10 * np.eye(n), -np.ones(n), spdiag([-1.0] * n), np.zeros(n), y[None, :], [0.0])
    a[a < 1e-8 * a.max()] = 0
    return a


def right_fit_dual__first_copy_takes_all(X, y):
    U, first = np.unique(X, axis=0, return_index=True)
    a = np.zeros(len(y))
    a[first] = _dual(_gram(U, y[first]), y[first])
    return a.round(10).tolist()


def right_fit_dual__nearest_hull_points(X, y):
    n = len(y)
    Z = X - X.mean(0)
    u = _qp(_gram(Z, y), np.zeros(n), -np.eye(n), np.zeros(n), [y > 0, y < 0], [1.0, 1.0], abstol=1e-12, reltol=1e-9)
    v = (u * y) @ Z
    return 2 * u / (v @ v)


def right_fit_dual__smo(X, y):
    return _smo(X, y, np.inf)


def right_fit_dual__primal_then_nnls(X, y):
    n, d = X.shape
    Z = _signed(X, y)
    z = _qp(np.diag([1.0] * d + [0.0]), np.zeros(d + 1), -Z, -np.ones(n), abstol=1e-11, reltol=1e-10)
    edge, a = Z @ z < 1 + 1e-5, np.zeros(n)
    a[edge] = nnls(Z[edge].T, np.append(z[:-1], 0))[0]
    return a


def wrong_fit_dual__box_of_1000(X, y):
    n = len(y)
    return _qp(
        _gram(X, y), -np.ones(n), np.vstack([-np.eye(n), np.eye(n)]), [0.0] * n + [1000.0] * n, y[None, :], [0.0]
    )


def wrong_fit_dual__ridge_of_a_thousandth(X, y):
    return _dual(_gram(X, y) + 1e-3 * np.eye(len(y)), y)


def wrong_fit_dual__absolute_threshold(X, y):
    a = _dual(_gram(X, y), y)
    return np.where(a > 1e-3, a, 0)


def wrong_fit_dual__keeps_d_plus_one(X, y):
    a = _dual(_gram(X, y), y)
    a[np.argsort(-a)[X.shape[1] + 1 :]] = 0
    return a


def wrong_fit_dual__every_copy_gets_all(X, y):
    U, first, back = np.unique(X, axis=0, return_index=True, return_inverse=True)
    return _dual(_gram(U, y[first]), y[first])[back.ravel()]


def wrong_fit_dual__smo_twenty_steps(X, y):
    return _smo(X, y, np.inf, steps=20)


def wrong_fit_dual__left_sorted_by_class(X, y):
    order = np.argsort(y, kind="stable")
    return _dual(_gram(X[order], y[order]), y[order])


def wrong_fit_dual__drops_below_five_percent(X, y):
    a = _dual(_gram(X, y), y)
    return a * (a > 0.05 * a.max())


def right_recover_primal__weighted_mean(alpha, X, y):
    w = (alpha * y) @ X
    return w, np.average(y - X @ w, weights=alpha)


def right_recover_primal__midway(alpha, X, y):
    w = sum(a * t * x for a, t, x in zip(alpha, y, X, strict=False))
    return list(w), -(min(X[y > 0] @ w) + max(X[y < 0] @ w)) / 2


def right_recover_primal__zeroes_in_place(alpha, X, y, tol=1e-4):
    alpha[alpha < tol] = 0
    w = X.T @ (alpha * y)
    i = np.flatnonzero(alpha)[-1]
    return w, 1 / y[i] - X[i] @ w


def right_recover_primal__edge_equations(alpha, X, y):
    s = alpha > 1e-3 * alpha.max()
    centre = X[s].mean(0)
    w = np.linalg.lstsq(X[s] - centre, y[s] - y[s].mean(), rcond=1e-9)[0]
    return w[:, None], np.array([y[s].mean() - centre @ w])


def _recover(alpha, X, y, s):
    w = (alpha * y) @ X
    return w, np.mean((y - X @ w)[s])


def wrong_recover_primal__threshold_1e_6(alpha, X, y):
    # With a largest entry above 1, entries that should be 0 can exceed 1e-6.
    return _recover(alpha, X, y, alpha > 1e-6)


def wrong_recover_primal__w_from_entries_above_a_hundredth(alpha, X, y):
    return _recover(alpha * (alpha > 0.01), X, y, alpha > 0.01)


def wrong_recover_primal__w_from_entries_above_mean(alpha, X, y):
    s = alpha >= alpha.mean()
    return _recover(alpha * s, X, y, s)


def wrong_recover_primal__support_labels_cancel(alpha, X, y):
    w = (alpha * y) @ X
    return w, -np.mean(X[alpha > 1e-4] @ w)


def wrong_recover_primal__largest_assumed_positive(alpha, X, y):
    w = (alpha * y) @ X
    return w, 1 - X[np.argmax(alpha)] @ w


def wrong_recover_primal__top_d_plus_one(alpha, X, y):
    return _recover(alpha, X, y, np.argsort(-alpha)[: X.shape[1] + 1])


def wrong_recover_primal__top_two_are_opposite(alpha, X, y):
    w = (alpha * y) @ X
    return w, -np.mean(X[np.argsort(-alpha)[:2]] @ w)


def right_scores_from_dots__lists(alpha, y, dots, b):
    return [b + sum(a * t * k for a, t, k in zip(alpha, y, row, strict=False)) for row in dots]


def wrong_scores_from_dots__transposes_square(alpha, y, dots, b):
    return (alpha * y) @ (dots if len(dots) == len(y) else dots.T) + b


def wrong_scores_from_dots__bias_inside_kernel(alpha, y, dots, b):
    return (dots + b) @ (alpha * y)


def right_duality_gap__absolute(w, alpha, X, y):
    # Both are feasible, so the gap is never negative.
    return abs(alpha.sum() - alpha @ _gram(X, y) @ alpha / 2 - w @ w / 2)


def wrong_duality_gap__one_w_for_both(w, alpha, X, y):
    return w @ w - alpha.sum()


def wrong_duality_gap__cross_term(w, alpha, X, y):
    return w @ w / 2 - alpha.sum() + w @ ((alpha * y) @ X) / 2
