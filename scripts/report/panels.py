"""Lays plots out. A panel is as wide as a phone: the page shows each alone, and a file holds several."""

import io
import math
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# In inches. Fixed margins draw several times faster than a layout engine.
WIDTH = 3.7
SIDE = 0.14
TOP = 0.46
AXIS = 0.45
MOST_COLUMNS = 3
MOST_LETTERS = 58
GREY = "#595959"
NO_DATES: dict[str, dict[str, None]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}

mpl.rcParams.update(
    {
        "font.size": 8,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "svg.hashsalt": "pixelproof",
        "svg.fonttype": "none",
        "text.parse_math": False,  # A dollar sign in a user's name is a dollar sign.
    }
)


@dataclass(frozen=True)
class Panel:
    title: str
    subtitle: str
    description: str  # For a reader who cannot see it.
    axes_height: float
    draw: Callable[[Axes], None]
    left: float = SIDE
    below: float = AXIS

    @property
    def height(self) -> float:
        return TOP + self.axes_height + self.below


def fitted(name: str, suffix: str = "", most: int = MOST_LETTERS) -> str:
    """Shortens the name, so that the suffix always shows. A control character would break the SVG."""
    room = max(most - len(suffix), 12)
    if len(name) > room:
        name = name[: room // 2] + "\N{HORIZONTAL ELLIPSIS}" + name[room // 2 + 1 - room :]
    return "".join(
        letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in name + suffix
    )


def sheet(panels: list[Panel]) -> Figure:
    """The panels run down columns of about one length."""
    filled = [0.0] * min(math.ceil(math.sqrt(len(panels))), MOST_COLUMNS)
    length = sum(panel.height for panel in panels) / len(filled)
    corners = []
    for panel in panels:
        column = int((sum(filled) + panel.height / 2) / length)
        corners.append((column * WIDTH, filled[column]))
        filled[column] += panel.height
    width, height = len(filled) * WIDTH, max(filled)
    figure = Figure(figsize=(width, height))
    for panel, (x, y) in zip(panels, corners, strict=True):
        start, top = (x + SIDE) / width, height - y
        figure.text(start, (top - 0.2) / height, fitted(panel.title, most=42), size=9.5, weight="bold")
        figure.text(start, (top - 0.36) / height, fitted(panel.subtitle), size=7.5, color=GREY)
        box = (
            (x + panel.left) / width,
            (top - TOP - panel.axes_height) / height,
            (WIDTH - panel.left - SIDE) / width,
            panel.axes_height / height,
        )
        panel.draw(figure.add_axes(box))
    return figure


def encoded(figure: Figure, kind: str) -> bytes:
    contents = io.BytesIO()
    figure.savefig(contents, format=kind, dpi=130, metadata=NO_DATES[kind])
    return contents.getvalue()
