import sys
from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, make_blobs
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from references import references
from svmlab import supplied

ref = references("09_svm_in_practice")


def scaled_svc(box, sigma):
    return make_pipeline(StandardScaler(), SVC(C=box, gamma=sigma**-2, tol=1e-6))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_scikit_learns_estimator_checks(monkeypatch):
    monkeypatch.setitem(sys.modules, ref.GaussianSVM.__module__, ref)  # where pickle looks for the class
    results = check_estimator(ref.GaussianSVM())
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("load", [load_breast_cancer, load_digits])
def test_a_searched_pipeline_matches_svc(load):
    X, X_test, y, y_test = train_test_split(*load(return_X_y=True), train_size=400, test_size=160, random_state=0)
    grid = {"gaussiansvm__C": [1.0, 2000.0], "gaussiansvm__sigma": [9.0]}
    search = GridSearchCV(make_pipeline(StandardScaler(), ref.GaussianSVM()), grid, cv=2).fit(X, y)
    assert search.best_params_["gaussiansvm__C"] == 2000
    assert np.array_equal(search.predict(X_test), scaled_svc(2000 / 400, 9).fit(X, y).predict(X_test))
    assert search.score(X_test, y_test) > 0.93


@pytest.mark.parametrize("seed", range(3))
def test_pairs_and_ties_are_libsvms(seed):
    rng = np.random.default_rng(seed)
    X, y, X_new = rng.normal(size=(60, 2)), rng.choice([2, 3, 5, 8], 60), rng.normal(size=(300, 2))
    peer = SVC(C=200 / 60, gamma=0.8**-2, tol=1e-6, decision_function_shape="ovo").fit(X, y)
    problems = [ref.pair_problem(X, y, *pair, 200) for pair in combinations(peer.classes_, 2)]
    scores = np.transpose([supplied.train(*problem, 0.8)(X_new) for problem in problems])
    assert scores == pytest.approx(-peer.decision_function(X_new), abs=1e-4)
    predictions = peer.predict(X_new)
    assert np.array_equal(ref.vote_on_pairs(scores, peer.classes_), predictions)
    assert np.array_equal(ref.GaussianSVM(200, 0.8).fit(X, y).predict(X_new), predictions)
    other_tie_rule = peer.set_params(decision_function_shape="ovr", break_ties=True).predict(X_new)
    assert (other_tie_rule != predictions).any()


def test_model_selection_agrees_with_scikit_learn():
    X, index = make_blobs(60, centers=2, cluster_std=4, random_state=1)
    y = 2.0 * index - 1
    folds = ref.stratified_folds(y, 3)
    assert np.bincount(folds[y > 0]).tolist() == np.bincount(folds[y < 0]).tolist() == [10, 10, 10]
    peer = cross_val_predict(scaled_svc(80 / 40, 1.5), X, y, cv=PredefinedSplit(folds), method="decision_function")
    assert ref.held_out_scores(X, y, folds, 80, 1.5) == pytest.approx(peer, abs=1e-4)

    Cs, sigmas = np.array([4.0, 400.0]), np.array([0.05, 1.5])
    C, sigma = ref.choose_settings(lambda *settings: ref.held_out_scores(X, y, folds, *settings), y, Cs, sigmas)
    search = GridSearchCV(scaled_svc(1, 1), {"svc__C": Cs / 40, "svc__gamma": sigmas**-2}, cv=PredefinedSplit(folds))
    accuracy = np.mean(y * ref.held_out_scores(X, y, folds, C, sigma) > 0)
    assert accuracy == pytest.approx(search.fit(X, y).best_score_)


def test_standardising_agrees_with_scikit_learn():
    X, X_new = np.split(load_digits().data[:60], [40])  # some pixels are always blank
    scaler = StandardScaler().fit(X)
    assert np.vstack(ref.standardise_split(X, X_new)) == pytest.approx(scaler.transform(np.r_[X, X_new]))


@pytest.mark.parametrize("y", [[0, 1], [1, 1], [-1, 2]])
def test_the_supplied_solver_refuses_other_labels(y):
    with pytest.raises(ValueError, match="labels −1 and \\+1"):
        supplied.train([[0.0], [1.0]], y, 1, 1)
