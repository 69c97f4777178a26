import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.Encoder;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.types.Row;
import polc.Scenario;
import polc.flink.Polluted;
import polc.flink.Pollution;

/**
 * The job of the cluster test: {@code ClusterJob SCENARIO FOLDER [idle] [slow] [shuffled]}. It pollutes the lines that
 * are appended to the file {@code live}, so the test decides when each row comes.
 */
public class ClusterJob {
    static final TypeInformation<Row> READING = Types.ROW_NAMED(
            new String[] {"n", "time", "sensor", "temp", "load", "note"},
            Types.LONG, Types.LONG, Types.STRING, Types.DOUBLE, Types.INT, Types.STRING);

    public static void main(String[] arguments) throws Exception {
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        List<String> flags = List.of(arguments);
        String folder = arguments[1];
        DataStream<Row> clean = read(env, folder, "live");
        if (flags.contains("idle")) {
            clean = clean.union(read(env, folder, "bounded"));
        }

        // Only checkpoints, watermarks and the end flush a batch that is not full.
        Pollution pollution = Pollution.of(Scenario.load(Path.of(arguments[0]))).withLatency(Duration.ofHours(1));
        Polluted polluted = pollution.withIds().apply(clean);
        DataStream<Row> data = polluted.data().uid("pollute");
        if (flags.contains("slow")) {
            data = data.filter(row -> {
                Thread.sleep(Files.exists(Path.of(folder, "hurry")) ? 0 : 1);
                return true;
            });
        }
        write(flags.contains("shuffled") ? data.rebalance() : data, folder, "data");
        write(polluted.log(), folder, "log");
        env.execute();
    }

    static DataStream<Row> read(StreamExecutionEnvironment env, String folder, String name) {
        // Watermarks that never advance, from a source that is soon idle.
        var idling = WatermarkStrategy.<Row>noWatermarks().withIdleness(Duration.ofMillis(300));
        var rows = env.addSource(new Follow(folder + "/" + name), name, READING).uid(name);
        return rows.assignTimestampsAndWatermarks(idling).uid(name + " idles");
    }

    static void write(DataStream<Row> rows, String folder, String name) {
        Encoder<Row> csv = (row, out) -> {
            var cells = IntStream.range(0, row.getArity()).mapToObj(at -> Objects.toString(row.getField(at), ""));
            out.write(cells.collect(Collectors.joining(",", "", "\n")).getBytes(StandardCharsets.UTF_8));
        };
        var files = FileSink.forRowFormat(new org.apache.flink.core.fs.Path(folder, name), csv);
        rows.sinkTo(files.withRollingPolicy(OnCheckpointRollingPolicy.build()).build()).uid(name);
    }

    /** Follows a file up to the line {@code end}, and writes beside it how many lines it has given. */
    static class Follow implements SourceFunction<Row>, CheckpointedFunction {
        private final String file;
        private volatile boolean isCancelled;
        private int given;
        private transient ListState<Integer> state;

        Follow(String file) {
            this.file = file;
        }

        @Override
        public void run(SourceContext<Row> context) throws Exception {
            for (; !isCancelled; Thread.sleep(100)) {
                List<String> lines = Files.readAllLines(Path.of(file));
                for (String line : lines.subList(given, lines.size())) {
                    if (line.equals("end")) {
                        return;
                    }
                    String[] cells = line.split(",");
                    Long n = Long.valueOf(cells[0]), time = Long.valueOf(cells[1]);
                    Row row = Row.of(n, time, cells[2], Double.valueOf(cells[3]), Integer.valueOf(cells[4]), cells[5]);
                    synchronized (context.getCheckpointLock()) {
                        context.collect(row);
                        given++;
                    }
                }
                Files.writeString(Path.of(file + "-given"), "" + given);
            }
        }

        @Override
        public void cancel() {
            isCancelled = true;
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            state.update(List.of(given));
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            state = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("given", Types.INT));
            state.get().forEach(saved -> given = saved);
        }
    }
}
