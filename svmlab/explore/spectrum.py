"""Lesson 08: a Gram matrix and its eigenvalues."""

import ipywidgets as widgets
import numpy as np

from svmlab.explore.fitting import count
from svmlab.explore.playground import library_kernel
from svmlab.explore.scene import Scene
from svmlab.explore.svg import INK, element, number
from svmlab.explore.widget import Explorer, log_slider, show_only_for, slider
from svmlab.palette import ACCENT, NEGATIVE, POSITIVE

_DECADES = 10  # an eigenvalue this many powers of ten below the largest is rounding, and counts as 0
_SPECTRUM_TICKS = {10.0: "1", 5.0: "10⁻⁵", 0.0: "0", -5.0: "−10⁻⁵", -10.0: "−1"}


def _draw_matrix(scene: Scene, K: np.ndarray) -> None:
    size, largest = scene.main.box[2] / len(K), np.abs(K).max()
    corners = scene.main.pixels(np.indices(K.shape).reshape(2, -1).T[:, ::-1] * [1, -1] + [0.5, -0.5])
    scene.main.marks.extend(
        f'<path d="M{u + 0.4:.1f} {v + 0.4:.1f}h{size - 0.8:.1f}v{size - 0.8:.1f}h{0.8 - size:.1f}z" '
        f'fill="{POSITIVE if entry > 0 else NEGATIVE}" fill-opacity="{abs(entry) / largest:.2f}"/>'
        for (u, v), entry in zip(corners.tolist(), K.ravel().tolist(), strict=True)
    )
    if len(K) <= 7:
        for (i, j), entry in np.ndenumerate(K):
            scene.main.note([j + 1, -i - 1], number(entry, ".2f" if largest < 100 else ".0f"))
    for entry in (K.max(), K.max() / 2, 0, K.min()) if K.min() < 0 else (K.max(), K.max() / 2, 0):
        colour = POSITIVE if entry > 0 else NEGATIVE
        look = {"fill": colour, "fill_opacity": abs(entry) / largest, "stroke": INK, "stroke_opacity": 0.25}
        scene.key[f"entry of {number(entry, '.3g' if largest < 100 else '.0f')}"] = element(
            "path", "", d="M-6 -6h12v12h-12z", **look
        )


def gram() -> Explorer:
    """The Gram matrix of points on a line, and its eigenvalues, as k changes. One of the four is no kernel."""
    name = widgets.Dropdown(
        options=["linear", "polynomial", "Gaussian", "tanh"], value="Gaussian", description="Kernel"
    )
    points = widgets.IntSlider(16, min=2, max=24, description="Points")
    sigma, c = log_slider("σ", 1, 0.1, 10), slider("c", 1, -2, 2, 0.1, ".1f")
    degree = widgets.IntSlider(3, min=1, max=6, description="Degree")
    show_only_for(name, {"Gaussian": sigma, "polynomial": degree, "tanh": c})

    def draw() -> Scene:
        n = points.value
        kernel, formula = library_kernel(name.value, sigma.value, degree.value, c.value)
        X = np.linspace(-2, 2, n)[:, None]
        K = kernel(X, X)
        scene = Scene(
            "A Gram matrix and its spectrum",
            f"Entry (i, j) is k(xᵢ, xⱼ), for {n} points evenly spaced from −2 to 2. Can an eigenvalue be negative?",
            (0.5, n + 0.5),
            (-n - 0.5, -0.5),
        )
        ticks: dict[float, str] = {k: str(k) for k in range(1, n + 1, -(-n // 12))}
        scene.main.axes("column j", "row i", ticks, {-k: words for k, words in ticks.items()}, grid=False)
        _draw_matrix(scene, K)

        eigenvalues = np.linalg.eigvalsh(K)[::-1]
        relative = np.abs(eigenvalues) / np.abs(eigenvalues).max()
        heights = np.sign(eigenvalues) * (_DECADES + np.log10(relative.clip(10.0**-_DECADES)))
        negative, rank = int((heights < 0).sum()), int((heights != 0).sum())
        side = scene.side("Eigenvalues over the largest in size (log scale)", (0.3, n + 0.7), (-11.5, 11.5))
        side.axes("eigenvalues, highest first", "", {}, _SPECTRUM_TICKS)
        side.lines([[(0, 0), (n + 1, 0)]], width=1, opacity=0.4)
        tops = np.column_stack([np.arange(1, n + 1), heights])
        for chosen, colour, label in ((heights >= 0, INK, "eigenvalue ≥ 0"), (heights < 0, ACCENT, "eigenvalue < 0")):
            side.lines([[top * [1, 0], top] for top in tops[chosen]], colour, 1.5, opacity=0.55)
            side.dots(tops[chosen], colour, 3.8, label)

        least = number(eigenvalues[-1], ".2g") if heights[-1] else "0"
        scene.numbers = {"least eigenvalue": least, "rank": f"{rank} of {n}", "PSD": "no" if negative else "yes"}
        scene.caption = f"k(u, v) = {formula}. "
        if negative:
            scene.caption += (
                f"This matrix has {count(negative, 'negative eigenvalue')}. One is enough: k is not a kernel."
            )
        else:
            scene.caption += (
                "No eigenvalue is negative beyond rounding (10⁻¹⁰ of the largest). "
                "These points fail to refute k, which does not prove that it is a kernel."
            )
        return scene

    return Explorer(draw, [name, points, sigma, degree, c])
