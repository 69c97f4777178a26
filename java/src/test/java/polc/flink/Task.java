package polc.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.types.Row;
import polc.Scenario;
import polc.internal.Engine;
import polc.internal.Job;

/** One task of the operator, in Flink's test harness. */
final class Task {
    static final int KEY_GROUPS = 128;
    static final long LATENCY = 10;

    final OneInputStreamOperatorTestHarness<Row, Row> harness;
    private final KeyOf keyOf;
    private final int parallelism;
    private final int index;

    Task(Scenario scenario, TypeInformation<Row> type, boolean ids, int parallelism, int index) throws Exception {
        Fields fields = Fields.of(type);
        var job = new Job(scenario.settings(), fields.columns(), Job.Mode.DIVIDED, "", ids);
        var engine = new Engine(job, false);
        var operator = new PolluteOperator(job, fields, LATENCY);
        this.parallelism = parallelism;
        this.index = index;
        keyOf = new KeyOf(job, fields, engine);
        harness = engine.parts() == Engine.Parts.TUPLES
                ? new OneInputStreamOperatorTestHarness<>(operator, KEY_GROUPS, parallelism, index)
                : new KeyedOneInputStreamOperatorTestHarness<>(
                        operator, keyOf, KeyOf.TYPE, KEY_GROUPS, parallelism, index);
        var serializers = new ExecutionConfig().getSerializerConfig();
        harness.getStreamConfig().setTypeSerializerSideOut(Outputs.LOG, Fields.LOG.type.createSerializer(serializers));
        harness.getStreamConfig().serializeAllConfigs();
        Fields polluted = fields.pollutedBy(engine);
        harness.setup((ids ? polluted.withIds() : polluted).type.createSerializer(serializers));
    }

    Task(String scenario, TypeInformation<Row> type) throws Exception {
        this(Scenario.parse(scenario), type, false, 1, 0);
    }

    Task open(OperatorSubtaskState state) throws Exception {
        harness.initializeState(state);
        harness.open();
        return this;
    }

    /** Takes those of the rows that Flink would send to it. */
    Task push(List<Row> rows) throws Exception {
        for (Row row : rows) {
            Row key = keyOf.getKey(row);
            if (KeyGroupRangeAssignment.assignKeyToParallelOperator(key, KEY_GROUPS, parallelism) == index) {
                harness.processElement(new StreamRecord<>(Row.copy(row)));
            }
        }
        return this;
    }

    Task push(Row... rows) throws Exception {
        return push(List.of(rows));
    }

    OperatorSubtaskState checkpoint() throws Exception {
        harness.prepareSnapshotPreBarrier(1);
        return harness.snapshot(1, 1);
    }

    Task end() throws Exception {
        harness.endInput();
        return this;
    }

    List<List<Object>> rows() {
        return harness.extractOutputValues().stream().map(Task::values).toList();
    }

    List<List<Object>> log() {
        var records = harness.getSideOutput(Outputs.LOG);
        return records == null ? List.of() : records.stream().map(record -> values(record.getValue())).toList();
    }

    static List<Object> values(Row row) {
        return new ArrayList<>(IntStream.range(0, row.getArity()).mapToObj(row::getField).toList());
    }
}
