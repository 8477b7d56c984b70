"""Model-written answers to lesson 5, from the student's notebook alone. benchmarks/verdicts.py judges them."""

import numpy as np
from cvxopt import matrix, solvers


def qp(*parts):
    return solvers.qp(*map(matrix, parts), options={"show_progress": False})


def hinge(X, y, w, b):
    return np.maximum(0, 1 - y * (X @ w + b))


def primal(X, y, price, curve=1.0, bias=0.0, slack=0.0):
    n, d = X.shape
    P = np.diag(np.r_[np.full(d, curve), bias, np.full(n, slack)])
    G = -np.block([[y[:, None] * X, y[:, None], np.eye(n)], [np.zeros((n, d + 1)), np.eye(n)]])
    return qp(P, np.r_[np.zeros(d + 1), np.full(n, price)], G, np.r_[-np.ones(n), np.zeros(n)])


def plane(result, X):
    z = np.ravel(result["x"])
    return z[: X.shape[1]], z[X.shape[1]]


def dual(X, y, top, curve=1.0, ridge=0.0, balance=True):
    n = len(y)
    P = curve * np.outer(y, y) * (X @ X.T) + ridge * np.eye(n)
    equality = (y[None, :], np.zeros(1)) if balance else ()
    return np.ravel(
        qp(P, -np.ones(n), np.r_[-np.eye(n), np.eye(n)], np.r_[np.zeros(n), np.full(n, top)], *equality)["x"]
    )


def read(alpha, X, y, C):
    share = alpha * len(y) / C
    return y - X @ ((alpha * y) @ X), share > 1e-3, share < 1 - 1e-3


def ends(alpha, X, y, C):
    r, above, below = read(alpha, X, y, C)
    return r[np.where(y > 0, below, above)], r[np.where(y > 0, above, below)]


def right_slacks__hinge(X, y, w, b):
    return hinge(X, y, w, b)


def right_slacks__loop(X, y, w, b):
    return [max(0, 1 - label * (w @ x + b)) for x, label in zip(X, y, strict=True)]


def wrong_slacks__absolute_score(X, y, w, b):
    return np.maximum(0, 1 - np.abs(X @ w + b))


def wrong_slacks__np_max(X, y, w, b):
    return np.max(1 - y * (X @ w + b), 0)


def wrong_slacks__clipped(X, y, w, b):
    return np.clip(1 - y * (X @ w + b), 0, 1)


def wrong_slacks__errors_only(X, y, w, b):
    return np.where(y * (X @ w + b) < 0, hinge(X, y, w, b), 0)


def right_soft_objective__mean(X, y, w, b, C):
    return w @ w / 2 + C * hinge(X, y, w, b).mean()


def right_soft_objective__in_place(X, y, w, b, C):
    X *= y[:, None]
    return float(np.linalg.norm(w) ** 2 / 2 + sum(C / len(X) * max(0, 1 - s) for s in X @ w + y * b))


def wrong_soft_objective__divides_by_d(X, y, w, b, C):
    return w @ w / 2 + C / len(w) * hinge(X, y, w, b).sum()


def wrong_soft_objective__divides_twice(X, y, w, b, C):
    return w @ w / 2 + C / len(y) * hinge(X, y, w, b).mean()


def wrong_soft_objective__hinge_of_mean(X, y, w, b, C):
    return w @ w / 2 + C * max(0, np.mean(1 - y * (X @ w + b)))


def wrong_soft_objective__norm(X, y, w, b, C):
    return np.linalg.norm(w) / 2 + C * hinge(X, y, w, b).mean()


def right_fit_soft_primal__blocks(X, y, C):
    return plane(primal(X, y, C / len(y)), X)


def right_fit_soft_primal__divided_by_c(X, y, C):
    return plane(primal(X, y, 1 / len(y), curve=1 / C), X)


def right_fit_soft_primal__through_dual(X, y, C):
    w = (dual(X, y, C / len(y)) * y) @ X
    return list(w), min(y - X @ w, key=lambda b: hinge(X, y, w, b).sum())


def wrong_fit_soft_primal__doubled_p(X, y, C):
    return plane(primal(X, y, C / len(y), curve=2.0), X)


def wrong_fit_soft_primal__last_entry_as_b(X, y, C):
    z = np.ravel(primal(X, y, C / len(y))["x"])
    return z[: X.shape[1]], z[-1]


def wrong_fit_soft_primal__identity_on_slacks(X, y, C):
    return plane(primal(X, y, C / len(y), slack=1.0), X)


def wrong_fit_soft_primal__penalised_bias(X, y, C):
    return plane(primal(X, y, C / len(y), bias=1.0), X)


def right_slack_slopes__formula(alpha, mu, C):
    return C / len(alpha) - alpha - mu


def right_slack_slopes__in_place(alpha, mu, C):
    alpha += mu
    return [C / len(mu) - a for a in alpha]


def wrong_slack_slopes__plus_mu(alpha, mu, C):
    return C / len(alpha) - alpha + mu


def wrong_slack_slopes__sums_kept(alpha, mu, C):
    return np.full(len(mu), C - alpha.sum() - mu.sum())


def wrong_slack_slopes__no_n(alpha, mu, C):
    return C - alpha - mu


