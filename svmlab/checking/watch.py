"""Keeping an answer quiet and finite while it runs."""

import ctypes
import io
import logging
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout

import numpy as np

PRINTED_CHARACTERS = 600


class TooSlow(BaseException):
    """Not an Exception, so that an answer's own `except Exception` does not swallow it."""


class _Tail(io.TextIOBase):
    """Keeps the end of what is written to it."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-PRINTED_CHARACTERS:]
        return len(text)

    def take(self) -> str:
        text, self.text = self.text, ""
        return text


@contextmanager
def silenced() -> Iterator[Callable[[], str]]:
    """Lets no print, warning or figure out: nbgrader gives 0 for anything on stderr. Yields a reader of prints."""
    tail = _Tail()
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(tail))
        stack.enter_context(redirect_stderr(tail))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate(all="ignore"))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        if "IPython" in sys.modules:
            from IPython.utils.capture import capture_output

            stack.enter_context(capture_output(stdout=False, stderr=False))
        stack.callback(_close_figures_but, _open_figures())
        yield tail.take


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _close_figures_but(kept: set[int]) -> None:
    for number in _open_figures() - kept:
        sys.modules["matplotlib.pyplot"].close(number)


@contextmanager
def cpu_limit(seconds: float | None) -> Iterator[None]:
    """Raises TooSlow in this thread once the time is spent. CPU time, so that a busy machine changes nothing."""
    if seconds is None:
        yield
        return
    thread, finished, start = ctypes.c_ulong(threading.get_ident()), threading.Event(), time.monotonic()
    deadline = time.process_time() + seconds

    def watch() -> None:
        while not finished.wait(0.05):
            # The clock counts too, because idle BLAS threads spin and so run up CPU time.
            if time.process_time() > deadline and time.monotonic() > start + seconds:
                # Unlike an alarm signal, this works on Windows and outside the main thread.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(TooSlow))
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
