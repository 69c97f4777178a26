"""Exceptions and warnings."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Diagnostic(NamedTuple):
    """One finding about a scenario's text. `line` and `column` count from 1."""

    code: str
    file: str
    line: int
    column: int
    message: str
    help: str | None


class Error(Exception):
    """A fault in a scenario or in the data. Its text is what `pol` would print."""


class ScenarioError(Error):
    """The scenario is wrong, or does not suit the columns or params that it was given."""

    def __init__(self, text: str, diagnostics: Iterable[Iterable[Any]] = ()) -> None:
        super().__init__(text)
        self.diagnostics = [Diagnostic(*fields) for fields in diagnostics]


class DataError(Error):
    """A row or a table cannot be read, or a polluted value does not fit its column."""


class MethodError(Error):
    """A model, detector or imputer of the user's failed in an experiment. Its exception is the `__cause__`."""

    def __init__(self, text: str, level: str | None = None, seed: int = 0) -> None:
        super().__init__(text)
        self.level = level
        """As it is written in `vary`; empty if nothing is varied, and None on the clean data."""
        self.seed = seed


class ScenarioWarning(UserWarning):
    """The scenario runs, but may not do what was meant."""
