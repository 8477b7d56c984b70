"""Unusual right answers and near misses for lesson 5, model-written from the student's notebook alone."""

import numpy as np
from cvxopt import matrix, solvers, sparse, spdiag, spmatrix
from scipy.optimize import linprog, minimize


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


def right_slacks__lists(X, y, w, b):
    return [0 if t * (x @ w + b) >= 1 else 1 - t * (x @ w + b) for x, t in zip(X, y, strict=False)]


def right_slacks__half_sum(X, y, w, b):
    s = y * (y - X @ w - b)
    return (s + np.abs(s)) / 2


def right_slacks__linprog(X, y, w, b):
    return linprog(np.ones(len(y)), A_ub=-np.eye(len(y)), b_ub=y * (X @ w + b) - 1).x


def right_slacks__in_place_rounded(X, y, w, b):
    assert set(np.unique(y)) <= {-1, 1}
    X *= y[:, None]
    return np.round(1 - np.minimum(1, X @ w + y * b), 9).reshape(-1, 1)


def wrong_slacks__capped_at_two(X, y, w, b):
    return 1 - np.clip(y * (X @ w + b), -1, 1)


def wrong_slacks__vectorize_makes_integers(X, y, w, b):
    # np.vectorize takes its type from the first result, here sometimes the integer 0.
    return np.vectorize(lambda a: max(0, 1 - a))(y * (X @ w + b))


def wrong_slacks__nothing_on_the_plane(X, y, w, b):
    a = y * (X @ w + b)
    return np.select([a >= 1, a > 0, a < 0], [0.0, 1 - a, 1 + np.abs(a)])


def wrong_slacks__label_misses_bias(X, y, w, b):
    return np.maximum(0, 1 - (y * (X @ w) + b))


def wrong_slacks__nearest_edge(X, y, w, b):
    return np.maximum(0, 1 - np.abs(X @ w + b))


def wrong_slacks__small_ones_dropped(X, y, w, b):
    s = 1 - y * (X @ w + b)
    return np.where(s > 0.05, s, 0.0)


def wrong_slacks__band_test_is_a_distance(X, y, w, b):
    a = y * (X @ w + b)
    return np.where(a / np.linalg.norm(w) < 1, np.maximum(0, 1 - a), 0.0)


def _hinge(X, y, w, b):
    return np.maximum(0, 1 - y * (X @ w + b))


def right_soft_objective__running_total(X, y, w, b, C):
    total = 0.5 * sum(v**2 for v in w)
    for x, t in zip(X, y, strict=False):
        if t * (x @ w + b) < 1:
            total += C / len(X) * (1 - t * (x @ w + b))
    return total


def right_soft_objective__regulariser_form(X, y, w, b, C):
    if C <= 0:
        raise ValueError("C must be positive")
    return np.array(C * (_hinge(X, y, w, b).mean() + w @ w / (2 * C)))


def right_soft_objective__np_matrix(X, y, w, b, C):
    m = np.asmatrix(w)
    return m * m.T / 2 + C * np.linalg.norm(_hinge(X, y, w, b), 1) / len(y)


def right_soft_objective__early_return(X, y, w, b, C, verbose=True):
    xi = _hinge(X, y, w, b)
    if verbose:
        print("total slack", xi.sum())
    if not xi.any():
        return w @ w / 2
    return round(w @ w / 2 + C * xi.mean(), 8)


def wrong_soft_objective__mean_over_violators(X, y, w, b, C):
    xi = _hinge(X, y, w, b)
    return w @ w / 2 + C * xi.sum() / max(1, np.count_nonzero(xi))


def wrong_soft_objective__divides_by_longer_side(X, y, w, b, C):
    return w @ w / 2 + C * _hinge(X, y, w, b).sum() / max(X.shape)


def wrong_soft_objective__mean_of_class_means(X, y, w, b, C):
    xi = _hinge(X, y, w, b)
    return w @ w / 2 + C * np.mean([xi[y == t].mean() for t in np.unique(y)])


def wrong_soft_objective__free_without_errors(X, y, w, b, C):
    if np.all(y * (X @ w + b) > 0):
        return w @ w / 2
    return w @ w / 2 + C * _hinge(X, y, w, b).mean()


def wrong_soft_objective__mean_square_weight(X, y, w, b, C):
    return np.mean(w**2) + C * _hinge(X, y, w, b).mean()


