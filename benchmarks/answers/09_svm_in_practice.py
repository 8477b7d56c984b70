"""Model-written answers to lesson 9, from the student's notebook alone. benchmarks/verdicts.py judges them."""

from collections import Counter
from itertools import combinations, product

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from svmlab import supplied


def spread(X):
    return np.where(X.std(axis=0) == 0, 1, X.std(axis=0))


def right_standardise_split__where(X, X_new):
    return (X - X.mean(axis=0)) / spread(X), (X_new - X.mean(axis=0)) / spread(X)


def right_standardise_split__columns_in_place(X, X_new):
    for k in range(X.shape[1]):
        m, s = X[:, k].mean(), X[:, k].std() if len(set(X[:, k])) > 1 else 1
        X[:, k], X_new[:, k] = (X[:, k] - m) / s, (X_new[:, k] - m) / s
    return [X, X_new]


def wrong_standardise_split__epsilon(X, X_new):
    return [(A - X.mean(axis=0)) / (X.std(axis=0) + 1e-12) for A in (X, X_new)]


def wrong_standardise_split__overwritten(X, X_new):
    X = (X - X.mean(axis=0)) / spread(X)
    return X, (X_new - X.mean(axis=0)) / spread(X)


def wrong_standardise_split__floor_of_one(X, X_new):
    return [(A - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1) for A in (X, X_new)]


def wrong_standardise_split__own_mean(X, X_new):
    return [(A - A.mean(axis=0)) / spread(X) for A in (X, X_new)]


def right_stratified_folds__dealt(y, k):
    folds = np.zeros(len(y))
    for label in np.unique(y):
        folds[y == label] = np.arange(np.sum(y == label)) % k
    return folds


def right_stratified_folds__ranks(y, k):
    return (np.argsort(np.argsort(y)) % k).tolist()


def wrong_stratified_folds__one_argsort(y, k):
    return np.argsort(y) % k


