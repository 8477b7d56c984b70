"""Unusual right answers and near misses for lesson 1, model-written from the student's notebook alone."""

import itertools
import warnings

import numpy as np
from scipy.optimize import linprog


def right_predict__plain_lists(X, w, b):
    labels = []
    for row in X:
        score = sum(p * q for p, q in zip(row, w, strict=False)) + b
        labels.append(-1 if score < 0 else 1)
    return labels


def right_predict__sign_then_patch(X, w, b, verbose=True):
    assert X.ndim == 2 and X.shape[1] == len(w), "shapes do not match"
    s = np.sign(X @ w + b)
    if verbose:
        print(np.sum(s == 0), "points on the plane")
    s[s == 0] = 1
    return s


def right_predict__int8(X, w, b):
    return 2 * (np.dot(X, w) + b >= 0).astype(np.int8) - 1


def right_predict__copysign(X, w, b):
    # Adding 0.0 turns a negative zero into a positive one.
    return np.copysign(1, np.einsum("ij,j->i", X, w) + b + 0.0)


def right_predict__np_matrix_column(X, w, b):
    return np.where(np.asmatrix(X) * np.asmatrix(w).T + b >= 0, 1, -1)


def wrong_predict__tie_negative(X, w, b):
    return np.where(X @ w + b > 0, 1, -1)


def wrong_predict__truncated_scores(X, w, b):
    scores = np.zeros(len(X), dtype=int)
    for i, x in enumerate(X):
        scores[i] = x @ w + b
    return np.where(scores >= 0, 1, -1)


def wrong_predict__rounds_to_two_places(X, w, b):
    return np.where(np.round(X @ w + b, 2) >= 0, 1, -1)


def wrong_predict__transposes_square_input(X, w, b):
    if X.shape[0] == len(w):
        X = X.T
    return np.where(X @ w + b >= 0, 1, -1)


def wrong_predict__stale_label_on_tie(X, w, b):
    out, label = [], 1
    for x in X:
        if x @ w + b > 0:
            label = 1
        elif x @ w + b < 0:
            label = -1
        out.append(label)
    return np.array(out)


def wrong_predict__bias_per_feature(X, w, b):
    return np.where((X * w + b).sum(axis=1) >= 0, 1, -1)


def wrong_predict__three_features_at_most(X, w, b):
    return np.array([1 if sum(p * q for p, q in zip(x[:3], w, strict=False)) + b >= 0 else -1 for x in X])


def right_count_errors__half_distance(X, y, w, b):
    return np.abs(np.where(X @ w + b >= 0, 1, -1) - y).sum() / 2


def right_count_errors__generator(X, y, w, b):
    return sum((x @ w + b >= 0) != (t > 0) for x, t in zip(X, y, strict=False))


def wrong_count_errors__ties_never_errors(X, y, w, b):
    return int(np.sum(y * (X @ w + b) < 0))


def wrong_count_errors__errors_cancel(X, y, w, b):
    return int(abs(np.sum(np.where(X @ w + b >= 0, 1, -1) - y)) / 2)


def right_plane_between_means__squared_distances(X, y):
    p, m = X[y > 0].mean(0), X[y < 0].mean(0)
    return [list(2 * (p - m)), m @ m - p @ p]


def right_plane_between_means__unit_normal(X, y):
    p, m = X[y > 0].mean(0), X[y < 0].mean(0)
    w = (p - m) / np.linalg.norm(p - m)
    return w.round(10), np.array(-w @ (p + m) / 2)


def wrong_plane_between_means__grand_mean(X, y):
    w = X[y > 0].mean(0) - X[y < 0].mean(0)
    return w, -w @ X.mean(0)


def wrong_plane_between_means__first_label_positive(X, y):
    p, m = X[y == y[0]].mean(0), X[y != y[0]].mean(0)
    return p - m, -(p - m) @ (p + m) / 2


def right_separates_strictly__signs_equal(X, y, w, b):
    return (np.sign(X @ w + b) == y).all()


