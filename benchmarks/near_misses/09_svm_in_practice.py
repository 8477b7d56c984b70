"""Unusual right answers and near misses for lesson 9, model-written from the student's notebook alone."""

import itertools
from collections import Counter

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from svmlab import supplied


def right_standardise_split__range_finds_constants(X, X_new):
    s = np.where(np.ptp(X, axis=0) == 0, 1, X.std(axis=0))
    return [((A - X.mean(axis=0)) / s).tolist() for A in (X, X_new)]


def wrong_standardise_split__zeroes_constant_columns(X, X_new):
    s = np.where(np.ptp(X, axis=0) == 0, np.inf, X.std(axis=0))
    return (X - X.mean(axis=0)) / s, (X_new - X.mean(axis=0)) / s


def wrong_standardise_split__exact_zero_std(X, X_new):
    # A column of 0.1s has a computed deviation near 1e-17, not 0.
    s = X.std(axis=0)
    s[s == 0] = 1
    return (X - X.mean(axis=0)) / s, (X_new - X.mean(axis=0)) / s


def wrong_standardise_split__small_counts_as_constant(X, X_new):
    s = X.std(axis=0)
    s[s < 1e-3] = 1
    return (X - X.mean(axis=0)) / s, (X_new - X.mean(axis=0)) / s


def right_stratified_folds__counters(y, k):
    dealers = {label: itertools.cycle(range(k - 1, -1, -1)) for label in y}
    return [next(dealers[label]) for label in y]


def right_stratified_folds__shuffled_blocks_as_floats(y, k):
    folds = np.zeros(len(y))
    for label in set(y):
        for fold, rows in enumerate(
            np.array_split(np.random.default_rng(0).permutation(np.flatnonzero(y == label)), k)
        ):
            folds[rows] = fold
    return folds


