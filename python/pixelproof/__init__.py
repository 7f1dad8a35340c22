"""Exact GPU image operators, and a verifier and a timer for your own. See docs/python.md."""

from . import _core, _operators
from ._contract import Contract
from ._kernel import Kernel, kernel
from ._kernel_arguments import Texture
from ._observations import KernelError, Observation
from ._operators import *  # noqa: F403
from ._reference import reference
from ._run import Prepared
from ._timer import Timings, bench
from ._verifier import Finding, Verdict, verify

__version__ = _core.version
__all__ = [
    "Contract",
    "Finding",
    "Kernel",
    "KernelError",
    "Observation",
    "Prepared",
    "Texture",
    "Timings",
    "Verdict",
    "bench",
    "kernel",
    "reference",
    "verify",
]
__all__ += _operators.__all__
