"""Writes the scenario that would make a table's faults."""

import os
from pathlib import Path

from . import _polc
from ._adapter import ArrowTable
from ._scenario import Scenario
from ._tables import adapter


def learn(
    dirty: ArrowTable,
    scenario: Scenario | None = None,
    *,
    clean: ArrowTable | None = None,
    arrival: str | None = None,
    report: str | os.PathLike[str] | None = None,
) -> Scenario:
    """Learns the faults of a pandas or Polars `DataFrame` or a PyArrow `Table`. The result's `text` is the scenario.

    `scenario` lends its declarations, and the others are guessed. `clean` is a corrected copy, `arrival` the column
    that tells when each row arrived, and `report` the path of an HTML page to write.
    """
    if not isinstance(scenario, Scenario | None):
        raise TypeError(f"scenario is a polc.Scenario, not a {type(scenario).__name__}; give a clean copy as clean=")
    text, page = _polc.learn(
        adapter(dirty, mixed="text").arrow,
        None if clean is None else adapter(clean, mixed="text").arrow,
        None if scenario is None else scenario._parsed,
        arrival,
        page=report is not None,
    )
    if report is not None and page is not None:
        Path(report).write_bytes(page.encode())
    return Scenario(text, name="<learned>")
