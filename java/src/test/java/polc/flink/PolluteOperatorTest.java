package polc.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import polc.Field;
import polc.OnBadRow;
import polc.Output;
import polc.Polluter;
import polc.Scenario;
import polc.ScenarioException;

class PolluteOperatorTest {
    static final TypeInformation<Row> PAIR = Types.ROW_NAMED(new String[] {"k", "n"}, Types.STRING, Types.LONG);
    static final String DELAY = "key k; id n; time parse_time(text(n), \"unix\"); delay(1h)";

    static final Scenario FLEET = Scenario.load(Path.of("../python/tests/fleet.pol"));
    static final String[] NAMES = {"n", "time", "sensor", "temp", "load", "note"};
    static final TypeInformation<Row> READING =
            Types.ROW_NAMED(NAMES, Types.LONG, Types.LONG, Types.STRING, Types.DOUBLE, Types.INT, Types.STRING);
    static final int SENSORS = 12;
    static final List<Row> READINGS = IntStream.range(0, 3000).mapToObj(PolluteOperatorTest::reading).toList();

    /** Every 100th has no id. */
    static Row reading(int at) {
        long minute = at / SENSORS;
        Long id = at % 100 == 99 ? null : minute;
        return Row.of(id, 60 * minute, "sensor-" + at % SENSORS, at * 37 % 400 / 10.0, at % 97, "report no. " + at);
    }

    static List<List<Object>> ofKey(List<List<Object>> rows, String key) {
        return rows.stream().filter(row -> row.get(0).equals(key)).map(row -> row.subList(1, row.size())).toList();
    }

    @Test
    void eachKeyIsAStreamOfItsOwnThroughCheckpointsAndRescaling() throws Exception {
        Scenario scenario = FLEET.withOnBadRow(OnBadRow.PASS);
        List<List<Object>> rows = new ArrayList<>(), log = new ArrayList<>();
        int[] parallelisms = {1, 3, 3, 2, 1};
        OperatorSubtaskState saved = null;
        for (int round = 0; round < parallelisms.length; round++) {
            var states = new OperatorSubtaskState[parallelisms[round]];
            for (int index = 0; index < states.length; index++) {
                var own = round == 0
                        ? null
                        : AbstractStreamOperatorTestHarness.repartitionOperatorState(
                                saved, Task.KEY_GROUPS, parallelisms[round - 1], states.length, index);
                Task task = new Task(scenario, READING, true, states.length, index).open(own);
                // The last round has no row, so all that leaves in it comes from the state.
                states[index] = (round < 4 ? task.push(READINGS.subList(750 * round, 750 * round + 750)) : task.end())
                        .checkpoint();
                assertThat(task.rows()).isNotEmpty();
                rows.addAll(task.rows());
                log.addAll(task.log());
            }
            saved = AbstractStreamOperatorTestHarness.repackageState(states);
        }

        assertThat(log)
                .map(record -> record.get(4))
                .contains("stuck", "smooth", "old", "outage", "late", "twice", "lost");
        var fields = Fields.of(READING).columns().stream().map(at -> new Field(at.name(), at.kind().type())).toList();
        for (int sensor = 0; sensor < SENSORS; sensor++) {
            String key = "sensor-" + sensor;
            try (Polluter alone = scenario.compile(fields)) {
                var own = READINGS.stream().filter(row -> row.getField(2).equals(key));
                Output output = alone.push(own.map(row -> Task.values(row).toArray()).toList()), rest = alone.finish();
                output.rows().addAll(rest.rows());
                output.log().addAll(rest.log());
                assertThat(ofKey(rows, key))
                        .map(row -> row.subList(3, row.size()).toArray())
                        .containsExactlyElementsOf(output.rows());
                assertThat(ofKey(log, key)).containsExactlyElementsOf(output.log().stream()
                        .map(at -> Arrays.<Object>asList(
                                at.id(), at.row(), at.stream(), at.rule(),
                                at.error(), at.column(), at.before(), at.after()))
                        .toList());
            }
        }
    }

