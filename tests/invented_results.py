"""Result files with invented times, so that `report` and `compare` are tested without a GPU."""

COPY_MICROSECONDS = 100
HOSTILE = '=1+1 <img src=x onerror="document.title=1+1"> $x^2$ | *a*'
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


def sweep():
    def entry(name, share, **fields):
        return {
            "workload": name,
            "op": "blur",
            "again": f"pixelproof bench --workload {name}",
            "chosen": "tiled",
            "microseconds": COPY_MICROSECONDS / share,
            "share": share,
            "share_of_need": share,
            "limit": "memory",
            "taps": 0,
            "taps_per_second": 0,
            "behind": [],
            **fields,
        }

    behind = [
        {"variant": "their-box", "role": "peer", "check": "not judged", "ratio": 2},
        {"variant": "running-sum", "role": "own", "check": "exact", "ratio": 1.5},
        {"variant": "separable", "role": "own", "check": "exact", "ratio": 1.2},
    ]
    entries = [
        entry("slow", 0.2, behind=behind),
        entry("wide", 0.1, share_of_need=0.4, limit="arithmetic", taps=961, taps_per_second=1.5e13),
        entry("tiny", 0.8, limit="launch"),
    ]
    spread = {
        "count": 3,
        "least": 0.1,
        "lower_quartile": 0.15,
        "median": 0.2,
        "upper_quartile": 0.5,
        "most": 0.8,
    }
    return document(
        benchmarks=[each | {"suite": "sweep"} for each in contest(7)],
        sweep={"workloads": entries, "shares": spread, "operators": {"blur": spread}},
    )


def verdicts():
    def verdict(variant, role, status, findings):
        return claims(variant, role) | {"status": status, "not_run": "", "cases": 9, "findings": findings}

    return document(
        verdicts=[verdict("naive", "own", "pass", []), verdict("their-box", "peer", "differs", [WRONG_VALUE])]
    )
