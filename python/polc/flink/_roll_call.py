"""Calls every key once more at the end of the input, so that its waiting tuples leave.

A checkpoint of PyFlink lacks the timers that were set in the bundle just before it. So a key that never comes again
after a restore may have no timer. A window in Java, whose timers are saved, therefore remembers the keys.
"""

from typing import Any

from pyflink.common import Row, Types
from pyflink.datastream import DataStream, KeyedStream
from pyflink.java_gateway import get_gateway

from ._operators import AddKey, EachPart, keys_tag
from ._task import Job


class WithRollCall(DataStream):  # type: ignore[misc]
    """The window has state too, so its `uid` follows the operator's."""

    def __init__(self, data: DataStream, window: DataStream) -> None:
        super().__init__(data._j_data_stream)
        self._window = window

    def uid(self, uid: str) -> DataStream:
        self._window.uid(f"{uid}/keys")
        return super().uid(uid)


def each_part_with_roll_call(stream: DataStream, job: Job, output_type: Any) -> DataStream:
    """Like `key_by` and `process`, but at the end each key comes again without a row."""
    jvm = get_gateway().jvm
    pair = Types.ROW([Types.STRING(), stream.get_type()])
    # PyFlink gives an operator of this name its input's parallelism, which keeps the rows in order.
    name = jvm.org.apache.flink.python.util.PythonConfigUtil.STREAM_KEY_BY_MAP_OPERATOR_NAME
    rows = stream.process(AddKey(job), pair).name(name)
    window = _once_at_the_end(rows._j_data_stream.getSideOutput(keys_tag().get_java_output_tag()))
    calls = window.map(_without_row, pair).name("Roll call").force_non_parallel()

    key_type = Types.ROW([Types.STRING()]).get_java_type_info()
    keyed = rows.union(calls)._j_data_stream.keyBy(jvm.KeyByKeySelector(), key_type)
    return WithRollCall(KeyedStream(keyed, stream.get_type(), stream).process(EachPart(job), output_type), window)


def _once_at_the_end(keys: Any) -> DataStream:
    flink = get_gateway().jvm.org.apache.flink
    first_field = flink.api.common.operators.Keys.ExpressionKeys(0, keys.getType())
    selectors = flink.streaming.util.keys.KeySelectorUtil
    selector = selectors.getSelectorForKeys(first_field, keys.getType(), keys.getExecutionConfig())
    windows = flink.streaming.api.windowing.assigners.GlobalWindows
    # Given the bare trigger, Flink would not start the operators downstream until the input has ended.
    at_the_end = windows.createWithEndOfStreamTrigger().getDefaultTrigger()
    trigger = flink.streaming.api.windowing.triggers.PurgingTrigger.of(at_the_end)
    window = keys.keyBy(selector).window(windows.create()).trigger(trigger).min(0)
    return DataStream(window).name("Keys seen").force_non_parallel()


def _without_row(key: tuple[str]) -> Row:
    return Row(key[0], None)
