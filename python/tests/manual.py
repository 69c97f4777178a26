"""The jobs in the manual's page on clusters, and what they must give."""

import csv
import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/guides/clusters.md"


def block(text):
    """The one block of code that has this text."""
    [found] = [code for code in re.findall(r"(?ms)^```\w+\n(.*?)^```", PAGE.read_text()) if text in code]
    return found


def on_one_machine(pol, folder):
    """The rows and the records of `pol run`, on the readings that each job makes up."""
    lines = [f"{n},s{n % 3},{20 + n % 10 / 2}\n" for n in range(100)]
    (folder / "clean.csv").write_text("n,sensor,temp\n" + "".join(lines))
    assert pol("run", "faults.pol", "clean.csv", "-o", "dirty.csv", "--log", "log.csv").returncode == 0
    rows, records = (
        list(csv.reader((folder / name).read_text().splitlines()))[1:] for name in ("dirty.csv", "log.csv")
    )
    assert {record[3] for record in records} == {"gaps", "stuck", "twice"}
    return [(int(n), sensor, float(temp) if temp else None) for n, sensor, temp in rows], records
