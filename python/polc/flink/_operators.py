"""The functions that Flink runs."""

from typing import Any

from pyflink.common import Row, Types
from pyflink.datastream import (
    KeyedProcessFunction,
    KeySelector,
    OutputTag,
    ProcessFunction,
    RuntimeContext,
)
from pyflink.datastream.state import ValueStateDescriptor

from .. import _polc
from ._task import Job, Task

END = 2**63 - 1
"""The watermark that follows the last row of a bounded input."""

REMEMBERED_KEYS = 100_000
"""Bounds a task's memory. A key that it has forgotten is only announced again."""


def keys_tag() -> OutputTag:
    return OutputTag("polc-keys", Types.TUPLE([Types.STRING()]))


class KeyOf(KeySelector):  # type: ignore[misc]
    def __init__(self, job: Job) -> None:
        self._job = job

    def open(self, runtime_context: RuntimeContext) -> None:
        self._task = Task(self._job)

    def get_key(self, value: Row) -> str:
        return self._task.key(value)


class AddKey(ProcessFunction):  # type: ignore[misc]
    """Pairs each row with its key, as `key_by` does, and announces new keys for the roll call."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def open(self, runtime_context: RuntimeContext) -> None:
        self._task = Task(self._job)
        self._tag = keys_tag()
        self._announced: set[str] = set()

    def process_element(self, value: Row, ctx: Any) -> list[Any]:
        key = self._task.key(value)
        if key in self._announced:
            return [Row(key, value)]
        if len(self._announced) == REMEMBERED_KEYS:
            self._announced.clear()
        self._announced.add(key)
        return [Row(key, value), (self._tag, (key,))]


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

    def process_element(self, value: Row | None, ctx: Any) -> list[Any]:
        if value is None:
            # The roll call can overtake the key's last rows, which the timer cannot.
            ctx.timer_service().register_event_time_timer(END)
            return []
        part = self._state.value()
        if not isinstance(part, _polc.Part):
            part = self._load(part)
            # An unaligned checkpoint can lack the roll call's timer, so one is also set now, and after every restore.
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
