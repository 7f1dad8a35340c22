"""`pixelproof.kernel`: a kernel with no program around it."""

import functools
import pickle
import signal

import numpy as np
import pytest

import pixelproof as pp
from conftest import ROOT

SOURCE = ROOT / "tests/sanitized/kernels.cu"
LINES = SOURCE.read_text().splitlines()
LACKING = ".version 8.0\n.target sm_90a\n.address_size 64\n.entry lacking() { wgmma.fence.sync.aligned; }"
BYTES = {"types": "u8", "channels": 1}


@functools.cache
def ptx():
    return pp.kernel(SOURCE, "axpy", backend="sim").ptx


def kernel(name, backend="sim", **options):
    return pp.kernel(ptx(), name, backend=backend, **options)


@pytest.fixture
def backend(on_backend):
    return on_backend.backend[1]


def findings_of(launch, *arguments):
    with pytest.raises(pp.KernelError) as raised:
        launch(*arguments)
    return {each.kind: each for each in raised.value.findings}


def marked(name):
    return next(number for number, line in enumerate(LINES, 1) if line.endswith(f"// {name}"))


def test_arrays_come_back_once_however_many_runs_there_were(backend):
    values, out = np.arange(100, dtype=np.float32), np.ones(100, np.float32)
    pp.kernel(SOURCE, "mine::axpy", backend=backend)[2, 64](2, values, out, np.int64(100))
    np.testing.assert_array_equal(out, 2 * values + 1)


def test_arrays_that_overlap_share_their_memory(backend):
    values = np.arange(8, dtype=np.float32)
    kernel("axpy", backend)[1, 8](1.0, values, values, 8)
    np.testing.assert_array_equal(values, 2 * np.arange(8))
    assert "race" in findings_of(kernel("axpy")[1, 8], 1.0, values[1:], values[:-1], 7)


def test_text_macros_headers_and_templates(tmp_path):
    (tmp_path / "amount.h").write_text("#define AMOUNT (TIMES * 2)\n")
    text = '#include "amount.h"\n__global__ void add(int* out) { *out += AMOUNT; }'
    out = np.zeros(1, np.int32)
    pp.kernel(text, "add", include=[tmp_path], define={"TIMES": 3})[1, 1](out)
    pp.kernel(SOURCE, "mine::multiply<std::int32_t, 7>")[1, 1](out)
    assert out[0] == 42


def test_a_file_of_ptx_as_an_editor_saves_it(tmp_path):
    (tmp_path / "MINE.PTX").write_text(ptx(), "utf-8-sig", newline="\r\n")
    values = np.arange(4, dtype=np.int32)
    pp.kernel(str(tmp_path / "MINE.PTX"), "reverse")[1, 4, 16](values, True)
    assert values.tolist() == [3, 2, 1, 0]
    (tmp_path / "MINE.PTX").write_text("")
    with pytest.raises(ValueError, match="it is not PTX"):
        pp.kernel(tmp_path / "MINE.PTX", "reverse")


def test_a_race_is_raised_with_its_lines_and_its_cure():
    values = np.arange(64, dtype=np.int32)
    race = findings_of(kernel("reverse")[1, 64, 256], values, False)["race"]
    assert marked("reverse") in [line for _, line in race.places]
    assert LINES[marked("reverse") - 1].strip() in race.text
    assert "__syncthreads()" in race.text


def test_a_sum_that_changes_is_named_unless_there_is_one_run():
    arguments = np.float32(1e4) / np.arange(1, 257, dtype=np.float32), np.zeros(1, np.float32)
    finding = findings_of(kernel("total")[1, 256], *arguments)["unrepeatable"]
    assert "argument 2" in finding.message
    assert finding.places[0][1] == marked("total")
    kernel("total", runs=1)[1, 256](*arguments)


def test_a_sum_that_repeats_by_luck_is_a_note():
    (note,) = kernel("total")[1, 256](np.arange(256, dtype=np.float32), np.zeros(1, np.float32))
    assert (note.kind, note.note, note.places[0][1]) == ("unrepeatable", True, marked("total"))


