package polc.flink;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.types.Row;
import polc.ScenarioException;
import polc.internal.Engine;

/** Converts what the Python operator of the release 9cefa2c saved, as a job is restored from it. */
final class ReleasedState {
    /** PyFlink's names for that operator's state and timers. */
    private static final String STATE = "python-state-polc", STATE_IN_THREAD_MODE = "polc", TIMERS = "user-timers";

    private ReleasedState() {}

    static void convert(
            AbstractStreamOperator<?> operator, KeyedStateStore store, Engine engine, Fields clean, KeyedParts parts)
            throws Exception {
        KeyedStateBackend<Row> backend = operator.getKeyedStateBackend();
        if (!KeyedParts.keysOf(backend, STATE_IN_THREAD_MODE).isEmpty()) {
            throw unusable("PyFlink wrote it in thread mode");
        }
        List<Row> keys = KeyedParts.keysOf(backend, STATE);
        if (keys.isEmpty()) {
            return;
        }
        ListState<byte[]> state =
                store.getListState(new ListStateDescriptor<>(STATE, BytePrimitiveArraySerializer.INSTANCE));
        InternalTimerService<VoidNamespace> timers =
                operator.getInternalTimerService(TIMERS, VoidNamespaceSerializer.INSTANCE, new Ignore());
        for (Row key : keys) {
            if (parts.lacksRoomFor(key)) {
                parts.unload();
            }
            KeyPart part = parts.get(key);
            backend.setCurrentKey(key);
            for (Engine.Released tuple : engine.convert(part, unwrapped(state.get()))) {
                Row row = PythonValues.row(tuple.pickle(), clean.type);
                tuple.changes().forEach(row::setField);
                part.waiting.put(tuple.ticket(), row);
            }
            // That release saved no timestamp, and windows downstream need one.
            part.timestamp = operator.getProcessingTimeService().getCurrentProcessingTime();
            state.clear();
            timers.deleteEventTimeTimer(VoidNamespace.INSTANCE, Long.MAX_VALUE);
        }
    }

    /** PyFlink stored a length, and then the pickle of a call {@code bytes(b"…")}. */
    private static byte[] unwrapped(Iterable<byte[]> pieces) {
        var joined = new ByteArrayOutputStream();
        pieces.forEach(joined::writeBytes);
        byte[] pickle = Arrays.copyOfRange(joined.toByteArray(), Integer.BYTES, joined.size());
        return PythonValues.bytes(Pickle.read(pickle));
    }

    static ScenarioException unusable(String reason) {
        return new ScenarioException("error: the saved state cannot be used: " + reason
                + "\n help: restore it with the release that saved it, and stop that job with `--drain`");
    }

    private static final class Ignore implements Triggerable<Row, VoidNamespace> {
        @Override
        public void onEventTime(InternalTimer<Row, VoidNamespace> timer) {}

        @Override
        public void onProcessingTime(InternalTimer<Row, VoidNamespace> timer) {}
    }
}
