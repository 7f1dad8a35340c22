"""The figures in the README are those of the published results."""

import json
import re

from conftest import ROOT


def published(name):
    return json.loads((ROOT / "reports/results" / name).read_text())


def headline_shares():
    rows = published("headline.json")["benchmarks"]
    times = {(row["workload"], row["variant"]): row.get("real_time") for row in rows}
    return {name: 100 * times[name, "copy"] / time for (name, who), time in times.items() if who == "auto"}


def tables_in(page):
    """Each table, as a list of rows from column to text."""
    for text in re.findall(r"(?:^\|.*\n)+", (ROOT / page).read_text(), re.MULTILINE):
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines())
        yield [dict(zip(header, row, strict=True)) for row in rows]


def rows_with(column, page):
    rows = [row for table in tables_in(page) for row in table if column in row]
    assert rows, f"no table in {page} has the column {column}"
    return rows


def names_in(row):
    return re.findall(r"`([a-z+]+-[^`]+)`", next(iter(row.values())))


def assert_rounds_to(measured, written):
    decimals = len(written.partition(".")[2])
    assert f"{measured:.{decimals}f}" == written


def assert_shares(shares, names, cell):
    for name, written in zip(names, re.findall(r"([\d.]+)%", cell), strict=True):
        assert_rounds_to(shares[name], written)


def test_the_readme_gives_the_published_shares():
    shares = headline_shares()
    for row in rows_with("share of a copy", "README.md"):
        assert_shares(shares, names_in(row), row["share of a copy"])


def test_the_readme_claims_the_leads_of_the_report():
    column = "lead over the best held peer"
    reported = {row["workload"]: row[column] for row in rows_with(column, "reports/summary.md")}
    for row in rows_with("lead over the best peer", "README.md"):
        [name] = names_in(row)
        lead, library = re.match(r"([\d.]+) times ([\w-]+)", row["lead over the best peer"]).groups()
        measured, peer = reported[name].split("× ")  # noqa: RUF001
        assert lead == measured
        assert peer.startswith(library.lower().replace("-", ""))


def test_the_published_results_are_of_one_commit():
    paths = (ROOT / "reports/results").glob("*.json")
    assert len({published(path.name)["context"]["commit"] for path in paths}) == 1
