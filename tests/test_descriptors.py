"""What is made from the operators' descriptors."""

import inspect
import json
import runpy

import numpy as np
import pytest

import pixelproof as pp
from conftest import PROGRAM, ROOT

RELEASED_SIGNATURES = {
    "blur": "image, size, *, anchor=-1, border='constant', value=0, rounding='nearest-even', out=None",
    "border": "image, *, top=0, bottom=0, left=0, right=0, stack=None, border='constant', value=0, out=None",
    "filter": "image, weights, *, divisor=1, delta=0, flip=False, anchor=-1, to=None, border='constant', "
    "value=0, rounding='nearest-even', out=None",
    "convert": "image, to=None, *, scale=1, divisor=1, offset=0, rounding='nearest-even', out=None",
    "composite": "top, bottom, *, mode='over', alpha_in='straight', alpha_out='straight', "
    "rounding='nearest-even', out=None",
    "blend": "top, bottom, mask, *, rounding='nearest-even', out=None",
    "label": "mask, *, connectivity=8, join='nonzero', out=None",
    "label_stats": "labels, *, largest=None",
}


@pytest.mark.parametrize("name", RELEASED_SIGNATURES)
def test_a_released_call_binds_as_it_did(name):
    released = inspect.signature(eval(f"lambda {RELEASED_SIGNATURES[name]}: None")).parameters
    now = inspect.signature(getattr(pp, name)).parameters
    assert name in pp.__all__
    for place, (keyword, old) in enumerate(released.items()):
        assert now[keyword].kind == old.kind
        assert old.default is old.empty or now[keyword].default == old.default
        assert old.kind == old.KEYWORD_ONLY or list(now).index(keyword) == place


def test_the_manuals_tables_are_current():
    script = runpy.run_path(str(ROOT / "scripts/manual_tables.py"))
    operators = script["described"](PROGRAM)
    for path in (ROOT / "docs").glob("*.md"):
        assert script["with_tables"](path.read_text(), operators) == path.read_text(), (
            "run scripts/manual_tables.py"
        )
    assert "`--anchor X,Y`" in (ROOT / "docs/operators.md").read_text()


def test_one_range_serves_the_command_and_python(pixelproof):
    image = np.zeros((2, 2), np.uint8)
    words = "divisor is 0, but must be 1 to 2147483647"
    pixelproof.refuses(
        words, "run", "convert", pixelproof.save("in.npy", image), "-o", "out.npy", "--divisor=0"
    )
    assert "1 to 2147483647" in pixelproof("run", "convert", "--help").stdout
    with pytest.raises(ValueError, match=words):
        pp.convert(image, divisor=0)


def test_python_names_a_keyword_and_not_a_flag():
    layer = np.zeros((1, 1, 4), np.uint8)
    with pytest.raises(ValueError, match=r"^alpha_in: 'x' is not one of"):
        pp.composite(layer, layer, alpha_in="x")


def test_a_double_between_two_f32_goes_to_the_even_one():
    assert pp.convert(np.ones((1, 1), np.float32), scale=1 + 2.0**-24) == 1
    assert pp.convert(np.ones((1, 1), np.float32), scale=1 + 3 * 2.0**-24) == 1 + 2.0**-22


def test_auto_picks_only_exact_variants_and_says_which(pixelproof):
    pixelproof("list", "--json=list.json")
    variants = json.loads((pixelproof.folder / "list.json").read_text())["variants"]
    picked = [each for each in variants if each["auto"]]
    assert {each["op"] for each in picked} == {each["op"] for each in variants}
    assert {(each["role"], each["accuracy"], each["repeatability"]) for each in picked} == {
        ("own", "exact", "bitwise")
    }
