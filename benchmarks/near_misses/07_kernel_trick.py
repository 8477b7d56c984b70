"""Unusual right answers and near misses for lesson 7, model-written from the student's notebook alone."""

import itertools
import math
import warnings

import numpy as np
import scipy.linalg
import scipy.optimize
from cvxopt import matrix, solvers, sparse, spdiag, spmatrix
from scipy.spatial.distance import cdist

_QUIET = {"show_progress": False}


def right_squared_norm_from_gram__in_place(alpha, y, K):
    alpha = np.asarray(alpha, float)
    alpha *= y
    return np.matrix(alpha) * np.matrix(K) * np.matrix(alpha).T


def wrong_squared_norm_from_gram__positive_alpha_only(alpha, y, K):
    v = np.where(alpha > 1e-6, alpha * y, 0)
    return v @ K @ v


def wrong_squared_norm_from_gram__unit_diagonal(alpha, y, K):
    v = alpha * y
    return v @ v + 2 * v @ np.triu(K, 1) @ v


def right_square_multiplied_out__convolve(v):
    return np.convolve(v, v)


def wrong_square_multiplied_out__root_of_product(v):
    a, c = v[0] ** 2, v[1] ** 2
    return a, 2 * math.sqrt(a * c), c


def wrong_square_multiplied_out__root_two(v):
    return v[0] ** 2, 2**0.5 * v[0] * v[1], v[1] ** 2


def _outer(X):
    return np.einsum("ij,ik->ijk", X, X).reshape(len(X), -1)


def right_quadratic_features__padded_triangle(X):
    d = X.shape[1]
    return _outer(X) * (np.eye(d) + np.sqrt(2) * np.triu(np.ones((d, d)), 1)).ravel()


def right_quadratic_features__lists_negated(X):
    return [[-x[j] * x[l] * (1 if j == l else math.sqrt(2)) for j in range(len(x)) for l in range(j + 1)] for x in X]


def right_quadratic_features__fixed_rotation(X):
    p = X.shape[1] ** 2
    return _outer(X) @ np.linalg.qr(np.random.default_rng(1).normal(size=(p, p)))[0]


def right_quadratic_features__kron_matrix(X):
    assert X.ndim == 2
    return np.matrix([np.kron(x, x) for x in X])


def right_quadratic_features__rolled(X):
    return np.hstack([X * np.roll(X, k, axis=1) for k in range(X.shape[1])])


def wrong_quadratic_features__neighbours_only(X):
    return np.hstack([X**2, np.sqrt(2) * X[:, :-1] * X[:, 1:]])


def wrong_quadratic_features__cyclic_neighbours(X):
    d = X.shape[1]
    pairs = sorted({tuple(sorted((j, (j + 1) % d))) for j in range(d) if d > 1})
    return np.column_stack([*(X**2).T] + [np.sqrt(2) * X[:, j] * X[:, l] for j, l in pairs])


def wrong_quadratic_features__factorises_this_batch(X):
    values, Q = np.linalg.eigh((X @ X.T) ** 2)
    return Q * np.sqrt(values.clip(0))


def wrong_quadratic_features__root_d(X):
    d = X.shape[1]
    return np.column_stack([X[:, j] * X[:, l] * (1 if j == l else np.sqrt(d)) for j in range(d) for l in range(j, d)])


def wrong_quadratic_features__root_takes_in_the_product(X):
    d = X.shape[1]
    return np.column_stack(
        [np.sqrt((1 if j == l else 2) * (X[:, j] * X[:, l]) ** 2) for j in range(d) for l in range(j, d)]
    )


def wrong_quadratic_features__drops_zero_columns(X):
    Phi = _outer(X)
    return Phi[:, Phi.any(axis=0)]


def wrong_quadratic_features__tests_values_not_indices(X):
    return np.array(
        [[a * b * (1 if a == b else np.sqrt(2)) for a, b in itertools.combinations_with_replacement(x, 2)] for x in X]
    )


def right_polynomial_kernel__plain_lists(A, B, degree):
    return [[(sum(a * b for a, b in zip(u, v, strict=False)) + 1) ** degree for v in B] for u in A]


def right_polynomial_kernel__appended_one(A, B, degree):
    return np.power(np.matrix(np.c_[A, np.ones(len(A))]) * np.matrix(np.c_[B, np.ones(len(B))]).T, degree)


