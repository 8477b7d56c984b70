"""The one layout that every explorer uses: a large plot, live numbers, a small plot, a key and a caption."""

import textwrap
from dataclasses import dataclass, field
from html import escape

from svmlab import palette
from svmlab.explore.svg import INK, Limits, Plot, element, text

WIDTH, HEIGHT = 760, 546
WINDOW = (-2.6, 2.6)  # holds every data set of the course, once the linear ones are moved to the origin
MAIN_BOX = (50, 56, 380, 380)
SIDE_BOX = (506, 140, 240, 170)
SIDE_ASPECT = SIDE_BOX[2] / SIDE_BOX[3]
_COLUMN = 462  # where the right-hand column starts
_CAPTION_LETTERS = 116


@dataclass
class Scene:
    """One frame. `trouble` is a sentence about what went wrong, and comes before the caption."""

    title: str
    instructions: str
    xlim: Limits = WINDOW
    ylim: Limits = WINDOW
    caption: str = ""
    trouble: str = ""
    numbers: dict[str, str] = field(default_factory=dict)
    key: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.main = Plot(MAIN_BOX, self.xlim, self.ylim, self.key)
        self._plots = [self.main]

    def side(self, title: str, xlim: Limits, ylim: Limits) -> Plot:
        """Add the small plot."""
        plot = Plot(SIDE_BOX, xlim, ylim, self.key)
        plot.frame.append(text(_COLUMN, SIDE_BOX[1] - 11, title, 12.5, font_weight=600))
        self._plots.append(plot)
        return plot

    @property
    def sentence(self) -> str:
        return f"{self.trouble} {self.caption}".strip()

    def _numbers(self) -> str:
        tiles, step = [], (WIDTH - 8 - _COLUMN) / max(len(self.numbers), 1)
        for k, (name, value) in enumerate(self.numbers.items()):
            x = _COLUMN + k * step
            tiles.append(element("rect", x=x, y=56, width=step - 6, height=50, rx=6, fill=INK, opacity=0.055))
            tiles.append(text(x + step / 2 - 3, 80, value, 18, "middle", font_weight=600, data_number=escape(name)))
            tiles.append(text(x + step / 2 - 3, 97, name, 11, "middle", opacity=0.75))
        return "".join(tiles)

    def _key(self) -> str:
        """Two entries to a row, or one if it is long. The classes come first."""
        entries, slot = [], 0
        for label in sorted(self.key, key=lambda label: (not label.startswith("y = "), len(label) > 20)):
            slots = 2 if len(label) > 20 else 1
            slot += slot % slots
            place = f"translate({_COLUMN + 9 + 144 * (slot % 2)} {366 + 20 * (slot // 2)})"
            entries.append(element("g", self.key[label] + text(15, 4, label), transform=place))
            slot += slots
        return "".join(entries)

    def _caption(self) -> str:
        rows = textwrap.wrap(self.sentence, _CAPTION_LETTERS, max_lines=3, placeholder=" …")
        colour, opacity = (palette.ACCENT, 0.13) if self.trouble else (INK, 0.055)
        card = element("rect", x=8, y=478, width=WIDTH - 22, height=62, rx=6, fill=colour, opacity=opacity)
        return card + "".join(text(20, 522 - 8.5 * len(rows) + 17 * k, row, 13) for k, row in enumerate(rows))

    def svg(self) -> str:
        """The whole picture: what the notebook shows live, and the still picture too."""
        parts = [
            element("rect", class_="paper", width=WIDTH, height=HEIGHT, rx=6, fill="#fff"),
            text(8, 22, self.title, 16, font_weight=600),
            text(8, 41, self.instructions, 12.5, opacity=0.75),
            *(plot.svg() for plot in self._plots),
            self._numbers(),
            self._key(),
            self._caption(),
        ]
        return element(
            "svg",
            "".join(parts),
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {WIDTH} {HEIGHT}",
            width=WIDTH,
            height=HEIGHT,
            color=palette.INK,
            font_family="Helvetica, Arial, sans-serif",
            stroke_linejoin="round",
            role="img",
            aria_label=escape(f"{self.title}. {self.sentence}"),
        )
