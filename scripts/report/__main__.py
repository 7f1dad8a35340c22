"""The Python half of `pixelproof report` and `pixelproof compare`."""

import argparse
import sys
from pathlib import Path

from compare import compare
from results import BadInputError, load

BAD_USAGE = 2
UNAVAILABLE = 3


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="pixelproof")
    parser.add_argument("command", choices=["report", "compare"])
    parser.add_argument("--output", type=Path)
    parser.add_argument("--threshold", type=float, default=5)
    parser.add_argument("files", type=Path, nargs="+")
    return parser.parse_args()


def run(arguments: argparse.Namespace) -> int:
    runs = [load(path) for path in arguments.files]
    if arguments.command == "compare":
        return compare(runs[0], runs[1], arguments.threshold / 100)
    from page import write_report  # Only reports need matplotlib and Jinja2.

    print(write_report(runs, arguments.output))
    return 0


def main() -> int:
    try:
        return run(parse())
    except BadInputError as error:
        message, status = str(error), BAD_USAGE
    except OSError as error:
        message, status = f"{error.filename}: {error.strerror}", BAD_USAGE
    except ModuleNotFoundError as error:
        message = f"{sys.executable} lacks {error.name}: install it, or set PIXELPROOF_PYTHON"
        status = UNAVAILABLE
    print("pixelproof:", " ".join(message.splitlines()), file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
