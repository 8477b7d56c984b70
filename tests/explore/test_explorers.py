"""The explorers from the kernel's side: their numbers, and the sentence for each thing that can go wrong."""

import re
import subprocess
import sys
import warnings
from xml.etree import ElementTree

import cvxopt
import ipywidgets as widgets
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from svmlab import data, explore

pytestmark = pytest.mark.filterwarnings("error")
TAKE_A_FUNCTION = ["support_vectors", "duality", "soft_margin", "degree", "kernels"]


@pytest.fixture(autouse=True)
def nothing_is_printed(capfd):
    yield
    assert tuple(capfd.readouterr()) == ("", "")


def shown(explorer, name):
    return float(explorer.scene.numbers[name].replace("−", "-").replace("∞", "inf").rstrip("%"))


def pixel(explorer, point):
    return explorer.scene.main.pixels(point)[0]


def press(explorer, name):
    explorer.controls[name].click()


def put(explorer, *points):
    press(explorer, "Clear")
    for x1, x2, label in points:
        explorer.controls["Click adds"].value = label
        explorer.gesture("click", None, pixel(explorer, (x1, x2)))


def assert_well_drawn(explorer):
    picture = ElementTree.fromstring(explorer.canvas.svg)
    words = " ".join(text.text or "" for text in picture.iter("{http://www.w3.org/2000/svg}text"))
    assert explorer.scene.sentence and explorer.scene.sentence in words  # whole, not cut short
    assert not re.search(r"\b(nan|inf)\b", explorer.canvas.svg)


def libsvm_plane(X, y, box=1e6):
    model = SVC(kernel="linear", C=box, tol=1e-6).fit(X, y)
    return model.coef_[0], model.intercept_[0]


def libsvm_alpha(X, y):
    model, alpha = SVC(kernel="linear", C=1e6, tol=1e-6).fit(X, y), np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return alpha


def test_importing_is_cheap():
    code = "from svmlab import data, explore, plots; import sys; print({'sklearn', 'ipywidgets'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "set()"


@pytest.mark.parametrize("name", explore.__all__)
def test_there_is_a_still_picture(name):
    bundle = getattr(explore, name)()._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in bundle
    assert len(list(ElementTree.fromstring(bundle["image/svg+xml"]).iter())) > 50


@pytest.mark.parametrize("name", explore.__all__)
def test_any_setting_of_the_controls_draws(name):
    explorer, rng = getattr(explore, name)(), np.random.default_rng(0)
    for _ in range(40):
        control = rng.choice([c for c in explorer.controls.values() if not isinstance(c, widgets.Play)])
        if isinstance(control, widgets.Button):
            control.click()
        elif hasattr(control, "options"):
            control.index = int(rng.integers(len(control.options)))
        else:
            value = np.interp(rng.choice([0, 1, rng.random()]), [0, 1], [control.min, control.max])
            control.value = 10**value if isinstance(control, widgets.FloatLogSlider) else type(control.value)(value)
        assert_well_drawn(explorer)
        explorer.gesture(rng.choice(["drag", "click"]), [None, 0, 1, 2, 999][rng.integers(5)], rng.uniform(0, 500, 2))
        assert_well_drawn(explorer)


def test_a_line_turned_round_swaps_right_and_wrong():
    explorer = explore.line()
    explorer.controls["Shift"].value, explorer.controls["Turn"].value = 0, 37
    assert shown(explorer, "errors") == 0
    explorer.controls["Turn"].value = 37 - 180
    assert shown(explorer, "errors") == 40


def test_every_order_ends_on_a_separator_and_not_always_the_same():
    explorer, ends = explore.perceptron(), set()
    for _ in range(5):
        press(explorer, "Reshuffle")
        assert shown(explorer, "errors") == 0
        ends.add(explorer.scene.main.marks[0])
    assert len(ends) > 1


def test_the_best_band_is_empty_and_cannot_grow():
    explorer = explore.band()
    press(explorer, "Show the best")
    assert "empty, and 100%" in explorer.scene.sentence
    explorer.controls["Width"].value += 0.02
    assert "does not count" in explorer.scene.sentence


