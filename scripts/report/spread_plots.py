"""Plots with a mark for each workload, which show how leads and shares spread."""

from statistics import median

from matplotlib.axes import Axes

import marks
from panels import AXIS, Panel, fitted
from results import Sweep
from speed import LEVEL, Speed
from summary import DeviceSummary, grouped
from wording import listed, percent, times

LINE = 0.36  # In inches: a name, and the marks below it.
GOLDEN = 0.618  # Its multiples spread evenly, which keeps marks apart.
LIMITS = {"memory": (marks.WINNER, "o"), "arithmetic": (marks.YOURS, "^"), "launch": ("#888888", "s")}


def height_of(line: int, index: int) -> float:
    return line + 0.7 + 0.26 * ((index * GOLDEN + 0.5) % 1 - 0.5)


def name_line(axes: Axes, line: int, name: str, middle: float, figure: str) -> None:
    """The name and the median above, and a stroke at the median."""
    backing = {"color": "white", "pad": 0}  # The dashed rule passes behind.
    marks.write(axes, line + 0.26, fitted(name, most=50), size=7.5, bbox=backing)
    marks.write(axes, line + 0.26, figure, 1, size=7.5, ha="right", weight="bold", bbox=backing)
    axes.axhline(line + 0.7, color=marks.FAINT, linewidth=0.6, zorder=0)
    axes.vlines(middle, line + 0.47, line + 0.93, color="black", linewidth=1.2, zorder=4)


def strips(title: str, device: str, lines: dict[str, list[float]], *, are_leads: bool) -> Panel:
    text = times if are_leads else percent
    scale = 1 if are_leads else 100

    def draw(axes: Axes) -> None:
        for line, (name, values) in enumerate(lines.items()):
            name_line(axes, line, name, scale * median(values), text(median(values)))
            heights = [height_of(line, index) for index in range(len(values))]
            colours = [
                marks.PEER_COLOURS[0] if are_leads and each < 1 / LEVEL else marks.WINNER for each in values
            ]
            axes.scatter([scale * each for each in values], heights, 18, colours, alpha=0.75, linewidths=0)
        marks.as_lines(axes, len(lines))
        marks.rule(axes, scale)
        every = [1, *(value for values in lines.values() for value in values)]
        if are_leads:
            marks.log_axis(axes, "x", every, "\N{MULTIPLICATION SIGN}", 1.8)
            axes.set_xlabel("the peer's time over ours")
        else:
            axes.set(xlim=(0, 105 * max(every)), xlabel="share of a copy's speed (%)")

    told = "; ".join(f"{name} {text(median(values))}" for name, values in lines.items())
    return Panel(title, device, f"{title}, as medians: {told}", LINE * len(lines), draw)


def leads_and_shares(device: DeviceSummary) -> list[Panel]:
    speeds = {op: Speed(contests) for op, contests in device.by_operator.items()}
    leads = {f"{op}, over {listed(each.rivals, 2)}": each.leads for op, each in speeds.items() if each.leads}
    shares = {op: each.shares for op, each in speeds.items() if each.shares}
    kinds = (
        ("Lead over the best held peer", leads, True),
        ("Share of a copy", shares, False),
        ("Lead over each library", Speed(device.contests).leads_by_library, True),
    )
    return [
        strips(title, device.name, lines, are_leads=are_leads) for title, lines, are_leads in kinds if lines
    ]


def drawn_shares(sweep: Sweep, device: str) -> Panel:
    """A mark for each drawn workload, over the quartiles of its operator."""
    height = LINE * len(sweep.spreads)
    by_operator = grouped(sweep.workloads, lambda drawn: drawn.op)
    placed = [
        (drawn, height_of(line, index))
        for line, op in enumerate(sweep.spreads)
        for index, drawn in enumerate(by_operator.get(op, []))
    ]

    def draw(axes: Axes) -> None:
        for line, (name, spread) in enumerate(sweep.spreads.items()):
            low, high = 100 * spread.lower_quartile, 100 * spread.upper_quartile
            axes.barh(line + 0.7, high - low, 0.46, low, color=marks.FAINT)
            name_line(axes, line, f"{name} ({spread.median:.0%})", 100 * spread.median, "")

        def scatter(label: str, chosen: list[bool], marker: str, edge: str, fill: str, size: float) -> None:
            points = [pair for pair, is_chosen in zip(placed, chosen, strict=True) if is_chosen]
            shares, heights = [100 * drawn.share for drawn, _ in points], [y for _, y in points]
            axes.plot(shares, heights, marker, color=edge, mfc=fill, ms=size, label=label)

        first = len(axes.get_lines())
        for limit, (colour, marker) in LIMITS.items():
            scatter(
                f"limit: {limit}", [drawn.limit == limit for drawn, _ in placed], marker, colour, colour, 3
            )
        behind = [bool(drawn.behind) for drawn, _ in placed]
        scatter("behind a variant or a peer", behind, "o", marks.PEER_COLOURS[0], "none", 7)
        marks.legend_below(axes, axes.get_lines()[first:], columns=2)
        marks.as_lines(axes, len(sweep.spreads))
        marks.rule(axes, 100)
        marks.log_axis(axes, "x", [100, *(100 * drawn.share for drawn in sweep.workloads)], "%")
        axes.set_xlabel("auto's share of a copy's speed")

    told = "; ".join(f"{name} {percent(spread.median)}" for name, spread in sweep.spreads.items())
    return Panel(
        f"Sweep {sweep.seed}",
        device,
        f"The share of a copy that auto has, as medians: {told}",
        height,
        draw,
        below=AXIS + 2.3 * marks.LEGEND_LINE,
    )
