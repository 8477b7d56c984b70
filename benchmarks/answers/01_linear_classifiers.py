"""Model-written answers to lesson 1, from the student's notebook alone. benchmarks/verdicts.py judges them."""

import numpy as np


def right_predict__where(X, w, b):
    return np.where(X @ w + b >= 0, 1, -1)


def right_predict__list(X, w, b):
    return [-1.0 if sum(p * q for p, q in zip(x, w, strict=True)) < -b else 1.0 for x in X]


def wrong_predict__sign(X, w, b):
    return np.sign(X @ w + b)


def wrong_predict__bias_in_the_sum(X, w, b):
    return np.where(np.sum(X * w + b, axis=1) >= 0, 1, -1)


def wrong_predict__truncated(X, w, b):
    return np.where((X @ w + b).astype(int) >= 0, 1, -1)


def wrong_predict__threshold(X, w, b):
    return np.where(X @ w >= b, 1, -1)


def right_count_errors__compare(X, y, w, b):
    return np.sum(right_predict__where(X, w, b) != y)


def right_count_errors__half_difference(X, y, w, b):
    return np.abs(right_predict__where(X, w, b) - y).sum() / 2


def wrong_count_errors__negative_product(X, y, w, b):
    return np.sum(y * (X @ w + b) < 0)


def wrong_count_errors__difference(X, y, w, b):
    return np.abs(right_predict__where(X, w, b) - y).sum()


def wrong_count_errors__cancelling(X, y, w, b):
    return abs(np.sum(right_predict__where(X, w, b) - y)) / 2


def wrong_count_errors__booleans(X, y, w, b):
    return np.sum((X @ w + b >= 0) != y)


def means(X, y):
    return X[y > 0].mean(axis=0), X[y < 0].mean(axis=0)


def right_plane_between_means__midpoint(X, y):
    p, q = means(X, y)
    return p - q, -(p - q) @ (p + q) / 2


def right_plane_between_means__squares(X, y):
    p, q = means(X, y)
    return [list(2 * (p - q)), float(q @ q - p @ p)]


def wrong_plane_between_means__grand_mean(X, y):
    p, q = means(X, y)
    return p - q, -(p - q) @ X.mean(axis=0)


def wrong_plane_between_means__unit_w_alone(X, y):
    w, b = right_plane_between_means__midpoint(X, y)
    return w / np.linalg.norm(w), b


def wrong_plane_between_means__half_the_difference(X, y):
    p, q = means(X, y)
    return p - q, -(p - q) @ (p - q) / 2


def wrong_plane_between_means__no_axis(X, y):
    p, q = np.full(X.shape[1], X[y > 0].mean()), np.full(X.shape[1], X[y < 0].mean())
    return p - q, -(p - q) @ (p + q) / 2


def right_separates_strictly__all(X, y, w, b):
    return np.all(y * (X @ w + b) > 0)


def right_separates_strictly__extremes(X, y, w, b):
    f = X @ w + b
    return bool(f[y < 0].max(initial=-1) < 0 < f[y > 0].min(initial=1))


def wrong_separates_strictly__no_errors(X, y, w, b):
    return right_count_errors__compare(X, y, w, b) == 0


def wrong_separates_strictly__first_only(X, y, w, b):  # noqa: RET503
    for x, label in zip(X, y, strict=True):
        return label * (x @ w + b) > 0


def wrong_separates_strictly__brackets(X, y, w, b):
    return np.all(y * (X @ w) + b > 0)


def wrong_separates_strictly__either_way(X, y, w, b):
    return abs(np.sign(y * (X @ w + b)).sum()) == len(y)


def right_perceptron_update__branch(x, label, w, b):
    return (w + label * x, b + label) if label * (x @ w + b) <= 0 else (w, b)


def right_perceptron_update__in_place(x, label, w, b):
    if np.sign(x @ w + b) != label:
        w += label * x
        b += label
    return w, b


def wrong_perceptron_update__predicted(x, label, w, b):
    return (w + label * x, b + label) if (1 if x @ w + b >= 0 else -1) != label else (w, b)


def wrong_perceptron_update__none(x, label, w, b):  # noqa: RET503
    if label * (x @ w + b) <= 0:
        return w + label * x, b + label