def wrong_soft_objective__nan_without_slack(X, y, w, b, C):
    xi = _hinge(X, y, w, b)
    return w @ w / 2 + C * np.mean(xi > 0) * np.mean(xi[xi > 0])


def wrong_soft_objective__whole_number_price(X, y, w, b, C):
    return w @ w / 2 + int(C) * _hinge(X, y, w, b).mean()


def _soft_parts(X, y, price):
    n, d = X.shape
    G = np.block([[-_signed(X, y), -np.eye(n)], [np.zeros((n, d + 1)), -np.eye(n)]])
    return (
        np.diag([1.0] * d + [0.0] * (n + 1)),
        np.r_[np.zeros(d + 1), np.ones(n) * price],
        G,
        np.r_[-np.ones(n), np.zeros(n)],
    )


def _plane(X, *parts, **options):
    z = _qp(*parts, **options)
    return z[: X.shape[1]], z[X.shape[1]]


def _box(Q, y, top, **options):
    n = len(y)
    return _qp(
        Q,
        -np.ones(n),
        np.vstack([-np.eye(n), np.eye(n)]),
        np.r_[np.zeros(n), np.ones(n) * top],
        y[None, :],
        [0.0],
        **options,
    )


def _best_corner(X, y, w):
    return min(y - X @ w, key=lambda b: _hinge(X, y, w, b).sum())


def right_fit_soft_primal__sparse_ridge(X, y, C):
    P, q, G, h = _soft_parts(X, y, C / len(y))
    w, b = _plane(X, sparse(matrix(P + 1e-10 * np.eye(len(q)))), q, sparse(matrix(G)), h)
    return w.round(8), round(b, 8)


def right_fit_soft_primal__dual_then_corner(X, y, C):
    w = (_box(_gram(X, y), y, C / len(y)) * y) @ X
    return w, _best_corner(X, y, w)


def right_fit_soft_primal__equality_multiplier(X, y, C):
    n = len(y)
    parts = (
        _gram(X, y),
        -np.ones(n),
        np.vstack([-np.eye(n), np.eye(n)]),
        np.r_[np.zeros(n), np.full(n, C / n)],
        1.0 * y[None, :],
        np.zeros(1),
    )
    result = solvers.qp(*map(matrix, parts), options={"show_progress": False})
    return list((np.ravel(result["x"]) * y) @ X), result["y"][0]


def right_fit_soft_primal__merges_duplicates(X, y, C):
    rows, counts = np.unique(np.column_stack([X, y]), axis=0, return_counts=True)
    return _plane(X, *_soft_parts(rows[:, :-1], rows[:, -1], counts * C / len(y)))


def right_fit_soft_primal__objective_over_c(X, y, C):
    P, q, G, h = _soft_parts(X, y, 1.0)
    return _plane(X, P * len(y) / C, q, G[::-1], h[::-1])


def wrong_fit_soft_primal__drops_duplicates(X, y, C):
    rows = np.unique(np.column_stack([X, y]), axis=0)
    return _plane(X, *_soft_parts(rows[:, :-1], rows[:, -1], C / len(rows)))


def wrong_fit_soft_primal__slack_at_most_two(X, y, C):
    n, _d = X.shape
    P, q, G, h = _soft_parts(X, y, C / n)
    return _plane(X, P, q, np.vstack([G, -G[n:]]), np.r_[h, np.full(n, 2.0)])


def wrong_fit_soft_primal__ridge_of_a_hundredth(X, y, C):
    P, q, G, h = _soft_parts(X, y, C / len(y))
    return _plane(X, P + 0.01 * np.eye(len(q)), q, G, h)


def wrong_fit_soft_primal__balances_classes(X, y, C):
    return _plane(X, *_soft_parts(X, y, C / (2 * np.where(y > 0, np.sum(y > 0), np.sum(y < 0)))))


def wrong_fit_soft_primal__n_minus_one(X, y, C):
    return _plane(X, *_soft_parts(X, y, C / (len(y) - 1)))


def wrong_fit_soft_primal__hard_margin_for_large_c(X, y, C):
    n, d = X.shape
    if C >= 100 and linprog(np.zeros(d + 1), A_ub=-_signed(X, y), b_ub=-np.ones(n), bounds=(None, None)).status == 0:
        return _plane(X, np.diag([1.0] * d + [0.0]), np.zeros(d + 1), -_signed(X, y), -np.ones(n))
    return _plane(X, *_soft_parts(X, y, C / n))


