"""Other libraries as functions for `verify` and `bench`. Each module has a list named ADAPTERS."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

LIBRARIES = ("cvcuda", "cupy", "torch", "opencv", "scipy", "pillow")


@dataclass(frozen=True)
class Adapter:
    op: str
    fn: Callable[..., Any]
    keywords: dict[str, Any]
    conventions: tuple[str, ...]  # Causes that the library documents, so that they are no fault.


def adapters_for(prefix: str, library: str, **shared: Any) -> Callable[..., Adapter]:
    """No library promises a NaN's bits, so all get finite inputs."""

    def adapter(
        op: str, fn: Callable[..., Any], conventions: tuple[str, ...] = (), **keywords: Any
    ) -> Adapter:
        name = f"{prefix}-{fn.__name__.replace('_', '-')}"
        return Adapter(
            op, fn, {"name": name, "library": library, "finite": True} | shared | keywords, conventions
        )

    return adapter


def odd_sides(size: tuple[int, int]) -> bool:
    return all(side % 2 == 1 for side in size)
