"""Model-written answers to lesson 8, from the student's notebook alone. benchmarks/verdicts.py judges them."""

import numpy as np


def gram(kernel, X):
    return np.array([[kernel(u, v) for v in X] for u in X])


def symmetric(K):
    return np.abs(K - K.T).max() <= 1e-9 * np.abs(K).max()


def no_negative_eigenvalue(K):
    values = np.linalg.eigvalsh(K)
    return values[0] >= -1e-9 * np.abs(values).max()


def right_gram_matrix__loops(kernel, X):
    K = np.zeros((len(X), len(X)))
    for i in range(len(X)):
        for j in range(len(X)):
            K[i, j] = kernel(X[i], X[j])
    return K


def right_gram_matrix__lists(kernel, X):
    return [[kernel(u, v) for v in X] for u in X]


def right_gram_matrix__vectorize(kernel, X):
    return np.vectorize(kernel, signature="(d),(d)->()")(X[:, None], X[None])


def wrong_gram_matrix__mirrored(kernel, X):
    K = gram(kernel, X)
    return np.triu(K) + np.triu(K, 1).T


def wrong_gram_matrix__transposed(kernel, X):
    return np.array([[kernel(u, v) for u in X] for v in X])


def wrong_gram_matrix__unit_diagonal(kernel, X):
    K = gram(kernel, X)
    np.fill_diagonal(K, 1)
    return K


def wrong_gram_matrix__whole_matrices(kernel, X):
    return kernel(X, X.T)


def right_feature_space_distances__broadcast(K):
    return np.diag(K)[:, None] + np.diag(K) - 2 * K


def right_feature_space_distances__quadratic_form(K):
    unit = np.eye(len(K))
    return [[(a - b) @ K @ (a - b) for b in unit] for a in unit]


def wrong_feature_space_distances__no_new_axis(K):
    return np.diag(K) + np.diag(K).T - 2 * K


def wrong_feature_space_distances__clipped(K):
    return np.maximum(np.diag(K)[:, None] + np.diag(K) - 2 * K, 0)


def wrong_feature_space_distances__squared_diagonal(K):
    return np.diag(K)[:, None] ** 2 + np.diag(K) ** 2 - 2 * K


def wrong_feature_space_distances__between_rows(K):
    return ((K[:, None] - K) ** 2).sum(axis=2)


def right_is_psd__relative(K):
    return symmetric(K) and no_negative_eigenvalue(K)


def right_is_psd__cholesky(K):
    if not K.any():
        return True
    K /= np.abs(K).max()
    try:
        np.linalg.cholesky(K + 1e-10 * np.eye(len(K)))
    except np.linalg.LinAlgError:
        return False
    return np.allclose(K, K.T)


def right_is_psd__general_eigenvalues(K):
    tol = 1e-12 * np.linalg.norm(K)
    return np.linalg.norm(K - K.T) <= tol and all(np.linalg.eigvals(K).real >= -tol)


def right_is_psd__plain_allclose(K):
    return np.allclose(K, K.T) and no_negative_eigenvalue(K)


def wrong_is_psd__floor_of_one(K):
    values = np.linalg.eigvalsh(K)
    return symmetric(K) and values[0] >= -1e-10 * max(1, np.abs(values).max())


def wrong_is_psd__symmetrised(K):
    return no_negative_eigenvalue((K + K.T) / 2)


def wrong_is_psd__ratio(K):
    values = np.linalg.eigvalsh(K)
    return symmetric(K) and values[0] / values[-1] > -1e-10


def wrong_is_psd__exact_symmetry(K):
    return (K == K.T).all() and no_negative_eigenvalue(K)


def wrong_is_psd__tolerance_sign(K):
    return symmetric(K) and np.linalg.eigvalsh(K)[0] >= 1e-10 * np.abs(K).max()


def right_negative_direction__least(K):
    return None if no_negative_eigenvalue(K) else np.linalg.eigh(K)[1][:, 0]


def right_negative_direction__all_negative_parts(K):
    values, vectors = np.linalg.eig(K)
    bad = values.real < -1e-6 * np.linalg.norm(K)
    return list(vectors.real[:, bad] @ values.real[bad]) if bad.any() else None


def wrong_negative_direction__row(K):
    return None if no_negative_eigenvalue(K) else np.linalg.eigh(K)[1][0]


def wrong_negative_direction__unsorted(K):
    return None if no_negative_eigenvalue(K) else np.linalg.eig(K)[1][:, 0].real


def wrong_negative_direction__absolute(K):
    values, vectors = np.linalg.eigh(K)
    return vectors[:, 0] if values[0] < -1e-10 else None


def wrong_negative_direction__strict_at_zero(K):
    values, vectors = np.linalg.eigh(K)
    return None if values[0] > -1e-10 * np.abs(K).max() else vectors[:, 0]


def right_features_from_gram__clipped(K):
    values, vectors = np.linalg.eigh(K)
    return vectors * np.sqrt(values.clip(0))


