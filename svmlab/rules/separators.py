"""Rules for linear classifiers and their margins, where a plane is given or any separating one will do."""

from collections.abc import Callable
from typing import Any

import numpy as np

from svmlab.checking.values import show
from svmlab.checking.wrong import Wrong, any_shape
from svmlab.rules import general, pictures

Plane = tuple[np.ndarray, np.ndarray]
EXACT = 1e-6  # relative, for results in closed form


def labels(got: np.ndarray, want: np.ndarray, X: np.ndarray, w: np.ndarray, b: float) -> None:
    """For the labels that a given plane predicts."""
    off = got != want
    if not off.any():
        return
    scores, row = _scores(X, (w, b)), int(off.argmax())
    fact = f"Row {row} has the score {show(scores[row])}, so its label is {want[row]:+.0f}, not {show(got[row])}."
    if not scores[off].any():
        kind, hint = "tie_not_positive", "Only points that lie exactly on the plane are wrong."
    elif (np.abs(got) != 1).any():
        kind, hint = "not_labels", "Every entry has to be −1 or +1."
    else:
        kind, hint = "wrong_side", "Print your scores for this case. Are they wrong, or the step from score to label?"

    def draw(ax: Any, plots: Any, result: np.ndarray) -> None:
        plots.points(ax, X, result, names=("called −1", "called +1"))
        plots.plane(ax, w, b)
        if result is got:
            plots.ring(ax, X[off], label="where it goes wrong")

    raise Wrong(kind, fact, hint, noise=EXACT, picture=_both(X, draw, got, want))


def error_count(got: np.ndarray, want: np.ndarray, X: np.ndarray, *_: Any) -> None:
    """For the number of points that a given plane labels wrongly."""
    if abs(got - want) > EXACT:
        fact = f"It returned {show(got)}, but the plane gets {show(want)} of the {len(X)} points wrong."
        hint = "Print your predicted labels above y. Each place where they differ adds exactly 1."
        raise Wrong("too_many_errors" if got > want else "errors_missed", fact, hint, noise=EXACT)


