"""Lessons 01, 04 and 10: watch a solver, one step at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from contourpy import contour_generator
from sklearn.linear_model import Perceptron
from sklearn.metrics.pairwise import rbf_kernel

from svmlab import data
from svmlab.explore.fitting import HARD, Student, Trouble, centred, clearance, count, libsvm_steps
from svmlab.explore.scene import SIDE_ASPECT, Scene
from svmlab.explore.svg import INK, number, round_ticks
from svmlab.explore.widget import Explorer, button, stepper
from svmlab.palette import ACCENT

_EARLIER_LINES = 12


def _radius(alpha: np.ndarray, largest: float) -> np.ndarray:
    """Marker sizes whose area grows with α."""
    return np.sqrt(12 + 130 * (alpha / largest).clip(0, 2))


def _dual_value(K: np.ndarray, y: np.ndarray, signed: np.ndarray) -> np.ndarray:
    """What libsvm maximises, at its signed coefficients or at each of a stack of them."""
    return ((y - signed @ K / 2) * signed).sum(axis=-1)


def _whole_ticks(last: int) -> dict[float, str]:
    return {value: words for value, words in round_ticks((0, last)).items() if value == int(value)}


def _updates(X: np.ndarray, y: np.ndarray, order: np.ndarray) -> list[tuple[np.ndarray, float, int | None]]:
    """Each (w, b) that scikit-learn's perceptron passes through, with the point that it next gets wrong."""
    model, w, b = Perceptron(), np.zeros(2), 0.0
    history: list[tuple[np.ndarray, float, int | None]] = []
    while (wrong := np.flatnonzero((y * (X @ w + b))[order] <= 0)).size:
        i = order[wrong[0]]
        history.append((w, b, i))
        model.partial_fit(X[[i]], y[[i]], classes=[-1.0, 1.0])
        w, b, order = model.coef_[0].copy(), float(model.intercept_[0]), np.roll(order, -wrong[0] - 1)
    return [*history, (w, b, None)]


def perceptron() -> Explorer:
    """Step through the perceptron's updates; reshuffle the data, and it ends on another line."""
    X, y = data.separable()
    X = X - 0.8  # near enough to the origin for a short story, and far enough for the bias to matter
    rng = np.random.default_rng(1)
    history = _updates(X, y, rng.permutation(len(y)))
    earlier: list[tuple[np.ndarray, float]] = []
    step, controls = stepper("Update", 1, len(history) - 1)

    def reshuffle() -> None:
        earlier.append(history[-1][:2])
        del earlier[:-_EARLIER_LINES]
        history[:] = _updates(X, y, rng.permutation(len(y)))
        step.max = len(history) - 1
        step.value = step.max

    def draw() -> Scene:
        scene = Scene(
            "The perceptron, one mistake at a time",
            "Step through the updates. Reshuffle shows the same points to the perceptron in a new order.",
            (-1.2, 3.6),
            (-1.2, 3.6),
        )
        k, main = min(step.value, len(history) - 1), scene.main
        w, b, culprit = history[k]
        errors = [int((y * (X @ v + c) <= 0).sum()) for v, c, _ in history]
        main.axes("x₁", "x₂")
        main.plane(w, b, label="w·x + b = 0")
        if k > 1:
            main.lines([main.level(*history[k - 1][:2])], width=1.2, dashed=True, opacity=0.55, label="one update ago")
        if earlier:
            main.lines(
                [main.level(*end) for end in earlier], ACCENT, 1.2, opacity=0.5, label="where other orders ended"
            )
        main.points(X, y)
        main.rings(X[y * (X @ w + b) <= 0], 8.5, dashed=True, label="wrong")
        if culprit is None:
            scene.caption = f"No point is wrong, so the perceptron stops after {count(k, 'update')}. "
            scene.caption += "Reshuffle: does it stop on the same line?"
        else:
            main.rings(X[culprit], 11.5, ACCENT, label="next mistake")
            verb = "added to w, and b rises" if y[culprit] > 0 else "taken from w, and b falls"
            scene.caption = (
                f"w = ({number(w[0])}, {number(w[1])}). The next mistake is x = ({number(X[culprit, 0])}, "
                f"{number(X[culprit, 1])}), of class {'+1' if y[culprit] > 0 else '−1'}. It will be {verb} by 1."
            )
            scene.caption += "" if k else " At the start every score is 0, which the perceptron counts as wrong."

        last = len(history) - 1
        side = scene.side("Errors after each update", (-0.04 * last, 1.04 * last), (-2, len(y) + 2))
        side.axes("update", "errors", _whole_ticks(last))
        curve = np.column_stack([np.arange(last + 1), errors])
        side.lines([curve], width=1.5, opacity=0.2)
        side.lines([curve[: k + 1]], width=1.5)
        side.dots(curve[k])
        scene.numbers = {"update": f"{k} of {last}", "errors": str(errors[k]), "b": number(b, ".0f")}
        return scene

    return Explorer(draw, [*controls, button("Reshuffle", reshuffle)])


