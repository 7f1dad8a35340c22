"""Every timed row, as CSV."""

import csv
import io

from summary import DeviceSummary


def spreadsheet_text(text: str) -> str:
    """A leading quote keeps a spreadsheet from running a name as a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def table_csv(devices: list[DeviceSummary]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        [
            "device",
            "operator",
            "workload",
            "variant",
            "role",
            "library",
            "check",
            "error",
            "microseconds",
            "noise",
            "share_of_copy",
            "scratch_bytes",
            "held",
        ]
    )
    for contest in (contest for device in devices for contest in device.contests):
        for row in contest.rows:
            words = (
                row.device,
                row.op,
                contest.name,
                row.variant,
                row.role,
                row.library,
                row.check,
                row.error,
            )
            numbers = (row.microseconds, row.noise, contest.share(row))
            writer.writerow(
                [
                    *map(spreadsheet_text, words),
                    *("" if each is None else f"{each:.6g}" for each in numbers),
                    row.scratch_bytes,
                    "" if row.microseconds is None else str(row.held).lower(),
                ]
            )
    return text.getvalue()
