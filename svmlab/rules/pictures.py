"""Pictures for failures. Each function returns something that draws later, or None if the case is not planar."""

from collections.abc import Callable
from typing import Any

import numpy as np

Picture = Callable[[], None] | None


def side_by_side(X: np.ndarray, draw: Callable[..., None], got: Any, want: Any) -> Picture:
    """Calls `draw(ax, plots, result)` for each result. matplotlib is loaded only if the picture is shown."""

    def picture() -> None:
        from svmlab import plots

        for ax, result in zip(plots.panels("Your answer", "A right answer", size=3.4), (got, want), strict=True):
            draw(ax, plots, result)

    return picture if X.shape[1] == 2 else None


def planes(X: np.ndarray, y: np.ndarray, yours: Any, right: Any, offenders: Any = (), band: bool = True) -> Picture:
    """The student's (w, b) beside a right one. `offenders` picks the rows of X to circle."""

    def draw(ax: Any, plots: Any, plane: Any) -> None:
        plots.points(ax, X, y)
        plots.plane(ax, plane[0], float(plane[1]), band=band)
        if plane is yours and len(offenders) and len(X[offenders]):
            plots.ring(ax, X[offenders], label="where it goes wrong")

    return side_by_side(X, draw, yours, right)
