"""Says how far long work has come. Short work stays silent."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 2
SECONDS_BETWEEN_LOG_LINES = 5
CLEAR_LINE = "\r\x1b[K"


def with_progress(items: Sequence[Item], doing: str) -> Iterator[Item]:
    on_terminal = sys.stderr.isatty()
    due = time.monotonic() + QUIET_SECONDS
    for number, item in enumerate(items, 1):
        if time.monotonic() >= due:
            line = f"{doing} {number} of {len(items)}"
            print(CLEAR_LINE + line if on_terminal else line + "\n", end="", file=sys.stderr, flush=True)
            due = time.monotonic() + (0 if on_terminal else SECONDS_BETWEEN_LOG_LINES)
        yield item
    if on_terminal:
        print(CLEAR_LINE, end="", file=sys.stderr, flush=True)