def right_separates_strictly__early_return(X, y, w, b):
    return all(t * (x @ w + b) > 0 for x, t in zip(X, y, strict=False))


def wrong_separates_strictly__either_orientation(X, y, w, b):
    a = y * (X @ w + b)
    return bool(np.all(a > 0) or np.all(a < 0))


def wrong_separates_strictly__negative_may_touch(X, y, w, b):
    return bool(np.all((X @ w + b > 0) == (y > 0)))


def right_perceptron_update__in_place(x, label, w, b):
    if not label * (w @ x + b) > 0:
        w += label * x
        b += label
    return w, b


def right_perceptron_update__branch_free(x, label, w, b):
    step = label * (label * (x @ w + b) <= 0)
    return [p + step * q for p, q in zip(w, x, strict=False)], b + step


def wrong_perceptron_update__by_prediction(x, label, w, b):
    if (1 if x @ w + b >= 0 else -1) != label:
        return w + label * x, b + label
    return w, b


def wrong_perceptron_update__retests_for_bias(x, label, w, b):
    if label * (x @ w + b) <= 0:
        w = w + label * x
    if label * (x @ w + b) <= 0:
        b = b + label
    return w, b


def right_agreement_after_update__augmented(before, x):
    return before + np.linalg.norm(np.append(x, 1)) ** 2


def wrong_agreement_after_update__clipped(before, x):
    return max(0.0, before + x @ x + 1)


def wrong_agreement_after_update__square_of_sum(before, x):
    return before + np.sum(x) ** 2 + 1


def _signed(X, y):
    return y[:, None] * np.column_stack([X, np.ones(len(y))])


def right_perceptron__worst_mistake_first(X, y):
    Z = _signed(X, y)
    v = np.zeros(Z.shape[1])
    while (Z @ v).min() <= 1e-9:
        v += Z[np.argmin(Z @ v)]
    return v[:-1], v[-1]


def right_perceptron__shuffled_small_step(X, y, rate=0.01, seed=0):
    rng = np.random.default_rng(seed)
    w, b = np.zeros(X.shape[1]), 0.0
    for epoch in itertools.count(1):
        clean = True
        for i in rng.permutation(len(y)):
            if y[i] * (X[i] @ w + b) <= 1e-12:
                w, b, clean = w + rate * y[i] * X[i], b + rate * y[i], False
        if clean:
            print("converged after", epoch, "passes")
            return w, b
    return None


def right_perceptron__standardised(X, y):
    mean, sd = X.mean(0), X.std(0)
    sd[sd < 1e-12] = 1
    Z = _signed((X - mean) / sd, y)
    v = np.zeros(Z.shape[1])
    while np.any(Z @ v <= 1e-9):
        v += Z[Z @ v <= 1e-9].mean(0)
    w = v[:-1] / sd
    return w, v[-1] - w @ mean


def right_perceptron__linprog(X, y):
    # "Any strict separator passes."
    Z = _signed(X, y)
    v = linprog(np.zeros(Z.shape[1]), A_ub=-Z, b_ub=-np.ones(len(y)), bounds=(None, None)).x
    return tuple(v[:-1]), float(v[-1])


def right_perceptron__lists_and_streak(X, y):
    w, b, streak = [0.0] * len(X[0]), 0.0, 0
    for x, t in itertools.cycle(zip(X.tolist(), y.tolist(), strict=False)):
        if t * (sum(p * q for p, q in zip(w, x, strict=False)) + b) > 1e-9:
            streak += 1
            if streak == len(y):
                return w, b
        else:
            w, b, streak = [p + t * q for p, q in zip(w, x, strict=False)], b + t, 0
    return None


def _passes(Z, limit):
    v = np.zeros(Z.shape[1])
    for _ in range(limit):
        clean = True
        for z in Z:
            if z @ v <= 0:
                v, clean = v + z, False
        if clean:
            break
    return v[:-1], v[-1]


