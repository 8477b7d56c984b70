"""Rules that know no subject."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from svmlab.checking.values import show
from svmlab.checking.wrong import UNEXPLAINED, Wrong, any_shape


def close(got: Any, want: Any, *_: Any, rtol: float = 1e-7, atol: float = 1e-9, names: Sequence[str] = ()) -> None:
    """For a result with one right value. `rtol` is relative to each part's largest entry."""
    if not isinstance(got, tuple):
        got, want = (got,), (want,)
    for mine, right, name in zip(got, want, names, strict=True):
        off = np.abs(mine - right) > atol + rtol * np.abs(right).max(initial=0)
        if off.any():
            raise Wrong(UNEXPLAINED, difference(name, mine, right, off), noise=max(1e-6, rtol))


def difference(name: str, got: np.ndarray, want: np.ndarray, off: np.ndarray) -> str:
    """A sentence about the first entry that is off."""
    place = tuple(np.argwhere(off)[0]) if got.ndim else ()
    mine, right = show(got[place]), show(want[place])
    if mine == right:
        mine, right = f"{got[place]:.12g}", f"{want[place]:.12g}"
    if not place:
        return f"{name} is {mine}, but should be {right}."
    count = f" ({off.sum()} of {off.size} entries are wrong)" if off.sum() > 1 else ""
    return f"{name}[{', '.join(map(str, place))}] is {mine}, but should be {right}{count}."


def same_truth(got: np.ndarray, want: np.ndarray, *_: Any) -> None:
    """For True or False."""
    if got not in (0, 1):
        raise Wrong("not_a_truth_value", f"It returned {show(got)}, but should return True or False.")
    if got != want:
        kind = "false_yes" if got else "false_no"
        raise Wrong(kind, f"It returned {bool(got)}, but the answer is {bool(want)}.")


@any_shape
def same_rows(got: np.ndarray, want: np.ndarray, first: np.ndarray, *_: Any) -> None:
    """For a choice among the rows of the first input, as indices in any order or as a mask."""
    mine, right = (_chosen(rows, len(first)) for rows in (got, want))
    if (mine != right).any():
        row = int(np.argmax(mine != right))
        kind, fact = (
            ("extra_row", "is in your answer, but should not be") if mine[row] else ("missing_row", "is missing")
        )
        raise Wrong(kind, f"Row {row} {fact}. The right rows are {np.flatnonzero(right).tolist()}.", seen=mine * 1.0)


def _chosen(rows: np.ndarray, n: int) -> np.ndarray:
    rows = rows.ravel()
    # With three rows or more, n distinct indices cannot all be 0 or 1.
    if len(rows) == n > 2 and np.isin(rows, (0, 1)).all():
        return rows == 1
    if not np.isin(rows, np.arange(n)).all():
        stray = show(rows[~np.isin(rows, np.arange(n))][0])
        raise Wrong("not_indices", f"It returned {stray}, which is not a row number from 0 to {n - 1}.", seen=())
    return np.isin(np.arange(n), rows)
