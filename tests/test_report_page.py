"""The report in a real browser, with the network off."""

import base64
import csv
import io
import json
import shutil

import pytest
from PIL import Image

from browser import Browser
from conftest import Program
from invented_results import HOSTILE, sweep, timings, verdicts

PHONE, DESKTOP = (360, 640), (1280, 720)
ODD_NAME = HOSTILE + "\x01</script>"
TIMED = '#op-blur [aria-label="Timed rows"]'


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("report"))
    timed, judged = timings(), verdicts()
    next(row for row in timed["benchmarks"] if row["variant"] == "tiled").update(variant=ODD_NAME)
    line = {"file": HOSTILE, "line": 3, "source": "</code></dd>" + HOSTILE * 5}
    race = {"kind": "race", "message": HOSTILE, "places": [line], "note": False, "meant": False}
    judged["verdicts"][1]["observations"] = [race]
    judged["verdicts"].append(judged["verdicts"][0] | {"op": "a <b> c"})
    for name, results in (("timed", timed), ("judged", judged), ("swept", sweep())):
        (program.folder / name).write_text(json.dumps(results))
    program("report", "timed", "judged", "swept", "-o", "report")
    return program.folder / "report"


@pytest.fixture(scope="module")
def page(report):
    """Away from the report's other files."""
    return shutil.copy(report / "index.html", report.parent / "alone.html")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("no Chromium")
    browser = Browser(chromium, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def unfold(browser):
    browser.each("details", "it.open = true")


def column(browser, number):
    return browser.each(f"{TIMED} tbody tr:not([hidden])", f"it.cells[{number}].textContent")


def test_it_needs_no_other_file_and_names_stay_text(browser, page):
    browser.open(page)
    asked = {each["request"]["url"] for each in browser.heard("Network.requestWillBeSent")}
    assert {url for url in asked if not url.startswith("data:")} == {page.as_uri()}
    assert browser.heard("Runtime.exceptionThrown") + browser.heard("Log.entryAdded") == []
    assert browser.value("document.title") == "pixelproof report"
    assert ODD_NAME in column(browser, 1)
    assert browser.each(".source dt") == [f"{HOSTILE}:3"]
    assert set(browser.each("img", "it.naturalWidth > 0 && it.alt.length > 20")) == {True}


def test_names_stay_text_in_the_other_files(report):
    rows = csv.DictReader((report / "timings.csv").read_text().splitlines())
    assert "'" + ODD_NAME in [row["variant"] for row in rows]
    assert "\\<img" in (report / "summary.md").read_text()
    for plot in ("overview", "leads", "blur-times-1", "blur-error", "blur-sweeps", "sweep-1"):
        assert {path.suffix for path in report.glob(f"plots/{plot}.*")} == {".svg", ".png", ".pdf"}


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_the_answers_are_on_the_first_screen_and_nothing_is_wider(browser, page, size):
    browser.open(page, size, scripts=False)
    right, fastest, *_ = browser.each(".answer", "[it.getBoundingClientRect().bottom, it.innerText]")
    assert max(right[0], fastest[0]) <= size[1]
    assert "Timed but not verified" in right[1]
    for words in (
        "an invented card",
        "pixelproof on 2 of 2",
        "median lead 3.00",
        "a library 1.0",
        "running-sum",
    ):
        assert words in fastest[1]
    browser.open(page, size)
    unfold(browser)
    assert browser.value("document.documentElement.scrollWidth") <= size[0]


def test_plots_come_before_tables_and_name_the_peers(browser, page):
    browser.open(page)
    tags = browser.each("#op-blur .panels img, #op-blur table", "it.tagName")
    assert tags == ["IMG"] * 5 + ["TABLE"] * 2
    plots = browser.each("#op-blur .panels img", "it.src.split(',')[1]")
    texts = [base64.b64decode(plot).decode() for plot in plots]
    assert all("their-box (wrong), a library 1.0" in text and "an invented card" in text for text in texts)
    errors = next(text for text in texts if "Worst error" in text)
    assert errors.index("their-box") < errors.index("float-sum") < errors.index("running-sum")


@pytest.mark.parametrize(("scheme", "is_light"), [("light", True), ("dark", False)])
def test_plots_are_painted_in_the_reader_s_scheme(browser, page, scheme, is_light):
    browser.open(page, PHONE, scheme=scheme)
    browser.each("#op-blur figure:first-of-type", "it.scrollIntoView()")
    colours = Image.open(io.BytesIO(browser.screenshot())).convert("RGB").getcolors(1 << 24)
    assert (min(max(colours)[1]) > 200) == is_light
    assert sum(count for count, (red, _, blue) in colours if blue > red + 120) > 1000  # The bars.


def test_the_keyboard_sorts_and_filters(browser, page):
    browser.open(page)
    unfold(browser)
    browser.focus(TIMED)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        browser.press(key)
    rising = column(browser, 2)
    assert rising == sorted(rising, key=lambda text: float(text.replace(",", "")))
    assert (rising[0], rising[-1]) == ("100.0", "22,500.0")
    browser.press("Enter")
    assert column(browser, 2) == rising[::-1]
    assert browser.each(f"{TIMED} [aria-sort=descending]") == ["µs"]

    browser.focus('#op-blur input[aria-label="Filter: Timed rows"]')
    browser.type("K15 library")
    assert list(zip(column(browser, 0), column(browser, 1), strict=True)) == [("blur-k15", "their-box")]
    assert "1 of 14 rows" in browser.each("#op-blur output")


def test_without_scripts_the_keyboard_reaches_an_operator_and_its_tables(browser, page):
    browser.open(page, scripts=False)
    assert browser.each("button, input") == []
    assert set(browser.each('a[href^="#"]', "document.getElementById(it.hash.slice(1)) !== null")) == {True}
    browser.focus('nav a[href="#op-blur"]')
    browser.press("Enter")
    [top], [bar] = (
        browser.each(selector, f"it.getBoundingClientRect().{side}")
        for selector, side in (("#op-blur h2", "top"), ("nav", "bottom"))
    )
    assert 0 < bar <= top < 100
    assert browser.each(TIMED, "it.checkVisibility()") == [False]
    for key in ("Tab", "Tab", "Enter"):
        browser.press(key)
    assert browser.each(TIMED, "it.checkVisibility()") == [True]
