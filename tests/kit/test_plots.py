import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot as plt

from svmlab import data, plots

pytestmark = pytest.mark.filterwarnings("error")
X, y = data.separable()


@pytest.fixture(autouse=True)
def figures_draw_and_leave_settings_alone():
    plt.switch_backend("agg")
    before = dict(matplotlib.rcParams)
    yield
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")
    assert dict(matplotlib.rcParams) == before


@pytest.fixture
def ax():
    ax = plots.panels()
    plots.points(ax, X, y)
    return ax


def limits(ax):
    return ax.get_xlim(), ax.get_ylim()


@pytest.mark.parametrize(("count", "columns", "grid"), [(2, None, (1, 2)), (6, None, (2, 3)), (4, 2, (2, 2))])
def test_panels_wrap(count, columns, grid):
    axes = plots.panels(*"abcdef"[:count], columns=columns)
    assert [ax.get_title() for ax in axes] == list("abcdef"[:count])
    assert axes[0].get_gridspec().get_geometry() == grid


def test_limits_hold_every_point_drawn(ax):
    plots.points(ax, [[9.0, -4.0]], [1.0])
    (left, right), (bottom, top) = limits(ax)
    assert left < X[:, 0].min() and right > 9 and bottom < -4 and top > X[:, 1].max()
    assert ax.get_aspect() == 1
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["y = −1", "y = +1"]


def test_alpha_sets_marker_size():
    ax = plots.panels()
    plots.points(ax, X[:3], [-1, -1, -1], alpha=[-1e-9, 1, 2])
    sizes = ax.collections[0].get_sizes()
    assert 0 < sizes[0] < sizes[1] < sizes[2]


@pytest.mark.parametrize("w", [(1.0, 2.0), (0.0, -3.0), (1e-4, 0.0)])
def test_plane_draws_its_three_levels_and_keeps_the_limits(ax, w):
    before = limits(ax)
    plots.plane(ax, w, -5, band=True)
    assert np.allclose([line.get_xydata() @ w - 5 for line in ax.lines], [[0, 0], [-1, -1], [1, 1]])
    assert limits(ax) == before


def test_boundary_follows_the_score(ax):
    def score(P):
        return 2 * ((P - 2) ** 2).sum(axis=1) - 2

    before = limits(ax)
    plots.boundary(ax, score)
    for level, curve in zip((-1, 0, 1), ax.collections[-3:], strict=True):
        assert np.allclose(score(curve.get_paths()[0].vertices), level, atol=0.01)
    assert limits(ax) == before


def test_a_boundary_without_its_band_has_no_edge_at_the_margins(ax):
    plots.boundary(ax, lambda P: 3 * (P[:, 0] - 2), band=False)
    regions, line = ax.collections[-2:]
    assert list(regions.levels[1:-1]) == list(line.levels) == [0]


def test_degenerate_input_draws_no_line(ax):
    plots.plane(ax, [0, 0], 1, band=True)
    plots.boundary(ax, lambda P: np.zeros(len(P)))
    plots.boundary(ax, lambda P: np.full(len(P), np.nan))
    plots.ring(ax, X[:0])
    plots.arrow(ax, X[0], X[0], "$w$")
    plots.heatmap(plots.panels(), np.zeros((3, 3)))
    plots.points(plots.panels(), X[:1], y[:1], alpha=[0])
    plots.points(plots.panels(), X[:0], y[:0])
    assert not ax.lines


def test_one_feature_goes_on_a_number_line():
    ax = plots.panels()
    plots.points(ax, [[-1.0], [3.0]], [-1, 1])
    plots.plane(ax, [0.5], -0.5)
    plots.ring(ax, [-1.0, 3.0])
    assert np.allclose(ax.lines[-1].get_xdata(), 1)
    assert ax.collections[-1].get_offsets().tolist() == [[-1, 0], [3, 0]]


def test_legends_cover_nothing():
    axes = plots.panels(*"abcd")
    for ax in axes:
        plots.points(ax, X, y)
        plots.plane(ax, [1, 1], -4, label="the widest band")
        plots.ring(ax, X[:3], "support vectors")
    axes[0].figure.canvas.draw()
    boxes = [ax.get_legend().get_window_extent() for ax in axes]
    others = [artist.get_window_extent() for ax in axes for artist in (ax, ax.xaxis.label)]
    assert [box.count_overlaps(boxes + others) for box in boxes] == [1] * 4


def test_heatmap_is_white_at_zero():
    ax = plots.panels()
    plots.heatmap(ax, [[4, -1], [0, 2]])
    assert np.allclose(ax.images[0].to_rgba(0), 1, atol=0.01)
    assert [text.get_text() for text in ax.texts] == ["4", "−1", "0", "2"]


def test_three_features_are_refused():
    with pytest.raises(ValueError, match="1 or 2 features"):
        plots.points(plots.panels(), np.ones((4, 3)), np.ones(4))
