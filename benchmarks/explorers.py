"""How long an explorer takes to answer a slider, beside `interact` drawing a new matplotlib figure of the same scene.

    python benchmarks/explorers.py [--updates N]

Both run in one real kernel, turn and turn about. An update is timed from setting the slider until the new picture has
been sent; the browser's painting is left out of both. The peer fits the same model to data of the same size and scores
the same grid, but draws only the large plot, without the explorer's small plot, numbers, key or caption.
Exits with status 1 unless every explorer is at least 3 times faster.
"""

import argparse
import ast
import inspect
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import ipywidgets as widgets
import numpy as np
from jupyter_client.manager import run_kernel
from matplotlib import pyplot as plt
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from svmlab import data, explore

TARGET = 3
U, V = np.meshgrid(np.linspace(-2.6, 2.6, 72), np.linspace(-2.6, 2.6, 72))


def draw_svm(X: np.ndarray, y: np.ndarray, model: SVC) -> None:
    f = model.decision_function(np.column_stack([U.ravel(), V.ravel()])).reshape(U.shape)
    _, ax = plt.subplots(figsize=(5, 5))
    ax.contourf(
        U, V, f, levels=np.linspace(-1, 1, 9) if model.kernel == "rbf" else [-1, 0, 1], extend="both", alpha=0.2
    )
    ax.contour(U, V, f, levels=[-1, 0, 1], colors="black", linestyles=["--", "-", "--"])
    ax.scatter(*X[y < 0].T, marker="o")
    ax.scatter(*X[y > 0].T, marker="^")
    ax.scatter(*X[model.support_].T, s=150, facecolors="none", edgecolors="black")
    ax.set(xlabel="x₁", ylabel="x₂", aspect="equal")


def playground(sigma: float) -> None:
    X, y = data.moons()
    draw_svm(X, y, SVC(C=10, gamma=sigma**-2).fit(X, y))


def soft_margin(C: float) -> None:
    X, y = data.separable()
    draw_svm(X - 2, y, SVC(kernel="linear", C=C / len(y)).fit(X - 2, y))


def smo(step: float) -> None:
    X, y = data.moons(30, seed=2)
    draw_svm(X, y, SVC(C=2, gamma=1, max_iter=int(step)).fit(X, y))


def gram(sigma: float) -> None:
    _, ax = plt.subplots(figsize=(5, 5))
    ax.imshow(rbf_kernel(np.linspace(-2, 2, 16)[:, None], gamma=sigma**-2))
    ax.set(xlabel="column j", ylabel="row i")


# The explorer, its slider, the range to sweep, and the peer.
SCENES: list[tuple[str, str, tuple[float, float], Callable[[float], None]]] = [
    ("kernels", "σ", (0.3, 3), playground),
    ("smo", "Step", (2, 20), smo),
    ("soft_margin", "C", (1, 1000), soft_margin),
    ("gram", "σ", (0.3, 3), gram),
]


def measure(updates: int) -> list[tuple[str, float, float]]:
    """Runs inside the kernel. Returns each explorer's median seconds, and its peer's."""
    rows = []
    for name, control, (low, high), peer in SCENES:
        ours, theirs = getattr(explore, name)().controls[control], widgets.FloatSlider(min=low, max=high)
        widgets.interact(peer, **dict.fromkeys(inspect.signature(peer).parameters, theirs))
        seconds: dict[widgets.Widget, list[float]] = {ours: [], theirs: []}
        for k in range(updates + 1):
            fraction = (0.1 + 0.618 * k) % 1  # far from the last value, so that a slider of whole steps moves too
            for slider, times in seconds.items():
                start = time.perf_counter()
                slider.value = type(slider.value)(low + fraction * (high - low))
                times.append(time.perf_counter() - start)
        rows.append((name, statistics.median(seconds[ours][1:]), statistics.median(seconds[theirs][1:])))
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--updates", type=int, default=30)
    updates = parser.parse_args().updates
    code = f"""
import runpy, threadpoolctl, warnings
warnings.simplefilter("ignore")
benchmark = runpy.run_path({str(Path(__file__).resolve())!r})
with threadpoolctl.threadpool_limits(1):
    rows = benchmark["measure"]({updates})
"""
    figures = []

    def count_figures(message: dict) -> None:
        if "image/png" in message["content"].get("data", {}):
            figures.append(message["msg_id"])

    with run_kernel(stderr=subprocess.DEVNULL) as client:
        reply = client.execute_interactive(code, user_expressions={"rows": "rows"}, output_hook=count_figures)[
            "content"
        ]
    if reply["status"] != "ok":
        sys.exit("\n".join(reply["traceback"]))
    if len(figures) < len(SCENES) * updates:
        sys.exit(f"interact drew only {len(figures)} figures, so its times mean nothing.")
    rows = ast.literal_eval(reply["user_expressions"]["rows"]["data"]["text/plain"])
    print("| Explorer | Update, ms | `interact` and matplotlib, ms | Times faster |\n|---|--:|--:|--:|")
    for name, ours, theirs in rows:
        print(f"| `{name}` | {1000 * ours:.1f} | {1000 * theirs:.1f} | {theirs / ours:.1f} |")
    return int(any(theirs < TARGET * ours for _, ours, theirs in rows))


if __name__ == "__main__":
    sys.exit(main())