def wrong_stratified_folds__remainder_in_last_fold(y, k):
    folds = np.zeros(len(y), int)
    for label in set(y):
        count = np.sum(y == label)
        folds[y == label] = np.minimum(np.arange(count) // (count // k), k - 1)
    return folds


def wrong_stratified_folds__labels_cast_to_int(y, k):
    folds = np.zeros(len(y), int)
    folds[np.argsort(y.astype(int), kind="stable")] = np.arange(len(y)) % k
    return folds


def right_held_out_scores__scaler_and_dictionary(X, y, folds, C, sigma):
    models = {}
    for fold in set(folds):
        scaler = StandardScaler().fit(X[folds != fold])
        models[fold] = scaler, supplied.train(scaler.transform(X[folds != fold]), y[folds != fold], C=C, sigma=sigma)
    return [float(models[fold][1](models[fold][0].transform([row]))[0]) for row, fold in zip(X, folds, strict=False)]


def right_held_out_scores__rows_grouped_by_fold(X, y, folds, C, sigma):
    scores = np.empty(len(y))
    for fold in np.unique(folds):
        rows = np.concatenate([np.flatnonzero(folds == other) for other in np.unique(folds) if other != fold])
        Z = StandardScaler().fit(X[rows]).transform(X)
        scores[folds == fold] = supplied.train(Z[rows], y[rows], C, sigma)(Z[folds == fold])
    return scores


def wrong_held_out_scores__box_of_the_whole_set(X, y, folds, C, sigma):
    scores = np.empty(len(y))
    for fold in np.unique(folds):
        rest = folds != fold
        Z = StandardScaler().fit(X[rest]).transform(X)
        scores[~rest] = supplied.train(Z[rest], y[rest], C * rest.mean(), sigma)(Z[~rest])
    return scores


def wrong_held_out_scores__epsilon_for_constant_columns(X, y, folds, C, sigma):
    scores = np.empty(len(y))
    for fold in np.unique(folds):
        rest = folds != fold
        Z = (X - X[rest].mean(axis=0)) / (X[rest].std(axis=0) + 1e-12)
        scores[~rest] = supplied.train(Z[rest], y[rest], C, sigma)(Z[~rest])
    return scores


def right_choose_settings__last_of_ties(held_out, y, Cs, sigmas):
    return np.array(max((np.mean(np.sign(held_out(C=C, sigma=s)) == y), C, s) for C in Cs for s in sigmas)[1:])


def wrong_choose_settings__balanced_error(held_out, y, Cs, sigmas):
    def error(pair):
        wrong = held_out(*pair) * y < 0
        return wrong[y > 0].mean() + wrong[y < 0].mean()

    return min(itertools.product(Cs, sigmas), key=error)


def wrong_choose_settings__divmod_by_wrong_side(held_out, y, Cs, sigmas):
    i, j = divmod(int(np.argmin([np.sum(held_out(C, s) * y < 0) for C in Cs for s in sigmas])), len(Cs))
    return Cs[i % len(Cs)], sigmas[j % len(sigmas)]


def right_pair_problem__lists(X, y, first, second, C):
    rows = [i for i, label in enumerate(y) if label in (first, second)]
    return [list(X[i]) for i in rows], [1 if y[i] == second else -1 for i in rows], C / len(y) * len(rows)


def wrong_pair_problem__relabels_in_two_steps(X, y, first, second, C):
    keep = np.isin(y, [first, second])
    labels = y[keep].astype(float)
    labels[labels == first] = -1
    labels[labels == second] = 1
    return X[keep], labels, C * keep.mean()


def wrong_pair_problem__assumes_equal_classes(X, y, first, second, C):
    keep = np.isin(y, [first, second])
    return X[keep], np.where(y[keep] == first, -1, 1), 2 * C / len(set(y))


def right_vote_on_pairs__counter(scores, classes):
    tallies = (
        Counter(a if s < 0 else b for s, (a, b) in zip(row, itertools.combinations(classes, 2), strict=False))
        for row in scores
    )
    return [max(classes, key=tally.__getitem__) for tally in tallies]


def wrong_vote_on_pairs__most_common(scores, classes):
    return np.array(
        [
            Counter(
                a if s < 0 else b for s, (a, b) in zip(row, itertools.combinations(classes, 2), strict=False)
            ).most_common(1)[0][0]
            for row in scores
        ]
    )


def wrong_vote_on_pairs__zero_abstains(scores, classes):
    votes = np.zeros((len(scores), len(classes)))
    for s, (i, j) in zip(scores.T, itertools.combinations(range(len(classes)), 2), strict=False):
        votes[:, i] += s < 0
        votes[:, j] += s > 0
    return classes[votes.argmax(axis=1)]


class _Pairs(ClassifierMixin, BaseEstimator):
    def __init__(self, C=100.0, sigma=1.0):
        self.C = C
        self.sigma = sigma

    def _machines(self, X, y):
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        machines = {}
        for i, j in itertools.combinations(range(len(self.classes_)), 2):
            keep = (y == i) | (y == j)
            machines[i, j] = supplied.train(
                X[keep], np.where(y[keep] == i, -1.0, 1.0), self.C * keep.mean(), self.sigma
            )
        return machines

    def fit(self, X, y):
        self.machines_ = self._machines(X, y)
        return self

    def _tally(self, X):
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        votes, confidence = np.zeros((2, len(X), len(self.classes_)))
        for (i, j), f in self.machines_.items():
            s = f(X)
            votes[np.arange(len(X)), np.where(s < 0, i, j)] += 1
            confidence[:, i] -= s
            confidence[:, j] += s
        return votes, confidence

    def predict(self, X):
        votes, _ = self._tally(X)
        return self.classes_[votes.argmax(axis=1)]


class right_GaussianSVM__dictionary_of_machines(_Pairs):
    pass


class right_GaussianSVM__extra_setting(_Pairs):
    def __init__(self, C=100.0, sigma=1.0, verbose=True):
        self.C, self.sigma, self.verbose = C, sigma, verbose

    def fit(self, X, y):
        if self.C <= 0 or self.sigma <= 0:
            raise ValueError("C and sigma must be positive")
        super().fit(X, y)
        if self.verbose:
            print(len(self.machines_), "machines")
        return self


class wrong_GaussianSVM__ties_by_confidence(_Pairs):
    def predict(self, X):
        votes, confidence = self._tally(X)
        return self.classes_[(votes + np.tanh(confidence) / 3).argmax(axis=1)]


class wrong_GaussianSVM__keeps_old_machines(_Pairs):
    # Only a refit with fewer classes shows it.
    def fit(self, X, y):
        self.machines_ = {**getattr(self, "machines_", {}), **self._machines(X, y)}
        return self