    @Test
    void aBatchKeepsTheOrderAmongKeys() throws Exception {
        var rows = IntStream.range(0, 50).mapToObj(n -> Row.of("k" + n * n % 7, (long) n)).toList();
        Task task = new Task("key k; id n; hold when prev(n) < 0", PAIR).open(null).push(rows).end();
        assertThat(task.harness.extractOutputValues()).isEqualTo(rows);
    }

    @Test
    void aRowLeavesWithinTheLatencyAndBeforeWhatFollowsIt() throws Exception {
        Task task = new Task("id n", PAIR).open(null).push(Row.of("a", 1L));
        task.harness.setProcessingTime(Task.LATENCY - 1);
        assertThat(task.push(Row.of("a", 2L)).rows()).isEmpty();
        task.harness.setProcessingTime(Task.LATENCY);
        assertThat(task.rows()).hasSize(2);
        task.push(Row.of("a", 3L)).harness.setProcessingTime(2 * Task.LATENCY);
        assertThat(task.rows()).hasSize(3);
        task.push(Row.of("a", 4L)).harness.prepareSnapshotPreBarrier(1);
        assertThat(task.rows()).hasSize(4);
        task.harness.getOutput().clear();
        task.push(Row.of("a", 5L)).harness.processWatermark(7);
        task.push(Row.of("a", 6L)).harness.processWatermarkStatus(WatermarkStatus.IDLE);
        assertThat(task.harness.getOutput())
                .containsExactly(
                        new StreamRecord<>(Row.of("a", 5L)),
                        new Watermark(7),
                        new StreamRecord<>(Row.of("a", 6L)),
                        WatermarkStatus.IDLE);
    }

    @Test
    void theGreatestWatermarkIsNotTheEndAndNoRowIsLateAfterIt() throws Exception {
        Task task = new Task(DELAY, PAIR).open(null);
        task.harness.processElement(Row.of("a", 1L), 1000);
        task.harness.processElement(Row.of("b", 2L), 2000);
        task.harness.processWatermark(2500);
        task.harness.processWatermark(Watermark.MAX_WATERMARK);
        task.harness.processElement(Row.of("a", 3L), 3000);
        task.harness.processElement(Row.of("a", 3603L), 4000);
        assertThat(task.end().harness.getOutput())
                .filteredOn(element -> !(element instanceof WatermarkStatus))
                .containsExactly(
                        new Watermark(2500),
                        new StreamRecord<>(Row.of("a", 1L), 4000),
                        new StreamRecord<>(Row.of("a", 3L), 4000),
                        new StreamRecord<>(Row.of("a", 3603L), 4000),
                        new StreamRecord<>(Row.of("b", 2L), 2501),
                        Watermark.MAX_WATERMARK);
    }

    @Test
    void aKeyGoesOnAfterTheJobWasDrained() throws Exception {
        Scenario scenario = Scenario.parse("key k; id n; hold");
        var drained = new Task(scenario, PAIR, true, 1, 0).open(null).push(Row.of("a", 1L)).end().checkpoint();
        assertThat(new Task(scenario, PAIR, true, 1, 0).open(drained).push(Row.of("a", 2L)).end().rows())
                .containsExactly(List.of("a", "2", 2L, "", "a", 2L));
    }

    @Test
    void keysBeyondThoseInMemoryKeepTheirHistoryAndTheirRows() throws Exception {
        int keys = KeyedParts.MOST_IN_MEMORY + 10;
        var rows = IntStream.range(0, 2 * keys).mapToObj(n -> Row.of("k" + n % keys, (long) n)).toList();
        Task task = new Task("key k; id n; set(prev(n)) on n when prev(n) >= 0; hold", PAIR).open(null).push(rows);
        long[] numbers = task.end().rows().stream().mapToLong(row -> (Long) row.get(1)).sorted().toArray();
        assertThat(numbers).isEqualTo(IntStream.range(0, 2 * keys).mapToLong(n -> n / 2).toArray());
    }

    @Test
    void aKeysStateDoesNotGrowWithTheScenario() throws Exception {
        long[] sizes = new long[2];
        for (int at = 0; at < sizes.length; at++) {
            String scenario = "key k; id n; freeze on n when k == \"" + "x".repeat(1000 * at) + "\" for 3 rows";
            var state = new Task(scenario, PAIR).open(null).push(Row.of("a", 1L)).checkpoint();
            sizes[at] = state.getManagedKeyedState().iterator().next().getStateSize();
        }
        assertThat(sizes[1]).isEqualTo(sizes[0]);
    }

