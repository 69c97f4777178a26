"""What stands between the engine and one kind of table."""

from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeAlias

from . import _polc
from ._errors import ScenarioError

Mixed: TypeAlias = Literal["hidden", "compared", "text"]
"""What the engine gets of a pandas column that Arrow cannot hold: nothing, enough to tell values apart, or texts."""


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class Adapter:
    """Hands a table to the engine, and makes tables of the same kind from what comes back."""

    numbered = False
    """Whether the data is to come back with a last column of each row's position in the input."""

    def __init__(self, arrow: ArrowTable, convert: Callable[[_polc.Table], Any]) -> None:
        self.arrow = arrow
        self.convert = convert

    def restore(self, data: _polc.Table, log: _polc.Table, mask: _polc.Table) -> tuple[Any, Any, Any]:
        return self.convert(data), self.convert(log), self.convert(mask)

    def restore_plain(self, table: _polc.Table) -> Any:
        """For a table whose rows are not those of the input."""
        return self.convert(table)

    def explain(self, error: ScenarioError) -> None:
        """Adds what the engine cannot know of the table."""
