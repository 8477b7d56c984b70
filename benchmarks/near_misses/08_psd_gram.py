"""Unusual right answers and near misses for lesson 8, model-written from the student's notebook alone."""

import itertools
import math
import warnings

import numpy as np
import scipy.linalg
from scipy.spatial.distance import cdist


def _gram(kernel, X):
    return np.array([[kernel(u, v) for v in X] for u in X], dtype=float)


def right_gram_matrix__cdist(kernel, X):
    return cdist(X, X, kernel)


def right_gram_matrix__vectorize(kernel, X):
    return np.vectorize(kernel, signature="(d),(d)->()", otypes=[float])(X[:, None], X[None])


def right_gram_matrix__fromiter_matrix(kernel, X):
    return np.matrix(np.fromiter(itertools.starmap(kernel, itertools.product(X, X)), float).reshape(len(X), -1))


def right_gram_matrix__tuples_of_copies(kernel, X):
    assert callable(kernel)
    return tuple(tuple(kernel(u.copy(), v.copy()) for v in X) for u in X)


def right_gram_matrix__by_columns_with_warning(kernel, X):
    K = np.full((len(X), len(X)), np.nan)
    for j in reversed(range(len(X))):
        K[:, j] = np.apply_along_axis(lambda u: float(kernel(u, X[j])), 1, X)
    if not np.allclose(K, K.T):
        warnings.warn("not symmetric", stacklevel=2)
    return K


def wrong_gram_matrix__symmetrised(kernel, X):
    K = _gram(kernel, X)
    return (K + K.T) / 2


def wrong_gram_matrix__meshgrid_order(kernel, X):
    return np.vectorize(lambda i, j: kernel(X[i], X[j]), otypes=[float])(*np.meshgrid(range(len(X)), range(len(X))))


def wrong_gram_matrix__type_from_first_value(kernel, X):
    # A kernel such as max(0, u @ v - 1) may return the int 0 first, and the rest is truncated.
    return np.fromfunction(np.vectorize(lambda i, j: kernel(X[i], X[j])), (len(X), len(X)), dtype=int)


def wrong_gram_matrix__type_of_x(kernel, X):
    # Truncates when the points are whole numbers in an integer array.
    return _gram(kernel, X).astype(X.dtype)


def wrong_gram_matrix__unit_diagonal(kernel, X):
    K = _gram(kernel, X)
    np.fill_diagonal(K, 1)
    return K


def wrong_gram_matrix__rounded(kernel, X):
    # Wipes out a kernel with tiny values.
    return _gram(kernel, X).round(8)


def wrong_gram_matrix__unique_rows(kernel, X):
    return _gram(kernel, [np.array(row) for row in dict.fromkeys(map(tuple, X))])


def wrong_gram_matrix__symmetry_probed_on_one_pair(kernel, X):
    K = _gram(kernel, X)
    return np.triu(K) + np.triu(K, 1).T if np.isclose(K[0, -1], K[-1, 0]) else K


def right_feature_space_distances__lists(K):
    return [[K[i][i] + K[j][j] - K[i][j] - K[j][i] for j in range(len(K))] for i in range(len(K))]


def wrong_feature_space_distances__clipped(K):
    return np.maximum(np.add.outer(np.diag(K), np.diag(K)) - 2 * K, 0)


def wrong_feature_space_distances__no_new_axis(K):
    return np.diag(K) + np.diag(K).T - 2 * K


def _unit(K):
    K = np.asarray(K, float)
    return K / (np.abs(K).max() or 1)


def _symmetric(K):
    return np.allclose(_unit(K), _unit(K).T)


def right_is_psd__shifted_cholesky(K):
    try:
        np.linalg.cholesky(_unit(K) + 1e-9 * np.eye(len(K)))
    except np.linalg.LinAlgError:
        return False
    return _symmetric(K)


def right_is_psd__general_eigenvalues(K):
    values = np.linalg.eigvals(K).real
    return np.allclose(K, K.T) and np.all(values >= -1e-10 * np.abs(values).max())


def right_is_psd__equals_its_polar_factor(K):
    _, s, Vt = np.linalg.svd(K)
    return np.linalg.norm((Vt.T * s) @ Vt - K) <= 1e-8 * np.linalg.norm(K)


