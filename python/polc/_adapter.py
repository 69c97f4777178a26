"""What stands between the engine and one kind of table."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeAlias

from . import _polc
from ._errors import ScenarioError

Mixed: TypeAlias = Literal["hidden", "compared", "text"]
"""What the engine gets of a pandas column that Arrow cannot hold: nothing, enough to tell values apart, or texts."""


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class Adapter(ABC):
    """Hands a table to the engine, and makes tables of the same kind from what comes back."""

    numbered = False
    """Whether moved rows are to come back with only their edited columns and their position in the input."""

    key: str | None = None
    """A column that the adapter has added, and that becomes part of the scenario's key."""

    def __init__(self, arrow: ArrowTable, convert: Callable[[_polc.Table], Any]) -> None:
        self.arrow = arrow
        self.convert = convert

    @abstractmethod
    def data(self, outcome: _polc.Outcome, ids: int) -> Any:
        """The input, with the columns that came back in place of its own. `ids` counts those that go before them."""

    def log(self, outcome: _polc.Outcome) -> Any:
        return self.convert(outcome.log("string"))

    def mask(self, outcome: _polc.Outcome) -> Any:
        return self.convert(outcome.mask())

    def episodes(self, table: _polc.Table) -> Any:
        return self.convert(table)

    def restore_plain(self, table: _polc.Table) -> Any:
        """For a table whose rows are not those of the input."""
        return self.convert(table)

    def explain(self, error: ScenarioError) -> None:
        """Adds what the engine cannot know of the table."""