def test_only_support_vectors_matter():
    explorer = explore.support_vectors()
    put(explorer, (-1, 0, -1), (0.5, 0, 1), (2, 1, 1))
    assert (shown(explorer, "band width"), shown(explorer, "support vectors")) == (1.5, 2)
    explorer.gesture("drag", 2, pixel(explorer, (1, -2)))
    assert shown(explorer, "band width") == 1.5
    explorer.gesture("click", 1, pixel(explorer, (0.5, 0)))
    assert shown(explorer, "band width") == pytest.approx(8**0.5, abs=0.01)


@pytest.mark.parametrize(
    ("name", "points", "words"),
    [
        ("support_vectors", [], "no points"),
        ("kernels", [], "no points"),
        ("support_vectors", [(0, 0, 1)] * 5, "only one class"),
        ("kernels", [(0, 0, -1)], "Add a point of class +1"),
        ("support_vectors", [(1, 1, 1), (-1, -1, 1), (1, -1, -1), (-1, 1, -1)], "No band fits"),
        ("support_vectors", [(0, 0, 1), (0, 0, -1)], "No band fits"),
        ("support_vectors", [(0, 0, 1), (1e-5, 0, -1)], "almost touch"),
    ],
)
def test_impossible_data_gets_a_sentence(name, points, words):
    explorer = getattr(explore, name)()
    put(explorer, *points)
    assert words in explorer.scene.trouble
    assert_well_drawn(explorer)
    press(explorer, "Reset")
    assert not explorer.scene.trouble


def test_an_extreme_C_gets_a_sentence():
    explorer = explore.kernels()
    for name, value in {"Data": "overlapping", "Kernel": "polynomial", "C": 1e5, "Degree": 3}.items():
        explorer.controls[name].value = value
    assert "libsvm was stopped" in explorer.scene.trouble


def test_the_dual_rises_to_meet_the_primal():
    explorer, values = explore.duality(), []
    for step in range(explorer.controls["Step"].max + 1):
        explorer.controls["Step"].value = step
        values.append((shown(explorer, "primal"), shown(explorer, "dual")))
    primal, dual = np.transpose(values)
    assert (np.diff(dual) >= 0).all() and (primal[1:] <= primal[:-1]).all() and primal.min() >= dual.max()
    assert "gap has closed" in explorer.scene.sentence


def test_smo_gains_at_every_step_and_is_sometimes_clipped():
    explorer, values, clipped = explore.smo(), [], set()
    for step in range(1, explorer.controls["Step"].max + 1):
        explorer.controls["Step"].value = step
        values.append(shown(explorer, "dual value"))
        clipped.add("clips" in explorer.scene.sentence)
        i0, j0, i1, j1 = map(float, re.findall(r"\d\.\d\d", explorer.scene.sentence))
        assert abs(i1 - i0) == pytest.approx(abs(j1 - j0), abs=0.021)  # each is printed to 0.01
        y_i, y_j = data.moons(30, seed=2)[1][list(map(int, re.findall(r"[ij] = (\d+)", explorer.scene.sentence)))]
        assert y_i * (i1 - i0) >= 0 >= y_j * (j1 - j0)
    assert values == sorted(values) and clipped == {True, False}


def test_a_large_C_gives_up_the_band_for_the_outlier():
    explorer = explore.soft_margin()
    width = shown(explorer, "band width")
    assert shown(explorer, "errors") == 1
    explorer.controls["C"].value = 1e5
    assert shown(explorer, "errors") == 0 and shown(explorer, "band width") < width / 3


def test_test_error_falls_and_then_rises_with_the_degree():
    explorer, errors = explore.degree(), []
    for degree in (1, 3, 10):
        explorer.controls["Degree"].value = degree
        errors.append(shown(explorer, "test error"))
    assert errors[0] > 2 * errors[1] < errors[2]
    assert (shown(explorer, "features"), shown(explorer, "training error")) == (66, 0)