def duality(fit_dual: Callable[..., Any] | None = None) -> Explorer:
    """Watch the primal and dual values close on each other. `fit_dual(X, y)` returns α, shown after libsvm's steps."""
    X, y = centred(data.separable(24, seed=8))
    alphas = [fit.alpha for fit in libsvm_steps(X @ X.T, y, HARD, tol=1e-3)]
    solved, trouble = len(alphas) - 1, ""
    if fit_dual:
        try:
            (theirs,) = Student(fit_dual, "fit_dual")(X, y, alpha=(len(y),))
            if theirs.min() < -1e-4 * theirs.max() or abs(theirs @ y) > 1e-3 * np.abs(theirs).sum():
                facts = f"its least entry is {number(theirs.min(), '.3g')} and Σαy = {number(theirs @ y, '.3g')}"
                raise Trouble(f"Your α is not feasible: {facts}.")
            alphas.append(theirs)
        except Trouble as reason:
            trouble = f"{reason} These are libsvm's steps."

    def values(alpha: np.ndarray) -> tuple[np.ndarray, float, float]:
        """The direction that α gives, the primal value of the best band in that direction, and the dual value."""
        w = (alpha * y) @ X
        unit = w / (np.linalg.norm(w) or 1)
        room = clearance(X, y, unit)
        return unit, 2 / room**2 if room > 0 else np.inf, float(_dual_value(X @ X.T, y, alpha * y))

    units, primal, dual = (np.array(column) for column in zip(*map(values, alphas), strict=True))
    for k in range(1, solved + 1):  # a band found earlier is still a bound, so keep the best
        if primal[k - 1] < primal[k]:
            units[k], primal[k] = units[k - 1], primal[k - 1]
    last, optimum = len(alphas) - 1, dual[solved]
    step, controls = stepper("Step", last if last > solved else 2, last)

    def draw() -> Scene:
        scene = Scene(
            "The primal and the dual close on each other",
            "Step through the solver's work. A marker's area grows with its multiplier α.",
            (-2.2, 2.2),
            (-2.2, 2.2),
            trouble=trouble,
        )
        k = step.value
        alpha, unit, gap = alphas[k], units[k], primal[k] - dual[k]
        active, radius = alpha > 1e-4 * alphas[solved].max(), _radius(alpha, alphas[solved].max())
        scene.main.axes("x₁", "x₂")
        if np.isfinite(gap):
            room = clearance(X, y, unit)
            scene.main.plane(2 * unit / room, 1 - 2 * (X[y > 0] @ unit).min() / room, band=True)
        scene.main.points(X, y, radius)
        scene.main.rings(X[active], 1.4 * radius[active] + 2.5, label="α > 0")

        side = scene.side("The optimum is trapped between them", (-0.04 * last, 1.04 * last), (0, 2.2 * optimum))
        side.axes("step", "value", _whole_ticks(last))
        above, below = (np.column_stack([np.arange(last + 1), v.clip(-optimum, 50 * optimum)]) for v in (primal, dual))
        side.fill([np.vstack([above[: k + 1], below[k::-1]])], ACCENT, 0.12, label="duality gap")
        for curve, colour, label in ((above, INK, "primal value, ½‖w‖²"), (below, ACCENT, "dual value")):
            side.lines([curve], colour, 1.5, opacity=0.2)
            side.lines([curve[: k + 1]], colour, 1.5)
            side.dots(curve[k], colour, 4.5, label)

        scene.numbers = {
            "primal": number(primal[k], ".4g"),
            "dual": number(dual[k], ".4g"),
            "gap": number(gap, ".3f" if gap < 1e3 else ".2g"),
        }
        scene.caption = "This last step is the α from your fit_dual. " if k > solved else ""
        if not np.isfinite(gap):
            scene.caption += "No band in the direction Σαyx separates the classes yet, so only the dual gives a bound."
        elif gap < 1e-3 * optimum:
            scene.caption += (
                f"The gap has closed, which proves both optimal. Only {count(active.sum(), 'point')} kept α > 0."
            )
        else:
            scene.caption += (
                f"α proves that ½‖w‖² cannot go below {number(dual[k], '.4g')}. "
                f"The best band found in the direction Σαyx so far achieves {number(primal[k], '.4g')}."
            )
        return scene

    return Explorer(draw, controls)