def right_polynomial_kernel__binomial(A, B, degree):
    return sum(math.comb(degree, k) * (A @ B.T) ** k for k in range(degree + 1))


def right_polynomial_kernel__repeated_product(A, B, degree, coef0=1.0):
    if degree < 1 or A.shape[1] != B.shape[1]:
        raise ValueError("bad arguments")
    base = np.inner(A, B) + coef0
    K = base.copy()
    for _ in range(degree - 1):
        K *= base
    return K


def right_polynomial_kernel__sign_and_log(A, B, degree):
    base = A @ B.T + 1
    with np.errstate(divide="ignore"):
        return np.sign(base) ** degree * np.exp(degree * np.log(np.abs(base)))


def wrong_polynomial_kernel__aliased_product(A, B, degree):
    K = base = A @ B.T + 1
    for _ in range(degree - 1):
        K *= base
    return K


def wrong_polynomial_kernel__clips_negative_values(A, B, degree):
    return np.maximum((A @ B.T + 1) ** degree, 0)


def wrong_polynomial_kernel__linear_shortcut(A, B, degree):
    return A @ B.T if degree == 1 else (A @ B.T + 1) ** degree


def wrong_polynomial_kernel__symmetrises_squares(A, B, degree):
    K = (A @ B.T + 1) ** degree
    return (K + K.T) / 2 if len(A) == len(B) else K


def wrong_polynomial_kernel__binomial_of_ones_and_degree(A, B, degree):
    # The middle coefficients are all `degree`: right up to degree 3.
    return sum((1 if k in (0, degree) else degree) * (A @ B.T) ** k for k in range(degree + 1))


def wrong_polynomial_kernel__transposes_only_if_needed(A, B, degree):
    return (A @ (B if A.shape[1] == B.shape[0] else B.T) + 1) ** degree


def wrong_polynomial_kernel__overflow_guard(A, B, degree):
    return np.clip((A @ B.T + 1.0) ** degree, -1e6, 1e6)


def _squares(A, B):
    return ((A[:, None] - B[None]) ** 2).sum(axis=2)


def right_rbf_kernel__cdist(A, B, sigma):
    return np.exp(-((cdist(A, B) / sigma) ** 2))


def right_rbf_kernel__math_dist(A, B, sigma):
    return tuple(tuple(math.exp(-(math.dist(u, v) ** 2) / sigma**2) for v in B) for u in A)


def right_rbf_kernel__expanded_square(A, B, sigma):
    return np.exp(-np.maximum((A * A).sum(1)[:, None] + (B * B).sum(1) - 2 * A @ B.T, 0) / sigma**2)


def right_rbf_kernel__product_over_features(A, B, sigma):
    assert sigma > 0
    K = np.ones((len(A), len(B)))
    for a, b in zip(A.T, B.T, strict=False):
        K *= np.exp(-(np.subtract.outer(a, b) ** 2) / sigma**2)
    return np.matrix(K)


def right_rbf_kernel__zeroes_tiny_values(A, B, sigma):
    K = np.exp(-_squares(A / sigma, B / sigma))
    K[K < 1e-15] = 0
    return K


def wrong_rbf_kernel__unit_diagonal_when_square(A, B, sigma):
    K = np.exp(-_squares(A, B) / sigma**2)
    if len(A) == len(B):
        np.fill_diagonal(K, 1)
    return K


def wrong_rbf_kernel__root_of_expanded_square(A, B, sigma):
    # NaN when rounding makes a shared point's squared distance negative.
    distance = np.sqrt((A * A).sum(1)[:, None] + (B * B).sum(1) - 2 * A @ B.T)
    return np.exp(-((distance / sigma) ** 2))


def wrong_rbf_kernel__factored_exponentials(A, B, sigma):
    # 0 * inf for a small sigma or points far from the origin.
    A, B = A / sigma, B / sigma
    return np.exp(-(A * A).sum(1))[:, None] * np.exp(2 * A @ B.T) * np.exp(-(B * B).sum(1))


def wrong_rbf_kernel__cut_at_two_sigma(A, B, sigma):
    D = _squares(A, B) / sigma**2
    return np.where(D > 4, 0, np.exp(-D))


def wrong_rbf_kernel__guarded_denominator(A, B, sigma):
    return np.exp(-_squares(A, B) / max(sigma**2, 1e-2))