def right_is_psd__pivoted_elimination(K):
    A = _unit(K)
    if not _symmetric(A):
        return False
    for _ in range(len(A)):
        p = A.diagonal().argmax()
        if A[p, p] < 1e-10:
            break
        A = A - np.outer(A[:, p], A[p]) / A[p, p]
    return bool(np.abs(A).max() < 1e-7)


def right_is_psd__loosest_tolerance(K, rtol=1e-5):
    if K.ndim != 2 or K.shape[0] != K.shape[1]:
        raise ValueError("not square")
    low = scipy.linalg.eigh(K, eigvals_only=True, subset_by_index=[0, 0])[0]
    print("least eigenvalue", low)
    return np.allclose(K, K.T) and low >= -rtol * np.linalg.norm(K)


def right_is_psd__tightest_tolerance(K):
    K = _unit(K)
    return np.array(np.abs(K - K.T).max() <= 1e-13 and np.linalg.eigvalsh(K)[0] >= -1e-13 * np.linalg.norm(K, 2))


def wrong_is_psd__size_at_least_one(K):
    return _symmetric(K) and np.linalg.eigvalsh(K)[0] >= -1e-10 * max(1, np.abs(K).max())


def wrong_is_psd__strict_inequality(K):
    return _symmetric(K) and np.linalg.eigvalsh(K)[0] > -1e-10 * np.abs(K).max()


def wrong_is_psd__exact_symmetry(K):
    return np.array_equal(K, K.T) and np.linalg.eigvalsh(_unit(K))[0] >= -1e-10


def wrong_is_psd__near_zero_is_psd(K):
    return np.allclose(K, 0) or (_symmetric(K) and np.linalg.eigvalsh(_unit(K))[0] >= -1e-10)


def wrong_is_psd__leading_minors(K):
    K = _unit(K)
    return _symmetric(K) and all(np.linalg.det(K[:k, :k]) >= -1e-10 for k in range(1, len(K) + 1))


def wrong_is_psd__divides_by_largest_eigenvalue(K):
    # A negative definite matrix gives a positive ratio.
    values = np.linalg.eigvalsh(K)
    return _symmetric(K) and (not K.any() or values[0] / values[-1] >= -1e-10)


def wrong_is_psd__symmetric_part_only(K):
    return np.linalg.eigvalsh(_unit(K + K.T))[0] >= -1e-10


def wrong_is_psd__thousandth_of_the_spectrum(K):
    values = np.linalg.eigvalsh(K)
    return _symmetric(K) and values[0] >= -1e-3 * np.abs(values).max()


def wrong_is_psd__zero_trace_is_zero_matrix(K):
    return _symmetric(K) and (np.trace(K) == 0 or np.linalg.eigvalsh(_unit(K))[0] >= -1e-10)


def wrong_is_psd__absolute_symmetry(K):
    return np.abs(K - K.T).max() < 1e-8 and np.linalg.eigvalsh(_unit(K))[0] >= -1e-10


def right_negative_direction__sum_of_negative_eigenvectors(K):
    values, Q = np.linalg.eigh(_unit(K))
    if values[0] < -1e-9:
        return Q[:, values < -1e-9].sum(axis=1).tolist()
    return None


def right_negative_direction__general_eig(K):
    values, Q = np.linalg.eig(K)
    i = values.real.argmin()
    if values[i].real >= -1e-9 * np.abs(K).max():
        return None
    return max(Q[:, i].real, Q[:, i].imag, key=np.linalg.norm)


def right_negative_direction__shifted_svd_column(K):
    A = _unit(K)
    v = np.linalg.svd(len(A) * np.eye(len(A)) - A)[0][:, :1]
    return v if (v.T @ A @ v).item() < -1e-8 else None


def right_negative_direction__scaled_by_eigenvalue(K):
    values, Q = scipy.linalg.eigh(K)
    return None if values[0] >= -1e-7 * np.linalg.norm(K) else values[0] * Q[:, 0]


def right_negative_direction__ldl(K):
    L, D, _ = scipy.linalg.ldl(_unit(K) + 1e-6 * np.eye(len(K)))
    values, Q = np.linalg.eigh(D)
    return None if values[0] > 0 else np.linalg.solve(L.T, Q[:, 0])