def wrong_fit_soft_primal__dual_bias_zero_without_free(X, y, C):
    top = C / len(y)
    a = _box(_gram(X, y), y, top)
    w, free = (a * y) @ X, (a > 1e-3 * top) & (a < 0.999 * top)
    return w, np.median((y - X @ w)[free]) if free.any() else 0.0


def wrong_fit_soft_primal__bfgs_on_the_hinge(X, y, C):
    z = minimize(
        lambda z: z[:-1] @ z[:-1] / 2 + C * _hinge(X, y, z[:-1], z[-1]).mean(),
        np.zeros(X.shape[1] + 1),
        options={"maxiter": 20},
    ).x
    return z[:-1], z[-1]


def right_slack_slopes__list(alpha, mu, C):
    return [C / len(mu) - (a + m) for a, m in zip(alpha, mu, strict=False)]


def wrong_slack_slopes__clipped(alpha, mu, C):
    return np.maximum(0, C / len(alpha) - alpha - mu)


def wrong_slack_slopes__counts_support_vectors(alpha, mu, C):
    return C / max(1, np.count_nonzero(alpha)) - alpha - mu


def right_multiplier_range__array(C, n):
    return np.array([0, 1]) * C / n


def wrong_multiplier_range__floor_division(C, n):
    return 0, C // n


def wrong_multiplier_range__at_most_one(C, n):
    return 0, min(1, C / n)


def right_fit_soft_dual__unit_box(X, y, C):
    top = C / len(y)
    return top * np.clip(_box(top * _gram(X, y), y, 1.0), 0, 1)


def right_fit_soft_dual__primal_multipliers(X, y, C):
    return solvers.qp(*map(matrix, _soft_parts(X, y, C / len(y))), options={"show_progress": False})["z"][: len(y)]


def right_fit_soft_dual__signed_variables(X, y, C):
    n, top = len(y), C / len(y)
    G = sparse([spdiag([1.0] * n), spdiag([-1.0] * n)])
    beta = _qp(X @ X.T + 1e-10 * np.eye(n), -y, G, np.r_[top * (y > 0), top * (y < 0)], np.ones((1, n)), [0.0])
    return np.abs(beta).round(10)


def right_fit_soft_dual__snaps_to_bounds(X, y, C):
    top = C / len(y)
    a = _box(_gram(X, y), y, top)
    a[a < 1e-7 * a.max()] = 0
    a[a > top * (1 - 1e-7)] = top
    return a


def wrong_fit_soft_dual__clips_a_larger_box(X, y, C):
    return np.minimum(_box(_gram(X, y), y, C), C / len(y))


def wrong_fit_soft_dual__no_equality(X, y, C):
    n = len(y)
    return _qp(
        _gram(X - X.mean(0), y) + 100 * np.outer(y, y),
        -np.ones(n),
        np.vstack([-np.eye(n), np.eye(n)]),
        [0.0] * n + [C / n] * n,
    )


def wrong_fit_soft_dual__three_decimals(X, y, C):
    return _box(_gram(X, y), y, C / len(y)).round(3)


def wrong_fit_soft_dual__zero_below_a_hundredth_of_box(X, y, C):
    a = _box(_gram(X, y), y, C / len(y))
    return a * (a > 0.01 * C / len(y))


def wrong_fit_soft_dual__duplicates_get_zero(X, y, C):
    first = np.unique(np.column_stack([X, y]), axis=0, return_index=True)[1]
    a = np.zeros(len(y))
    a[first] = _box(_gram(X[first], y[first]), y[first], C / len(y))
    return a


def wrong_fit_soft_dual__smo_100_steps(X, y, C):
    return _smo(X, y, C / len(y), steps=100)


def wrong_fit_soft_dual__n_is_longer_side(X, y, C):
    return _box(_gram(X, y), y, C / max(X.shape))


def wrong_fit_soft_dual__ridge_of_a_hundredth(X, y, C):
    return _box(_gram(X, y) + 0.01 * np.eye(len(y)), y, C / len(y))


def right_point_kinds__digitize(alpha, C):
    return np.digitize(alpha * len(alpha) / C, [0.005, 0.995])


def right_point_kinds__absolute_then_relative(alpha, C):
    top = C / len(alpha)
    return [0.0 if round(a / top, 4) == 0 else 2.0 if np.isclose(a, top) else 1.0 for a in alpha]