def wrong_rbf_kernel__first_two_columns(A, B, sigma):
    return np.exp(-_squares(A[:, :2], B[:, :2]) / sigma**2)


def wrong_rbf_kernel__skips_equal_points(A, B, sigma):
    D = _squares(A, B)
    return np.where(D > 0, np.exp(-D / sigma**2), 0)


def wrong_rbf_kernel__stale_after_scaling_in_place(A, B, sigma):
    # Scales twice when A and B are the same array, as in kernel(X, X).
    A /= sigma
    B /= sigma
    return np.exp(-_squares(A, B))


def _qp(K, y, top, equality=True, **options):
    n = len(y)
    y = np.asarray(y, float)
    rest = (matrix(y[None]), matrix(0.0)) if equality else ()
    result = solvers.qp(
        matrix(np.outer(y, y) * K),
        matrix(-np.ones(n)),
        matrix(np.vstack([-np.eye(n), np.eye(n)])),
        matrix(np.r_[np.zeros(n), top * np.ones(n)]),
        *rest,
        options={**_QUIET, **options},
    )
    return np.ravel(result["x"])


def right_fit_kernel_dual__sparse_returns_cvxopt_matrix(K, y, C):
    n = len(y)
    eye = spdiag([1.0] * n)
    return solvers.qp(
        matrix(np.outer(y, y) * K * 1.0),
        matrix(-1.0, (n, 1)),
        sparse([eye, -eye]),
        matrix([C / n] * n + [0.0] * n),
        spmatrix([float(v) for v in y], [0] * n, list(range(n))),
        matrix(0.0),
        options=_QUIET,
    )["x"]


def right_fit_kernel_dual__ridge_and_clip(K, y, C):
    n = len(y)
    alpha = _qp((K + K.T) / 2 + 1e-10 * np.eye(n), y, C / n).clip(0, C / n)
    alpha[alpha < 1e-8 * alpha.max()] = 0
    return alpha.tolist()


def right_fit_kernel_dual__signed_variables(K, y, C):
    n, y = len(y), np.asarray(y, float)
    h = np.r_[np.where(y > 0, C / n, 0), np.where(y < 0, C / n, 0)]
    v = solvers.coneqp(
        matrix(K * 1.0),
        matrix(-y),
        matrix(np.r_[np.eye(n), -np.eye(n)]),
        matrix(h),
        None,
        matrix(1.0, (1, n)),
        matrix(0.0),
        options=_QUIET,
    )["x"]
    return np.ravel(v) * y


def right_fit_kernel_dual__ldl_solver(K, y, C):
    n, y = len(y), np.asarray(y, float)
    result = solvers.qp(
        matrix(np.diag(y) @ K @ np.diag(y)),
        matrix(-np.ones(n)),
        matrix(np.r_[-np.eye(n), np.eye(n)]),
        matrix(np.repeat([0, C / n], n)),
        matrix(y, (1, n)),
        matrix(0.0),
        kktsolver="ldl",
        options=_QUIET,
    )
    if result["status"] != "optimal":
        warnings.warn(result["status"], stacklevel=2)
    return np.array(result["x"])


def right_fit_kernel_dual__eigenvalues_clipped(K, y, C):
    values, Q = np.linalg.eigh(K)
    return _qp((Q * values.clip(0)) @ Q.T, y, C / len(y))


def right_fit_kernel_dual__fractions_of_the_box(K, y, C):
    top = C / len(y)
    return top * _qp(top * K, y, 1.0)


def wrong_fit_kernel_dual__large_ridge(K, y, C):
    return _qp(K + 1e-2 * np.eye(len(y)), y, C / len(y))


def wrong_fit_kernel_dual__six_iterations(K, y, C):
    return _qp(K, y, C / len(y), maxiters=6)


def wrong_fit_kernel_dual__zeroes_below_fixed_threshold(K, y, C):
    alpha = _qp(K, y, C / len(y))
    return np.where(alpha < 1e-3, 0, alpha)


def wrong_fit_kernel_dual__balanced_boxes(K, y, C):
    return _qp(K, y, C / (2 * np.where(y > 0, np.sum(y > 0), np.sum(y < 0))))


def wrong_fit_kernel_dual__bias_folded_into_kernel(K, y, C):
    return _qp(K + 1, y, C / len(y), equality=False)


