"""Model-written answers to lesson 7, from the student's notebook alone. benchmarks/verdicts.py judges them."""

import itertools

import numpy as np
from cvxopt import matrix, solvers


def right_squared_norm_from_gram__quadratic_form(alpha, y, K):
    return (alpha * y) @ K @ (alpha * y)


def right_squared_norm_from_gram__in_place(alpha, y, K):
    alpha *= y
    K *= np.outer(alpha, alpha)
    return K.sum()


def wrong_squared_norm_from_gram__one_index(alpha, y, K):
    return np.sum(alpha * alpha * y * y * K)


def wrong_squared_norm_from_gram__upper_triangle(alpha, y, K):
    return (alpha * y) @ np.triu(K) @ (alpha * y)


def wrong_squared_norm_from_gram__gram_as_features(alpha, y, K):
    return np.sum((K @ (alpha * y)) ** 2)


def right_square_multiplied_out__by_hand(v):
    return v[0] ** 2, 2 * v[0] * v[1], v[1] ** 2


def right_square_multiplied_out__convolution(v):
    return np.convolve(v, v)


def wrong_square_multiplied_out__root_two(v):
    return v[0] ** 2, 2**0.5 * v[0] * v[1], v[1] ** 2


def wrong_square_multiplied_out__cross_term_last(v):
    return v[0] ** 2, v[1] ** 2, 2 * v[0] * v[1]


def wrong_square_multiplied_out__doubles_for_squares(v):
    return v[0] * 2, 2 * v[0] * v[1], v[1] * 2


def pairs(X, which):
    return np.array([[2**0.5 * x[j] * x[m] for j, m in which] for x in X]).reshape(len(X), -1)


def right_quadratic_features__outer(X):
    return [np.kron(x, x) for x in X]


def right_quadratic_features__each_once(X):
    return np.c_[X**2, pairs(X, list(itertools.combinations(range(X.shape[1]), 2)))]


def wrong_quadratic_features__root_two_everywhere(X):
    return pairs(X, list(itertools.combinations_with_replacement(range(X.shape[1]), 2)))


def wrong_quadratic_features__neighbours_only(X):
    return np.c_[X**2, 2**0.5 * X[:, 1:] * X[:, :-1]]


def wrong_quadratic_features__both_orders_with_root_two(X):
    return np.c_[X**2, pairs(X, list(itertools.permutations(range(X.shape[1]), 2)))]


def wrong_quadratic_features__not_flattened(X):
    return X[:, :, None] * X[:, None, :]


def right_polynomial_kernel__product(A, B, degree):
    return (A @ B.T + 1) ** degree


def right_polynomial_kernel__loops(A, B, degree):
    return [[(sum(u * v) + 1) ** degree for v in B] for u in A]


def wrong_polynomial_kernel__sklearn_scaling(A, B, degree):
    return (A @ B.T / A.shape[1] + 1) ** degree


def wrong_polynomial_kernel__one_inside_the_sum(A, B, degree):
    return (A[:, None] * B + 1).sum(axis=2) ** degree


def wrong_polynomial_kernel__squares_repeatedly(A, B, degree):
    K = A @ B.T + 1
    for _ in range(degree - 1):
        K *= K
    return K


def right_rbf_kernel__broadcast(A, B, sigma):
    return np.exp(-((A[:, None] - B) ** 2).sum(axis=2) / sigma**2)


def right_rbf_kernel__expanded_in_place(A, B, sigma):
    A /= sigma
    B /= sigma
    return np.exp(2 * A @ B.T - (A * A).sum(axis=1)[:, None] - (B * B).sum(axis=1))


def wrong_rbf_kernel__square_after_sum(A, B, sigma):
    return np.exp(-((A[:, None] - B).sum(axis=2) ** 2) / sigma**2)


def wrong_rbf_kernel__precedence(A, B, sigma):
    return np.exp(-((A[:, None] - B) ** 2).sum(axis=2) / sigma * sigma)


def wrong_rbf_kernel__sigma_outside(A, B, sigma):
    return np.exp(-((A[:, None] - B) ** 2).sum(axis=2)) / sigma**2


def wrong_rbf_kernel__sum_of_bumps(A, B, sigma):
    return np.exp(-((A[:, None] - B) ** 2) / sigma**2).sum(axis=2)


def box_qp(P, y, top, gain=1.0, **options):
    n = len(y)
    parts = P, np.full(n, -gain), np.r_[-np.eye(n), np.eye(n)], np.r_[np.zeros(n), np.full(n, top)], y[None], [0.0]
    return solvers.qp(*[matrix(np.array(p, dtype=float)) for p in parts], options={"show_progress": False, **options})[
        "x"
    ]


def right_fit_kernel_dual__cvxopt(K, y, C):
    return np.ravel(box_qp(np.outer(y, y) * K, y, C / len(y)))