def wrong_perceptron_update__bias_dedented(x, label, w, b):
    return w + label * x * (label * (x @ w + b) <= 0), b + label


def wrong_perceptron_update__test_without_bias(x, label, w, b):
    return (w + label * x, b + label) if label * (x @ w) <= 0 else (w, b)


def right_agreement_after_update__dot(before, x):
    return before + x @ x + 1


def right_agreement_after_update__norm(before, x):
    return before + np.linalg.norm(np.append(x, 1)) ** 2


def wrong_agreement_after_update__length(before, x):
    return before + np.linalg.norm(x) + 1


def wrong_agreement_after_update__elementwise(before, x):
    return before + x**2 + 1


def wrong_agreement_after_update__one_in_the_sum(before, x):
    return before + np.sum(x**2 + 1)


def train(X, y, passes=10_000, bias=1, mistake=lambda f, label: f * label <= 0, last_only=False):
    w, b, counts = np.zeros(X.shape[1]), 0.0, np.zeros(len(y), int)
    for _ in range(passes):
        clean = True
        for i, (x, label) in enumerate(zip(X, y, strict=True)):
            clean = clean or last_only
            if mistake(x @ w + b, label):
                w, b, clean = w + label * x, b + bias * label, False
                counts[i] += 1
        if clean:
            break
    return w, b, counts


def mislabelled(f, label):
    return (1 if f >= 0 else -1) != label


def right_perceptron__passes(X, y):
    return train(X, y)[:2]


def right_perceptron__random_mistake(X, y):
    Z, v = y[:, None] * np.c_[X, np.ones(len(y))], np.zeros(X.shape[1] + 1)
    rng = np.random.default_rng(0)
    while (Z @ v <= 0).any():
        v += 0.1 * rng.choice(Z[Z @ v <= 0])
    return v[:-1], v[-1]


def wrong_perceptron__hundred_passes(X, y):
    return train(X, y, passes=100)[:2]


def wrong_perceptron__until_no_errors(X, y):
    return train(X, y, mistake=mislabelled)[:2]


def wrong_perceptron__flag_reset_inside(X, y):
    return train(X, y, last_only=True)[:2]


def wrong_perceptron__until_w_repeats(X, y):
    w, b = np.zeros(X.shape[1]), 0.0
    while True:
        old = w
        for x, label in zip(X, y, strict=True):
            w, b = right_perceptron_update__in_place(x, label, w, b)
        if np.array_equal(old, w):
            return w, b


def right_plane_from_counts__product(counts, X, y):
    return (counts * y) @ X, counts @ y


def right_plane_from_counts__replay(counts, X, y):
    rows = np.repeat(np.arange(len(y)), counts.astype(int))
    return sum((y[i] * X[i] for i in rows), np.zeros(X.shape[1])), sum(y[rows])


def wrong_plane_from_counts__once_each(counts, X, y):
    return y[counts > 0] @ X[counts > 0], y[counts > 0].sum()


def wrong_plane_from_counts__bias_without_counts(counts, X, y):
    return (counts * y) @ X, y.sum()


def wrong_plane_from_counts__averaged(counts, X, y):
    return np.mean((counts * y)[:, None] * X, axis=0), np.mean(counts * y)


def wrong_plane_from_counts__broadcast(counts, X, y):
    return np.sum(counts * y * X, axis=0), counts @ y


def right_perceptron_counts__alongside(X, y):
    return train(X, y)[2]


def right_perceptron_counts__worst_first(X, y):
    Q, counts = np.outer(y, y) * (X @ X.T + 1), np.zeros(len(y))
    while (Q @ counts).min() <= 0:
        counts[np.argmin(Q @ counts)] += 1
    return counts.tolist()


def wrong_perceptron_counts__signed(X, y):
    return train(X, y)[2] * y


def wrong_perceptron_counts__no_plus_one(X, y):
    return train(X, y, passes=1000, bias=0)[2]


def wrong_perceptron_counts__strict_test(X, y):
    return train(X, y, mistake=lambda f, label: f * label < 0)[2]


def wrong_perceptron_counts__until_no_errors(X, y):
    return train(X, y, mistake=mislabelled)[2]


def wrong_perceptron__least_squares_fit(X, y):
    z = np.linalg.lstsq(np.c_[X, np.ones(len(y))], y)[0]
    return z[:-1], z[-1]
