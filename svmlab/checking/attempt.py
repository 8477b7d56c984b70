"""Running an answer on a task's inputs. This is the only part of a check that runs beside the student's code."""

import linecache
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NoReturn

from svmlab.checking.values import decode, encode
from svmlab.checking.watch import TooSlow, cpu_limit, silenced


def attempt(answer: Any, task: dict[str, Any], seconds: float | None = None) -> dict[str, Any]:
    """What the answer returned, printed or raised on each case, as JSON data. `seconds` is CPU time for them all."""
    driver = decode(task["driver"])
    run = (lambda *inputs: driver(answer, *inputs)) if driver else answer
    outcomes: list[dict[str, Any]] = []
    ignored: list[int] = []
    libraries: set[str] = set()
    with silenced() as take_printed:
        try:
            with cpu_limit(seconds):
                with _noting_calls_into(task["without"], libraries):
                    for inputs in task["inputs"]:
                        outcomes.append(_outcome(answer, run, decode(inputs)) | {"printed": take_printed()})
                ignored = [index for index in task["needs"] if _ignores(answer, run, index, task["inputs"], outcomes)]
        except (TooSlow, KeyboardInterrupt) as stop:
            unfinished = len(task["inputs"]) - len(outcomes)
            outcomes += [{"error": _describe(stop, answer), "printed": take_printed()}] * unfinished
    return {"outcomes": outcomes, "ignored": ignored, "libraries": sorted(libraries)}


def _outcome(answer: Any, run: Callable[..., Any], inputs: list[Any]) -> dict[str, Any]:
    try:
        return {"value": encode(run(*inputs))}
    except (Exception, SystemExit) as error:
        return {"error": _describe(error, answer)}


def _describe(error: BaseException, answer: Any) -> dict[str, str]:
    """The error, with the last line of the student's own on the way to it."""
    own_modules = ("__main__", getattr(answer, "__module__", None))
    where = line = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") in own_modules:
            number = number or frame.f_code.co_firstlineno  # a loop's jump back belongs to no line
            where = f"{frame.f_code.co_name}, line {number}"
            line = linecache.getline(frame.f_code.co_filename, number).strip()
    return {"type": type(error).__name__, "text": str(error).strip()[:300], "where": where, "line": line[:200]}


class _Untouchable:
    """Replaces an argument, and fails on any use. Made-up numbers could send a right answer into an endless loop."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("the argument is used")

    __eq__ = __ne__ = __bool__ = __array__ = _refuse


def _ignores(answer: Any, run: Callable[..., Any], index: int, cases: list[Any], outcomes: list[Any]) -> bool:
    for encoded, outcome in zip(cases, outcomes, strict=True):
        inputs = decode(encoded)
        inputs[index] = _Untouchable()
        if "value" not in outcome or _outcome(answer, run, inputs) != {"value": outcome["value"]}:
            return False
    return True


@contextmanager
def _noting_calls_into(modules: list[str], called: set[str]) -> Iterator[None]:
    if not modules:
        yield
        return
    prefixes = tuple(f"{module}." for module in modules)

    def on_call(frame: FrameType, _event: str, _argument: Any) -> None:
        name = f"{frame.f_globals.get('__name__')}."
        if name.startswith(prefixes) and not _is_indirect(frame):
            called.update(module for module in modules if name.startswith(f"{module}."))

    debugger = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(debugger)


def _is_indirect(frame: FrameType | None) -> bool:
    """Importing a library runs some of it, and the pieces that the course supplies call one. Neither is a use."""
    while frame is not None and frame.f_code is not attempt.__code__:
        if frame.f_code.co_name == "<module>" or frame.f_globals.get("__name__") == "svmlab.supplied":
            return True
        frame = frame.f_back
    return False
