"""`verify`, `bench` and the audit, from Python."""

import json
import os
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import pixelproof as pp

BYTES = {"types": "u8", "channels": 1}


def truncating(image, size):
    return pp.reference("blur", image, size=size, rounding="toward-zero")


def test_a_fault_is_shrunk_named_and_fails_an_assertion(pixelproof):
    verdict = pp.verify("blur", truncating, **BYTES)
    assert not verdict
    (finding,) = verdict.findings
    assert "truncation" in finding.diagnosis
    assert finding.inputs[0].size <= 4
    image, size = finding.inputs[0], finding.parameters["size"]
    assert not np.array_equal(truncating(image, size), pp.reference("blur", image, size=size))
    assert "truncation" in repr(verdict)[:100]
    with pytest.raises(AssertionError, match=r"(?s)should be.*it truncates.*case: "):
        verdict.require()
    verdict.save(pixelproof.folder / "mine.json")
    pixelproof("report", "mine.json", "-o", "report")
    assert "it truncates" in (pixelproof.folder / "report/index.html").read_text()


def test_a_stated_convention_passes():
    verdict = pp.verify("blur", truncating, rounding="toward-zero", cases=20, **BYTES)
    assert verdict
    assert verdict.cases == 20


@pytest.mark.parametrize("op", ["blur", "border", "composite", "convert", "filter", "label"])
def test_every_parameter_reaches_the_function_as_the_operator_means_it(op):
    def one(image, **parameters):
        return getattr(pp, op)(image, **parameters)

    def two(top, bottom, **parameters):
        return pp.composite(top, bottom, **parameters)

    pp.verify(op, two if op == "composite" else one, cases=15).require()


def test_lists_tensors_masks_and_tables():
    def stacked(images, top, left, stack):
        return pp.border(images, top=top, left=left, stack=stack)

    pp.verify("border", stacked, takes="list", cases=5).require()
    pp.verify("blur", lambda images, size: pp.blur(images, size), takes="tensor", cases=5).require()
    pp.verify("composite", lambda top, bottom, mask: pp.blend(top, bottom, mask), cases=5).require()
    pp.verify("label-stats", lambda labels: pp.label_stats(labels), cases=5).require()


def overruns(image, out):
    out[...] = image
    np.lib.stride_tricks.as_strided(out, (out.size + 1,), (1,))[-1] = 7


def skips_a_row(image, out):
    out[1:] = image[1:]


def scribbles(image):
    copy = image.copy()
    image += 1
    return copy


@pytest.mark.parametrize(
    ("fn", "kind", "words"),
    [
        (overruns, "memory", "outside an output"),
        (scribbles, "memory", "changes an input"),
        (skips_a_row, "uninitialised", "never wrote"),
        (
            lambda image: image + np.uint8(time.perf_counter_ns() // 100 % 251),
            "unrepeatable",
            "different bits",
        ),
        (lambda image: image.astype(float), "failure", "returns float64"),
        (lambda image: 1 / 0, "failure", "ZeroDivisionError"),
    ],
)
def test_other_kinds_of_fault(fn, kind, words):
    findings = pp.verify("convert", fn, cases=5, **BYTES).findings
    assert words in {finding.kind: finding.message for finding in findings}[kind]


def aborts(image):
    os.abort()


def hangs(image):
    time.sleep(60)


@pytest.mark.parametrize(("fn", "words"), [(aborts, "kills the process"), (hangs, "does not finish")])
def test_an_isolated_function_may_abort_or_hang(fn, words):
    assert words in pp.verify("convert", fn, isolated=True, timeout=0.5, **BYTES).findings[0].message


def test_wrong_boxes_in_a_table_with_some_columns():
    def label(mask, stats):
        labels = ndimage.label(mask)[0]
        return labels, {"left": pp.reference("label-stats", labels)["first"] % mask.shape[1]}

    assert pp.verify("label", label, connectivity=4, stats=True).findings[0].kind == "wrong-stats"


def test_an_own_reference_gets_a_diagnosis():
    verdict = pp.verify(
        "third", lambda image: image // 3, reference=lambda image: image * Fraction(1, 3), **BYTES
    )
    assert verdict.findings[0].diagnosis == ["truncation"]
    assert verdict.findings[0].inputs[0].size == 1


@pytest.mark.parametrize(
    ("words", "op", "keywords"),
    [
        ("nothing was checked", "blur", {"size": 3, "channels": 5, "cases": 1}),
        ("must take size", "blur", {}),
        ("'boarder'", "blur", {"boarder": "wrap"}),
        ("is not one of", "median", {}),
        ("has a reference already", "blur", {"reference": abs}),
        ("must be one of", "convert", {"accuracy": "close"}),
    ],
)
def test_bad_requests(words, op, keywords):
    with pytest.raises((ValueError, TypeError), match=words):
        pp.verify(op, lambda image: image, **keywords)


def test_bench_needs_a_gpu_and_marks_a_wrong_result(has_gpu, rng):
    def bench():
        return pp.bench("blur", truncating, inputs=[rng.integers(0, 256, (60, 80), np.uint8)], size=3)

    if not has_gpu:
        with pytest.raises(RuntimeError, match="no GPU back end"):
            bench()
        return
    rows = {row["variant"]: row for row in bench().rows}
    assert (rows["auto"]["check"], rows["truncating"]["check"]) == ("exact", "wrong")
    assert rows["truncating"]["real_time"] > rows["auto"]["real_time"]


def test_the_audit_verifies_what_is_installed_and_lists_the_rest(pixelproof):
    (pixelproof.folder / "cvcuda.py").write_text("raise ImportError('not here')")
    command = [
        sys.executable,
        "-m",
        "pixelproof",
        "audit",
        "opencv",
        "scipy",
        "pillow",
        "cvcuda",
        "--cases=8",
        "--suite=none",
    ]
    environment = os.environ | {"PYTHONPATH": str(Path(pp.__file__).parent.parent)}
    subprocess.run(command, cwd=pixelproof.folder, env=environment, check=True)
    results = json.loads((pixelproof.folder / "audit.json").read_text())
    verdicts = {each["variant"]: each for each in results["verdicts"]}
    assert len(verdicts) == 19
    assert not [
        each for verdict in verdicts.values() for each in verdict["findings"] if each["kind"] == "failure"
    ]
    assert verdicts["scipy-label"]["status"] == verdicts["opencv-copy-make-border"]["status"] == "pass"
    assert verdicts["scipy-uniform-filter"]["status"] == "differs"
    pixelproof("report", "audit.json", "-o", "report")
    assert "Not run: cvcuda" in (pixelproof.folder / "report/index.html").read_text()
