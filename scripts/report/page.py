"""Writes a report's files."""

import base64
import csv
import io
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

import plots
from results import BadInputError, Run
from summary import DeviceSummary, summarise

NO_DATES: dict[str, dict[str, None]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}
MOST_PANELS = 8
MARKS_NOTE = (
    "A peer's output is bounded when it is within the error of f32 arithmetic, or has the right components "
    "under other numbers, and wrong when it is not. A row that is not judged was given an easier task, such "
    "as the batch as one tall image, which is our shortcut to the library's best speed."
)
NOT_HELD_NOTE = (
    "A row is not held when its work ran on the CPU, or waited for the GPU while it was being queued. "
    "The host's time is then in its own, so no lead is claimed from it."
)


def encoded(figure: Figure, kind: str) -> bytes:
    contents = io.BytesIO()
    figure.savefig(contents, format=kind, dpi=130, metadata=NO_DATES[kind])
    return contents.getvalue()


def data_uri(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


@dataclass(frozen=True)
class Picture:
    caption: str
    stem: str
    uri: str


class Gallery:
    """Draws figures into `files`."""

    def __init__(self, devices: list[DeviceSummary]) -> None:
        self.files: dict[str, bytes] = {}
        self._styles = plots.Styles(contest for device in devices for contest in device.contests)

    def add(self, name: str, caption: str, figure: Figure) -> Picture:
        stem = "plots/" + re.sub(r"[^a-z0-9]+", "-", name.lower())
        while f"{stem}.svg" in self.files:
            stem += "-more"
        self.files |= {f"{stem}.{kind}": encoded(figure, kind) for kind in NO_DATES}
        return Picture(caption, stem, data_uri(self.files[f"{stem}.svg"]))

    def overview(self, device: DeviceSummary) -> Picture:
        return self.add(
            "overview",
            "Each workload's fastest exact variant and fastest held peer.",
            plots.overview(device.contests),
        )

    def of_operator(self, op: str, device: DeviceSummary) -> list[Picture]:
        contests = device.by_operator[op]
        pictures = []
        for first in range(0, len(contests), MOST_PANELS):
            figure = plots.bars(contests[first : first + MOST_PANELS], self._styles)
            pictures.append(
                self.add(
                    f"{op}-times-{first // MOST_PANELS + 1}",
                    "Median time, with its noise. Hatched bars gave a wrong result.",
                    figure,
                )
            )
        if plots.curves_of(contests):
            pictures.append(
                self.add(
                    f"{op}-sweeps", "Time as one parameter changes.", plots.sweeps(contests, self._styles)
                )
            )
        if inexact := plots.with_errors(contests)[:MOST_PANELS]:
            pictures.append(
                self.add(
                    f"{op}-error",
                    "What exactness costs: the lower left is best.",
                    plots.speed_against_error(inexact, self._styles),
                )
            )
        return pictures


def spreadsheet_text(text: str) -> str:
    """A leading quote keeps a spreadsheet from running a name as a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def table_csv(devices: list[DeviceSummary]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        [
            "device",
            "operator",
            "workload",
            "variant",
            "role",
            "library",
            "check",
            "error",
            "microseconds",
            "noise",
            "share_of_copy",
            "scratch_bytes",
            "held",
        ]
    )
    for contest in (contest for device in devices for contest in device.contests):
        for row in contest.rows:
            words = (
                row.device,
                row.op,
                contest.name,
                row.variant,
                row.role,
                row.library,
                row.check,
                row.error,
            )
            numbers = (row.microseconds, row.noise, contest.share(row))
            writer.writerow(
                [
                    *map(spreadsheet_text, words),
                    *("" if each is None else f"{each:.6g}" for each in numbers),
                    row.scratch_bytes,
                    "" if row.microseconds is None else str(row.held).lower(),
                ]
            )
    return text.getvalue()


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$!#])", r"\\\1", " ".join(text.split()))


def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "percent": lambda share: "not run"
        if share is None
        else f"{100 * share:.3g}%"
        if share < 1
        else f"{share:.0%}",
        "micros": lambda time: "" if time is None else f"{time:,.1f}",
        "lead": lambda contest: f"{contest.lead:.2f}\N{MULTIPLICATION SIGN}"
        if contest.lead
        else contest.why_no_lead,
        "text": markdown_text,
        "error_map": lambda finding: data_uri(encoded(plots.error_map(finding), "svg")),
    }
    return environment


def write_report(runs: list[Run], folder: Path) -> Path:
    """Nothing in the folder changes until every file has been drawn."""
    if folder.exists() and not folder.is_dir():
        raise BadInputError(f"{folder}: it is a file, not a folder")
    devices = summarise(runs)
    gallery = Gallery(devices)
    overviews = {device.name: gallery.overview(device) for device in devices if device.contests}
    values: dict[str, object] = {"runs": runs, "devices": devices, "gallery": gallery, "overviews": overviews}
    values |= {"not_held_note": NOT_HELD_NOTE, "marks_note": MARKS_NOTE}
    texts = {name: templates().get_template(name).render(values) for name in ("index.html", "summary.md")}
    texts["timings.csv"] = table_csv(devices)
    files = gallery.files | {name: text.encode(errors="replace") for name, text in texts.items()}

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as drafts:
        for name, contents in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            draft = Path(drafts) / "draft"
            draft.write_bytes(contents)
            draft.replace(folder / name)
    return folder / "index.html"
