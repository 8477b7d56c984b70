"""Unusual right answers and near misses for lesson 2, model-written from the student's notebook alone."""

import math

import numpy as np
from numpy.linalg import norm


def right_nearest_on_plane__lstsq(x, w, b):
    return x + np.linalg.lstsq(w[None, :], [-(w @ x + b)], rcond=None)[0]


def right_nearest_on_plane__in_place(x, w, b):
    b /= norm(w)
    w /= norm(w)
    x -= (w @ x + b) * w
    return x


def wrong_nearest_on_plane__absolute_score(x, w, b):
    return x - abs(w @ x + b) / (w @ w) * w


def wrong_nearest_on_plane__bias_not_normalised(x, w, b):
    u = w / norm(w)
    return x - (u @ x + b) * u


def right_signed_distance__lists(X, w, b):
    return [(math.fsum(p * q for p, q in zip(x, w, strict=False)) + b) / math.hypot(*w) for x in X]


def right_signed_distance__via_foot(X, w, b):
    f = X @ w + b
    feet = X - np.outer(f / (w @ w), w)
    return np.sign(f) * norm(X - feet, axis=1)


def right_signed_distance__normalises_in_place(X, w, b):
    length = norm(w)
    if length == 0:
        raise ValueError("w must not be zero")
    w /= length
    return np.round(X @ w + b / length, 10)


def right_signed_distance__point_on_plane(X, w, b):
    k = np.argmax(np.abs(w))
    p = np.zeros(len(w))
    p[k] = -b / w[k]
    return (X - p) @ w.reshape(-1, 1) / norm(w)


def wrong_signed_distance__norm_includes_bias(X, w, b):
    return (X @ w + b) / norm(np.append(w, b))


def wrong_signed_distance__floor_on_norm(X, w, b):
    return (X @ w + b) / max(norm(w), 1)


def wrong_signed_distance__epsilon_under_root(X, w, b):
    # Far off when w is short, and "w may have any length".
    return (X @ w + b) / np.sqrt(w @ w + 1e-6)


def wrong_signed_distance__hypot_of_two(X, w, b):
    return (X @ w + b) / math.hypot(*w[:2])


def wrong_signed_distance__nan_on_plane(X, w, b):
    f = X @ w + b
    return f / np.abs(f) * norm(np.outer(f / (w @ w), w), axis=1)


def wrong_signed_distance__one_feature_shortcut(X, w, b):
    if len(w) == 1:
        return X[:, 0] + b / w[0]
    return (X @ w + b) / norm(w)


def wrong_signed_distance__first_weight_nonzero(X, w, b):
    p = np.zeros(len(w))
    p[0] = -b / w[0]
    return (X - p) @ w / norm(w)


def right_geometric_margin__root_of_squares(X, w, b):
    return np.sqrt(np.min((X @ w + b) ** 2) / (w @ w))


def right_geometric_margin__early_zero(X, w, b):
    best = math.inf
    for x in X:
        if x @ w + b == 0:
            return 0
        best = min(best, abs(x @ w + b))
    return best / math.hypot(*w)


def right_geometric_margin__minus_infinity_norm(X, w, b):
    return np.asarray(norm(X @ w + b, -np.inf) / norm(w))


def right_geometric_margin__sorted_rounded(X, w, b, digits=10):
    distances = sorted(abs(x @ w + b) / norm(w) for x in X)
    print("nearest:", distances[:3])
    return round(float(distances[0]), digits)


def wrong_geometric_margin__skips_points_on_plane(X, w, b):
    d = np.abs(X @ w + b) / norm(w)
    return d[d > 0].min() if d.any() else 0.0


def wrong_geometric_margin__abs_of_min(X, w, b):
    return abs(np.min(X @ w + b)) / norm(w)


def wrong_geometric_margin__mean_of_two_sides(X, w, b):
    d = (X @ w + b) / norm(w)
    return np.mean([np.abs(side).min() for side in (d[d >= 0], d[d <= 0]) if len(side)])


def wrong_geometric_margin__empty_side_is_zero(X, w, b):
    d = (X @ w + b) / norm(w)
    return min(min(d[d >= 0], default=0.0), min(-d[d < 0], default=0.0))


def wrong_geometric_margin__starts_at_100(X, w, b):
    # The starting value is compared with scores, which grow with the scale.
    best = 100
    for x in X:
        best = min(best, abs(x @ w + b))
    return best / norm(w)


def wrong_geometric_margin__zero_means_unset(X, w, b):
    best = None
    for d in np.abs(X @ w + b) / norm(w):
        if not best or d < best:
            best = d
    return best


def wrong_geometric_margin__skips_last_row(X, w, b):
    best = abs(X[0] @ w + b)
    for i in range(1, len(X) - 1):
        best = min(best, abs(X[i] @ w + b))
    return best / norm(w)


def right_widest_candidate__signed_margin(X, y, W, biases):
    return np.argmax((y[:, None] * (X @ W.T + biases)).min(0) / norm(W, axis=1))


def wrong_widest_candidate__index_among_separators(X, y, W, biases):
    m = (y[:, None] * (X @ W.T + biases)).min(0) / norm(W, axis=1)
    return int(np.argmax(m[m > 0]))


