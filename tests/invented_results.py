"""Result files with invented times, so that `report` and `compare` are tested without a GPU."""

COPY_MICROSECONDS = 100
WRONG_VALUE = {
    "kind": "wrong-value",
    "message": "(0, 0) is 0 but should be 1",
    "case": "blur --size 2",
    "error_map": [[-1, 0], [0, None]],
}


def document(**body):
    context = {"device": "an invented card", "backend": "gpu", "command": ["pixelproof"], "seed": 1}
    return {"schema": "pixelproof-results", "version": 1, "context": context, **body}


def claims(variant, role):
    return {
        "op": "blur",
        "variant": variant,
        "role": role,
        "accuracy": "exact",
        "repeatability": "bitwise",
        "library": "a library 1.0" if role == "peer" else "",
        "output_hash": "1234",
    }


def row(side, variant, microseconds, role="own", **fields):
    return claims(variant, role) | {
        "workload": f"blur-k{side}",
        "sweep": {"curve": "blur", "axis": "window side", "at": side},
        "chosen": variant,
        "real_time": microseconds,
        "rounds": [microseconds * (1 + step / 1000) for step in range(-3, 4)],
        "noise": 0.01,
        "cold": True,
        "check": "exact",
        "repeated": True,
        **fields,
    }


def contest(side):
    launch = {"name": "kernel", "microseconds": 190, "registers": 32, "shared_bytes": 0, "occupancy": 0.5}
    return [
        row(side, "copy", COPY_MICROSECONDS, "copy"),
        row(side, "auto", 199, chosen="running-sum"),
        row(side, "running-sum", 200, launches=[launch]),
        row(side, "tiled", 100 * side),
        row(side, "naive", 100 * side**2),
        row(side, "float-sum", 150, accuracy="bounded", check="bounded", worst_error=0.5, error_unit="LSB"),
        row(side, "their-box", 60 * side, "peer", check="wrong", worst_error=0.9, error_unit="LSB"),
    ]


def timings():
    return document(benchmarks=contest(5) + contest(15))


def verdicts():
    def verdict(variant, role, status, findings):
        return claims(variant, role) | {"status": status, "not_run": "", "cases": 9, "findings": findings}

    return document(
        verdicts=[verdict("naive", "own", "pass", []), verdict("their-box", "peer", "differs", [WRONG_VALUE])]
    )
