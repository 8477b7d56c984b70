"""Model-written answers to lesson 2, from the student's notebook alone. benchmarks/verdicts.py judges them."""

import numpy as np
from numpy.linalg import norm


def right_nearest_on_plane__formula(x, w, b):
    return x - (x @ w + b) / (w @ w) * w


def right_nearest_on_plane__least_squares(x, w, b):
    x -= np.linalg.lstsq(w[None], [x @ w + b], rcond=None)[0]
    return list(x)


def wrong_nearest_on_plane__absolute(x, w, b):
    return x - abs(x @ w + b) / (w @ w) * w


def wrong_nearest_on_plane__unit_w_alone(x, w, b):
    w = w / norm(w)
    return x - (x @ w + b) * w


def wrong_nearest_on_plane__t(x, w, b):
    return (x @ w + b) / (w @ w)


def wrong_nearest_on_plane__elementwise(x, w, b):
    return x - (x @ w + b) / (w * w) * w


def right_signed_distance__formula(X, w, b):
    return (X @ w + b) / norm(w)


def right_signed_distance__by_the_foot(X, w, b):
    return [np.sign(x @ w + b) * norm(x - right_nearest_on_plane__formula(x, w, b)) for x in X]


def wrong_signed_distance__brackets(X, w, b):
    return X @ w + b / norm(w)


def wrong_signed_distance__bias_in_the_norm(X, w, b):
    return (X @ w + b) / norm(np.append(w, b))


def wrong_signed_distance__two_features(X, w, b):
    return (X @ w + b) / norm(w[:2])


def wrong_signed_distance__root_of_sum(X, w, b):
    return (X @ w + b) / np.sum(np.sqrt(w**2))


def right_geometric_margin__formula(X, w, b):
    return np.abs(X @ w + b).min() / norm(w)


def right_geometric_margin__by_the_foot(X, w, b):
    return min(norm(x - right_nearest_on_plane__formula(x, w, b)) for x in X)


def wrong_geometric_margin__abs_outside(X, w, b):
    return abs((X @ w + b).min()) / norm(w)


def wrong_geometric_margin__index(X, w, b):
    return np.argmin(np.abs(X @ w + b) / norm(w))


def wrong_geometric_margin__positive_side(X, w, b):
    return min((d for d in (X @ w + b) / norm(w) if d >= 0), default=0)


def wrong_geometric_margin__skips_zero(X, w, b):
    return min(d for d in np.abs(X @ w + b) / norm(w) if d > 0)


def least(X, y, W, biases):
    return (y[:, None] * (X @ W.T + biases)).min(axis=0)


def right_widest_candidate__signed(X, y, W, biases):
    return np.argmax(least(X, y, W, biases) / norm(W, axis=1))


def right_widest_candidate__filter(X, y, W, biases):
    good = [k for k in range(len(W)) if all(np.sign(X @ W[k] + biases[k]) == y)]
    return max(good, key=lambda k: right_geometric_margin__formula(X, W[k], biases[k]))


def wrong_widest_candidate__matrix_norm(X, y, W, biases):
    return np.argmax(least(X, y, W, biases) / norm(W))


def wrong_widest_candidate__index_after_filter(X, y, W, biases):
    rho = least(X, y, W, biases) / norm(W, axis=1)
    return np.argmax(rho[rho > 0])


def wrong_widest_candidate__best_never_updated(X, y, W, biases):
    return np.flatnonzero(least(X, y, W, biases) > 0)[-1]


def wrong_widest_candidate__shortest_w(X, y, W, biases):
    return np.argmin(np.where(least(X, y, W, biases) > 0, norm(W, axis=1), np.inf))


def right_centred_bias__extremes(X, y, w):
    return -((X[y > 0] @ w).min() + (X[y < 0] @ w).max()) / 2


def right_centred_bias__bisection(X, y, w):
    low, high = -1e6, 1e6
    for _ in range(80):
        b = (low + high) / 2
        agreement = y * (X @ w + b)
        low, high = (b, high) if agreement[y > 0].min() < agreement[y < 0].min() else (low, b)
    return b


def wrong_centred_bias__unit_w(X, y, w):
    return right_centred_bias__extremes(X, y, w / norm(w))


def wrong_centred_bias__half_gap(X, y, w):
    return -((X[y > 0] @ w).min() - (X[y < 0] @ w).max()) / 2


def wrong_centred_bias__nearest_to_zero(X, y, w):
    return -(min(X[y > 0] @ w, key=abs) + min(X[y < 0] @ w, key=abs)) / 2


def wrong_centred_bias__closest_pair(X, y, w):
    p, q = min(((p, q) for p in X[y > 0] for q in X[y < 0]), key=lambda pair: norm(pair[0] - pair[1]))
    return -w @ (p + q) / 2


def right_canonical_form__divide(X, y, w, b):
    m = np.min(y * (X @ w + b))
    return w / m, b / m


def right_canonical_form__in_place(X, y, w, b):
    c = 1 / (right_geometric_margin__formula(X, w, b) * norm(w))
    w *= c
    return [w, b * c]


def wrong_canonical_form__by_rho(X, y, w, b):
    rho = right_geometric_margin__formula(X, w, b)
    return w / rho, b / rho


def wrong_canonical_form__signed_score(X, y, w, b):
    m = min(X @ w + b, key=abs)
    return w / m, b / m


def wrong_canonical_form__stale_w(X, y, w, b):
    w = w / np.min(y * (X @ w + b))
    return w, b / np.min(y * (X @ w + b))


def wrong_canonical_form__only_if_small(X, y, w, b):
    m = min(1, np.min(y * (X @ w + b)))
    return w / m, b / m


def right_rows_on_levels__isclose(X, w, b):
    return np.where(np.isclose(np.abs(X @ w + b), 1))[0]


def right_rows_on_levels__list(X, w, b):
    return [i for level in (1, -1) for i, x in enumerate(X) if round(x @ w + b, 3) == level]


def wrong_rows_on_levels__exact(X, w, b):
    return np.flatnonzero(np.abs(X @ w + b) == 1)


def wrong_rows_on_levels__no_outer_abs(X, w, b):
    return np.flatnonzero(np.abs(X @ w + b) - 1 < 1e-9)


def wrong_rows_on_levels__nearest(X, w, b):
    f = np.abs(X @ w + b)
    return np.flatnonzero(np.isclose(f, f.min()))


def wrong_rows_on_levels__points(X, w, b):
    return X[np.isclose(np.abs(X @ w + b), 1)]


def right_crossing_multiple__dot(w):
    return 2 / (w @ w)


def right_crossing_multiple__solve(w):
    return np.linalg.solve([[w @ w]], [2])[0]


def wrong_crossing_multiple__brackets(w):
    return 2 / w @ w


def wrong_crossing_multiple__square_of_sum(w):
    return 2 / np.sum(w) ** 2


def wrong_crossing_multiple__elementwise(w):
    return 2 / w**2


def right_margin_width__formula(w):
    return 2 / norm(w)


def right_margin_width__walk(w):
    return float(norm(right_crossing_multiple__dot(w) * w))


def wrong_margin_width__the_step(w):
    return right_crossing_multiple__dot(w) * w


def wrong_margin_width__abs(w):
    return 2 / np.abs(w).sum()


def wrong_margin_width__root_of_lambda(w):
    return np.sqrt(2 / (w @ w))
