package polc.flink;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.types.Row;
import polc.internal.Engine;

/**
 * The parts of a task, in Flink's keyed state. Those in use stay in memory, and are written back before each checkpoint
 * and when there are too many.
 */
final class KeyedParts {
    /** Each takes about a kilobyte outside the heap, where Flink sets little aside. */
    static final int MOST_IN_MEMORY = 1 << 14;

    /** Checkpoints hold the state under these names. */
    private static final String HISTORY = "polc-history", WAITING = "polc-waiting";

    private final Engine engine;
    private final KeyedStateBackend<Row> backend;
    private final ValueState<byte[]> history;
    /** Only for keys that have rows waiting: the key's last timestamp, and those rows. */
    private final ValueState<Tuple2<Long, Map<Long, Row>>> waiting;
    /** A checkpoint may still be reading what is in the state, so rows go in and out as copies. */
    private final TypeSerializer<Tuple2<Long, Map<Long, Row>>> copier;

    private final Map<String, KeyPart> inMemory = new HashMap<>();

    KeyedParts(
            Engine engine,
            KeyedStateBackend<Row> backend,
            KeyedStateStore store,
            Fields polluted,
            SerializerConfig config) {
        TypeInformation<Tuple2<Long, Map<Long, Row>>> type =
                Types.TUPLE(Types.LONG, Types.MAP(Types.LONG, polluted.type));
        this.engine = engine;
        this.backend = backend;
        copier = type.createSerializer(config);
        history = store.getState(new ValueStateDescriptor<>(HISTORY, BytePrimitiveArraySerializer.INSTANCE));
        waiting = engine.holds() ? store.getState(new ValueStateDescriptor<>(WAITING, type)) : null;
    }

    static boolean areSavedIn(KeyedStateBackend<Row> backend) {
        try (Stream<Row> keys = backend.getKeys(HISTORY, VoidNamespace.INSTANCE)) {
            return keys.findAny().isPresent();
        }
    }

    /** The keys that have a state of this name, in a fixed order. */
    static List<Row> keysOf(KeyedStateBackend<Row> backend, String state) {
        try (Stream<Row> keys = backend.getKeys(state, VoidNamespace.INSTANCE)) {
            return keys.sorted(Comparator.comparing(KeyOf::name)).toList();
        }
    }

    /** For a caller who is about to change it. */
    KeyPart get(Row key) throws IOException {
        KeyPart part = inMemory.get(KeyOf.name(key));
        if (part == null) {
            part = load(key);
            inMemory.put(part.name(), part);
        }
        part.isChanged = true;
        return part;
    }

    private KeyPart load(Row key) throws IOException {
        var part = new KeyPart(key, inMemory.size());
        backend.setCurrentKey(key);
        byte[] saved = history.value();
        if (saved == null) {
            engine.start(part);
            return part;
        }
        engine.resume(part, saved);
        Tuple2<Long, Map<Long, Row>> rows = waiting == null ? null : waiting.value();
        if (rows != null) {
            part.timestamp = rows.f0;
            part.waiting = copier.copy(rows).f1;
        }
        return part;
    }

    /** Whether {@link #unload} must come before a key that is not in memory. */
    boolean lacksRoomFor(Row key) {
        return inMemory.size() >= MOST_IN_MEMORY && !inMemory.containsKey(KeyOf.name(key));
    }

    /** No batch may hold a row of any part. */
    void unload() throws IOException {
        save();
        inMemory.clear();
    }

    void save() throws IOException {
        for (KeyPart part : inMemory.values()) {
            if (part.isChanged) {
                backend.setCurrentKey(part.key);
                history.update(engine.save(part));
                if (!part.waiting.isEmpty()) {
                    waiting.update(copier.copy(Tuple2.of(part.timestamp, part.waiting)));
                } else if (waiting != null) {
                    waiting.clear();
                }
                part.isChanged = false;
            }
        }
    }

    List<Row> keysThatWait() throws IOException {
        if (waiting == null) {
            return List.of();
        }
        save();
        return keysOf(backend, WAITING);
    }
}