def wrong_fit_kernel_dual__normalised_kernel(K, y, C):
    return _qp(K / K.max(), y, C / len(y))


def wrong_fit_kernel_dual__drops_repeated_points(K, y, C):
    keep = np.sort(np.unique(np.c_[K.round(10), y], axis=0, return_index=True)[1])
    alpha = np.zeros(len(y))
    alpha[keep] = _qp(K[np.ix_(keep, keep)], y[keep], C / len(y))
    return alpha


def wrong_fit_kernel_dual__negative_entries_clipped(K, y, C):
    values, Q = np.linalg.eigh(np.maximum(K, 0))
    return _qp((Q * values.clip(0)) @ Q.T, y, C / len(y))


def _parts(alpha, y, K, C, tol=1e-3):
    """Each point's own b, the free points, and those that bound b from below and from above."""
    share = alpha / (C / len(y))
    zero, full = share < tol, share > 1 - tol
    return y - K @ (alpha * y), ~zero & ~full, (zero & (y > 0)) | (full & (y < 0)), (zero & (y < 0)) | (full & (y > 0))


def _middle(own, below, above):
    return (own[below].max() + own[above].min()) / 2


def right_kernel_bias__least_hinge_loss(alpha, y, K, C):
    f = K @ (alpha * y)
    return min(y - f, key=lambda b: np.maximum(0, 1 - y * (f + b)).sum())


def right_kernel_bias__lowest_allowed(alpha, y, K, C):
    own, free, below, _ = _parts(alpha, y, K, C)
    return np.array(own[free | below].max())


def right_kernel_bias__median_or_highest(alpha, y, K, C):
    own, free, _, above = _parts(alpha, y, K, C, 0.005)
    return np.median(own[free]) if free.any() else float(own[above].min())


def right_kernel_bias__order_statistic(alpha, y, K, C):
    # The hinge loss's slope in b rises by one at each point's own b.
    return np.sort(y - K @ (alpha * y))[int(np.sum(y > 0)) - 1]


def right_kernel_bias__linear_programme(alpha, y, K, C):
    n = len(y)
    result = scipy.optimize.linprog(
        np.r_[0, np.ones(n)], np.c_[-y, -np.eye(n)], y * (K @ (alpha * y)) - 1, bounds=[(None, None)] + [(0, None)] * n
    )
    return result.x[:1]


def right_kernel_bias__first_free_in_a_loop(alpha, y, K, C):
    top, low, high = C / len(y), -math.inf, math.inf
    for i in range(len(y)):
        b = y[i] - sum(alpha[j] * y[j] * K[i][j] for j in range(len(y)))
        if 1e-5 * top < alpha[i] < (1 - 1e-5) * top:
            return b
        if (alpha[i] < top / 2) == (y[i] > 0):
            low = max(low, b)
        else:
            high = min(high, b)
    return (low + high) / 2


def wrong_kernel_bias__absolute_tolerance(alpha, y, K, C):
    own, free, below, above = _parts(alpha, y, K, C, 1e-6 / (C / len(y)))
    return own[free].mean() if free.any() else _middle(own, below, above)


def wrong_kernel_bias__mean_of_support_when_none_free(alpha, y, K, C):
    own, free, _, _ = _parts(alpha, y, K, C)
    return own[free].mean() if free.any() else own[alpha > 1e-3 * C / len(y)].mean()


def wrong_kernel_bias__bounds_from_support_only(alpha, y, K, C):
    own, free, below, above = _parts(alpha, y, K, C)
    support = alpha > 1e-3 * C / len(y)
    return own[free].mean() if free.any() else _middle(own, below & support, above & support)


def wrong_kernel_bias__bounds_from_zeros_only(alpha, y, K, C):
    own, free, below, above = _parts(alpha, y, K, C)
    if free.any():
        return own[free].mean()
    zero = alpha < 1e-3 * C / len(y)
    if (below & zero).any() and (above & zero).any():
        below, above = below & zero, above & zero
    return _middle(own, below, above)


def wrong_kernel_bias__nearest_to_the_middle(alpha, y, K, C):
    return (y - K @ (alpha * y))[np.argmin(np.abs(alpha - C / len(y) / 2))]


