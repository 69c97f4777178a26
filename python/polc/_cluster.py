"""What Flink and Spark take alike."""

from typing import Literal, TypeAlias, get_args

from . import _polc
from ._scenario import Scenario

OnBadRow: TypeAlias = Literal["stop", "pass", "skip"]


def bundle(scenario: Scenario) -> bytes:
    """The scenario with all that it imports, for machines that lack its files."""
    if not isinstance(scenario, Scenario):
        raise TypeError(f"a scenario is a polc.Scenario, not a {type(scenario).__name__}")
    return _polc.bundle(scenario._parsed)


def checked(on_bad_row: OnBadRow) -> OnBadRow:
    if on_bad_row not in get_args(OnBadRow):
        raise ValueError(f"on_bad_row is stop, pass or skip, not {on_bad_row!r}")
    return on_bad_row
