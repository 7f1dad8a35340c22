"""Plots of the rows of a workload: their speed, their error, and how their time grows with a parameter."""

import itertools
import math
from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

import marks
from panels import AXIS, GREY, Panel, fitted
from results import JUDGED, NOT_JUDGED, Timing
from summary import Contest, grouped, library_of, time_of
from wording import micros, percent

LINE = 0.3  # In inches: a name, and a bar below it.
ROOM_FOR_LABELS = 1.28


def shown(contest: Contest) -> list[Timing]:
    """`auto` repeats another row, unless it ran alone."""
    rows = [row for row in contest.contestants if row.microseconds]
    return [
        row for row in rows if row.variant != "auto" or all(other.variant != row.chosen for other in rows)
    ]


def share_axis(axes: Axes, most: float, label: str) -> None:
    axes.set(xlim=(0, most * ROOM_FOR_LABELS), xlabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def draw_bar(axes: Axes, y: float, row: Timing, share: float, colour: str, label: str) -> None:
    """Its name is above it."""
    marks.write(axes, y + 0.3, marks.name_of(row), size=7.5)
    axes.barh(y + 0.72, share, 0.34, color=colour, edgecolor="white", linewidth=0, hatch="////" * row.wrong)
    axes.annotate(
        label, (share, y + 0.74), (3, 0), textcoords="offset points", va="center", size=7, color=GREY
    )


def winners(op: str, contests: list[Contest]) -> Panel:
    """Each workload's fastest exact variant, beside the fastest peer that was held."""
    pairs = [
        (contest, [row for row in (contest.winner, contest.best_peer) if row and contest.share(row)])
        for contest in contests
    ]
    heading = 0.75
    count = sum(heading + len(rows) for _, rows in pairs) + 0.1

    def draw(axes: Axes) -> None:
        y = 0.0
        for contest, rows in pairs:
            lead = contest.lead_text
            marks.write(axes, y + 0.5, fitted(contest.name, most=48 - len(lead)), size=7.5, weight="bold")
            marks.write(
                axes, y + 0.5, lead, 1, size=7.5, ha="right", weight="bold" if contest.lead else "normal"
            )
            axes.axhline(y + 0.15, color=marks.FAINT, linewidth=0.6)
            y += heading
            for row in rows:
                share = contest.share(row) or 0
                draw_bar(axes, y, row, share, marks.colour_of(row, contest.winner), percent(share))
                y += 1
        marks.as_lines(axes, count)
        most = max([1, *(contest.share(row) or 0 for contest, rows in pairs for row in rows)])
        share_axis(axes, most / 1.1, "share of a copy's speed")

    told = "; ".join(
        f"{contest.name}: " + ", ".join(f"{marks.name_of(row)} {percent(contest.share(row))}" for row in rows)
        for contest, rows in pairs
    )
    return Panel(op, contests[0].first.device, f"Shares of a copy. {told}", 0.27 * count, draw)


def speeds(contest: Contest) -> Panel:
    rows = shown(contest)
    unit = contest.copy or time_of(rows[0])

    def draw(axes: Axes) -> None:
        for line, row in enumerate(rows):
            colour = marks.colour_of(row, contest.winner)
            draw_bar(axes, line, row, unit / time_of(row), colour, f"{micros(row.microseconds)} µs")
        marks.as_lines(axes, len(rows) + 0.1)
        label = f"share of a copy's speed ({micros(unit)} µs)" if contest.copy else "share of the best speed"
        share_axis(axes, unit / time_of(rows[0]), label)

    told = "; ".join(f"{marks.name_of(row)} {micros(row.microseconds)} µs" for row in rows)
    return Panel(
        contest.name, contest.first.device, f"Times of {contest.name}: {told}", LINE * len(rows), draw
    )


def error_of(row: Timing) -> float:
    """A wrong output whose error has no size, as with a NaN, must not pass for an exact one."""
    return row.worst_error or (math.inf if row.wrong else 0)


def error_text(row: Timing) -> str:
    error = error_of(row)
    return (
        "wrong" if math.isinf(error) else fitted(f"{error:.3g} {row.error_unit}".strip()) if error else "none"
    )


def has_errors(contest: Contest) -> bool:
    return any(row.worst_error for row in shown(contest))


def errors(contest: Contest) -> Panel:
    """A line for each row, in order of error, so that no name hides another."""
    judged = [row for row in shown(contest) if row.check in JUDGED]
    rows = [
        row
        for row in judged
        if row.role != "own" or error_of(row) or not contest.winner or row is contest.winner
    ]
    rows.sort(key=lambda row: (-error_of(row), -time_of(row)))

    def draw(axes: Axes) -> None:
        for band, group in enumerate(grouped(enumerate(rows), lambda pair: error_text(pair[1])).values()):
            top, bottom = group[0][0], group[-1][0] + 1
            axes.axhspan(top, bottom, color="#F0F0F0" if band % 2 == 0 else "white", linewidth=0)
            label = error_text(group[0][1]).replace(" ", "\n", 1)
            marks.write(axes, (top + bottom) / 2, label, -0.015, ha="right", size=7, weight="bold")
        for line, row in enumerate(rows):
            colour = marks.colour_of(row, contest.winner)
            marks.write(axes, line + 0.3, marks.name_of(row), 0.01, size=7)
            axes.axhline(line + 0.72, color=marks.FAINT, linewidth=0.6)
            fill = colour if row.held else "white"
            axes.plot(time_of(row), line + 0.72, "X" if row.wrong else "o", color=colour, mfc=fill, ms=6.5)
        marks.as_lines(axes, len(rows) or 1)
        marks.log_axis(axes, "x", [time_of(row) for row in rows or shown(contest)], margin=2)
        axes.set_xlabel("µs")

    told = "; ".join(
        f"{marks.name_of(row)} {error_text(row)} in {micros(row.microseconds)} µs" for row in rows
    )
    return Panel(
        contest.name,
        f"Worst error against time, {contest.first.device}",
        f"Worst errors of {contest.name}: {told}",
        LINE * max(len(rows), 1),
        draw,
        left=0.58,
    )


class Styles:
    """One colour and marker for each variant of an operator, in all its curves."""

    def __init__(self, contests: Iterable[Contest]) -> None:
        self._styles: dict[str, tuple[str, str]] = {}
        rows = (row for contest in contests for row in shown(contest))
        for is_peer, group in grouped(rows, lambda row: row.role == "peer").items():
            colours = marks.PEER_COLOURS if is_peer else marks.OWN_COLOURS
            styles = zip(itertools.cycle(colours), itertools.cycle(marks.MARKERS))
            self._styles |= zip(sorted({row.variant for row in group}), styles, strict=False)

    def of(self, row: Timing) -> tuple[str, str]:
        return self._styles[row.variant]


def curve_name(rows: list[Timing]) -> str:
    notes = {
        "wrong": any(row.wrong for row in rows),
        NOT_JUDGED: any(row.check == NOT_JUDGED for row in rows),
        "not held": not all(row.held for row in rows),
    }
    said = ", ".join(note for note, applies in notes.items() if applies)
    library = f", {library_of(rows[0])}" * bool(rows[0].library)
    return fitted(rows[0].variant, f" ({said})" * bool(said) + library, 52)


def curve(title: str, axis: str, points: list[tuple[float, Contest]], styles: Styles) -> Panel:
    placed = ((at, row) for at, contest in points for row in shown(contest))
    # The slowest is first in the legend, as its line is highest.
    lines = sorted(
        grouped(placed, lambda each: each[1].variant).values(), key=lambda line: -time_of(line[-1][1])
    )
    names = [curve_name([row for _, row in line]) for line in lines]
    copies = [(at, contest.copy) for at, contest in points if contest.copy]
    height = 2.3

    def draw(axes: Axes) -> None:
        for line, name in zip(lines, names, strict=True):
            colour, marker = styles.of(line[0][1])
            places, spent = zip(*((at, time_of(row)) for at, row in line), strict=True)
            axes.plot(places, spent, color=colour, marker=marker, markersize=4, linewidth=1, label=name)
        if copies:
            axes.plot(*zip(*copies, strict=True), "k--", linewidth=1, label="a copy")
        every = [time_of(row) for line in lines for _, row in line] + [copy for _, copy in copies]
        marks.log_axis(axes, "y", every)
        ticks = sorted({at for at, _ in points})
        if axis.endswith("side") and ticks[0] > 0:
            marks.log_axis(axes, "x", ticks, margin=1.1)
        axes.set(xticks=ticks, xlabel=fitted(axis))
        marks.legend_below(axes, axes.get_lines())

    return Panel(
        title,
        f"µs on {points[0][1].first.device}",
        f"Time of {title} against {axis}, slowest first: {'; '.join(names)}",
        height,
        draw,
        left=0.74,
        below=AXIS + marks.LEGEND_LINE * (len(lines) + 1),
    )


def curves(contests: list[Contest]) -> list[Panel]:
    styles = Styles(contests)
    points = ((sweep, contest) for contest in contests if (sweep := contest.first.sweep) and shown(contest))
    return [
        curve(
            title, axis, sorted(((at, each) for (*_, at), each in group), key=lambda point: point[0]), styles
        )
        for (title, axis), group in grouped(points, lambda point: point[0][:2]).items()
        if len(group) > 1
    ]
