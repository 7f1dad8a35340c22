"""Numbers and lists, as the page and the plots write them."""

from collections.abc import Iterable

MOST_LISTED = 3


def percent(share: float | None) -> str:
    if share is None:
        return "not run"
    return f"{100 * share:.3g}%" if share < 1 else f"{share:.0%}"


def micros(time: float | None) -> str:
    return "" if time is None else f"{time:,.1f}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}\N{MULTIPLICATION SIGN}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = MOST_LISTED) -> str:
    distinct = list(dict.fromkeys(names))
    rest = len(distinct) - most
    return ", ".join(distinct[:most]) + (f" and {rest} more" if rest > 0 else "")