def wrong_widest_candidate__needs_agreement_one(X, y, W, biases):
    a = (y[:, None] * (X @ W.T + biases)).min(0)
    return int(np.argmax(np.where(a >= 1, a / norm(W, axis=1), -1)))


def right_centred_bias__closest_pair(X, y, w):
    p = min(X[y > 0], key=lambda x: x @ w)
    m = max(X[y < 0], key=lambda x: x @ w)
    return -w @ (p + m) / 2


def wrong_centred_bias__largest_gap(X, y, w):
    s = np.sort(X @ w)
    k = np.argmax(np.diff(s))
    return -(s[k] + s[k + 1]) / 2


def wrong_centred_bias__max_starts_at_zero(X, y, w):
    s = X @ w
    return -(s[y > 0].min() + s[y < 0].max(initial=0)) / 2


def right_canonical_form__via_margin(X, y, w, b):
    rho = np.min(np.abs(X @ w + b)) / norm(w)
    return w / (rho * norm(w)), b / (rho * norm(w))


def right_canonical_form__in_place(X, y, w, b):
    c = min(t * (x @ w + b) for x, t in zip(X, y, strict=False))
    assert c > 0, "the plane must separate the data"
    w /= c
    b /= c
    return w, b


def right_canonical_form__early_return_lists(X, y, w, b):
    c = (y * (X @ w + b)).min()
    if c == 1:
        return w, b
    return [[v / c for v in w], b / c]


def right_canonical_form__stacked_split(X, y, w, b):
    v = np.append(w, b)
    v = v * np.max(1 / (y * (np.c_[X, np.ones(len(y))] @ v)))
    return np.split(v.round(12), [len(w)])


def wrong_canonical_form__only_scales_up(X, y, w, b):
    c = min(1.0, (y * (X @ w + b)).min())
    return w / c, b / c


def wrong_canonical_form__only_scales_down(X, y, w, b):
    c = max(1.0, (y * (X @ w + b)).min())
    return w / c, b / c


def wrong_canonical_form__positive_class_only(X, y, w, b):
    c = (X[y > 0] @ w + b).min()
    return w / c, b / c


def wrong_canonical_form__half_gap(X, y, w, b):
    f = X @ w + b
    c = (f[y > 0].min() - f[y < 0].max()) / 2
    return w / c, b / c


def wrong_canonical_form__new_w_in_bias(X, y, w, b):
    w = w / (y * (X @ w + b)).min()
    b = b / (y * (X @ w + b)).min()
    return w, b


def wrong_canonical_form__floor_on_divisor(X, y, w, b):
    c = max((y * (X @ w + b)).min(), 1e-3)
    return w / c, b / c


def wrong_canonical_form__close_enough(X, y, w, b):
    c = (y * (X @ w + b)).min()
    return (w, b) if round(c, 1) == 1 else (w / c, b / c)


def right_rows_on_levels__set(X, w, b):
    return {i for i, x in enumerate(X) if round(abs(x @ w + b), 6) == 1}


def right_rows_on_levels__where_tuple(X, w, b):
    return np.where(np.isclose((X @ w + b) ** 2, 1))


def wrong_rows_on_levels__one_decimal(X, w, b):
    return np.flatnonzero(np.abs(X @ w + b).round(1) == 1)


def wrong_rows_on_levels__nearest_points(X, w, b):
    f = np.abs(X @ w + b)
    return np.flatnonzero(np.isclose(f, f.min()) & np.isclose(f, 1))


def right_crossing_multiple__pinv(w):
    return 2 * np.sum(np.linalg.pinv(w[None, :]) ** 2)


def wrong_crossing_multiple__square_of_sum(w):
    return 2 / np.sum(np.abs(w)) ** 2


def wrong_crossing_multiple__width_squared(w):
    return (2 / norm(w)) ** 2


def right_margin_width__walk(w):
    start = -w / (w @ w)
    return math.dist(start, start + 2 / (w @ w) * w)


def right_margin_width__python_power(w):
    return 2 * sum(float(v) ** 2 for v in w) ** -0.5


def right_margin_width__np_matrix(w):
    m = np.asmatrix(w)
    return 2 / np.sqrt(m * m.T)


def right_margin_width__guarded_rounded(w, digits=10):
    if not np.any(w):
        return math.inf
    return np.round(2 / norm(w), digits)


def wrong_margin_width__l1_norm(w):
    return 2 / np.sum(np.sqrt(w**2))


def wrong_margin_width__first_two_weights(w):
    return 2 / math.hypot(*w[:2])


def wrong_margin_width__one_feature_keeps_sign(w):
    return 2 / (w[0] if len(w) == 1 else norm(w))


def wrong_margin_width__epsilon_under_root(w):
    return 2 / np.sqrt(w @ w + 1e-6)


def wrong_margin_width__two_decimals(w):
    return round(2 / norm(w), 2)


def wrong_margin_width__any_zero_weight_is_infinite(w):
    return 2 / norm(w) if w.all() else math.inf


def wrong_margin_width__set_of_squares(w):
    return 2 / math.sqrt(sum({v * v for v in w}))
