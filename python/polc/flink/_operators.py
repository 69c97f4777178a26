"""The functions that Flink runs."""

from typing import Any

from pyflink.common import Row, Types
from pyflink.datastream import (
    KeyedProcessFunction,
    KeySelector,
    ProcessFunction,
    RuntimeContext,
)
from pyflink.datastream.state import ValueStateDescriptor

from .. import _polc
from ._task import Job, Task

END = 2**63 - 1
"""The watermark that follows the last row of a bounded input."""


class KeyOf(KeySelector):  # type: ignore[misc]
    def __init__(self, job: Job) -> None:
        self._job = job

    def open(self, runtime_context: RuntimeContext) -> None:
        self._task = Task(self._job)

    def get_key(self, value: Row) -> str:
        return self._task.key(value)


class EachTuple(ProcessFunction):  # type: ignore[misc]
    """For a scenario without key or state, which needs no shuffle."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def open(self, runtime_context: RuntimeContext) -> None:
        self._task = Task(self._job)
        self._task.worker.compile()

    def process_element(self, value: Row, ctx: Any) -> list[Any]:
        return self._task.push(self._task.worker.start(), "", value)


class EachPart(KeyedProcessFunction):  # type: ignore[misc]
    """PyFlink caches state as objects and pickles it once per bundle, so a part is not made into bytes for every row.

    Checkpoints hold the state under its name, which therefore must not change.
    """

    def __init__(self, job: Job) -> None:
        self._job = job

    def open(self, runtime_context: RuntimeContext) -> None:
        self._task = Task(self._job)
        self._task.worker.compile()
        self._state = runtime_context.get_state(ValueStateDescriptor("polc", Types.PICKLED_BYTE_ARRAY()))

    def process_element(self, value: Row, ctx: Any) -> list[Any]:
        part = self._state.value()
        if not isinstance(part, _polc.Part):
            part = self._load(part)
            # A checkpoint of PyFlink lacks the timers that were set in the bundle just before it. So the timer is set
            # long before a tuple waits, and again after every restore.
            if self._task.worker.holds:
                ctx.timer_service().register_event_time_timer(END)
        output = self._task.push(part, ctx.get_current_key(), value)
        self._state.update(part)
        return output

    def on_timer(self, timestamp: int, ctx: Any) -> list[Any]:
        part = self._state.value()
        if not isinstance(part, _polc.Part):
            part = self._load(part)
        output = self._task.finish(part, ctx.get_current_key())
        self._state.update(part)
        return output

    def _load(self, saved: bytes | None) -> _polc.Part:
        return self._task.worker.start() if saved is None else self._task.worker.resume(saved)
