"""The order of the folders in docs/adding-a-variant.md, and what else each may not use."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
ORDER = re.findall(r"^\| `(\w+)/`", (ROOT / "docs/adding-a-variant.md").read_text().split("\n## ")[0], re.M)
NOT_USED = {
    "simulator": ["ops"],
    "reference": ["simulator"],
    "variants": ["simulator"],
    "io": ["variants"],
    "harness": ["variants"],
    "proptests": ["variants"],
    "bench": ["variants", "proptests"],
    "cli": ["variants"],
    "python": ["variants", "proptests", "cli"],
}
LIBRARIES_NOT_USED = {"reference": "cuda|cub/", "variants": "gmp|Eigen", "ops": "cuda|gmp"}
# `border` names a parameter too.
OPERATORS = "blur|composite|convert|filter|gaussian|label|label-stats|resize|color|measure|histogram"


def sources(folder):
    return [
        path for path in (ROOT / folder).rglob("*") if path.suffix in (".cpp", ".hpp", ".cu", ".cuh", ".py")
    ]


def folder_of(header):
    if header.startswith("pixelproof/"):
        return next(each for each in ORDER if (ROOT / each / "include" / header).exists())
    return header.split("/")[0]


def test_the_manual_lists_every_folder_of_code():
    folders = {path.parent.name for path in ROOT.glob("*/*.cpp")} - {"tests"}
    assert set(ORDER) >= {name for name in folders if not name.startswith("build")}


@pytest.mark.parametrize("folder", ORDER)
def test_a_folder_uses_only_those_above_it(folder):
    banned = {*ORDER[ORDER.index(folder) + 1 :], *NOT_USED.get(folder, [])}
    for path in sources(folder):
        for header in re.findall(r'^#include [<"](.*)[>"]', path.read_text(), re.M):
            assert folder_of(header) not in banned, f"{path} includes {header}"
            assert not re.match(LIBRARIES_NOT_USED.get(folder, "$"), header), f"{path} includes {header}"


def test_only_the_exhaustive_sweeps_share_code_with_the_reference():
    sharing = [path.parent.name for path in sources("variants") if '#include "reference/' in path.read_text()]
    assert sharing == ["sweeps"]


@pytest.mark.parametrize("folder", ORDER)
def test_no_code_tests_an_operators_name_or_uses_a_librarys_details(folder):
    for path in sources(folder):
        text = path.read_text()
        assert not re.search(rf'\b(op|op_?\.name|op->name) (==|!=|in \(?) ?"({OPERATORS})"', text), path
        assert not re.search(r"::detail::|/detail/", text), path