def right_fit_kernel_dual__jitter_and_raw_matrix(K, y, C):
    return box_qp(np.outer(y, y) * K + 1e-9 * np.eye(len(y)), y, C / len(y))


def right_fit_kernel_dual__unit_box(K, y, C):
    return C / len(y) * np.ravel(box_qp(C / len(y) * np.outer(y, y) * K, y, 1.0))


def wrong_fit_kernel_dual__gram_as_features(K, y, C):
    return np.ravel(box_qp(np.outer(y, y) * (K @ K.T), y, C / len(y)))


def wrong_fit_kernel_dual__half_twice(K, y, C):
    return np.ravel(box_qp(np.outer(y, y) * K / 2, y, C / len(y)))


def wrong_fit_kernel_dual__labels_on_one_axis(K, y, C):
    return np.ravel(box_qp(y * K * y.T, y, C / len(y)))


def wrong_fit_kernel_dual__clipped_afterwards(K, y, C):
    return np.clip(np.ravel(box_qp(np.outer(y, y) * K, y, C)), 0, C / len(y))


def kinds(alpha, y, K, C):
    share = alpha * len(y) / C
    return y - K @ (alpha * y), share < 1e-3, share > 1 - 1e-3


def free_or(fallback, alpha, y, K, C):
    gap, zero, full = kinds(alpha, y, K, C)
    return fallback(gap, zero, full) if (zero | full).all() else gap[~zero & ~full].mean()


def right_kernel_bias__midpoint(alpha, y, K, C):
    gap, zero, full = kinds(alpha, y, K, C)
    return (gap[np.where(y > 0, ~full, ~zero)].max() + gap[np.where(y > 0, ~zero, ~full)].min()) / 2


def right_kernel_bias__least_hinge(alpha, y, K, C):
    f = K @ (alpha * y)
    return min(y - f, key=lambda b: np.maximum(0, 1 - y * (f + b)).sum())


def wrong_kernel_bias__falls_back_on_the_mean(alpha, y, K, C):
    return free_or(lambda gap, zero, full: gap[full].mean(), alpha, y, K, C)


def wrong_kernel_bias__bounds_from_the_full_only(alpha, y, K, C):
    return free_or(lambda gap, zero, full: gap[full & (y > 0)].min(), alpha, y, K, C)


def wrong_kernel_bias__bounds_ignore_labels(alpha, y, K, C):
    return free_or(lambda gap, zero, full: gap[full].min(), alpha, y, K, C)


def wrong_kernel_bias__fixed_threshold(alpha, y, K, C):
    free = (alpha > 1e-8) & (alpha < C / len(y) - 1e-8)
    return (y - K @ (alpha * y))[free].mean() if free.any() else right_kernel_bias__midpoint(alpha, y, K, C)


def right_kernel_decision__product(alpha, y, K_new, b):
    return K_new @ (alpha * y) + b


def right_kernel_decision__loops(alpha, y, K_new, b):
    return [b + sum(a * s * k for a, s, k in zip(alpha, y, row, strict=True) if a) for row in K_new]


def wrong_kernel_decision__bias_inside_the_sum(alpha, y, K_new, b):
    return (alpha * y * K_new + b).sum(axis=1)


def wrong_kernel_decision__no_axis(alpha, y, K_new, b):
    return np.sum(alpha * y * K_new) + b


def wrong_kernel_decision__mean(alpha, y, K_new, b):
    return (alpha * y * K_new).mean(axis=1) + b


def sweeps(mistake, n, limit=1000):
    counts = np.zeros(n, dtype=int)
    for _ in range(limit):
        before = counts.sum()
        for i in range(n):
            counts[i] += mistake(counts, i)
        if counts.sum() == before:
            break
    return counts


def right_kernel_perceptron__sweeps(K, y):
    return sweeps(lambda c, i: y[i] * ((c * y) @ K[i] + c @ y) <= 0, len(y))


def right_kernel_perceptron__worst_first(K, y):
    counts, f = np.zeros(len(y)), np.zeros(len(y))
    while (y * f).min() <= 0:
        i = np.argmin(y * f)
        counts[i] += 1
        f += y[i] * (K[i] + 1)
    return counts.tolist()


def wrong_kernel_perceptron__ten_sweeps(K, y):
    return sweeps(lambda c, i: y[i] * ((c * y) @ K[i] + c @ y) <= 0, len(y), limit=10)


def wrong_kernel_perceptron__zero_counts_as_positive(K, y):
    return sweeps(lambda c, i: ((c * y) @ K[i] + c @ y >= 0) != (y[i] > 0), len(y))


def wrong_kernel_perceptron__bias_outside_the_bracket(K, y):
    return sweeps(lambda c, i: y[i] * (c * y) @ K[i] + c @ y <= 0, len(y), limit=200)


def wrong_kernel_perceptron__flags_not_counts(K, y):
    return np.minimum(right_kernel_perceptron__sweeps(K, y), 1)
