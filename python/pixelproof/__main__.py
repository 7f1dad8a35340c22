"""`python -m pixelproof`, and a wheel's `pixelproof` command: the audit, or else the program."""

import os
import sys

from . import _audit, _core


def main() -> int:
    if sys.argv[1:2] == ["audit"]:
        return _audit.main(sys.argv[2:])
    os.environ.setdefault("PIXELPROOF_PYTHON", sys.executable)
    os.execv(_core.program(), ["pixelproof", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