def wrong_stratified_folds__remainder_in_last(y, k):
    folds = np.zeros(len(y), int)
    for label in np.unique(y):
        n = np.sum(y == label)
        folds[y == label] = np.minimum(np.arange(n) // (n // k), k - 1)
    return folds


def wrong_stratified_folds__concatenated(y, k):
    return np.concatenate([np.arange(np.sum(y == label)) % k for label in np.unique(y)])


def wrong_stratified_folds__two_classes(y, k):
    folds = np.zeros(len(y), int)
    for label in (-1, 1):
        folds[y == label] = np.arange(np.sum(y == label)) % k
    return folds


def cross(X, y, folds, C, sigma, scale=right_standardise_split__where, numbers=None):
    scores = np.zeros(len(y))
    for fold in np.unique(folds) if numbers is None else numbers:
        out = folds == fold
        Z, Z_out = scale(X[~out], X[out])
        scores[out] = supplied.train(Z, y[~out], C, sigma)(Z_out)
    return scores


def right_held_out_scores__masks(X, y, folds, C, sigma):
    return cross(X, y, folds, C, sigma)


def right_held_out_scores__row_by_row(X, y, folds, C, sigma):
    models = {}
    for fold in set(folds):
        rows = np.flatnonzero(folds != fold)[::-1]
        Z = StandardScaler().fit(X[rows]).transform(X)
        models[fold] = supplied.train(Z[rows], y[rows], C, sigma)(Z)
    return [round(models[fold][i], 2) for i, fold in enumerate(folds)]


def wrong_held_out_scores__misses_last_fold(X, y, folds, C, sigma):
    return cross(X, y, folds, C, sigma, numbers=range(folds.max()))


def wrong_held_out_scores__scaler_refitted(X, y, folds, C, sigma):
    return cross(X, y, folds, C, sigma, lambda *parts: [StandardScaler().fit_transform(A) for A in parts])


def wrong_held_out_scores__raw_fold(X, y, folds, C, sigma):
    return cross(X, y, folds, C, sigma, lambda A, B: (StandardScaler().fit_transform(A), B))


def wrong_held_out_scores__integer_array(X, y, folds, C, sigma):
    return cross(X, y, folds, C, sigma).astype(int)


def errors(held_out, y, Cs, sigmas):
    return np.array([[np.sum(y * held_out(C, sigma) < 0) for sigma in sigmas] for C in Cs])


def right_choose_settings__min(held_out, y, Cs, sigmas):
    return min(product(Cs, sigmas), key=lambda pair: np.sum(y * held_out(*pair) < 0))


def right_choose_settings__last_of_table(held_out, y, Cs, sigmas):
    table = errors(held_out, y, Cs, sigmas)
    i, j = np.argwhere(table == table.min())[-1]
    return np.array([Cs[i], sigmas[j]])


def wrong_choose_settings__scores_as_labels(held_out, y, Cs, sigmas):
    return min(product(Cs, sigmas), key=lambda pair: np.sum(held_out(*pair) != y))


def wrong_choose_settings__best_never_updated(held_out, y, Cs, sigmas):
    for pair in product(Cs, sigmas):
        if np.sum(y * held_out(*pair) < 0) < len(y):
            best = pair
    return best


def wrong_choose_settings__wrong_divisor(held_out, y, Cs, sigmas):
    i, j = divmod(errors(held_out, y, Cs, sigmas).argmin(), len(Cs))
    return Cs[i], sigmas[j]


def wrong_choose_settings__indices(held_out, y, Cs, sigmas):
    table = errors(held_out, y, Cs, sigmas)
    return np.unravel_index(table.argmin(), table.shape)


def right_pair_problem__mask(X, y, first, second, C):
    keep = np.isin(y, [first, second])
    return X[keep], np.where(y[keep] == first, -1, 1), C * keep.mean()


def right_pair_problem__lists(X, y, first, second, C):
    rows = [i for i in range(len(y)) if y[i] in (first, second)]
    return [list(X[i]) for i in rows], [{first: -1, second: 1}[y[i]] for i in rows], C / len(y) * len(rows)


def wrong_pair_problem__relabelled_in_turn(X, y, first, second, C):
    keep = np.isin(y, [first, second])
    labels = y[keep]
    labels[labels == second] = 1
    labels[labels == first] = -1
    return X[keep], labels, C * keep.mean()


def wrong_pair_problem__stacked(X, y, first, second, C):
    rows = np.concatenate([np.flatnonzero(y == first), np.flatnonzero(y == second)])
    return X[rows], np.where(y[rows] == first, -1, 1), C * len(rows) / len(y)


def wrong_pair_problem__equal_classes(X, y, first, second, C):
    return *right_pair_problem__mask(X, y, first, second, C)[:2], 2 * C / len(set(y))


def wrong_pair_problem__box_itself(X, y, first, second, C):
    return *right_pair_problem__mask(X, y, first, second, C)[:2], C / len(y)


def tally(scores, c, pairs=None):
    votes = np.zeros((len(scores), c))
    for column, (i, j) in zip(scores.T, pairs or combinations(range(c), 2), strict=True):
        votes[:, i] += column < 0
        votes[:, j] += column >= 0
    return votes


def winners(row, classes):
    return [a if score < 0 else b for score, (a, b) in zip(row, combinations(classes, 2), strict=True)]


def right_vote_on_pairs__tally(scores, classes):
    return classes[tally(scores, len(classes)).argmax(axis=1)]


def right_vote_on_pairs__lists(scores, classes):
    return [max(classes, key=winners(row, classes).count) for row in scores]


def wrong_vote_on_pairs__counter(scores, classes):
    return [Counter(winners(row, classes)).most_common(1)[0][0] for row in scores]


def wrong_vote_on_pairs__argsort(scores, classes):
    return classes[np.argsort(tally(scores, len(classes)), kind="stable")[:, -1]]


def wrong_vote_on_pairs__lower_triangle(scores, classes):
    pairs = [(i, j) for j in range(len(classes)) for i in range(j)]
    return classes[tally(scores, len(classes), pairs).argmax(axis=1)]


def wrong_vote_on_pairs__zero_to_first(scores, classes):
    return right_vote_on_pairs__tally(np.where(scores > 0, 1, -1), classes)


class Machine(ClassifierMixin, BaseEstimator):
    def __init__(self, C=100.0, sigma=1.0):
        self.C, self.sigma = C, sigma

    def fit(self, X, y):
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        self.learn(X, y)
        return self

    def one(self, X, y, pair):
        return supplied.train(*right_pair_problem__mask(X, y, *pair, self.C), self.sigma)

    def learn(self, X, y):
        self.machines_ = [self.one(X, y, pair) for pair in combinations(self.classes_, 2)]

    def scores(self, X):
        return np.column_stack([f(X) for f in self.machines_])

    def predict(self, X):
        check_is_fitted(self)
        return right_vote_on_pairs__tally(self.scores(validate_data(self, X, reset=False)), self.classes_)


class right_GaussianSVM__natural(Machine):
    pass


class right_GaussianSVM__dictionary_and_list(Machine):
    def learn(self, X, y):
        self._by_pair = {pair: self.one(X, y, pair) for pair in combinations(self.classes_, 2)}

    def predict(self, X):
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        won = np.array([np.where(f(X) < 0, a, b) for (a, b), f in self._by_pair.items()])
        return [max(self.classes_, key=list(column).count) for column in won.T]


class wrong_GaussianSVM__keeps_old_machines(Machine):
    def learn(self, X, y):
        self.machines_ = getattr(self, "machines_", []) + [self.one(X, y, p) for p in combinations(self.classes_, 2)]


class wrong_GaussianSVM__whole_C(Machine):
    def one(self, X, y, pair):
        return supplied.train(*right_pair_problem__mask(X, y, *pair, self.C)[:2], self.C, self.sigma)


class wrong_GaussianSVM__defaults_stored(Machine):
    def __init__(self, C=100.0, sigma=1.0):
        self.C, self.sigma = 100.0, 1.0


class wrong_GaussianSVM__float_labels(Machine):
    def predict(self, X):
        labels = np.zeros(len(X))
        labels[:] = super().predict(X)
        return labels


class wrong_GaussianSVM__scores_reshaped(Machine):
    def scores(self, X):
        return np.array([f(X) for f in self.machines_]).reshape(len(X), -1)
