"""Decides which plots a report has, and draws them for the page and as files."""

import base64
import re
from dataclasses import dataclass, field

from matplotlib.figure import Figure

import spread_plots
import workload_plots
from error_picture import error_picture
from findings import ErrorMap
from panels import NO_DATES, Panel, encoded, sheet
from progress import with_progress
from results import Sweep
from summary import DeviceSummary

MOST_PANELS = 8
PIXELS_AN_INCH = 96
SPEEDS_CAPTION = "Longer is faster. Ours are blue, yours green and peers orange. Wrong results are hatched."
ERRORS_CAPTION = (
    "The lower left is best. Our slower exact variants, and rows that were not judged, are left out."
)


@dataclass(frozen=True)
class Image:
    uri: str
    width: int
    height: int
    description: str

    @classmethod
    def of(cls, figure: Figure, description: str) -> "Image":
        uri = "data:image/svg+xml;base64," + base64.b64encode(encoded(figure, "svg")).decode()
        width, height = (round(PIXELS_AN_INCH * side) for side in figure.get_size_inches())
        return cls(uri, width, height, description)


@dataclass(frozen=True)
class Plot:
    """One file in each format. The page shows its panels apart, so that they can reflow."""

    stem: str
    caption: str
    panels: list[Panel]
    on_page: bool
    images: list[Image] = field(default_factory=list)


@dataclass(frozen=True)
class OperatorPlots:
    speeds: list[Plot]
    errors: Plot | None
    curves: Plot | None


class Gallery:
    """Plots are planned first, so that drawing them can say how many are left."""

    def __init__(self) -> None:
        self._plots: dict[str, Plot] = {}
        self._error_images: dict[ErrorMap, Image] = {}

    def _plan(self, name: str, panels: list[Panel], caption: str, *, on_page: bool = True) -> Plot | None:
        if not panels:
            return None
        stem = "plots/" + re.sub(r"[^a-z0-9]+", "-", name.lower())
        while stem in self._plots:
            stem += "-more"
        return self._plots.setdefault(stem, Plot(stem, caption, panels, on_page))

    def overview(self, device: DeviceSummary) -> Plot | None:
        """For summary.md. The page has each workload in full."""
        panels = [workload_plots.winners(op, contests) for op, contests in device.by_operator.items()]
        caption = "Each workload's fastest exact variant and fastest held peer."
        return self._plan("overview", panels, caption, on_page=False)

    def leads(self, device: DeviceSummary) -> Plot | None:
        caption = "Each dot is a workload's fastest exact variant. The stroke and the figure are the median."
        return self._plan("leads", spread_plots.leads_and_shares(device), caption)

    def of_sweep(self, sweep: Sweep, device: str) -> Plot | None:
        panels = [spread_plots.drawn_shares(sweep, device)] if sweep.workloads else []
        return self._plan(f"sweep-{sweep.seed}", panels, "Each mark is a workload that was drawn at random.")

    def of_operator(self, op: str, device: DeviceSummary) -> OperatorPlots:
        contests = [contest for contest in device.contests if workload_plots.shown(contest)]
        speeds = list(map(workload_plots.speeds, contests))
        pages = (
            self._plan(f"{op}-times-{number}", speeds[first : first + MOST_PANELS], SPEEDS_CAPTION)
            for number, first in enumerate(range(0, len(speeds), MOST_PANELS), 1)
        )
        errors = [workload_plots.errors(each) for each in contests if workload_plots.has_errors(each)]
        return OperatorPlots(
            list(filter(None, pages)),
            self._plan(f"{op}-error", errors, ERRORS_CAPTION),
            self._plan(f"{op}-sweeps", workload_plots.curves(contests), "Lower is faster."),
        )

    def error_image(self, error_map: ErrorMap) -> Image:
        if error_map not in self._error_images:
            description = f"The error of each of {len(error_map[0])} x {len(error_map)} pixels"
            self._error_images[error_map] = Image.of(error_picture(error_map), description)
        return self._error_images[error_map]

    def draw(self) -> dict[str, bytes]:
        """Gives every plot its images, and returns its files."""
        files: dict[str, bytes] = {}
        for plot in with_progress(list(self._plots.values()), "drawing plot"):
            if plot.on_page:
                plot.images.extend(Image.of(sheet([panel]), panel.description) for panel in plot.panels)
            figure = sheet(plot.panels)
            files |= {f"{plot.stem}.{kind}": encoded(figure, kind) for kind in NO_DATES}
        return files