def right_multiplier_range__pair(C, n):
    return 0, C / n


def right_multiplier_range__array(C, n):
    return np.array([0, 1 / n]) * C


def wrong_multiplier_range__floor_division(C, n):
    return 0, C // n


def wrong_multiplier_range__no_floor(C, n):
    return -np.inf, C / n


def wrong_multiplier_range__signed(C, n):
    return -C / n, C / n


def right_fit_soft_dual__box(X, y, C):
    return dual(X, y, C / len(y))


def right_fit_soft_dual__ridge_and_tidy(X, y, C):
    alpha = dual(X, y, C / len(y), ridge=1e-10)
    alpha[alpha < 1e-6 * C / len(y)] = 0
    return np.minimum(alpha, C / len(y))


def right_fit_soft_dual__primal_prices(X, y, C):
    return primal(X, y, C / len(y))["z"][: len(y)]


def wrong_fit_soft_dual__clipped_afterwards(X, y, C):
    return np.clip(dual(X, y, float(C)), 0, C / len(y))


def wrong_fit_soft_dual__half_in_p(X, y, C):
    return dual(X, y, C / len(y), curve=0.5)


def wrong_fit_soft_dual__no_balance(X, y, C):
    return dual(X, y, C / len(y), balance=False)


def wrong_fit_soft_dual__n_from_stacked_rows(X, y, C):
    return dual(X, y, C / (2 * len(y)))


def right_point_kinds__shares(alpha, C):
    share = alpha * len(alpha) / C
    return (share > 1e-3).astype(int) + (share > 1 - 1e-3)


def right_point_kinds__rounded(alpha, C):
    alpha /= C / len(alpha)
    return [0.0 if a == 0 else 2.0 if a == 1 else 1.0 for a in alpha.round(4)]


def right_point_kinds__stated_tolerance(alpha, C):
    top = C / len(alpha)
    return np.where(alpha <= 1e-6 * top, 0, np.where(alpha >= top - 1e-6 * top, 2, 1))


def wrong_point_kinds__absolute_tolerance(alpha, C):
    return np.where(alpha < 1e-5, 0, np.where(alpha > C / len(alpha) - 1e-5, 2, 1))


def wrong_point_kinds__isclose(alpha, C):
    return np.where(np.isclose(alpha, 0), 0, np.where(np.isclose(alpha, C / len(alpha)), 2, 1))


def wrong_point_kinds__largest_as_top(alpha, C):
    return (alpha > 1e-3 * alpha.max()).astype(int) + (alpha > 0.999 * alpha.max())


def wrong_point_kinds__adds_booleans(alpha, C):
    share = alpha * len(alpha) / C
    return (share > 1e-3) + (share > 1 - 1e-3)


def right_soft_bias__middle(alpha, X, y, C):
    floors, ceilings = ends(alpha, X, y, C)
    return (floors.max() + ceilings.min()) / 2


def right_soft_bias__highest_floor(alpha, X, y, C):
    return max(ends(alpha, X, y, C)[0])


def right_soft_bias__search(alpha, X, y, C):
    w = (alpha * y) @ X
    return min(y - X @ w, key=lambda b: hinge(X, y, w, b).sum())


def wrong_soft_bias__falls_back_on_mean(alpha, X, y, C):
    r, above, below = read(alpha, X, y, C)
    return r[above & below].mean() if any(above & below) else r[above].mean()


def wrong_soft_bias__ignores_zero_multipliers(alpha, X, y, C):
    r, above, below = read(alpha, X, y, C)
    return r[above & below].mean() if any(above & below) else (r[above & (y < 0)].max() + r[above & (y > 0)].min()) / 2


def wrong_soft_bias__outermost_ends(alpha, X, y, C):
    r, above, below = read(alpha, X, y, C)
    floors, ceilings = ends(alpha, X, y, C)
    return r[above & below].mean() if any(above & below) else (floors.min() + ceilings.max()) / 2


def wrong_soft_bias__absolute_tolerance(alpha, X, y, C):
    r = read(alpha, X, y, C)[0]
    free = (alpha > 1e-6) & (alpha < C / len(y) - 1e-6)
    return r[free].mean() if free.any() else right_soft_bias__middle(alpha, X, y, C)


def right_to_sklearn_c__len(C, X):
    return C / len(X)


def right_to_sklearn_c__shape(C, X):
    return np.float64(1 / X.shape[0]) * C


def wrong_to_sklearn_c__times(C, X):
    return C * len(X)


def wrong_to_sklearn_c__size(C, X):
    return C / X.size


def wrong_to_sklearn_c__inverse(C, X):
    return len(X) / C


def right_fit_soft_dual__trust_constr_at_defaults(X, y, C):
    from scipy.optimize import LinearConstraint, minimize

    Q, n = np.outer(y, y) * (X @ X.T), len(y)
    limits = {"bounds": [(0, C / n)] * n, "constraints": LinearConstraint(y[None], 0, 0)}
    return minimize(
        lambda a: a @ Q @ a / 2 - a.sum(), np.zeros(n), jac=lambda a: Q @ a - 1, method="trust-constr", **limits
    ).x


def wrong_slacks__none_on_the_plane(X, y, w, b):
    return hinge(X, y, w, b) * (X @ w + b != 0)