def smo() -> Explorer:
    """Step through the pairs of multipliers that libsvm's SMO chooses, on the moons with a Gaussian kernel."""
    (X, y), box = data.moons(30, seed=2), 2.0
    K = rbf_kernel(X, gamma=1.0)
    fits = list(libsvm_steps(K, y, box, tol=1e-2))
    last = len(fits) - 1
    step, controls = stepper("Step", 1, last)

    value = partial(_dual_value, K, y)

    def draw_pair(scene: Scene, k: int) -> None:
        before, after = fits[k - 1], fits[k]
        change = y * (after.alpha - before.alpha)
        i, j = pair = np.array([change.argmax(), change.argmin()])  # as in the lesson: i's vote rises, and j's falls
        scene.main.lines([X[pair]], ACCENT, 1.5)
        radius = 1.4 * _radius(after.alpha[pair], 1.5 * box) + 3
        scene.main.rings(X[pair], radius, ACCENT, label="this step's pair")
        apart = (X[i] - X[j]) * [1, -1] / np.linalg.norm(X[i] - X[j])  # on the page, where y runs down
        for name, point, (right, down) in zip("ij", X[pair], np.outer((radius + 8) * [1, -1], apart), strict=True):
            scene.main.note(point, name, shift=(right, down + 4))

        half = 0.62 * box
        xlim = (box / 2 - half * SIDE_ASPECT, box / 2 + half * SIDE_ASPECT)
        side = scene.side("The dual's contours over this pair", xlim, (box / 2 - half, box / 2 + half))
        ends = {0: "0", box: "C/n"}
        side.axes("α of point i", "α of point j", ends, ends)
        u, v = np.meshgrid(np.linspace(*side.xlim, 30), np.linspace(*side.ylim, 24))
        trial = np.tile(before.signed, (*u.shape, 1))
        trial[..., i], trial[..., j] = u * y[i], v * y[j]
        heights = value(trial)
        contours: Any = contour_generator(u, v, heights)
        levels = np.quantile(heights, np.linspace(0.15, 0.99, 9) ** 0.8)
        side.fill([[(0, 0), (box, 0), (box, box), (0, box)]], INK, 0.08, label="the box")
        side.lines([piece for level in levels for piece in contours.lines(level)], width=1, opacity=0.25)
        start, end, along = before.alpha[pair], after.alpha[pair], 2 * box * np.array([1, -y[i] * y[j]])
        side.lines([[start - along, start + along]], ACCENT, 1.2, dashed=True, label="Σαy = 0")
        side.dots(start, INK, 3.5)
        side.arrow(start, end)

        clipped = np.isin(end, (0, box)).any()
        scene.caption = (
            f"The multipliers of points i = {i} and j = {j} go from ({start[0]:.2f}, {start[1]:.2f}) to ({end[0]:.2f}, "
            f"{end[1]:.2f}), along the line that keeps Σαy = 0. "
            + ("The box clips the step." if clipped else "The step ends where the dual is highest on that line.")
            + (" No pair can gain much more, so the solver stops." if k == last else "")
        )

    def draw() -> Scene:
        scene = Scene(
            "SMO: two multipliers at a time",
            f"Step through libsvm's pairs, with σ = 1 and C/n = {box:g}. A marker's area grows with its multiplier α.",
            (-2.3, 2.3),
            (-2.3, 2.3),
        )
        k, fit = step.value, fits[step.value]
        scene.main.axes("x₁", "x₂")
        if k:
            scene.main.boundary(lambda P: rbf_kernel(P, X, gamma=1.0) @ fit.signed + fit.b)
        scene.main.points(X, y, _radius(fit.alpha, 1.5 * box))
        if k:
            draw_pair(scene, k)
        else:
            scene.caption = "Every α starts at 0, which is feasible. Press Next to move the first pair."
        now, final = float(value(fit.signed)), float(value(fits[-1].signed))
        scene.numbers = {
            "step": f"{k} of {last}",
            "dual value": number(now, ".3f"),
            "still to gain": number(final - now, ".3f"),
        }
        return scene

    return Explorer(draw, controls)
