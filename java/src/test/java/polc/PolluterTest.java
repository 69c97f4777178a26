package polc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PolluterTest {
    static final List<Field> NUMBERS = List.of(new Field("n", long.class), new Field("x", Integer.class));
    static final LocalDateTime NOON = LocalDateTime.parse("2024-07-01T12:00");

    static Object[] row(Object... values) {
        return values;
    }

    static Output run(Scenario scenario, List<Field> fields, Object[]... rows) {
        try (Polluter polluter = scenario.compile(fields)) {
            Output output = polluter.push(List.of(rows)), rest = polluter.finish();
            output.rows().addAll(rest.rows());
            output.log().addAll(rest.log());
            return output;
        }
    }

    static List<List<Object>> lists(Output output) {
        return output.rows().stream().map(Arrays::asList).toList();
    }

    @Test
    void theExampleOfTheReadmeGivesItsRowsAndItsLog() throws IOException {
        String[] blocks = Files.readString(Path.of("../README.md")).split("## An example")[1].split("```\\w*\n");
        List<List<String[]>> tables = Stream.of(blocks[3], blocks[5], blocks[7])
                .map(table -> table.lines().skip(1).map(line -> line.split(",", -1)).toList())
                .toList();
        List<Object[][]> typed = tables.subList(0, 2).stream()
                .map(table -> table.stream()
                        .map(cells -> row(
                                LocalDateTime.parse(cells[0]),
                                cells[1],
                                Double.valueOf(cells[2]),
                                cells[3].isEmpty() ? null : Integer.valueOf(cells[3])))
                        .toArray(Object[][]::new))
                .toList();
        var fields = List.of(
                new Field("time", LocalDateTime.class),
                new Field("sensor", String.class),
                new Field("temp", Double.class),
                new Field("humidity", Integer.class));

        Output output = run(Scenario.parse(blocks[1]), fields, typed.get(0));
        assertThat(output.rows()).hasSize(6).containsExactly(typed.get(1));
        assertThat(output.log())
                .map(at -> new String[] {
                    at.id(), "" + at.row(), at.stream(), at.rule(), at.error(), at.column(), at.before(), at.after()
                })
                .containsExactlyElementsOf(tables.get(2));
    }

    static Stream<Arguments> types() {
        String float1 = "schema { n: int, v: float }; ";
        Timestamp noon = Timestamp.valueOf(NOON);
        return Stream.of(
                arguments("scale(-2) on v", (byte) 64, (byte) -128, "-128"),
                arguments("scale(1.5) on v", (short) 3, (short) 5, "5"),
                arguments("offset(1) on v", Long.MAX_VALUE - 1, Long.MAX_VALUE, "" + Long.MAX_VALUE),
                arguments(float1 + "scale(1.5) on v", 3, 4.5, "4.5"),
                arguments(float1 + "scale(1.5) on v when v > 3", 3, 3.0, null),
                arguments("offset(0.2) on v when v == 0.1", 0.1f, 0.3f, "0.3"),
                arguments("missing on v", 0.5, null, ""),
                arguments("raw(\"n/a\") on v", 0.5, "n/a", "n/a"),
                arguments("raw(\"n/a\") on v when v > 1", 0.5, "0.5", null),
                arguments("offset(0.2) on v", new BigDecimal("0.10"), new BigDecimal("0.3"), "0.3"),
                arguments("scale(100) on v", new BigDecimal("2"), new BigDecimal("200"), "200"),
                arguments("set(false) on v", true, false, "false"),
                arguments("set(concat(v, \"é\")) on v", "a\0😀", "a\0😀é", "a\0😀é"),
                arguments(
                        "schema { n: int, v: time }; offset(1h) on v",
                        "2024-03-01 10:00+01:00",
                        "2024-03-01 11:00+01:00",
                        "2024-03-01 11:00+01:00"),
                arguments("offset(36h) on v", LocalDate.of(2024, 7, 1), LocalDate.of(2024, 7, 2), "2024-07-02"),
                arguments("offset(1d) on v", Date.valueOf("1969-12-30"), Date.valueOf("1969-12-31"), "1969-12-31"),
                arguments(
                        "offset(1.5ms) on v",
                        noon,
                        Timestamp.valueOf(NOON.plusNanos(1_500_000)),
                        "2024-07-01T12:00:00.001500"),
                arguments("zone \"Europe/Berlin\"; missing on v when v == 2024-07-01T10:00Z", NOON, null, ""),
                arguments(
                        "set(v + 1s) on v",
                        Instant.ofEpochSecond(-2, 5000),
                        Instant.ofEpochSecond(-1, 5000),
                        "1969-12-31T23:59:59.000005Z"));
    }

    @ParameterizedTest
    @MethodSource
    void types(String rule, Object clean, Object dirty, String after) {
        var fields = List.of(NUMBERS.get(0), new Field("v", clean.getClass()));
        Output output = run(Scenario.parse(rule), fields, row(1L, clean));
        assertThat(output.rows()).containsExactly(row(1L, dirty));
        assertThat(output.log()).map(LogRecord::after).isEqualTo(after == null ? List.of() : List.of(after));
        try (Polluter polluter = Scenario.parse(rule).compile(fields)) {
            assertThat(polluter.fields().get(1).type()).isEqualTo((dirty == null ? clean : dirty).getClass());
        }
    }

    @Test
    void howRowsAreDividedAmongCallsMakesNoDifference() {
        var scenario = Scenario.parse("""
                time parse_time(text(n), "unix")
                freeze on x when chance(5%) for 4 rows
                split { stream a {}; stream b when chance(20%) { delay(40s); duplicate(2) when chance(30%) } }
                drop when chance(5%)""");
        Object[][] rows = IntStream.range(0, 2500).mapToObj(n -> row((long) n, n)).toArray(Object[][]::new);
        var oneByOne = new Output(new ArrayList<>(), new ArrayList<>());
        try (Polluter polluter = scenario.compile(NUMBERS)) {
            for (int at = 0; at <= rows.length; at++) {
                Output output = at < rows.length ? polluter.push(List.<Object[]>of(rows[at])) : polluter.finish();
                oneByOne.rows().addAll(output.rows());
                oneByOne.log().addAll(output.log());
            }
        }
        Output atOnce = run(scenario, NUMBERS, rows);
        assertThat(atOnce.log()).map(LogRecord::error).contains("freeze", "delay", "duplicate", "drop");
        assertThat(lists(oneByOne)).isEqualTo(lists(atOnce));
        assertThat(oneByOne.log()).isEqualTo(atOnce.log());
        assertThat(List.of(rows))
                .as("the caller's rows")
                .allMatch(row -> ((Long) row[0]).intValue() == (Integer) row[1]);
    }

    @Test
    void orderByTimeSortsAtTheEnd() {
        var scenario =
                Scenario.parse("schema { n: time(\"unix\"), x: int }; order by time; offset(25s) on n when x == 1");
        Output output = run(scenario, NUMBERS, row(10L, 1), row(20L, 2), row(30L, 3), row(40L, 4));
        assertThat(output.rows()).containsExactly(row(20L, 2), row(30L, 3), row(35L, 1), row(40L, 4));
        assertThat(output.log()).map(LogRecord::row).containsExactly(3L);
    }

    @Test
    void seedAndParamsAreTakenAndARecordHasItsKey() {
        String rules = "key x; id n; missing on n when chance($rate)";
        Object[][] rows = IntStream.range(0, 50).mapToObj(n -> row((long) n, 7)).toArray(Object[][]::new);
        Scenario set = Scenario.parse("param $rate = 1%; " + rules).withSeed(5).withParam("rate", "50%");
        assertThat(run(set, NUMBERS, rows).log())
                .isEqualTo(run(Scenario.parse("seed 5; param $rate = 50%; " + rules), NUMBERS, rows).log())
                .isNotEqualTo(run(set.withSeed(6), NUMBERS, rows).log())
                .map(LogRecord::key)
                .containsOnly("7");
    }

    @Test
    void badRowsStopOrArePassedOrSkipped() {
        var fields = List.of(NUMBERS.get(0), new Field("x", String.class));
        var scenario = Scenario.parse("schema { n: int, x: int }; id n; scale(2) on x");
        Object[][] rows = {row(1L, "1"), row(2L, "two"), row(null, "3"), row(4L, "4")};
        assertThatThrownBy(() -> run(scenario, fields, rows))
                .isInstanceOf(DataException.class)
                .hasMessageContaining("the row with n `2`: `two` does not fit the int column `x`");
        assertThat(run(scenario.withOnBadRow(OnBadRow.PASS), fields, rows).rows())
                .containsExactly(row(1L, "2"), rows[1], rows[2], row(4L, "8"));
        try (Polluter polluter = scenario.withOnBadRow(OnBadRow.SKIP).compile(fields)) {
            Output output = polluter.push(List.of(rows));
            assertThat(output.rows()).containsExactly(row(1L, "2"), row(4L, "8"));
            assertThat(output.log()).map(LogRecord::row).containsExactly(1L, 2L);
            assertThat(polluter.badRows()).isEqualTo(2);
        }
    }

    static Stream<Arguments> faultsInTheData() {
        return Stream.of(
                arguments(row(5L, 1 << 30), "n `5`: the polluted value `2147483648` does not fit the field `x`"),
                arguments(row(null, 1), "the id `n` is null"),
                arguments(row(5L, "one"), "`x` has the type `Integer`, and holds a value of the type `String`"),
                arguments(row(5L), "a row has 1 values, and there are 2 fields"));
    }

    @ParameterizedTest
    @MethodSource
    void faultsInTheData(Object[] row, String message) {
        Polluter polluter = Scenario.parse("id n; scale(2) on x").compile(NUMBERS);
        assertThatThrownBy(() -> polluter.push(List.<Object[]>of(row)))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(message);
        assertThatThrownBy(polluter::finish).hasMessageContaining("closed");
    }

    @Test
    void aTimeBeyondAllYearsIsABadRow() {
        var fields = List.of(new Field("t", Instant.class));
        assertThatThrownBy(() -> run(Scenario.parse("offset(1h) on t"), fields, row(Instant.MAX)))
                .hasMessageContaining("does not fit the time column `t`");
    }

    @Test
    void faultsInTheScenarioHaveTheirPlace() {
        assertThatThrownBy(() -> Scenario.parse("\nmissing on höhe").compile(NUMBERS))
                .isInstanceOfSatisfying(ScenarioException.class, fault -> assertThat(fault.diagnostics())
                        .map(found -> List.of(found.line(), found.column()))
                        .containsExactly(List.of(2, 12)));
        assertThatThrownBy(() -> Scenario.parse("missing on (")).isInstanceOf(ScenarioException.class);
        assertThatThrownBy(() -> Scenario.load(Path.of("absent.pol"))).hasMessageContaining("absent.pol");
        assertThatThrownBy(() -> Scenario.parse("missing on tags").compile(List.of(new Field("tags", List.class))))
                .hasMessageContaining("`tags` has the type `List`");
    }

    @Test
    void aScenarioNeedsItsFilesNoLonger(@TempDir Path folder) throws IOException {
        Path main = Files.writeString(folder.resolve("main.pol"), "import \"faults.pol\"\ndouble on x");
        Path faults = Files.writeString(folder.resolve("faults.pol"), "def double() on $c { scale(2) on $c }");
        Scenario scenario = Scenario.load(main);
        Files.delete(main);
        Files.delete(faults);
        assertThat(run(scenario, NUMBERS, row(1L, 4)).rows()).containsExactly(row(1L, 8));
    }
}
