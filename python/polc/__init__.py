"""Puts repeatable errors into tables and streams of rows, and records exactly what it changed."""

from ._errors import DataError, Diagnostic, Error, ScenarioError, ScenarioWarning
from ._polc import VERSION as _VERSION
from ._profile import ColumnProfile, Profile, Quality, Window, profile
from ._scenario import Result, Scenario, Summary
from ._stream import Record, Stream

__version__ = _VERSION
__all__ = [
    "ColumnProfile",
    "DataError",
    "Diagnostic",
    "Error",
    "Profile",
    "Quality",
    "Record",
    "Result",
    "Scenario",
    "ScenarioError",
    "ScenarioWarning",
    "Stream",
    "Summary",
    "Window",
    "profile",
]