def wrong_kernel_bias__wide_tolerance_snaps_alpha(alpha, y, K, C):
    top = C / len(y)
    alpha = np.where(alpha < 0.05 * top, 0, np.where(alpha > 0.95 * top, top, alpha))
    own, free, below, above = _parts(alpha, y, K, C)
    return own[free].mean() if free.any() else _middle(own, below, above)


def wrong_kernel_bias__zero_when_none_free(alpha, y, K, C):
    own, free, _, _ = _parts(alpha, y, K, C)
    return own[free].mean() if free.any() else 0.0


def wrong_kernel_bias__mean_of_each_side(alpha, y, K, C):
    own, free, below, above = _parts(alpha, y, K, C)
    return own[free].mean() if free.any() else (own[below].mean() + own[above].mean()) / 2


def wrong_kernel_bias__absolute_thousandth(alpha, y, K, C):
    # Fails when the box is below about 0.001.
    top, own = C / len(y), y - K @ (alpha * y)
    rise = np.where(y > 0, alpha < top - 1e-3, alpha > 1e-3)
    fall = np.where(y > 0, alpha > 1e-3, alpha < top - 1e-3)
    return _middle(own, rise, fall) if rise.any() and fall.any() else own.mean()


def right_kernel_decision__loops(alpha, y, K_new, b):
    return [b + math.fsum(a * label * k for a, label, k in zip(alpha, y, row, strict=False)) for row in K_new]


def right_kernel_decision__matrix_column(alpha, y, K_new, b):
    return np.matrix(K_new) * np.matrix(alpha * y).T + b


def right_kernel_decision__by_class(alpha, y, K_new, b):
    return K_new[:, y > 0] @ alpha[y > 0] - K_new[:, y < 0] @ alpha[y < 0] + b


def right_kernel_decision__support_only(alpha, y, K_new, b):
    assert K_new.shape[1] == len(alpha) == len(y)
    keep = np.flatnonzero(alpha)
    return np.einsum("j,j,ij->i", alpha[keep], y[keep], K_new[:, keep]) + b


def right_kernel_decision__in_place(alpha, y, K_new, b):
    K_new = np.asarray(K_new, float)
    K_new *= alpha
    K_new *= y
    return K_new.sum(axis=1) + b


def wrong_kernel_decision__guesses_orientation(alpha, y, K_new, b):
    return (alpha * y) @ (K_new if len(K_new) == len(y) else K_new.T) + b


def wrong_kernel_decision__threshold_on_alpha(alpha, y, K_new, b):
    keep = alpha > 1e-2
    return K_new[:, keep] @ (alpha * y)[keep] + b


def wrong_kernel_decision__bias_per_support_vector(alpha, y, K_new, b):
    return (K_new + b) @ (alpha * y)


def wrong_kernel_decision__clipped_scores(alpha, y, K_new, b):
    return np.clip(K_new @ (alpha * y) + b, -1, 1)


def wrong_kernel_decision__skips_non_positive_entries(alpha, y, K_new, b):
    return np.where(K_new > 1e-12, K_new, 0) @ (alpha * y) + b


def wrong_kernel_decision__sum_not_reset(alpha, y, K_new, b):
    return np.cumsum(K_new @ (alpha * y)) + b


def wrong_kernel_decision__minus_bias(alpha, y, K_new, b):
    return K_new @ (alpha * y) - b


def right_kernel_perceptron__worst_first(K, y):
    counts = np.zeros(len(y))
    while (margins := y * ((K + 1) @ (counts * y))).min() <= 0:
        counts[margins.argmin()] += 1
    return counts


def right_kernel_perceptron__random_order(K, y):
    rng, counts = np.random.default_rng(3), np.zeros(len(y), int)
    while len(wrong := np.flatnonzero(y * (K @ (counts * y) + counts @ y) <= 0)):
        counts[rng.choice(wrong)] += 1
    return counts.tolist()


def _passes(K, y, passes, bias):
    counts = np.zeros(len(y), int)
    for _ in range(passes):
        before = counts.sum()
        for i in range(len(y)):
            counts[i] += y[i] * ((K[i] + bias) @ (counts * y)) <= 0
        if counts.sum() == before:
            break
    return counts


def wrong_kernel_perceptron__fifty_passes(K, y):
    return _passes(K, y, 50, 1)


def wrong_kernel_perceptron__no_bias(K, y):
    return _passes(K, y, 500, 0)
