package polc.flink;

import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import org.slf4j.LoggerFactory;
import polc.Scenario;
import polc.internal.Job;

/**
 * Pollutes a stream of rows, divided among tasks by the scenario's key. It is immutable.
 *
 * <pre>{@code
 * Polluted polluted = Pollution.of(Scenario.load(Path.of("faults.pol"))).apply(readings);
 * }</pre>
 */
public final class Pollution {
    private final Scenario scenario;
    private final boolean ids;
    private final Job.Mode mode;
    private final Duration latency;

    private Pollution(Scenario scenario, boolean ids, Job.Mode mode, Duration latency) {
        this.scenario = scenario;
        this.ids = ids;
        this.mode = mode;
        this.latency = latency;
    }

    public static Pollution of(Scenario scenario) {
        return new Pollution(scenario, false, Job.Mode.DIVIDED, Duration.ofMillis(10));
    }

    /** Puts the fields {@code _key}, {@code _id}, {@code _row} and {@code _stream} first, to join with the log. */
    public Pollution withIds() {
        return new Pollution(scenario, true, mode, latency);
    }

    /** Has one task take all rows, so that a scenario which cannot be divided is not refused. */
    public Pollution undivided() {
        return new Pollution(scenario, ids, Job.Mode.UNDIVIDED, latency);
    }

    /** The longest that a row waits for its batch to fill, in place of 10 ms. With zero, each row is a batch. */
    public Pollution withLatency(Duration latency) {
        if (latency.isNegative()) {
            throw new IllegalArgumentException("a latency cannot be negative, as " + latency + " is");
        }
        return new Pollution(scenario, ids, mode, latency);
    }

    /**
     * Adds the operator to a stream that is not keyed yet, and whose type names the fields.
     *
     * @throws polc.ScenarioException if the scenario does not suit the fields, or cannot be divided
     */
    public Polluted apply(DataStream<Row> rows) {
        Fields fields = Fields.of(rows.getType());
        String help = "change the scenario, or call `undivided()` to run it as one task";
        Job job = new Job(scenario.settings(), fields.columns(), mode, help, ids);
        Polluted polluted = PolluteOperator.addTo(rows, fields, job, latency.toMillis());
        polluted.warnings().forEach(LoggerFactory.getLogger(Pollution.class)::warn);
        return polluted;
    }
}