def right_negative_direction__diagonal_first(K):
    A = _unit(K)
    for i in range(len(A)):
        if A[i, i] < -1e-6:
            return tuple(int(j == i) for j in range(len(A)))
    values, Q = np.linalg.eigh(A)
    return Q[:, np.flatnonzero(values < -1e-6)[-1]] if values[0] < -1e-6 else None


def wrong_negative_direction__row_of_eigenvectors(K):
    values, Q = np.linalg.eigh(_unit(K))
    return Q[0] if values[0] < -1e-9 else None


def wrong_negative_direction__random_search(K):
    V = np.random.default_rng(0).normal(size=(5000, len(K)))
    values = ((V @ _unit(K)) * V).sum(axis=1)
    return V[values.argmin()] if values.min() < -1e-9 else None


def wrong_negative_direction__floor_on_tolerance(K):
    values, Q = np.linalg.eigh(K)
    return Q[:, 0] if values[0] < -(1e-12 + 1e-9 * np.abs(values).max()) else None


def wrong_negative_direction__signs_only(K):
    values, Q = np.linalg.eigh(_unit(K))
    return np.sign(Q[:, 0]) if values[0] < -1e-9 else None


def wrong_negative_direction__ratio_to_largest(K):
    values, Q = np.linalg.eigh(K)
    return Q[:, 0] if K.any() and values[0] / values[-1] < -1e-9 else None


def wrong_negative_direction__zero_matrix_refuted(K):
    values, Q = np.linalg.eigh(K)
    return None if values[0] > -1e-9 * np.abs(K).max() else Q[:, 0]


def wrong_negative_direction__power_iteration_cut_short(K):
    A = _unit(K)
    v, shift = np.random.default_rng(0).normal(size=len(A)), np.linalg.norm(A) + 1e-3
    for _ in range(100):
        v = shift * v - A @ v
        v /= np.linalg.norm(v) or 1
    return v if v @ A @ v < -1e-9 else None


def wrong_negative_direction__first_negative_unsorted(K):
    # Decides with a tolerance, but picks the vector without one.
    values, Q = np.linalg.eigh(_unit(K))
    return Q[:, np.flatnonzero(values < 0)[-1]] if values[0] < -1e-9 else None


def wrong_negative_direction__rounded_to_one_place(K):
    values, Q = np.linalg.eigh(_unit(K))
    return Q[:, 0].round(1) if values[0] < -1e-9 else None


def right_features_from_gram__svd_matrix(K):
    U, s, _ = np.linalg.svd(K)
    return np.matrix(U) * np.diag(np.sqrt(s))


def right_features_from_gram__jittered_cholesky(K):
    size = np.abs(K).max()
    return np.linalg.cholesky(K + 1e-8 * size * np.eye(len(K))) if size else np.zeros((len(K), 1))


def right_features_from_gram__pivoted_cholesky(K):
    A, columns, size = np.array(K, float), [np.zeros(len(K))], np.abs(K).max()
    while A.diagonal().max() > 1e-9 * size:
        p = A.diagonal().argmax()
        columns.append(A[:, p] / math.sqrt(A[p, p]))
        A -= np.outer(columns[-1], columns[-1])
    return np.array(columns).T.tolist()


def right_features_from_gram__only_needed_columns(K):
    # The zero matrix gets no columns at all.
    values, Q = np.linalg.eigh(K)
    keep = values > 1e-7 * np.abs(K).max()
    return (Q[:, keep] * np.sqrt(values[keep]))[:, ::-1]


def right_features_from_gram__sqrtm(K):
    size = np.abs(K).max()
    return np.sqrt(size) * scipy.linalg.sqrtm(_unit(K) + 1e-9 * np.eye(len(K))).real


def right_features_from_gram__absolute_eigenvalues_symmetric_root(K):
    values, Q = np.linalg.eigh(K)
    return Q @ np.diag(np.abs(values) ** 0.5) @ Q.T


def wrong_features_from_gram__absolute_cut(K):
    values, Q = np.linalg.eigh(K)
    return Q * np.sqrt(np.where(values > 1e-10, values, 0))


