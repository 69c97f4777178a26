"""Puts repeatable errors into tables and streams of rows, repairs them, and records exactly what it changed."""

from ._clean import Cleaned, CleanStream, CleanSummary, Flag, StepCounts
from ._errors import DataError, Diagnostic, Error, MethodError, ScenarioError, ScenarioWarning
from ._experiment import Experiment, experiment
from ._learn import learn
from ._polc import VERSION as _VERSION
from ._profile import ColumnProfile, Profile, Quality, Window, profile
from ._scenario import Result, Scenario, Summary
from ._score import Score, score
from ._stream import KeyedRecord, Record, Stream
from ._trials import Finding, Mutant, Mutations, mutate, search

__version__ = _VERSION
__all__ = [
    "CleanStream",
    "CleanSummary",
    "Cleaned",
    "ColumnProfile",
    "DataError",
    "Diagnostic",
    "Error",
    "Experiment",
    "Finding",
    "Flag",
    "KeyedRecord",
    "MethodError",
    "Mutant",
    "Mutations",
    "Profile",
    "Quality",
    "Record",
    "Result",
    "Scenario",
    "ScenarioError",
    "ScenarioWarning",
    "Score",
    "StepCounts",
    "Stream",
    "Summary",
    "Window",
    "experiment",
    "learn",
    "mutate",
    "profile",
    "score",
    "search",
]