def test_unwritten_memory_that_reaches_an_array():
    finding = findings_of(kernel("half_staged")[1, 32], np.zeros(32, np.int32))["uninitialised"]
    assert finding.places[0][1] == marked("half_staged")


def test_a_kernel_prints_once(capfd):
    pp.kernel(ptx().encode() + b"\0", "greet", backend="sim")[1, 1]()
    assert capfd.readouterr().out == "hello\n"


def test_a_meant_race_is_returned_and_not_raised():
    (race,) = kernel("overwrite", runs=1)[1, 64](np.zeros(1, np.int32))
    assert (race.kind, race.meant) == ("race", True)


def test_a_write_past_an_array_names_it(backend):
    finding = findings_of(kernel("axpy", backend)[1, 8], 1, np.ones(8, "f4"), np.ones(7, "f4"), 8)["memory"]
    # A GPU's guards show only the bytes that changed.
    offsets = [28] if backend == "sim" else range(28, 32)
    assert any(f"offset {offset} of argument 3" in finding.message for offset in offsets)


def test_writes_that_an_array_cannot_take_back():
    ones, whole = np.ones(6, "f4"), np.zeros((2, 4), "f4")
    assert "between its rows" in findings_of(kernel("axpy")[1, 8], 1, ones, whole[:, :3], 6)["memory"].message
    assert whole[0, 3] == 0
    frozen = np.frombuffer(bytes(24), "f4")
    assert "read-only" in findings_of(kernel("axpy")[1, 8], 1, ones, frozen, 6)["memory"].message


def test_a_slice_is_aligned_as_it_would_be_on_the_device():
    values = np.zeros(32, np.uint32)
    kernel("copy_vector")[1, 1](values[4:8], values[16:20])
    assert (
        "misaligned" in findings_of(kernel("copy_vector")[1, 1], values[1:5], values[16:20])["memory"].message
    )


def test_a_launch_that_a_gpu_refuses(backend):
    assert "failure" in findings_of(kernel("reverse", backend)[1, 2000, 8000], np.zeros(2000, "i4"), True)
    assert "failure" in findings_of(kernel("reverse", backend)[1, 1, 1 << 20], np.zeros(1, "i4"), True)
    kernel("reverse", backend)[1, 1, 64 << 10](np.zeros(1, "i4"), True)


def test_variables_last_from_call_to_call_but_not_from_run_to_run(backend):
    counter, out = kernel("count_launches", backend), np.zeros(1, np.int32)
    counter.set("offsets", np.array([0, 100], np.int32))
    counter[1, 1](out)
    counter[1, 1](out)
    assert out[0] == 102
    pickle.loads(pickle.dumps(counter))[1, 1](out)
    assert out[0] == 101
    with pytest.raises(ValueError, match="has 8 bytes"):
        counter.set("offsets", np.zeros(2))
    with pytest.raises(ValueError, match="no __constant__ or __device__ variable 'ofsets'"):
        counter.set("ofsets", np.zeros(1))


def test_structures_null_pointers_and_textures(backend):
    pair, out = np.array((2, 0.5), "i4, f4")[()], np.zeros(1)
    kernel("unpack", backend)[1, 1](pair, None, out)
    assert out[0] == 2.5
    row = np.zeros(3, np.float32)
    kernel("between_texels", backend)[1, 3](pp.Texture(np.array([[0, 2, 6]], "f4"), linear=True), row)
    assert row.tolist() == [1, 4, 6]


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        (r"takes 4 arguments \(float, float const\*, float\*, int\), not 1", [1]),
        (r"argument 2 .*holds float64.*astype\(np.float32\)", [1, np.zeros(1), np.zeros(1, "f4"), 1]),
        ("argument 4 .*it is float, and the kernel takes int", [1, None, None, 1.5]),
        ("argument 4 .*does not fit", [1, None, None, 2**31]),
        ("argument 1 .*it is an array", [np.zeros(1, "f4"), None, None, 1]),
        ("argument 2 .*it is list", [1, [1.0], None, 1]),
        ("argument 3 .*it is int", [1, None, 4096, 1]),
        ("argument 2 .*ascontiguousarray", [1, np.zeros((2, 2), "f4").T, None, 1]),
    ],
)
def test_mistakes_in_the_call_are_not_blamed_on_the_kernel(words, arguments):
    with pytest.raises((TypeError, ValueError), match=words):
        kernel("axpy")[1, 1](*arguments)


