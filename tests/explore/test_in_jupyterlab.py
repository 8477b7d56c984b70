"""Every explorer in one real JupyterLab, worked with the mouse and the keyboard."""

import nbformat
import pytest
from playwright.sync_api import expect

from jupyterlab import browser_page, jupyterlab, open_notebook, run_all
from svmlab import explore

NAMES = explore.__all__


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorers")
    sources = ["from svmlab import explore", *(f"explore.{name}()" for name in NAMES)]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "explorers.ipynb")
    with browser_page() as (page, outside), jupyterlab(folder) as lab:
        open_notebook(page, lab, "explorers.ipynb")
        run_all(page)
        expect(page.locator(".svmlab-canvas > svg")).to_have_count(len(NAMES))
        yield page, outside


@pytest.fixture
def page(session):
    page, outside = session
    yield page
    assert outside == []
    assert page.locator(".jp-OutputArea-output").count() == len(NAMES)  # so no traceback and no warning


class View:
    def __init__(self, page, name):
        self.page, self.output = page, page.locator(".jp-OutputArea-output").nth(NAMES.index(name))
        self.canvas = self.output.locator(".svmlab-canvas")
        self.output.evaluate("output => output.scrollIntoView({block: 'center'})")
        self.canvas.hover()  # waits until the scrolling has stopped

    def number(self, name):
        return self.canvas.locator(f'[data-number="{name}"]')

    def at(self, x, y):
        """A pixel of the picture, on the screen."""
        box = self.canvas.bounding_box()
        return box["x"] + x * box["width"] / 760, box["y"] + y * box["width"] / 760

    def grip(self, k):
        return self.at(
            *self.canvas.locator(f'[data-grip="{k}"]').evaluate("g => [g.cx, g.cy].map(v => v.baseVal.value)")
        )

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=6)
        self.page.mouse.up()

    def press(self, name):
        self.output.get_by_role("button", name=name).click()

    def slide(self, name, key):
        self.output.locator(".widget-hslider", has_text=name).get_by_role("slider").press(key)

    def choose(self, name, option):
        self.output.get_by_label(name, exact=True).select_option(option)


def test_line(page):
    view = View(page, "line")
    view.drag(view.grip(1), view.at(240 + 120, 246 - 90))
    expect(view.number("direction of w")).to_have_text("37°")
    view.drag(view.grip(0), view.at(240, 246))
    expect(view.number("errors")).to_have_text("0")
    expect(view.output.locator(".widget-readout").first).to_have_text("37.0")


def test_perceptron(page):
    view = View(page, "perceptron")
    view.press("Next")
    expect(view.number("update")).to_contain_text("2 of")
    view.press("Reshuffle")
    expect(view.canvas).to_contain_text("where other orders ended")
    expect(view.number("errors")).to_have_text("0")


def test_band(page):
    view = View(page, "band")
    view.drag(view.grip(2), view.at(420, 200))
    expect(view.canvas).to_contain_text("does not count")
    view.press("Show the best")
    expect(view.canvas).to_contain_text("empty, and 100%")


def test_support_vectors(page):
    view = View(page, "support_vectors")
    view.press("Clear")
    expect(view.canvas).to_contain_text("There are no points")
    page.mouse.click(*view.at(145, 246))
    expect(view.canvas).to_contain_text("only one class")
    view.press("+1")
    page.mouse.click(*view.at(335, 246))
    expect(view.number("band width")).to_have_text("2.60")
    view.drag(view.grip(1), view.at(240, 246))
    expect(view.number("band width")).to_have_text("1.30")
    page.mouse.click(*view.grip(0))
    expect(view.number("points")).to_have_text("1")


def test_duality(page):
    view = View(page, "duality")
    view.slide("Step", "End")
    expect(view.canvas).to_contain_text("The gap has closed")


def test_soft_margin(page):
    view = View(page, "soft_margin")
    expect(view.number("errors")).to_have_text("1")
    view.drag(view.grip(0), view.at(400, 100))
    expect(view.number("errors")).to_have_text("0")
    view.slide("C", "Home")
    expect(view.canvas).to_contain_text("C/n = 0.0025")


def test_lift(page):
    view = View(page, "lift")
    view.drag(view.at(200, 200), view.at(260, 236))
    expect(view.output.locator(".widget-readout")).to_have_text(["0.80", "90", "30"])
    view.slide("Lift", "Home")
    expect(view.number("separable")).to_have_text("no")


def test_degree(page):
    view = View(page, "degree")
    view.slide("Degree", "ArrowRight")
    expect(view.number("features")).to_have_text("6")


def test_kernels(page):
    view = View(page, "kernels")
    view.choose("Data", "xor")
    expect(view.number("points")).to_have_text("80")
    page.mouse.click(*view.at(70, 76))
    expect(view.number("points")).to_have_text("81")
    expect(view.number("training errors")).to_have_text("0")
    view.drag(view.grip(80), view.at(310, 176))  # into the thick of the other class
    expect(view.number("training errors")).not_to_have_text("0")
    view.choose("Kernel", "polynomial")
    view.slide("Degree", "ArrowLeft")
    expect(view.canvas).to_contain_text("(u·v + 1)²")


def test_gram(page):
    view = View(page, "gram")
    expect(view.number("PSD")).to_have_text("yes")
    view.choose("Kernel", "tanh")
    expect(view.number("PSD")).to_have_text("no")


def test_smo(page):
    view = View(page, "smo")
    view.press("Back")
    expect(view.number("dual value")).to_have_text("0.000")
    view.output.locator(".widget-play button").first.click()
    expect(view.number("dual value")).not_to_have_text("0.000")
    view.output.locator(".widget-play button").first.click()


def test_no_text_is_clipped_or_runs_into_other_text(page):
    faults = page.locator(".svmlab-canvas > svg").evaluate_all(
        """pictures => pictures.flatMap(picture => {
            const frame = picture.getBoundingClientRect();
            const texts = [...picture.querySelectorAll(":scope > text, :scope > g > text")]
                .filter(text => text.textContent).map(text => [text.textContent, text.getBoundingClientRect()]);
            const meet = (a, b) => a.left < b.right - 2 && b.left < a.right - 2
                && a.top < b.bottom - 2 && b.top < a.bottom - 2;
            return texts.filter(([, a]) => a.left < frame.left || a.right > frame.right || a.bottom > frame.bottom
                || texts.some(([, b]) => a !== b && meet(a, b))).map(([words]) => words);
        })"""
    )
    assert faults == []


def test_the_picture_follows_a_dark_theme(page):
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".svmlab-canvas .paper").first).to_have_css("fill", "rgb(17, 17, 17)")
    expect(page.locator(".svmlab-canvas > svg").first).to_have_css("color", "rgba(255, 255, 255, 0.87)")
    page.emulate_media(color_scheme="light")
    page.locator("#jupyterlab-splash").wait_for(state="detached")