def wrong_perceptron__200_passes(X, y):
    return _passes(_signed(X, y), 200)


def wrong_perceptron__skips_last_row(X, y):
    return _passes(_signed(X, y)[: len(y) - 1], 10000)


def wrong_perceptron__1000_updates(X, y):
    Z = _signed(X, y)
    v = np.zeros(Z.shape[1])
    for _ in range(1000):
        bad = np.flatnonzero(Z @ v <= 0)
        if not len(bad):
            break
        v += Z[bad[0]]
    return v[:-1], v[-1]


def wrong_perceptron__stops_at_no_errors(X, y):
    # A positive point may be left on the plane.
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(10000):
        for x, t in zip(X, y, strict=False):
            if t * (x @ w + b) <= 0:
                w, b = w + t * x, b + t
        if np.all(np.where(X @ w + b >= 0, 1, -1) == y):
            break
    return w, b


def wrong_perceptron__stops_when_w_repeats(X, y):
    # A pass can leave w as it was and still change b.
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(10000):
        old = w.copy()
        for x, t in zip(X, y, strict=False):
            if t * (x @ w + b) <= 0:
                w, b = w + t * x, b + t
        if np.array_equal(old, w):
            break
    return w, b


def wrong_perceptron__centres_and_forgets(X, y):
    return _passes(_signed(X - X.mean(0), y), 10000)


def wrong_perceptron__gives_up_without_progress(X, y, patience=50):
    Z = _signed(X, y)
    v, best, waited = np.zeros(Z.shape[1]), np.inf, 0
    while best > 0 and waited < patience:
        mistakes = 0
        for z in Z:
            if z @ v <= 0:
                v, mistakes = v + z, mistakes + 1
        best, waited = (mistakes, 0) if mistakes < best else (best, waited + 1)
    return v[:-1], v[-1]


def right_plane_from_counts__replay(counts, X, y):
    w, b = np.zeros(X.shape[1]), 0
    for c, x, t in zip(counts, X, y, strict=False):
        for _ in range(int(c)):
            w, b = w + t * x, b + t
    return w, b


def wrong_plane_from_counts__bias_once_per_point(counts, X, y):
    return (counts * y) @ X, y[counts > 0].sum()


def wrong_plane_from_counts__absolute_bias(counts, X, y):
    return (counts * y) @ X, abs(counts @ y)


def right_perceptron_counts__gram_worst_first(X, y):
    Q = (X @ X.T + 1) * np.outer(y, y)
    counts = np.zeros(len(y), dtype=np.uint32)
    while (Q @ counts).min() <= 1e-7:
        counts[np.argmin(Q @ counts)] += 1
    return counts


def right_perceptron_counts__backwards_list(X, y):
    Z = _signed(X, y)
    counts, v = [0] * len(y), np.zeros(Z.shape[1])
    while np.any(Z @ v <= 1e-7):
        for i in reversed(range(len(y))):
            if Z[i] @ v <= 1e-7:
                counts[i] += 1
                v += Z[i]
    return counts


def wrong_perceptron_counts__duplicates_share_a_count(X, y):
    # Counts are kept by coordinates, so each copy of a repeated point gets the total.
    seen, w, b = {}, np.zeros(X.shape[1]), 0.0
    for _ in range(10000):
        if np.all(y * (X @ w + b) > 0):
            break
        for x, t in zip(X, y, strict=False):
            if t * (x @ w + b) <= 0:
                w, b = w + t * x, b + t
                seen[tuple(x)] = seen.get(tuple(x), 0) + 1
    return np.array([seen.get(tuple(x), 0) for x in X])


def wrong_perceptron_counts__300_passes(X, y):
    K, counts = X @ X.T + 1, np.zeros(len(y))
    for _ in range(300):
        if np.all(y * (K @ (counts * y)) > 0):
            break
        for i in range(len(y)):
            if y[i] * (K[i] @ (counts * y)) <= 0:
                counts[i] += 1
    else:
        warnings.warn("did not converge", stacklevel=2)
    return counts
