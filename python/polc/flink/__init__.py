"""Pollutes a PyFlink `DataStream`. docs/guides/flink.md describes it."""

import warnings
from typing import NamedTuple

from pyflink.common import Types
from pyflink.datastream import DataStream

from .. import Scenario, ScenarioError, ScenarioWarning, _polc
from .._options import Params, options
from ._fields import fields_of, typed
from ._operators import EachPart, EachTuple, KeyOf
from ._roll_call import each_part_with_roll_call
from ._task import Job, log_tag

__all__ = ["Polluted", "pollute"]


class Polluted(NamedTuple):
    """`data` is the operator's own stream, so its `uid`, `name` and parallelism are set there."""

    data: DataStream
    log: DataStream


def pollute(
    stream: DataStream,
    scenario: Scenario,
    *,
    seed: int | None = None,
    params: Params | None = None,
    ids: bool = False,
    divide: bool = True,
) -> Polluted:
    """Pollutes a stream of rows, divided among tasks by the scenario's `key`.

    `ids` puts the fields `_key`, `_id`, `_row` and `_stream` first, by which the log names a row. A scenario that cannot
    be divided is refused, unless `divide` is false and one task takes everything.
    """
    if not isinstance(scenario, Scenario):
        raise TypeError(f"a scenario is a polc.Scenario, not a {type(scenario).__name__}")
    stream, row_type = typed(stream)
    job = Job(_polc.Worker.files(scenario._parsed), fields_of(row_type), options(seed, params), ids, divide)
    worker = job.worker()
    for warning in worker.warnings:
        warnings.warn(warning, ScenarioWarning, stacklevel=2)
    if worker.is_ordered and _runtime_mode(stream) != "STREAMING":
        raise ScenarioError(
            "error: the scenario depends on the order of the rows, which Flink's batch mode does not keep\n"
            " help: run in STREAMING mode, which takes bounded input too"
        )

    output_type = job.output_type(row_type, worker)
    if worker.parts == "tuples":
        data = stream.process(EachTuple(job), output_type)
    elif worker.holds:
        data = each_part_with_roll_call(stream, job, output_type)
    else:
        data = stream.key_by(KeyOf(job), Types.STRING()).process(EachPart(job), output_type)
    polluted = Polluted(data.name("Pollute"), data.get_side_output(log_tag()).name("Pollution log"))
    return polluted if divide else Polluted(*(output.force_non_parallel() for output in polluted))


def _runtime_mode(stream: DataStream) -> str:
    settings = stream._j_data_stream.getExecutionEnvironment().getConfiguration().toMap()
    return str(settings.getOrDefault("execution.runtime-mode", "STREAMING")).upper()
