"""A user's own .cu file."""

import json
import re
import shutil

import numpy as np
import pytest

from conftest import ROOT

RACY = ROOT / "examples/racy_blur.cu"


@pytest.mark.parametrize(
    "op",
    [
        "blur",
        "border",
        "composite",
        "convert",
        "filter",
        "gaussian",
        "label",
        "label-stats",
        "resize",
        "color",
        "measure",
        "histogram",
    ],
)
def test_the_starting_file_passes(on_backend, op):
    (on_backend.folder / "my kernel.cu").write_text(on_backend("new", op).stdout)
    done = on_backend("verify", op, "--kernel", "my kernel.cu", "--cases=15", *on_backend.backend)
    assert re.search(rf"my-{op} +user +15 +pass", done.stdout)


def test_a_race_is_found_replayed_and_cured(pixelproof):
    shutil.copy(RACY, pixelproof.folder)
    kernel = ["--kernel=racy_blur.cu", "--backend=sim"]
    assert "unrepeatable" in pixelproof("verify", "blur", *kernel, "--json=found.json", status=1).stdout
    findings = json.loads((pixelproof.folder / "found.json").read_text())["verdicts"][0]["findings"]
    saved = next(each["case_file"] for each in findings if each["kind"] == "unrepeatable")
    replayed = pixelproof("replay", saved, *kernel, status=1).stdout
    assert "compiling" not in replayed
    assert "the same bytes as" in replayed
    lines = RACY.read_text().splitlines()
    accesses = [lines[int(number) - 1] for number in re.findall(r"racy_blur.cu:(\d+)", replayed)]
    assert any("staged[threadIdx.x] =" in line for line in accesses)
    assert any("const int sum" in line for line in accesses)
    pixelproof.refuses("needs --kernel", "replay", saved)
    assert "does not fail now" in pixelproof("replay", saved, *kernel, "-D", "WITH_BARRIER").stdout
    pixelproof("report", "found.json", "-o", "report")
    page = (pixelproof.folder / "report/index.html").read_text()
    assert "--kernel=racy_blur.cu</pre>" in page
    assert "<code>staged[threadIdx.x] =" in page


ADD = r"""
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <iostream>
#include "amount.h"
#include <pixelproof/convert.hpp>
#include <pixelproof/variant.hpp>

extern __shared__ __align__(16) unsigned char pool[];
__constant__ int extra[1];
const char* not_code = "kernel<<<1, 1>>>(asm);";

namespace mine {
template <int times, class T>
__global__ void add(const T* in, T* out) {
  int* staged = (int*)pool;
  staged[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = staged[threadIdx.x] + times * AMOUNT + extra[0];
}
}
#define LAUNCH(kernel, ...) kernel<<<1, dim3(p.in.first.width >> 0), \
                                     4 * p.in.first.width, context.stream().handle>>>(__VA_ARGS__)
using namespace pixelproof;
static const Registration added(Variant<ConvertProblem>{
    .info = {.name = "add[1]"},
    .run = [](const ConvertProblem& p, Context& context) {
      const int hundred = 100;
      cudaMemcpyToSymbolAsync(extra, &hundred, sizeof hundred, 0, cudaMemcpyHostToDevice,
                              context.stream().handle);
      if (p.in.images == 0) return;
      else LAUNCH(::mine::add<(2 + 0)>, p.in.host_plane(0).row<unsigned char>(0),
                  p.out.host_plane(0).row<unsigned char>(0));
    }});
"""


def test_ordinary_cuda_runs_and_a_changed_header_is_recompiled(on_backend):
    (on_backend.folder / "add.cu").write_text(ADD, newline="\r\n", encoding="utf-8-sig")
    (on_backend.folder / "headers").mkdir()
    row = on_backend.save("row.npy", np.array([[1, 2]], np.uint8))
    for amount in (3, 4):
        (on_backend.folder / "headers/amount.h").write_text(f"#define AMOUNT {amount}\n")
        on_backend(
            "run",
            "convert",
            row,
            "-o",
            "out.npy",
            "--kernel=add.cu",
            "-I",
            "headers",
            "--use_fast_math",
            *on_backend.backend,
        )
        assert np.load(on_backend.folder / "out.npy").tolist() == [[101 + 2 * amount, 102 + 2 * amount]]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("\n__global__ void k() { nonsense; }", 'mine.cu(2): error: identifier "nonsense"'),
        ("void missing(); struct Use { Use() { missing(); } } use;", "undefined reference to `missing()"),
        ("__global__ void k() {}", "registers no variant"),
        ("", "empty"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(pixelproof, source, words):
    (pixelproof.folder / "mine.cu").write_text(source)
    assert words in pixelproof("verify", "blur", "--kernel=mine.cu", "--backend=sim", status=2).stderr


def test_a_kernel_for_another_operator_is_refused(pixelproof):
    pixelproof.refuses("is a variant of blur, not of label", "verify", "label", "--kernel", RACY)


def test_a_kernel_is_timed_beside_ours(on_gpu, rng):
    image = on_gpu.save("image.npy", rng.integers(0, 256, (1000, 1000), np.uint8))
    flags = ["--size=3x1", "--border=replicate", "--kernel", RACY, "-DWITH_BARRIER"]
    assert re.search(r"racy-blur +[\d.]+ .* exact", on_gpu("bench", "blur", "--input", image, *flags).stdout)


def test_a_kernel_that_is_a_tenth_slower_is_flagged(on_gpu, rng):
    images = on_gpu.save("images.npy", rng.random((10, 2000, 2000, 1), np.float32))
    fast = on_gpu("new", "convert").stdout.replace("host_plane(index)", "host_plane(index % 10)")
    for name, source in (("fast", fast), ("slow", fast.replace("index < p.in.planes()", "index < 11"))):
        (on_gpu.folder / "kernel.cu").write_text(source)
        flags = [
            "--to=u8",
            "--scale=255",
            "--kernel=kernel.cu",
            "--variant=my-convert",
            f"--json={name}.json",
        ]
        on_gpu("bench", "convert", "--input", images, *flags)
    changes = on_gpu("compare", "fast.json", "slow.json", status=1).stdout
    print(changes)
    assert re.search(r"my-convert +slower.*REGRESSION", changes)
    assert "regressions: 1" in changes
