"""Adds the licences of what a wheel holds of other projects. Usage: wheel_licences.py UNPACKED_WHEEL

They are read from the Debian or Ubuntu packages that the wheel was built from.
"""

import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

COMPILED_IN = [
    "libboost-dev",
    "libcli11-dev",
    "libeigen3-dev",
    "librapidcheck-dev",
    "libstb-dev",
    "nlohmann-json3-dev",
]
COMMON = Path("/usr/share/common-licenses")
NOTICE = """\
# Other projects in this wheel

Each one's terms are in the file that is named after its package.
`apt-get source SOURCE=VERSION` gives its source, as does
https://snapshot.debian.org or https://launchpad.net/ubuntu.

| what | package | source | version |
|---|---|---|---|
{rows}

You may replace any of the shared libraries in pixelproof/lib with your own build of it.
Whoever passes this wheel on must also offer the source of those under a GNU licence. GMP is under the LGPL 3.
JBIG-KIT, which Debian's libtiff loads, and parts of Netpbm are under the GPL.

Also compiled in are nanobind, whose terms are here too; NVIDIA's CCCL (Apache-2.0 with LLVM's exception,
and BSD-3-Clause); and the CUDA runtime, under https://docs.nvidia.com/cuda/eula. NPP is not included.
"""


def dpkg_query(*arguments: str) -> str:
    return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True, check=True).stdout


def package_of(library: Path) -> str:
    return dpkg_query("--search", f"*/x86_64-linux-gnu/{library.name}").split(":")[0]


def copy_terms(package: str, folder: Path) -> None:
    """With the full texts that they refer to."""
    terms = shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / package)
    for name in re.findall(rf"{COMMON}/([\w.-]*\w)", terms.read_text()):
        shutil.copyfile(COMMON / name, folder / name)


def main(unpacked: Path) -> None:
    folder = next(unpacked.glob("*.dist-info")) / "licenses/others"
    folder.mkdir(parents=True)
    held = {package: ["compiled in"] for package in COMPILED_IN}
    for library in sorted(unpacked.glob("pixelproof/lib/*.so*")):
        if not library.name.startswith("libpixelproof"):
            held.setdefault(package_of(library), []).append(library.name)
    terms = [each.read_text() for each in metadata.files("nanobind") or [] if each.name == "LICENSE"]
    (folder / "nanobind").write_text("\n".join(terms))
    rows = []
    for package, names in sorted(held.items()):
        copy_terms(package, folder)
        source = dpkg_query("--show", "--showformat=${source:Package} | ${source:Version}", package)
        rows.append(f"| {', '.join(names)} | {package} | {source} |")
    (folder / "README.md").write_text(NOTICE.format(rows="\n".join(rows)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
