"""Pictures for failures. Each function returns something that draws later, or None if the case is not planar."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Plane = tuple[Any, Any]
Score = Callable[[np.ndarray], np.ndarray]
Picture = Callable[[], None] | None


def planes(X: np.ndarray, y: np.ndarray, yours: Plane, right: Plane, offenders: Any = (), band: bool = True) -> Picture:
    """The student's (w, b) beside a right one. `offenders` picks the rows of X to circle."""

    def draw(ax: Any, plane: Plane) -> None:
        from svmlab import plots

        plots.plane(ax, plane[0], float(plane[1]), band=band)

    return _side_by_side(X, y, draw, [yours, right], offenders)


def boundaries(X: np.ndarray, y: np.ndarray, yours: Score, right: Score, offenders: Any = ()) -> Picture:
    """The same for curved boundaries, each given as a function from points to scores."""

    def draw(ax: Any, score: Score) -> None:
        from svmlab import plots

        plots.boundary(ax, score)

    return _side_by_side(X, y, draw, [yours, right], offenders)


def _side_by_side(
    X: np.ndarray, y: np.ndarray, draw: Callable[..., None], models: Sequence[Any], offenders: Any
) -> Picture:
    def picture() -> None:
        from svmlab import plots

        axes = plots.panels("Your answer", "A right answer", size=3.4)
        for ax, model in zip(axes, models, strict=True):
            plots.points(ax, X, y)
            draw(ax, model)
        if len(offenders) and len(X[offenders]):
            plots.ring(axes[0], X[offenders], label="where it goes wrong")

    return picture if X.shape[1] == 2 else None