@pytest.mark.parametrize(
    ("kernel", "points", "rank", "psd"),
    [("linear", 16, 1, "yes"), ("polynomial", 16, 4, "yes"), ("Gaussian", 8, 8, "yes"), ("tanh", 4, 4, "no")],
)
def test_spectra(kernel, points, rank, psd):
    explorer = explore.gram()
    explorer.controls["Kernel"].value, explorer.controls["Points"].value = kernel, points
    assert (explorer.scene.numbers["rank"], explorer.scene.numbers["PSD"]) == (f"{rank} of {points}", psd)


def raising(error):
    def function(*arguments):
        raise error

    return function


@pytest.mark.parametrize("name", TAKE_A_FUNCTION)
@pytest.mark.parametrize(
    ("function", "words"),
    [
        (raising(NotImplementedError()), "not written yet"),
        (raising(ValueError("<b>\x1b&\n" + "long " * 99)), "raised ValueError: <b>"),
        (raising(SystemExit()), "raised SystemExit"),
        (lambda: 0, "raised TypeError"),
        (lambda *_: None, "Is a return missing?"),
        (lambda *_: print(1), "Printing a value does not return it"),
        (lambda *_: (np.ones((3, 7)), np.ones((3, 7))), "with shape"),
        (lambda *_: ("w", "b"), "not numbers"),
    ],
)
def test_a_broken_function_gets_a_sentence_and_the_usual_picture(name, function, words):
    explorer = getattr(explore, name)(function)
    assert words in explorer.scene.trouble
    assert explorer.scene.numbers == getattr(explore, name)().scene.numbers
    assert_well_drawn(explorer)


def test_an_endless_function_is_stopped(monkeypatch):
    def endless(X, y):
        while True:
            print("still going")

    monkeypatch.setattr("svmlab.explore.fitting.STUDENT_SECONDS", 0.2)
    assert "Does a loop never end?" in explore.support_vectors(endless).scene.trouble


@pytest.mark.parametrize(
    ("name", "function", "words"),
    [
        ("support_vectors", libsvm_plane, "agrees with libsvm"),
        ("soft_margin", lambda X, y, C: libsvm_plane(X, y, C / len(y)), "reaches libsvm's optimum"),
        ("duality", lambda X, y: cvxopt.matrix(libsvm_alpha(X, y)), "your fit_dual. The gap has closed"),
        ("degree", lambda X, k: PolynomialFeatures(k).fit_transform(X)[:, ::-1], "Your function gives 3 features"),
        ("kernels", lambda A, B, sigma: np.exp(-cdist(A, B, "sqeuclidean") / sigma**2), "uses your rbf_kernel"),
    ],
)
def test_a_right_function_is_used_however_untidy(name, function, words):
    def untidy(X, *others):
        print("progress")
        print("grumble", file=sys.stderr)
        warnings.warn("careful", stacklevel=1)
        answer = function(X, *others)
        X[:] = 0
        return answer

    scene = getattr(explore, name)(untidy).scene
    assert words in scene.caption and not scene.trouble


@pytest.mark.parametrize(
    ("name", "function", "words"),
    [
        ("support_vectors", lambda X, y: (np.zeros(2), 0), "not libsvm's"),
        ("support_vectors", lambda X, y: (np.full(2, np.nan), 0), "NaN"),
        ("support_vectors", lambda X, y: np.ones(3), "should return (w, b)"),
        ("soft_margin", libsvm_plane, "not libsvm's: its objective"),
        ("duality", lambda X, y: y * libsvm_alpha(X, y), "not feasible"),
        ("duality", lambda X, y: 2 * libsvm_alpha(X, y), "achieves"),
        ("degree", lambda X, k: X @ X.T, "number of columns changes"),
        ("kernels", lambda A, B, sigma: np.exp(-cdist(A, B, "sqeuclidean") / (2 * sigma**2)), "differs from"),
        ("kernels", lambda A, B, sigma: np.exp(cdist(A, B, "sqeuclidean")), "Your rbf_kernel"),
        ("kernels", lambda A, B, sigma: np.zeros((len(A), len(B))), "differs from"),
    ],
)
def test_a_wrong_answer_is_told_so(name, function, words):
    explorer = getattr(explore, name)(function)
    assert words in explorer.scene.sentence
    assert_well_drawn(explorer)