def right_features_from_gram__thin_svd(K):
    U, s, _ = np.linalg.svd(K)
    keep = s > 1e-10 * s[0]
    return U[:, keep] * np.sqrt(s[keep])


def right_features_from_gram__jittered_cholesky(K):
    return np.linalg.cholesky(K + (1e-8 * np.abs(K).max() + 1e-300) * np.eye(len(K)))


def wrong_features_from_gram__unclipped(K):
    values, vectors = np.linalg.eigh(K)
    return vectors @ np.diag(np.sqrt(values))


def wrong_features_from_gram__scales_rows(K):
    values, vectors = np.linalg.eigh(K)
    return np.diag(np.sqrt(values.clip(0))) @ vectors


def wrong_features_from_gram__points_as_columns(K):
    return right_features_from_gram__clipped(K).T


def wrong_features_from_gram__no_root(K):
    values, vectors = np.linalg.eigh(K)
    return vectors * values


def search(draw, found, tries=3000):
    rng = np.random.default_rng(0)
    for _ in range(tries):
        X = draw(rng)
        if found(X):
            return X
    return X


def right_refuting_points__normal(kernel, m, d):
    return search(lambda rng: rng.normal(size=(m, d)), lambda X: not no_negative_eigenvalue(gram(kernel, X)))


def right_refuting_points__best_of_many(kernel, m, d):
    sets = np.random.default_rng(1).normal(size=(500, m, d))
    return min(sets, key=lambda X: np.linalg.eigvalsh(gram(kernel, X))[0]).tolist()


def wrong_refuting_points__one_draw(kernel, m, d):
    return np.random.default_rng(0).normal(size=(m, d))


def wrong_refuting_points__negative_entry(kernel, m, d):
    return search(lambda rng: rng.normal(size=(m, d)), lambda X: gram(kernel, X).min() < 0, 200)


def wrong_refuting_points__returns_gram(kernel, m, d):
    return gram(kernel, right_refuting_points__normal(kernel, m, d))


def wrong_refuting_points__test_reversed(kernel, m, d):
    return search(lambda rng: rng.normal(size=(m, d)), lambda X: no_negative_eigenvalue(gram(kernel, X)), 200)


def right_product_features__einsum(F, G):
    return np.einsum("ir,is->irs", F, G).reshape(len(F), -1)


def right_product_features__from_the_gram(F, G):
    return right_features_from_gram__clipped((F @ F.T) * (G @ G.T))


def wrong_product_features__side_by_side(F, G):
    return np.hstack([F, G])


def wrong_product_features__kron(F, G):
    return np.kron(F, G)


def wrong_product_features__both_tiled(F, G):
    return np.tile(F, G.shape[1]) * np.tile(G, F.shape[1])


def wrong_product_features__gram(F, G):
    return (F @ F.T) * (G @ G.T)


def right_combined_gram__direct(K1, K2, a, c):
    return a * K1 + K1 * K2 + c


def right_combined_gram__in_place(K1, K2, a, c):
    K1 *= a + K2
    K1 += c
    return K1


def wrong_combined_gram__matrix_product(K1, K2, a, c):
    return a * K1 + K1 @ K2 + c


def wrong_combined_gram__identity(K1, K2, a, c):
    return a * K1 + K1 * K2 + c * np.eye(len(K1))


def wrong_combined_gram__root_of_c(K1, K2, a, c):
    return a * K1 + K1 * K2 + np.sqrt(c)


def right_normalised_gram__outer(K):
    return K / np.sqrt(np.outer(np.diag(K), np.diag(K)))


def right_normalised_gram__through_features(K):
    Phi = right_features_from_gram__clipped(K)
    Phi /= np.linalg.norm(Phi, axis=1, keepdims=True)
    return Phi @ Phi.T


def wrong_normalised_gram__no_root(K):
    return K / np.outer(np.diag(K), np.diag(K))


def wrong_normalised_gram__no_new_axis(K):
    return K / np.sqrt(np.diag(K) * np.diag(K).T)


def wrong_normalised_gram__overwrites_as_it_goes(K):
    for i in range(len(K)):
        for j in range(len(K)):
            K[i, j] /= np.sqrt(K[i, i] * K[j, j])
    return K


def wrong_normalised_gram__row_norms(K):
    lengths = np.linalg.norm(K, axis=1)
    return K / np.outer(lengths, lengths)


def rank_tolerance(K):
    return len(K) * np.finfo(float).eps * np.linalg.norm(K, 2)


def right_is_psd__tolerance_of_matrix_rank(K):
    return symmetric(K) and np.linalg.eigvalsh(K)[0] >= -rank_tolerance(K)


def right_negative_direction__tolerance_of_matrix_rank(K):
    values, vectors = np.linalg.eigh(K)
    return vectors[:, 0] if values[0] < -rank_tolerance(K) else None
