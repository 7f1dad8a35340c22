"""Writes a report's files."""

import re
import tempfile
from pathlib import Path

import jinja2

import wording
from chapters import chapters_of
from correctness import correctness_of, is_on_trial
from gallery import Gallery
from results import BadInputError, Run
from speed import LEVEL, Speed
from spreadsheet import table_csv
from summary import lead_of, library_of, summarise

MOST_WORST = 10
NEED_NOTE = (
    "A workload needs the time of a copy, or that of its taps at 128 multiply-adds a clock on each "
    "multiprocessor, whichever is longer."
)
MARKS_NOTE = (
    "A peer's output is bounded when it is within the error of f32 arithmetic, or has the right components "
    "under other numbers, and wrong when it is not. A row that is not judged was given an easier task, such "
    "as the batch as one tall image, which is our shortcut to the library's best speed."
)
NOT_HELD_NOTE = (
    "A row is not held when its work ran on the CPU, or waited for the GPU while it was being queued. "
    "The host's time is then in its own, so no lead is claimed from it."
)


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$!#])", r"\\\1", " ".join(text.split()))


def templates(gallery: Gallery) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "percent": wording.percent,
        "micros": wording.micros,
        "times": wording.times,
        "counted": wording.counted,
        "listed": wording.listed,
        "lead_over": lead_of,
        "library": library_of,
        "text": markdown_text,
        "error_image": gallery.error_image,
    }
    environment.tests |= {"on_trial": is_on_trial}
    environment.globals |= {
        "need_note": NEED_NOTE,
        "marks_note": MARKS_NOTE,
        "not_held_note": NOT_HELD_NOTE,
        "most_worst": MOST_WORST,
        "level": LEVEL,
    }
    return environment


def drawn_files(runs: list[Run]) -> dict[str, bytes]:
    devices = summarise(runs)
    timed = [device for device in devices if device.contests]
    correctness = correctness_of(runs, devices)
    gallery = Gallery()
    values = {
        "runs": runs,
        "devices": devices,
        "correctness": correctness,
        "overviews": {device.name: gallery.overview(device) for device in timed},
        "cards": [(device, Speed(device.contests), gallery.leads(device)) for device in timed],
        "chapters": chapters_of(runs, devices, correctness, gallery),
        "sweeps": [
            (run.sweep, run.device, gallery.of_sweep(run.sweep, run.device)) for run in runs if run.sweep
        ],
    }
    plots = gallery.draw()
    environment = templates(gallery)
    texts = {name: environment.get_template(name).render(values) for name in ("index.html", "summary.md")}
    texts["timings.csv"] = table_csv(devices)
    return plots | {name: text.encode(errors="replace") for name, text in texts.items()}


def write_report(runs: list[Run], folder: Path) -> Path:
    """Nothing in the folder changes until every file has been drawn."""
    if folder.exists() and not folder.is_dir():
        raise BadInputError(f"{folder}: it is a file, not a folder")
    files = drawn_files(runs)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as drafts:
        for name, contents in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            draft = Path(drafts) / "draft"
            draft.write_bytes(contents)
            draft.replace(folder / name)
    return folder / "index.html"