def wrong_features_from_gram__absolute_jitter(K):
    return np.linalg.cholesky(K + 1e-8 * np.eye(len(K)))


def wrong_features_from_gram__general_eig(K):
    # eig's vectors for a repeated eigenvalue need not be at right angles.
    values, Q = np.linalg.eig(K)
    return Q.real * np.sqrt(values.real.clip(0))


def wrong_features_from_gram__most_of_the_variance(K):
    U, s, _ = np.linalg.svd(K)
    p = np.searchsorted(np.cumsum(s), 0.999 * s.sum()) + 1
    return U[:, :p] * np.sqrt(s[:p])


def wrong_features_from_gram__ten_columns(K):
    U, s, _ = np.linalg.svd(K)
    return (U * np.sqrt(s))[:, :10]


def wrong_features_from_gram__upper_cholesky_first(K):
    try:
        return scipy.linalg.cholesky(K)
    except np.linalg.LinAlgError:
        values, Q = np.linalg.eigh(K)
        return Q * np.sqrt(values.clip(0))


def wrong_features_from_gram__stops_at_first_zero_pivot(K):
    A, Phi = np.array(K, float), np.zeros(K.shape)
    for j in range(len(K)):
        if A[j, j] <= 1e-12 * np.abs(K).max():
            break
        Phi[:, j] = A[:, j] / np.sqrt(A[j, j])
        A -= np.outer(Phi[:, j], Phi[:, j])
    return Phi


def wrong_features_from_gram__scale_not_restored_under_root(K):
    values, Q = np.linalg.eigh(_unit(K))
    return Q * np.sqrt(values.clip(0)) * np.abs(K).max()


def _lowest(kernel, X):
    return np.linalg.eigvalsh(_unit(_gram(kernel, X)))[0]


def right_refuting_points__endless_search_lists(kernel, m, d):
    for seed in itertools.count():
        X = np.random.RandomState(seed).randn(m, d)
        if _lowest(kernel, X) < -1e-8:
            return X.tolist()
    return None


def right_refuting_points__best_of_many(kernel, m, d, tries=800):
    return min(np.random.default_rng(5).normal(size=(tries, m, d)), key=lambda X: _lowest(kernel, X))


def wrong_refuting_points__ten_tries(kernel, m, d):
    return min(np.random.default_rng(0).normal(size=(10, m, d)), key=lambda X: _lowest(kernel, X))


def wrong_refuting_points__determinant(kernel, m, d):
    # Misses an even number of negative eigenvalues.
    for X in np.random.default_rng(0).normal(size=(1000, m, d)):
        if np.linalg.det(_gram(kernel, X)) < -1e-8:
            return X
    return None


def right_product_features__khatri_rao(F, G):
    return scipy.linalg.khatri_rao(G.T, F.T).T


def right_product_features__factorised_product(F, G):
    U, s, _ = np.linalg.svd((F @ F.T) * (G @ G.T))
    return U * np.sqrt(s)


def wrong_product_features__tile_both(F, G):
    # Right only when p and q have no common factor.
    return np.tile(F, G.shape[1]) * np.tile(G, F.shape[1])


def wrong_product_features__entrywise_when_same_shape(F, G):
    return F * G if F.shape == G.shape else (F[:, :, None] * G[:, None]).reshape(len(F), -1)


def right_combined_gram__factored_in_place(K1, K2, a, c):
    K2 = np.asarray(K2, float)
    K2 += a
    return np.matrix(K1 * K2 + c)


def wrong_combined_gram__constant_on_diagonal(K1, K2, a, c):
    return a * K1 + K1 * K2 + c * np.eye(len(K1))


def wrong_combined_gram__stale_scaled_k1(K1, K2, a, c):
    K1 = a * K1
    return K1 + K1 * K2 + c


def right_normalised_gram__diagonal_matrices_clipped(K):
    D = np.diag(np.diag(K) ** -0.5)
    return np.clip(D @ K @ D, -1, 1)


def wrong_normalised_gram__guarded_denominator(K):
    return K / np.sqrt(np.outer(np.diag(K), np.diag(K)) + 1e-8)


def wrong_normalised_gram__clipped_at_zero(K):
    return np.clip(K / np.sqrt(np.outer(np.diag(K), np.diag(K))), 0, 1)
