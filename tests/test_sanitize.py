"""Whole programs, as they stand."""

import json
import subprocess
from xml.etree import ElementTree

import pytest

from conftest import PROGRAM, ROOT

EXAMPLE = ROOT / "examples/shared_sum.cu"
# One program, whose argument names what it does, so that it is compiled once.
SCENARIOS = ROOT / "tests/sanitized/scenarios.cu"
LINES = SCENARIOS.read_text().splitlines()


def sanitize(pixelproof, scenario, *flags, status, **options):
    done = pixelproof(
        "sanitize", SCENARIOS, "--json=out.json", *flags, "--", scenario, status=status, **options
    )
    return done.stdout, json.loads((pixelproof.folder / "out.json").read_text())


def lines_marked(scenario):
    return {number for number, line in enumerate(LINES, 1) if line.endswith(f"// {scenario}")}


@pytest.mark.parametrize(
    ("scenario", "kind", "words"),
    [
        ("float_sum", "unrepeatable", "launch 2, of add_floats: the atomic at"),
        ("managed_sum", "unrepeatable", "kernels leave for the host"),
        ("places_from_a_counter", "unrepeatable", "launch 1, of take_places"),
        ("unchecked_launch", "failure", "a block has 1 to 1024"),
        ("past_the_end", "memory", "of 16 bytes made at scenarios.cu:"),
        ("never_cleared", "uninitialised", "nothing wrote"),
        ("clock", "unrepeatable", "a clock is read"),
        ("read_too_early", "race", "output changes when the work runs sooner"),
        ("reused_too_early", "race", "the host changes it"),
    ],
)
def test_a_fault_is_named_with_its_line(pixelproof, scenario, kind, words):
    said, results = sanitize(pixelproof, scenario, status=1)
    finding = next(each for each in results["findings"] if each["kind"] == kind)
    assert words in finding["message"]
    [line] = lines_marked(scenario)
    assert finding["places"][0]["line"] == line
    assert f"scenarios.cu:{line} | {LINES[line - 1].strip()}" in said


@pytest.mark.parametrize(
    "scenario",
    [
        "sorted_afterwards",
        "passes_until_done",
        "one_value",
        "meant_race",
        "never_read",
        "read_in_time",
        "reused_in_time",
        "pointer_for_the_host",
    ],
)
def test_what_ends_in_one_result_is_no_finding(pixelproof, scenario):
    _, results = sanitize(pixelproof, scenario, status=0)
    assert (results["status"], results["runs"]) == ("pass", 8)
    assert "not compared" not in results["summary"]


def test_a_graph_that_is_built_by_hand(pixelproof):
    assert "counted 3\ncounted 5\n" in sanitize(pixelproof, "graph", status=0)[0]
    assert "race: " in sanitize(pixelproof, "graph_without_an_edge", status=1)[0]


def test_a_default_stream_for_each_thread(pixelproof):
    per_thread = "--nvcc-flag=--default-stream=per-thread"
    sanitize(pixelproof, "beside_the_default_stream", status=0)
    sanitize(pixelproof, "read_in_time", per_thread, status=0)
    assert "race: " in sanitize(pixelproof, "beside_the_default_stream", per_thread, status=1)[0]


def test_separable_compilation(pixelproof):
    """Each file has a string and a function of its own, under the same names."""
    own = '#include <cstdio>\nstatic __device__ __noinline__ void greet() {{ printf("{}\\n"); }}\n'
    (pixelproof.folder / "store.cu").write_text(
        own.format("store")
        + "__device__ int cells[4];\n"
        + "__device__ void store(int* out, int at) { greet(); out[at] = cells[0]; }\n"
    )
    (pixelproof.folder / "main.cu").write_text(
        own.format("main")
        + "extern __device__ int cells[4];\n__device__ void store(int*, int);\n"
        + "__global__ void both(int* out, int at) { greet(); cells[0] = 1; store(out, at); }\n"
        + "int main(int count, char**) { int* out; cudaMalloc(&out, 8); both<<<1, 1>>>(out, count); }\n"
    )
    command = ["sanitize", "main.cu", "store.cu", "--nvcc-flag=-rdc=true"]
    assert "main\nstore\n" in pixelproof(*command).stdout
    assert "store.cu:4: memory" in pixelproof(*command, "--", "more", status=1).stdout


