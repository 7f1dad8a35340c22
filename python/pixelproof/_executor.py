"""Runs a candidate for the verifier: here, or in a process that may die."""

import multiprocessing
import signal
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from ._candidate import Candidate, Item
from ._observations import Json, KernelError, Trial, current_trial
from ._run import Answer, DamageError, Run


def answer_json(answer: Answer) -> Json:
    (name, height, width, channels, contents), stats, components = answer
    image = {"type": name, "height": height, "width": width, "channels": channels, "bytes": contents.hex()}
    return {"image": image, "stats": stats, "components": components}


def outcome(status: str, message: str = "", answers: list[Json] | None = None, usable: bool = True) -> Json:
    return {"status": status, "message": message, "answers": answers or [], "usable": usable}


def execute(candidate: Candidate, items: list[Item], placement: Json, conditions: Json) -> Json:
    run = Run(candidate, items, conditions["poison"], placement)
    trial = Trial(conditions["schedule_seed"])
    before = current_trial.set(trial)
    try:
        run.call()
        run.check_memory()
        unwritten = (
            each for each in trial.records if "copies a result" in each["message"] and not each["note"]
        )
        return outcome("done", answers=[answer_json(answer) for answer in run.answers()]) | {
            "observations": trial.records,
            "unwritten_output": next((each["message"] for each in unwritten if not each["meant"]), ""),
        }
    except KernelError as error:
        first = error.findings[0]
        return outcome(
            "damaged" if first.kind == "memory" else "failed", first.message, usable=not trial.used_gpu
        )
    except DamageError as damage:
        return outcome("damaged", str(damage))
    except (Exception, SystemExit) as error:  # `sys.exit(0)` must not end the caller as if all were well.
        if trial.obstacle:
            return outcome("unavailable", trial.obstacle)
        # A GPU fault spoils every later call, so failures are not shrunk for long.
        message = " ".join(f"{type(error).__name__}: {error}".split())
        return outcome("failed", message, usable=candidate.library.on_host)
    finally:
        current_trial.reset(before)


def serve(candidate: Candidate, connection: Connection) -> None:
    connection.send(candidate.library.on_host)
    while True:
        connection.send(execute(candidate, *connection.recv()))


class Isolated:
    def __init__(self, candidate: Candidate, timeout: float) -> None:
        self._candidate, self._timeout = candidate, timeout
        self._child: tuple[BaseProcess, Connection] | None = None

    def _start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")  # CUDA does not survive fork.
        ours, theirs = context.Pipe()
        process = context.Process(target=serve, args=(self._candidate, theirs), daemon=True)
        process.start()
        theirs.close()
        try:
            ours.recv()
        except EOFError:
            raise RuntimeError("isolated=True needs a function that another process can import") from None
        return process, ours

    def __call__(self, items: list[Item], placement: Json, conditions: Json) -> Json:
        process, connection = self._child = self._child or self._start()
        connection.send((items, placement, conditions))
        try:
            hung = outcome("crashed", f"it does not finish within {self._timeout:g} s", usable=False)
            reply: Json = connection.recv() if connection.poll(self._timeout) else hung
        except (EOFError, ConnectionError):
            process.join()
            status = process.exitcode or 0
            death = (
                f"kills the process: {signal.strsignal(-status)}"
                if status < 0
                else f"ends the process with status {status}"
            )
            reply = outcome("crashed", f"it {death}", usable=False)
        if not reply["usable"]:
            self.close()
        return reply

    def close(self) -> None:
        if self._child:
            self._child[0].kill()
            self._child[0].join()
        self._child = None
