"""`verify`. The program generates, judges, shrinks and explains; this process only calls the function."""

import json
import os
import socket
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._candidate import Candidate, Item
from ._executor import Isolated, execute, outcome
from ._images import HostArray, unpack
from ._kernel import Kernel
from ._observations import Json, Observation
from ._own_operator import Reference, as_image
from ._parameters import flag_of
from ._results import save_results


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    diagnosis: list[str]
    inputs: list[HostArray]  # Of the smallest failing case's first item.
    parameters: dict[str, Any]
    text: str
    near: dict[str, float] = field(default_factory=dict)  # Causes that nearly fit, with their shares.


@dataclass(frozen=True, repr=False)
class Verdict:
    """True when there is no finding, on enough cases for that to show something."""

    op: str
    name: str
    cases: int
    seed: int
    findings: list[Finding]
    _record: Json = field(compare=False)

    @property
    def inconclusive(self) -> str:
        """Why the lack of a finding shows nothing, and what to do. Empty when it does, or there is one."""
        return str(self._record["inconclusive"])

    @property
    def observations(self) -> list[Observation]:
        """What the simulator saw in a `kernel`'s launches, beside the output. Races are among them."""
        return list(map(Observation.from_record, self._record["observations"]))

    def __bool__(self) -> bool:
        return not self.findings and not self.inconclusive

    def __str__(self) -> str:
        if self.inconclusive:
            return f"{self.op}/{self.name}: inconclusive (seed {self.seed}): {self.inconclusive}"
        head = f"{self.op}/{self.name}: {'pass' if self else 'FAIL'} ({self.cases} cases, seed {self.seed})"
        contract = self._record["contract"]
        return "\n".join(
            [
                head + (f", only within its contract: {contract}" if contract else ""),
                *(f"{finding.kind}\n{finding.text.rstrip()}" for finding in self.findings),
                *(each.text for each in self.observations if each.is_raised),
            ]
        )

    def __repr__(self) -> str:
        """The causes and the case come first, since pytest cuts a long one short."""
        if not self.findings:
            return f"<{self}>"
        first, record = self.findings[0], self._record["findings"][0]
        causes = ", ".join(first.diagnosis) or first.kind
        return f"<{self.op}/{self.name}: {causes}, on {record['case']} {record['input']}: {first.message}>"

    def require(self) -> None:
        """Raises AssertionError, with every finding in full, or the reason why it is inconclusive."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(str(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        save_results(path, {"seed": self.seed}, verdicts=[self._record])


def image_from(message: Json) -> HostArray:
    return unpack(
        (
            message["type"],
            message["height"],
            message["width"],
            message["channels"],
            bytes.fromhex(message["bytes"]),
        )
    )


def items_from(case: Json) -> list[Item]:
    return [
        Item(case["flags"] | item["flags"], list(map(image_from, item["inputs"]))) for item in case["items"]
    ]


def exact_output(candidate: Candidate, question: Json) -> Json:
    """It has no pixels for a case that the function does not take, as the reference may not either."""
    item = Item(question["flags"], list(map(image_from, question["inputs"])))
    if candidate.own is None or not candidate.takes_images(item.inputs):
        values = np.empty((0, 0, 1))
    else:
        values = candidate.own.exact(item.inputs, item.flags)
    height, width, channels = as_image(values).shape if values.size else (0, 0, 1)
    fractions = [str(Fraction(value)) for value in values.ravel().tolist()]
    return {"height": height, "width": width, "channels": channels, "fractions": fractions}


def converse(request: Json, answer: Callable[[Json], Any]) -> Json:
    """Each message is its length in eight bytes, then JSON. cli/guest.cpp is the other end."""
    ours, theirs = socket.socketpair()
    with theirs:
        program = subprocess.Popen(
            [_core.program(), "internal-guest", str(theirs.fileno())], pass_fds=[theirs.fileno()]
        )
    with program, ours, ours.makefile("rb") as incoming:
        reply: Any = request
        while True:
            text = json.dumps(reply).encode()
            ours.sendall(len(text).to_bytes(8, "little") + text)
            length = int.from_bytes(incoming.read(8), "little")
            if length == 0:
                raise RuntimeError("the verifier's process ended early")
            message: Json = json.loads(incoming.read(length))
            if "error" in message:
                raise ValueError(message["error"])
            if "verdict" in message:
                return message
            reply = answer(message)


def verify(
    op: str,
    fn: Callable[..., Any] | Kernel,
    *,
    reference: Reference | None = None,
    cases: int = 100,
    seed: int = 1,
    isolated: bool = False,
    timeout: float = 60,
    **keywords: Any,
) -> Verdict:
    """Holds `fn` to the exact answer on generated cases. docs/python.md describes the keywords."""
    if cases < 1 or seed < 0:
        raise ValueError("cases must be at least 1, and seed at least 0")
    candidate = Candidate(op, fn, keywords, reference)
    isolation = Isolated(candidate, timeout)
    run = isolation if isolated else partial(execute, candidate)

    def answer(message: Json) -> Any:
        if "reference" in message:
            return exact_output(candidate, message["reference"])
        items = items_from(message["case"])
        if "variants" in message:
            return [candidate.accepts(items)]
        placement = message["case"]["placement"] if candidate.contract else candidate.plain_placement
        return run(items, placement, message["trial"]) if candidate.accepts(items) else outcome("declined")

    own = (
        {flag_of(name): list(values) for name, values in candidate.own.choices.items()}
        if candidate.own
        else {}
    )
    aim = [(candidate.known[name].name, text) for name, texts in candidate.allowed.items() for text in texts]
    aim += [(flag, text) for flag, texts in own.items() for text in texts]
    request = {
        "op": op,
        "own_operator": candidate.own and {"inputs": len(candidate.own.inputs), "parameters": own},
        "contract": candidate.contract,
        "variant": candidate.variant,
        "aim": aim,
        "seed": seed,
        "cases": cases,
    }
    try:
        reply = converse(request, answer)
    finally:
        isolation.close()
    record = reply["verdict"]
    if record["cases"] == 0:
        raise ValueError("nothing was checked: no generated case fits these keywords")
    findings = []
    for found, detail in zip(record["findings"], reply["details"], strict=True):
        item = items_from(detail["case"])[0]
        findings.append(
            Finding(
                found["kind"],
                found["message"],
                found["diagnosis"],
                item.inputs,
                candidate.parameters(item),
                detail["text"],
                {each["cause"]: each["share"] for each in found.get("near", ())},
            )
        )
    return Verdict(op, candidate.name, record["cases"], seed, findings, record)