def test_a_host_that_varies_is_not_blamed_on_the_kernels(pixelproof):
    assert "runs were not compared" in sanitize(pixelproof, "random_input", status=0)[0]


def test_a_finding_can_be_marked_in_a_file(pixelproof):
    [line] = lines_marked("float_sum")
    marks = pixelproof.folder / "meant.txt"
    marks.write_text(f"# Close enough.\nunrepeatable scenarios.cu:{line}\n", "utf-8-sig", newline="\r\n")
    assert "1 marked as meant" in sanitize(pixelproof, "float_sum", "--meant=meant.txt", status=0)[0]
    marks.write_text("memory scenarios.cu\n")
    pixelproof.refuses("is not race", "sanitize", SCENARIOS, "--meant=meant.txt")


def test_a_meant_difference_does_not_hide_another(pixelproof):
    [line] = lines_marked("float_sum")
    (pixelproof.folder / "meant.txt").write_text(f"unrepeatable scenarios.cu:{line}\n")
    assert "take_places" in sanitize(pixelproof, "sum_then_places", "--meant=meant.txt", status=1)[0]


def test_every_run_gets_the_input_and_the_output_is_shown_once(pixelproof):
    assert sanitize(pixelproof, "echo", status=0, input="0\n")[0].count("read 0") == 1
    assert "the program exits with status 7" in sanitize(pixelproof, "echo", status=1, input="7\n")[0]


def test_a_host_that_waits_only_for_a_callback_goes_on(pixelproof):
    sanitize(pixelproof, "awaits_a_callback", "--runs=1", "--budget=30s", status=0)


def test_a_budget_never_gives_a_pass(pixelproof):
    _, results = sanitize(pixelproof, "endless", "--budget=0.5s", "--junit=out.xml", status=1)
    assert results["status"] == "inconclusive"
    assert ElementTree.parse(pixelproof.folder / "out.xml").getroot().get("failures") == "1"


def test_what_cannot_be_checked_says_why(pixelproof):
    assert "launched no kernel" in pixelproof("sanitize", SCENARIOS, "--", "none", status=2).stderr
    assert "cudaIpcCloseMemHandle" in pixelproof("sanitize", SCENARIOS, "--", "unsupported", status=3).stderr
    pixelproof.refuses("-cudart shared", "sanitize", "/bin/true", status=3)
    pixelproof.refuses("arguments go after --", "sanitize", SCENARIOS, "photo.png")
    (pixelproof.folder / "bad.cu").write_text("nonsense")
    assert "does not compile" in pixelproof("sanitize", "bad.cu", status=2).stderr


def test_a_finding_replays_and_the_report_draws_it(pixelproof):
    (pixelproof.folder / "examples").symlink_to(EXAMPLE.parent)
    pixelproof("sanitize", "examples/shared_sum.cu", "--json=out.json", status=1)
    for finding in json.loads((pixelproof.folder / "out.json").read_text())["findings"]:
        assert finding["message"] in pixelproof(*finding["replay"].split()[1:], status=1).stdout
    pixelproof("report", "out.json", "-o", "report")
    assert "if (own &lt; reach) parts[own]" in (pixelproof.folder / "report/index.html").read_text()


def test_a_program_of_several_files_and_one_that_is_built_already(pixelproof):
    (pixelproof.folder / "my kernels.cu").write_text(
        "__global__ void fill(int* out) { out[threadIdx.x] = 1; }\n"
        "void launch(int count) { int* out; cudaMalloc(&out, 16); fill<<<1, count>>>(out); }\n"
    )
    (pixelproof.folder / "main.cpp").write_text(
        "void launch(int);\nint main(int count, char**) { launch(3 + count); }\n"
    )
    pixelproof("sanitize", "my kernels.cu", "main.cpp")
    assert (
        "'my kernels.cu' main.cpp"
        in pixelproof("sanitize", "my kernels.cu", "main.cpp", "--", "-x", status=1).stdout
    )
    built = PROGRAM.with_name("shared-sum")
    assert "libcudart.so" in subprocess.check_output(["readelf", "-d", built], text=True)
    assert "shared_sum.cu:10: race" in pixelproof("sanitize", built, status=1).stdout