def test_what_cannot_be_built_or_run_says_why():
    with pytest.raises(ValueError, match=r"no kernel is named 'saxpy'; there are: .*mine::axpy"):
        kernel("saxpy")
    with pytest.raises(ValueError, match=r'(?s)does not compile.*"nonsense" is undefined'):
        pp.kernel("__global__ void bad() { nonsense(); }", "bad")
    with pytest.raises(ValueError, match=r"absent\.cu"):
        pp.kernel("absent.cu", "any")
    with pytest.raises(RuntimeError, match="wgmma"):
        pp.kernel(LACKING, "lacking", backend="sim")[1, 1]()


def verify_mean(bias, backend="sim", **keywords):
    arguments = ["image", "out", "width", "height", "pitch", "out_pitch", "window_width", bias]
    blurs = {"size": [3, 5], "border": "replicate", "cases": 20}
    return pp.verify("blur", kernel("mean", backend), arguments=arguments, **blurs, **keywords)


def test_verify_takes_a_kernel(backend):
    verify_mean(1, backend, contract=pp.Contract(pitch="positive")).require()
    assert "truncation" in verify_mean(0, backend).findings[0].diagnosis


def test_verify_says_which_arguments_there_are():
    with pytest.raises(TypeError, match='arguments="image, out, width, height"'):
        pp.verify("blur", kernel("mean"))
    with pytest.raises(ValueError, match=r"'rows', which is none of .*height"):
        pp.verify("blur", kernel("mean"), arguments="image, out, rows")


def test_verify_does_not_blame_a_kernel_that_it_could_not_run():
    with pytest.raises(ValueError, match="takes 8 arguments"):
        pp.verify("blur", kernel("mean"), arguments="image, out", size=3)
    with pytest.raises(ValueError, match="wgmma"):
        pp.verify("convert", lambda image: pp.kernel(LACKING, "lacking", backend="sim")[1, 1]())


def test_a_kernel_that_never_ends_can_be_interrupted():
    def interrupt(*_):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        endless = kernel("forever")[1, 1]
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        with pytest.raises(KeyboardInterrupt):
            endless(np.zeros(1, np.uint64))
    finally:
        signal.signal(signal.SIGALRM, before)
    kernel("reverse")[1, 1, 4](np.zeros(1, "i4"), True)


def test_verify_holds_a_kernel_only_to_its_contract():
    launch = {
        "arguments": "image, out",
        "block": 128,
        "grid": lambda width, height: -(-width * height // 128),
    }
    check = functools.partial(pp.verify, "convert", kernel("whole_blocks"), cases=20, **launch, **BYTES)
    assert "argument" in {each.kind: each.message for each in check().findings}["memory"]
    verdict = check(contract=pp.Contract(width=range(128, 1025, 128)))
    assert verdict
    assert "only within its contract: " in str(verdict)


def test_verify_shows_a_race_beside_a_right_output():
    racy = kernel("overwrite")
    unmarked = pp.kernel(racy.ptx.replace("kernels.cu", "gone.cu"), "overwrite", backend="sim")

    def copy(image):
        unmarked[1, 64](np.zeros(1, np.int32))
        return image.copy()

    verdict = pp.verify("convert", copy, cases=10, **BYTES)
    assert verdict
    assert [each.kind for each in verdict.observations] == ["race"]
    assert "nothing orders them" in str(verdict)
