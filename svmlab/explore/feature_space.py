"""Lesson 06: a plane in feature space is a curve in input space."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets
import numpy as np
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from svmlab import data
from svmlab.explore.fitting import HARD, Student, Trouble, count, directions, libsvm
from svmlab.explore.scene import SIDE_ASPECT, WINDOW, Scene
from svmlab.explore.svg import INK, Plot, Score, number
from svmlab.explore.widget import Explorer, move, slider
from svmlab.palette import ACCENT, MUTED

_TOP_DEGREE = 10
_REACH = 1.8  # of the floor, the bowl and the plane, from the origin


def lift() -> Explorer:
    """Lift the rings on to a bowl, where a flat plane separates them, and turn the view."""
    X, y = data.rings()
    height = slider("Lift", 0.8, 0, 1, 0.02)
    turn, tilt = slider("Turn", 30, -180, 180, 1, ".0f"), slider("Tilt", 12, 0, 90, 0.5, ".0f")

    def on_bowl(P: np.ndarray) -> np.ndarray:
        return np.column_stack([P, (P**2).sum(axis=1)])

    lifted = on_bowl(X)
    fit = libsvm(lifted @ lifted.T, y, HARD)
    w = fit.signed @ lifted
    circle = directions(np.linspace(0, 360, 73))
    centre = -w[:2] / (2 * w[2])
    cut = centre + np.sqrt(centre @ centre - fit.b / w[2]) * circle
    square = _REACH * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
    sheet = np.column_stack([square, -(square @ w[:2] + fit.b) / w[2]])
    mesh = [on_bowl(radius * circle) for radius in np.linspace(0.3, _REACH, 6)]
    mesh += [on_bowl(np.outer(np.linspace(-_REACH, _REACH, 31), unit)) for unit in circle[:36:6]]
    floor = [np.array([(t, -_REACH, 0), (t, _REACH, 0)]) for t in np.linspace(-_REACH, _REACH, 7)]
    floor += [rule[:, [1, 0, 2]] for rule in floor]

    def view(P: np.ndarray) -> np.ndarray:
        """Where points of feature space fall on the page, at the present lift."""
        right, away = directions(-turn.value), directions(90 - turn.value)
        upright, flat = directions(tilt.value)
        return np.column_stack([P[:, :2] @ right, flat * P[:, :2] @ away + upright * (height.value * P[:, 2] - 1.3)])

    def pan(right: float, down: float) -> None:
        move(turn, (turn.value + right + 180) % 360 - 180)
        move(tilt, tilt.value + down / 2)

    def draw() -> Scene:
        scene = Scene(
            "Lift the rings until a plane fits between them",
            "Each point rises by lift × (x₁² + x₂²). Drag the picture to turn it.",
            (-2.65, 2.65),
            (-2.65, 2.65),
        )
        main, raised = scene.main, height.value > 0
        main.lines(map(view, floor), width=1, opacity=0.13)
        main.lines(map(view, mesh), width=0.8, opacity=0.2)
        main.points(view(lifted[y < 0]), y[y < 0], 4.5)
        if raised:  # seen from above, the plane covers the inner ring and the outer ring covers the plane
            main.fill([view(sheet)], ACCENT, 0.15, label="separating plane")
            main.lines([view(sheet)], ACCENT, 1, opacity=0.6)
            main.lines([view(on_bowl(cut))], label="where it cuts the bowl")
        main.points(view(lifted[y > 0]), y[y > 0], 4.5)
        for name, edge in zip(("x₁", "x₂"), _REACH * np.eye(3), strict=False):
            # Each axis is drawn along the edge of the floor that is nearer the eye.
            beside = 1.12 * edge[[1, 0, 2]] * -np.sign(edge[1::-1] @ directions(90 - turn.value) or 1)
            tail, head, end = view(beside + np.outer([-0.5, 0.5, 0.68], edge))
            main.arrow(tail, head, MUTED)
            main.note(end, name)
        main.pannable()

        side = scene.side("The same cut, in input space", (-1.9 * SIDE_ASPECT, 1.9 * SIDE_ASPECT), (-1.9, 1.9))
        side.axes("x₁", "x₂")
        if raised:
            side.fill([cut], ACCENT, 0.1)
            side.lines([cut], width=1.6)
        side.points(X, y, 3)

        if raised:
            width = number(2 / np.linalg.norm(w / [1, 1, height.value]))
            scene.caption = (
                "The outer ring rises further than the inner one, so a flat plane slides between them. "
                "It cuts the bowl in a curve that is a circle when seen from above: tilt to 90°."
            )
        else:
            width, scene.caption = "–", "The rings lie flat, one inside the other, and no plane can separate them."
        scene.numbers = {"lift": number(height.value), "separable": "yes" if raised else "no", "band width": width}
        return scene

    return Explorer(draw, [height, turn, tilt], pan=pan)


@dataclass(frozen=True)
class _Model:
    features: int
    training_error: float
    test_error: float
    finished: bool
    picture: Plot


def _noisy_moons(n: int, seed: int) -> data.Dataset:
    rng = np.random.default_rng(seed)
    X, y = data.moons(n, rng)
    return X + rng.normal(0, 0.2, X.shape), y


def _fit_on(expand: Score, training: data.Dataset, test: data.Dataset) -> _Model:
    X, y = training
    scaler = StandardScaler().fit(expand(X))
    Phi = scaler.transform(expand(X))
    fit = libsvm(Phi @ Phi.T, y, 300.0, steps=500_000, tol=1e-2)

    def score(P: np.ndarray) -> np.ndarray:
        features = expand(P)
        if features.shape[1] != Phi.shape[1]:
            raise Trouble("Your function's number of columns changes with the number of points.")
        return scaler.transform(features) @ (fit.signed @ Phi) + fit.b

    picture = Scene("", "", WINDOW, WINDOW).main
    picture.boundary(score, band=False)
    training_error, test_error = (float(np.mean((score(P) >= 0) != (labels > 0))) for P, labels in (training, test))
    return _Model(Phi.shape[1], training_error, test_error, fit.finished, picture)


def degree(features: Callable[..., Any] | None = None) -> Explorer:
    """Raise the degree, and compare training and test error. `features(X, degree)` returns one row per point."""
    training, test = _noisy_moons(40, 7), _noisy_moons(1000, 100)  # a sample that overfits plainly
    degrees, trouble = range(1, _TOP_DEGREE + 1), ""

    def fit_all(expand: Callable[[np.ndarray, int], np.ndarray]) -> dict[int, _Model]:
        return {k: _fit_on(lambda P, k=k: expand(P, k), training, test) for k in degrees}  # type: ignore[misc]

    models = {}
    if features:
        student = Student(features, "function")
        try:
            models = fit_all(lambda P, k: student(P, k, features=(len(P), None))[0])
        except Trouble as reason:
            trouble = f"{reason} These are scikit-learn's features."
    whose = "Your function gives" if models else "There are"
    models = models or fit_all(lambda P, k: PolynomialFeatures(k).fit_transform(P))
    chosen = widgets.IntSlider(1, min=1, max=_TOP_DEGREE, description="Degree")

    def draw() -> Scene:
        scene = Scene(
            "More features fit better, but do they predict better?",
            f"Raise the degree. A linear SVM learns from the {len(training[1])} large points, and is tested on "
            f"{len(test[1]):,} others.",
            trouble=trouble,
        )
        k, model = chosen.value, models[chosen.value]
        scene.main.axes("x₁", "x₂")
        scene.main.marks.extend(model.picture.marks)
        scene.key.update(model.picture.key)
        scene.main.points(test[0][:300], test[1][:300], 2.4, opacity=0.45)
        scene.main.points(*training)

        errors = 100 * np.array([(m.training_error, m.test_error) for m in models.values()])
        side = scene.side("Error against degree", (0.5, _TOP_DEGREE + 0.5), (-1.5, 1.15 * errors.max() + 1))
        side.axes("degree", "error, %", {d: str(d) for d in degrees})
        for column, colour, label in ((0, INK, "training error"), (1, ACCENT, "test error")):
            curve = np.column_stack([degrees, errors[:, column]])
            side.lines([curve], colour, 1.5)
            side.dots(curve[k - 1], colour, label=label)

        best = min(models, key=lambda d: models[d].test_error)
        scene.numbers = {
            "features": str(model.features),
            "training error": f"{model.training_error:.1%}",
            "test error": f"{model.test_error:.1%}",
        }
        scene.caption = (
            f"{whose} {count(model.features, 'feature')} at degree {k}, for {len(training[1])} training points. "
        )
        if k == best:
            scene.caption += "No other degree does better on the test points."
        elif k < best:
            scene.caption += "A higher degree would do better on the test points."
        else:
            scene.caption += f"The boundary bends to fit noise: degree {best} does better on the test points."
        scene.caption += "" if model.finished else " libsvm was stopped short of the optimum."
        return scene

    return Explorer(draw, [chosen])
