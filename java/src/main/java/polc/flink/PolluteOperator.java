package polc.flink;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.sorted.state.BatchExecutionKeyedStateBackend;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import polc.DataException;
import polc.ScenarioException;
import polc.internal.Batch;
import polc.internal.Engine;
import polc.internal.Job;

/**
 * Takes rows through the engine in batches. A batch is flushed before whatever must not overtake it: a checkpoint, a
 * watermark, or the news that the stream is idle. So no batch is ever part of the state.
 */
final class PolluteOperator extends AbstractStreamOperator<Row>
        implements OneInputStreamOperator<Row, Row>, BoundedOneInput {
    private static final long serialVersionUID = 1;

    /** Checkpoints hold the scenario under this name, once for each task. */
    private static final String IDENTITY = "polc-identity";

    private final Job job;
    private final Fields clean;
    /** In milliseconds. */
    private final long latency;

    private transient Engine engine;
    private transient Batch<Row, KeyPart> batch;
    private transient Outputs outputs;
    private transient KeyOf keyOf;
    /** Null if each tuple is a part, and {@link #anyTuple} serves for all. */
    private transient KeyedParts parts;

    private transient KeyPart anyTuple;
    /** Null unless Flink reuses objects, so that a row in hand is not ours to keep. */
    private transient TypeSerializer<Row> copier;

    private transient Counter badRows;
    private transient boolean isTimerSet;
    private transient long watermark;
    private transient boolean owesLastWatermark;

    PolluteOperator(Job job, Fields clean, long latency) {
        this.job = job;
        this.clean = clean;
        this.latency = Math.min(latency, Long.MAX_VALUE / 2);
    }

    static Polluted addTo(DataStream<Row> rows, Fields clean, Job job, long latency) {
        if (rows instanceof KeyedStream) {
            throw new IllegalArgumentException(
                    "pollution keys the stream by the scenario's `key`, so give it the stream before keyBy");
        }
        try (var engine = new Engine(job, false)) {
            var mode = rows.getExecutionEnvironment().getConfiguration().get(ExecutionOptions.RUNTIME_MODE);
            checkOrder(engine, mode != RuntimeExecutionMode.STREAMING);
            Fields polluted = job.ids() ? clean.pollutedBy(engine).withIds() : clean.pollutedBy(engine);
            boolean isKeyed = engine.parts() != Engine.Parts.TUPLES;
            DataStream<Row> divided = isKeyed ? rows.keyBy(new KeyOf(job, clean, engine), KeyOf.TYPE) : rows;
            var data = divided.transform("Pollute", polluted.type, new PolluteOperator(job, clean, latency));
            if (engine.parts() == Engine.Parts.WHOLE) {
                data.forceNonParallel();
            }
            return new Polluted(data, data.getSideOutput(Outputs.LOG), engine.warnings());
        }
    }

    private static void checkOrder(Engine engine, boolean mayBeBatchMode) {
        if (engine.isOrdered() && mayBeBatchMode) {
            throw new ScenarioException("""
                    error: the scenario depends on the order of the rows, which Flink's batch mode does not keep
                     help: run in STREAMING mode, which takes bounded input too""");
        }
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        // Flink has a serialiser for a side output only if the job reads it.
        engine = new Engine(job, config.getTypeSerializerSideOut(Outputs.LOG, getUserCodeClassloader()) != null);
        engine.compile();
        boolean isKeyed = engine.parts() != Engine.Parts.TUPLES;

        // Not union state, with which Flink takes no checkpoint once some tasks have finished.
        BroadcastState<String, byte[]> identity = context.getOperatorStateStore()
                .getBroadcastState(new MapStateDescriptor<>(
                        IDENTITY, StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
        if (identity.contains(IDENTITY) && (!isKeyed || KeyedParts.areSavedIn(getKeyedStateBackend()))) {
            engine.accept(identity.get(IDENTITY));
        }
        if (!isKeyed) {
            anyTuple = new KeyPart(Row.of(""), 0);
            engine.start(anyTuple);
            return;
        }
        // The mode may have been set after the operator was added.
        checkOrder(engine, getKeyedStateBackend() instanceof BatchExecutionKeyedStateBackend);
        identity.put(IDENTITY, engine.identity());
        keyOf = new KeyOf(job, clean, engine);
        parts = new KeyedParts(
                engine, getKeyedStateBackend(), context.getKeyedStateStore(), clean.pollutedBy(engine), serializers());
        if (context.isRestored()) {
            ReleasedState.convert(this, context.getKeyedStateStore(), engine, clean, parts);
        }
    }

    @Override
    public void open() throws Exception {
        super.open();
        boolean reuses = getExecutionConfig().isObjectReuseEnabled();
        Fields polluted = clean.pollutedBy(engine);
        copier = reuses ? clean.type.createSerializer(serializers()) : null;
        batch = new Batch<>(engine, clean);
        outputs = new Outputs(
                output,
                job.ids() ? polluted.withIds() : null,
                reuses && engine.multiplies() ? polluted.type.createSerializer(serializers()) : null);
        badRows = getMetricGroup().counter("badRows");
        watermark = Long.MIN_VALUE;
    }

    private SerializerConfig serializers() {
        return getExecutionConfig().getSerializerConfig();
    }

    /** The key is set only when a part is loaded or saved. */
    @Override
    @SuppressWarnings("rawtypes")
    public void setKeyContextElement1(StreamRecord record) {}

    @Override
    public void processElement(StreamRecord<Row> record) throws Exception {
        Row row = clean.byPosition(copier == null ? record.getValue() : copier.copy(record.getValue()));
        if (row.getKind() != RowKind.INSERT) {
            throw new DataException(
                    "error: a row is of the kind " + row.getKind() + ", and only inserts can be polluted");
        }
        KeyPart part = parts == null ? anyTuple : part(keyOf.getKey(row));
        part.timestamp = record.hasTimestamp() ? record.getTimestamp() : KeyPart.NO_TIMESTAMP;
        outputs.timestamps[batch.size()] = part.timestamp;
        batch.add(row, part);
        if (batch.isFull() || latency == 0) {
            flush();
        } else if (!isTimerSet) {
            isTimerSet = true;
            processingTimeService.registerTimer(processingTimeService.getCurrentProcessingTime() + latency, time -> {
                isTimerSet = false;
                flush();
            });
        }
    }

    private KeyPart part(Row key) throws Exception {
        if (parts.lacksRoomFor(key)) {
            flush();
            parts.unload();
        }
        return parts.get(key);
    }

    private void flush() {
        badRows.inc(batch.flush(outputs));
    }

    /**
     * The greatest watermark does not mean that the input has ended: Flink also sends it when one input has finished
     * and the others are idle. It is kept back, as all rows that still wait would be late after it.
     */
    @Override
    public void processWatermark(Watermark mark) throws Exception {
        flush();
        if (engine.holds() && mark.getTimestamp() == Long.MAX_VALUE) {
            owesLastWatermark = true;
        } else {
            watermark = mark.getTimestamp();
            super.processWatermark(mark);
        }
    }

    @Override
    public void processWatermarkStatus(WatermarkStatus status) throws Exception {
        flush();
        super.processWatermarkStatus(status);
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        if (parts != null) {
            parts.save();
        }
    }

    /** Flink calls this at the end of bounded input and on a stop that drains. */
    @Override
    public void endInput() throws Exception {
        flush();
        if (parts == null) {
            return;
        }
        for (Row key : parts.keysThatWait()) {
            KeyPart part = part(key);
            boolean hasTimestamp = part.timestamp != KeyPart.NO_TIMESTAMP;
            outputs.timestamps[0] = hasTimestamp ? Math.max(part.timestamp, watermark + 1) : part.timestamp;
            batch.finish(part, outputs);
        }
        if (owesLastWatermark) {
            // Downstream takes no watermark from a stream that is idle.
            super.processWatermarkStatus(WatermarkStatus.ACTIVE);
            super.processWatermark(Watermark.MAX_WATERMARK);
        }
    }

    @Override
    public void close() throws Exception {
        if (engine != null) {
            engine.close();
        }
        super.close();
    }
}
