"""What the plots share. Colour is never the only cue: every mark is named beside it, or has a shape."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from panels import AXIS, GREY, SIDE, WIDTH, fitted
from results import Timing

# Okabe and Ito's palette, then Tol's muted one: both are made for colour-blind readers.
OWN_COLOURS = ("#0072B2", "#009E73", "#56B4E9", "#332288", "#44AA99", "#999933", "#117733", "#888888")
PEER_COLOURS = ("#D55E00", "#E69F00", "#CC79A7", "#882255")
WINNER, YOURS, OTHER = OWN_COLOURS[:3]
PEER = PEER_COLOURS[1]
FAINT = "#DDDDDD"
MARKERS = "osD^vP<X>"
LEGEND_LINE = 0.15  # In inches.


def colour_of(row: Timing, winner: Timing | None) -> str:
    return WINNER if row is winner else {"peer": PEER, "user": YOURS}.get(row.role, OTHER)


def name_of(row: Timing) -> str:
    """With what a reader must know before comparing its time, and a peer's library and version."""
    name = f"auto: {row.chosen}" if row.variant == "auto" and row.chosen else row.variant
    owner = "yours" if row.is_yours else row.library
    return fitted(name, row.label.removeprefix(row.variant) + (f", {owner}" if owner else ""))


def as_lines(axes: Axes, count: float) -> None:
    """Line `n` lies between `n` and `n + 1`, from the top."""
    axes.set(ylim=(count, 0), yticks=[])
    axes.spines["left"].set_visible(False)


def write(axes: Axes, y: float, text: str, x: float = 0, **style: object) -> None:
    """`x` is a share of the width."""
    axes.text(x, y, text, None, transform=axes.get_yaxis_transform(), va="center", **style)


def log_axis(axes: Axes, which: str, values: Sequence[float], unit: str = "", margin: float = 1.3) -> None:
    least, most = min(values) / margin, max(values) * margin
    axes.set(**{f"{which}scale": "log", f"{which}lim": (least, most)})
    axis = axes.xaxis if which == "x" else axes.yaxis
    steps = (1,) if most / least > 300 else (1, 3) if most / least > 30 else (1, 2, 5)
    axis.set_major_locator(LogLocator(subs=steps, numticks=7))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter("{x:,.7g}" + unit)


def rule(axes: Axes, x: float) -> None:
    axes.axvline(x, color=GREY, linestyle="--", linewidth=0.8, zorder=0.5)


def legend_below(axes: Axes, entries: Sequence[Artist], columns: int = 1) -> None:
    """From the panel's edge, where long names have the most room."""
    width, height = axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi
    axes.figure.legend(
        entries,
        [str(entry.get_label()) for entry in entries],
        loc="upper left",
        bbox_to_anchor=(1 - (WIDTH - 2 * SIDE) / width, -AXIS / height),
        bbox_transform=axes.transAxes,
        ncols=columns,
        fontsize=7,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        labelspacing=0.4,
        columnspacing=1,
    )
