"""How the kit's words look in a notebook, and in a terminal."""

import sys
from collections.abc import Callable
from contextlib import suppress
from html import escape

from svmlab.checking.watch import silenced

_ANSI = {"✗": "\x1b[1;31m", "○": "\x1b[1;34m"}

# JupyterLab paints every exception red. An exercise that is merely waiting its turn should not look like one.
_CALM = (
    "<style>.jp-OutputArea:has(.svmlab-calm) .jp-RenderedText[data-mime-type]"
    "{background: rgba(0, 114, 178, .08) !important}</style><span class='svmlab-calm'></span>"
)


class Notice(Exception):
    """An exception that IPython shows as its message alone, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        headline, *rest = str(self).splitlines()
        return [_ANSI.get(headline[0], "\x1b[1m") + headline + "\x1b[0m", *rest]


def show_calmly() -> None:
    """Tints the exception that follows in this cell."""
    if _in_kernel():
        _display({"text/html": _CALM, "text/plain": ""})


def show_verdict(message: str) -> None:
    style = "white-space: pre-wrap; padding: .4em .8em; border-left: 4px solid #009e73; background: rgba(0,158,115,.1)"
    _display({"text/html": f'<div style="{style}">{escape(message)}</div>', "text/plain": message})


def show_markdown(text: str) -> None:
    _display({"text/markdown": text, "text/plain": text})


def show_picture(draw: Callable[[], None]) -> None:
    if not _in_kernel():
        return
    import matplotlib.pyplot as plt
    from IPython.core.pylabtools import print_figure

    # The picture only illustrates the verdict, which must arrive even if absurd numbers cannot be drawn.
    with suppress(Exception):
        with silenced():
            draw()
            png = print_figure(plt.gcf(), "png", base64=True)
        _display({"image/png": png, "text/plain": "Your answer beside the right one"})


def _in_kernel() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _display(bundle: dict[str, str]) -> None:
    if _in_kernel():
        from IPython.display import display

        display(bundle, raw=True)
    else:
        # A Windows console may not know ✓ or α.
        encoding = sys.stdout.encoding or "utf-8"
        print(bundle["text/plain"].encode(encoding, errors="replace").decode(encoding))