def wrong_point_kinds__largest_is_the_top(alpha, C):
    return np.digitize(alpha / alpha.max(), [1e-3, 1 - 1e-3])


def wrong_point_kinds__absolute_1e_5(alpha, C):
    return np.where(alpha < 1e-5, 0, np.where(alpha > C / len(alpha) - 1e-5, 2, 1))


def _demands(alpha, X, y, C, eps=None):
    top = C / len(y)
    eps = 1e-4 * top if eps is None else eps
    zero, full = alpha < eps, alpha > top - eps
    r = y - X @ ((alpha * y) @ X)
    return r, zero, full, ~zero & ~full, np.where(y > 0, ~full, ~zero), np.where(y > 0, ~zero, ~full)


def right_soft_bias__best_corner(alpha, X, y, C):
    return _best_corner(X, y, (alpha * y) @ X)


def right_soft_bias__order_statistic(alpha, X, y, C):
    # The hinge sum's slope starts at minus the number of positives and gains 1 at each r.
    return np.sort(y - X @ ((alpha * y) @ X))[int(np.sum(y > 0))]


def right_soft_bias__highest_floor(alpha, X, y, C):
    r, _, _, _, floor, _ = _demands(alpha, X, y, C)
    return np.array(r[floor].max())


def right_soft_bias__linprog(alpha, X, y, C):
    n, w = len(y), (alpha * y) @ X
    return linprog(
        [0] + [1] * n,
        A_ub=np.column_stack([-y, -np.eye(n)]),
        b_ub=y * (X @ w) - 1,
        bounds=[(None, None)] + [(0, None)] * n,
    ).x[0]


def right_soft_bias__snaps_in_place(alpha, X, y, C):
    _, zero, full, free, floor, ceiling = _demands(alpha, X, y, C)
    alpha[zero], alpha[full] = 0, C / len(y)
    r = y - X @ ((alpha * y) @ X)
    if free.any():
        return float(r[free][0])
    print("no free support vector")
    return float(np.clip(0, r[floor].max(), r[ceiling].min()))


def wrong_soft_bias__fallback_mean_of_support(alpha, X, y, C):
    r, zero, _, free, _, _ = _demands(alpha, X, y, C)
    return r[free].mean() if free.any() else r[~zero].mean()


def wrong_soft_bias__fallback_ignores_zero_entries(alpha, X, y, C):
    r, _, full, free, _, _ = _demands(alpha, X, y, C)
    return r[free].mean() if free.any() else (r[full & (y < 0)].max() + r[full & (y > 0)].min()) / 2


def wrong_soft_bias__fallback_median_of_all(alpha, X, y, C):
    # Right whenever the classes are the same size.
    r, _, _, free, _, _ = _demands(alpha, X, y, C)
    return r[free].mean() if free.any() else np.median(r)


def wrong_soft_bias__absolute_1e_5(alpha, X, y, C):
    r, _, _, free, floor, ceiling = _demands(alpha, X, y, C, 1e-5)
    return r[free].mean() if free.any() else (r[floor].max() + r[ceiling].min()) / 2


def wrong_soft_bias__mean_floor_and_ceiling(alpha, X, y, C):
    r, _, _, free, floor, ceiling = _demands(alpha, X, y, C)
    return r[free].mean() if free.any() else (r[floor].mean() + r[ceiling].mean()) / 2


def wrong_soft_bias__floor_starts_at_zero(alpha, X, y, C):
    r, _, _, free, floor, ceiling = _demands(alpha, X, y, C)
    return r[free].mean() if free.any() else (r[floor].max(initial=0) + r[ceiling].min()) / 2


def wrong_soft_bias__searches_minus_ten_to_ten(alpha, X, y, C):
    return np.clip(_best_corner(X, y, (alpha * y) @ X), -10, 10)


def wrong_soft_bias__corners_of_support_vectors_only(alpha, X, y, C):
    r, zero, *_ = _demands(alpha, X, y, C)
    return min(r[~zero], key=lambda b: np.maximum(0, y * (r - b)).sum())


def right_to_sklearn_c__mean_of_weights(C, X):
    return C * np.ones(len(X))[0] / np.shape(X)[0]


def wrong_to_sklearn_c__longer_side(C, X):
    return C / max(X.shape)


def wrong_to_sklearn_c__distinct_rows(C, X):
    return C / len(np.unique(X, axis=0))