def separation(got: np.ndarray, want: np.ndarray, X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> None:
    """For whether a given plane separates strictly."""
    try:
        general.same_truth(got, want)
    except Wrong as wrong:
        agreement = y * _scores(X, (w, b))
        wrong.fact += f" The least y·f(x) is {show(agreement.min())}, at row {agreement.argmin()}."
        if wrong.kind == "false_yes":
            wrong.hint = "One failing point is enough for False. Is every row tested before True is returned?"
        raise


def update(got: Plane, want: Plane, x: np.ndarray, label: float, w: np.ndarray, b: float) -> None:
    """For the plane after the perceptron has looked at one point."""
    try:
        general.close(got, want, names=("w", "b"))
    except Wrong as wrong:
        agreement = label * _scores(x[None], (w, b))[0]
        verdict = "a mistake" if agreement <= 0 else "no mistake"
        wrong.fact = f"y·f(x) is {show(agreement)}, so the point is {verdict}. Afterwards, {wrong.fact}"
        if agreement > 0 or _agrees(np.r_[got], np.r_[w, b]):
            wrong.kind, wrong.hint = "wrong_test", "w and b change if the point is a mistake, and only then."
        else:
            wrong.kind, wrong.hint = "wrong_step", "The mistake is noticed. Compare your step with the update rule."
        raise


def strict(got: Plane, want: Plane, X: np.ndarray, y: np.ndarray) -> None:
    """For any plane that has every point strictly on its own side."""
    agreement = y * _scores(X, got)
    if agreement.min() > 0:
        return
    (w, b), row = got, int(agreement.argmin())
    fact = f"w = {show(w)} and b = {show(b)} give y·f(x) = {show(agreement[row])} at row {row}, but it must be above 0."
    if not w.any() and not b:
        kind, hint = "never_updates", "No update was made. At the start every score is 0: is that a mistake?"
    elif agreement.max() < 0:
        kind, hint = "sides_reversed", "The plane separates the classes, but calls each by the other's label."
    elif agreement.min() == 0:
        kind, hint = "point_on_the_plane", "A point that lies exactly on the plane is a mistake, whatever its label."
    else:
        kind = "not_separated"
        hint = (
            "Did it stop before a whole pass was free of mistakes? If it ran into a generous limit of passes, "
            "look at the score and the update instead: the bias has a part in both."
        )
    # The size of the step scales the whole plane. A bias that is still 0 says more than wherever w has wandered to.
    seen = w / b if b else ()
    raise Wrong(
        kind, fact, hint, seen, noise=EXACT, picture=pictures.planes(X, y, got, want, agreement <= 0, band=False)
    )


def mistake_counts(got: np.ndarray, want: np.ndarray, X: np.ndarray, y: np.ndarray) -> None:
    """For any counts whose plane separates strictly."""
    for kind, off, hint in [
        ("negative_count", got < 0, "A mistake adds 1 to its point's count, whatever the label."),
        ("fractional_count", np.abs(got - got.round()) > EXACT, "Each mistake adds exactly 1."),
    ]:
        if off.any():
            fact = f"counts[{off.argmax()}] is {show(got[off.argmax()])}, but a count is a whole number, 0 or more."
            raise Wrong(kind, fact, hint, seen=())
    mine, right = (np.einsum("i,i,ik", counts, y, _with_ones(X)) for counts in (got, want))
    try:
        strict((mine[:-1], mine[-1]), (right[:-1], right[-1]), X, y)
    except Wrong as wrong:
        wrong.fact = f"The counts {show(got)} make a plane that does not separate: {wrong.fact}"
        raise


def same_classifier(got: Plane, want: Plane, X: np.ndarray, y: np.ndarray) -> None:
    """For the plane between the means, at any positive scale."""
    if not got[0].any():
        raise Wrong("no_plane", "w is 0, which defines no plane.", seen=())
    mine, right = (np.r_[plane] / np.linalg.norm(plane[0]) for plane in (got, want))
    if np.abs(mine - right).max() <= EXACT:
        return
    if np.abs(mine + right).max() <= EXACT:
        kind, fact = "sides_reversed", "The plane is in the right place, but w points to the negative class."
        hint = ""
    elif np.abs(mine - right)[:-1].max() > EXACT:
        kind, fact = "wrong_direction", f"w is {show(got[0])}, but should be a positive multiple of {show(want[0])}."
        hint = "Print your two means. Each is a point, with an entry for each feature."
    else:
        offset = right[-1] * np.linalg.norm(got[0])
        kind, fact = "wrong_offset", f"b is {show(got[1])}, but with your w it should be {show(offset)}."
        hint = "The direction is right. With the w that you return, the midpoint has to score 0."
    raise Wrong(kind, fact, hint, mine, right, noise=EXACT, picture=pictures.planes(X, y, got, want, band=False))


def foot(got: np.ndarray, want: np.ndarray, x: np.ndarray, w: np.ndarray, b: float) -> None:
    """For the point of a plane that is nearest to x."""
    if _agrees(got, want):
        return
    score = _scores(got[None], (w, b))[0]
    if abs(score) > EXACT:
        kind, fact = "not_on_the_plane", f"f is {show(score)} at your point {show(got)}, but on the plane it is 0."
    else:
        mine, right = (show(np.linalg.norm(x - point)) for point in (got, want))
        kind, fact = "not_the_nearest", f"{show(got)} is on the plane, {mine} from x. The nearest is {right} from x."

    def draw(ax: Any, plots: Any, result: np.ndarray) -> None:
        plots.points(ax, [x], [w @ x + b], names=None)
        reach = 1.3 * max(np.abs(x - got).max(), np.abs(x - want).max())
        ax.set(xlim=(x[0] - reach, x[0] + reach), ylim=(x[1] - reach, x[1] + reach))
        plots.plane(ax, w, b, label="f = 0")
        plots.arrow(ax, x, result)

    raise Wrong(kind, fact, noise=EXACT, picture=_both(x[None], draw, got, want))


def distances(got: np.ndarray, want: np.ndarray, X: np.ndarray, w: np.ndarray, b: float) -> None:
    """For each point's signed distance from a plane."""
    off = np.abs(got - want) > EXACT * np.abs(want).max()
    if not off.any():
        return

    def draw(ax: Any, plots: Any, result: np.ndarray) -> None:
        ends = X - np.outer(result, w) / np.hypot(*w)
        plots.points(ax, X, want, names=("f < 0", "f > 0"))
        ax.update_datalim(np.r_[ends, X - np.outer(want, w) / np.hypot(*w)])
        ax.margins(0.15)
        ax.autoscale()
        ax.set_adjustable("datalim")
        plots.plane(ax, w, b, label="where each arrow should end")
        for start, end in zip(X, ends, strict=True):
            plots.arrow(ax, start, end)

    kind = "wrong_side" if (got * want)[off].min() < 0 else "wrong_length"
    raise Wrong(kind, general.difference("distances", got, want, off), noise=EXACT, picture=_both(X, draw, got, want))


def margin(got: np.ndarray, want: np.ndarray, X: np.ndarray, w: np.ndarray, b: float) -> None:
    """For the distance from a plane to the nearest point."""
    if _agrees(got, want):
        return
    scores = _scores(X, (w, b))
    fact = f"ρ is {show(got)}, but the nearest point, row {np.abs(scores).argmin()}, is {show(want)} from the plane."
    kind, hint = "negative_margin" if got < 0 else "margin_too_large" if got > want else "margin_too_small", ""
    if any(_agrees(got, length) for length in np.abs(scores) / np.linalg.norm(w)):
        kind, hint = "another_point", "This is the distance to another row. All count: on either side, or on the plane."

    def draw(ax: Any, plots: Any, result: np.ndarray) -> None:
        plots.points(ax, X, scores, names=("f < 0", "f > 0"))
        scale = abs(result) * np.hypot(*w) or 1e-9
        plots.plane(ax, w / scale, b / scale, band=True, label="the plane, with ρ each side")

    raise Wrong(kind, fact, hint, noise=EXACT, picture=_both(X, draw, got, want))


def widest(got: np.ndarray, want: np.ndarray, X: np.ndarray, y: np.ndarray, W: np.ndarray, biases: np.ndarray) -> None:
    """For the number of the candidate that separates with the largest margin."""
    if got == want:
        return
    if got not in range(len(W)):
        fact = f"It returned {show(got)}, which is not a row number from 0 to {len(W) - 1}."
        raise Wrong("not_an_index", fact, "Return the candidate's position, counted from 0.", noise=EXACT)
    mine, right = ((W[int(k)], biases[int(k)]) for k in (got, want))
    room, best = (y * _scores(X, plane) / np.hypot.reduce(np.abs(plane[0])) for plane in (mine, right))
    if room.min() <= 0:
        kind, fact = "does_not_separate", f"Candidate {show(got)} does not put row {room.argmin()} on its own side."
    else:
        kind = "not_the_widest"
        fact = f"Candidate {show(got)} has ρ = {show(room.min())}, but candidate {show(want)} has {show(best.min())}."
    hint = "For each candidate, print whether it separates and its ρ. Are those wrong, or the choice among them?"
    raise Wrong(kind, fact, hint, noise=EXACT, picture=pictures.planes(X, y, mine, right, room <= 0, band=False))


def centred(got: np.ndarray, want: np.ndarray, X: np.ndarray, y: np.ndarray, w: np.ndarray) -> None:
    """For the bias that leaves both classes the same room."""
    if _agrees(got, want):
        return
    agreement = y * _scores(X, (w, got))
    rows = (np.where(y == label, agreement, np.inf).argmin() for label in (1, -1))
    plus, minus = (f"{show(agreement[row])} (row {row})" for row in rows)
    fact = (
        f"With b = {show(got)}, the least y·f(x) is {plus} in class +1 and {minus} in class −1. They should be equal."
    )
    picture = pictures.planes(X, y, (w, got), (w, want), agreement <= 0, band=False)
    raise Wrong("off_centre" if agreement.min() > 0 else "not_separated", fact, noise=EXACT, picture=picture)


def canonical(got: Plane, want: Plane, X: np.ndarray, y: np.ndarray, *_: Any) -> None:
    """For a given plane, rescaled so that the least y·f(x) is 1."""
    mine, right = np.r_[got], np.r_[want]
    if _agrees(mine, right):
        return
    agreement, factor = y * _scores(X, got), mine @ right / (right @ right)
    if not _agrees(mine, factor * right):
        kind, hint = "plane_moved", "The plane stays put only if w and b are multiplied by one and the same number."
        fact = f"w = {show(got[0])} and b = {show(got[1])} are not the plane that was given."
    else:
        kind, hint = ("sides_reversed", "A negative factor swaps the sides.") if factor < 0 else ("not_canonical", "")
        fact = f"The least y·f(x) is {show(agreement.min())}, at row {agreement.argmin()}, but should be 1."
    raise Wrong(kind, fact, hint, noise=EXACT, picture=pictures.planes(X, y, got, want, agreement < 1 - EXACT))


def crossing(got: np.ndarray, want: np.ndarray, w: np.ndarray) -> None:
    """For the multiple of w that leads from the level −1 to the level +1."""
    if not _agrees(got, want):
        fact = (
            f"From the level f = −1, a step of λ = {show(got)} times w ends at f = {show(2 * got / want - 1)}, not +1."
        )
        raise Wrong("overshoots" if got > want else "falls_short", fact, noise=EXACT)


def width(got: np.ndarray, want: np.ndarray, w: np.ndarray) -> None:
    """For the distance between the levels ±1."""
    if not _agrees(got, want):
        fact = f"M is {show(got)}, but the levels f = −1 and f = +1 are {show(want)} apart."
        raise Wrong("width_too_large" if got > want else "width_too_small", fact, noise=EXACT)


@any_shape
def on_levels(got: np.ndarray, want: np.ndarray, X: np.ndarray, w: np.ndarray, b: float) -> None:
    """For the rows that lie on the levels ±1, as indices or as a mask."""

    def draw(ax: Any, plots: Any, rows: np.ndarray) -> None:
        plots.points(ax, X, _scores(X, (w, b)), names=("f < 0", "f > 0"))
        plots.plane(ax, w, b, band=True)
        plots.ring(ax, X[rows], label="chosen")

    try:
        general.same_rows(got, want, X)
    except Wrong as wrong:
        if wrong.kind != "not_indices":
            wrong.picture = _both(X, draw, wrong.seen == 1, want.astype(int))
        raise


def _with_ones(X: np.ndarray) -> np.ndarray:
    return np.c_[X, np.ones(len(X))]


def _scores(X: np.ndarray, plane: tuple[Any, Any]) -> np.ndarray:
    return _with_ones(X) @ np.r_[plane]


def _agrees(got: np.ndarray, want: np.ndarray) -> bool:
    return bool(np.abs(got - want).max() <= 1e-9 + EXACT * np.abs(want).max())


def _both(X: np.ndarray, draw: Callable[..., None], got: np.ndarray, want: np.ndarray) -> pictures.Picture:
    """`draw(ax, plots, result)` for each result, side by side. matplotlib is loaded only if the picture is shown."""

    def picture() -> None:
        from svmlab import plots

        for ax, result in zip(plots.panels("Your answer", "The right answer", size=3.4), (got, want), strict=True):
            draw(ax, plots, result)

    return picture if X.shape[1] == 2 else None
