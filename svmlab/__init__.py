"""The student kit of the svmlab course: checks and hints, with `data`, `plots` and `explore` beside them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from svmlab.notebook import CheckFailed, case, check, hint, progress, solution

__all__ = ["CheckFailed", "case", "check", "hint", "progress", "solution"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without NumPy.
    if name in __all__:
        return getattr(import_module("svmlab.notebook"), name)
    raise AttributeError(f"module 'svmlab' has no attribute {name!r}")