    @Test
    void theStateOfAnotherScenarioIsRefusedAtOnce() throws Exception {
        var saved = new Task(DELAY, PAIR).open(null).push(Row.of("a", 1L)).checkpoint();
        assertThatThrownBy(() -> new Task(Scenario.parse(DELAY).withSeed(2), PAIR, false, 1, 0).open(saved))
                .isInstanceOf(ScenarioException.class)
                .hasMessageContaining("the seed was `0` and is now `2`");
        assertThatThrownBy(() -> new Task(DELAY.replace("1h", "2h"), PAIR).open(saved))
                .hasMessageContaining("a line of the scenario was");
        assertThatThrownBy(() -> new Task("id n", PAIR).open(saved)).hasMessageContaining("cannot be used");

        Scenario lenient = Scenario.parse(DELAY + " # a comment").withOnBadRow(OnBadRow.SKIP);
        assertThat(new Task(lenient, PAIR, true, 1, 0).open(saved).end().rows()).hasSize(1);
    }

    @Test
    void withoutAKeyEachTupleCountsItsOwnRows() throws Exception {
        Scenario scenario = Scenario.parse("id n; set(\"b\") on k; duplicate when n == 7");
        Task task = new Task(scenario, PAIR, true, 1, 0).open(null).push(Row.of("a", 7L), Row.of("b", 8L)).end();
        assertThat(task.rows())
                .containsExactly(
                        List.of("", "7", 1L, "", "b", 7L),
                        List.of("", "7", 2L, "", "b", 7L),
                        List.of("", "8", 1L, "", "b", 8L));
        assertThat(task.log())
                .map(record -> List.of(record.get(2), record.get(5)))
                .containsExactly(List.of(1L, "set"), List.of(2L, "set"), List.of(2L, "duplicate"));
    }

    @Test
    void equalKeysShareAPartHoweverTheyAreSpelled() throws Exception {
        var scenario = Scenario.parse("input { nulls \"NA\" }; schema { n: int, a: float, b: int }; key a, b; id n");
        var type = Types.ROW_NAMED(new String[] {"n", "a", "b"}, Types.LONG, Types.DOUBLE, Types.STRING);
        Task task = new Task(scenario, type, true, 1, 0).open(null);
        task.push(Row.of(1L, 0.0, "1"), Row.of(2L, -0.0, "01"), Row.of(3L, Double.NaN, "NA"), Row.of(4L, null, null));
        assertThat(task.end().rows())
                .map(row -> row.get(0) + " " + row.get(2))
                .containsExactly("0/1 1", "0/1 2", "/ 1", "/ 2");
    }

    @Test
    void aReusedRowIsCopiedWithWhatRulesCannotRead() throws Exception {
        var type = Types.ROW_NAMED(new String[] {"k", "n", "tags"}, Types.STRING, Types.LONG, Types.LIST(Types.LONG));
        Task task = new Task("key k; id n; hold", type);
        task.harness.getExecutionConfig().enableObjectReuse();
        task.open(null);
        var tags = new ArrayList<Long>();
        Row reused = Row.of("a", null, tags);
        for (long n = 1; n <= 2; n++) {
            reused.setField(1, n);
            tags.add(n);
            task.harness.processElement(new StreamRecord<>(reused));
        }
        assertThat(new Task("key k; id n; hold", type).open(task.checkpoint()).end().rows())
                .containsExactly(List.of("a", 1L, List.of(1L)), List.of("a", 2L, List.of(1L, 2L)));
    }

    @Test
    void aRowMayHaveItsFieldsByNameAndMustBeAnInsert() throws Exception {
        Row named = Row.withNames();
        named.setField("n", 3L);
        named.setField("k", "a");
        Task task = new Task("key k; id n; scale(2) on n", PAIR).open(null);
        assertThat(task.push(named).end().rows()).containsExactly(List.of("a", 6L));
        assertThatThrownBy(() -> task.push(Row.ofKind(RowKind.DELETE, "a", 1L)))
                .hasMessageContaining("the kind DELETE");
    }
}
