package polc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import polc.internal.Batch;
import polc.internal.Column;
import polc.internal.Engine;
import polc.internal.Job;
import polc.internal.Part;
import polc.internal.Settings;

/**
 * A compiled scenario at work on one stream. How the rows are divided among calls makes no difference to the result.
 * One thread may use it at a time.
 */
public final class Polluter implements AutoCloseable {
    private static final Batch.Rows<Object[]> ARRAYS = new Batch.Rows<>() {
        @Override
        public Object get(Object[] row, int field) {
            return row[field];
        }

        @Override
        public void set(Object[] row, int field, Object value) {
            row[field] = value;
        }

        @Override
        public Object[] copy(Object[] row) {
            // Not a clone, as the caller's array may be of a type that cannot hold every value.
            return Arrays.copyOf(row, row.length, Object[].class);
        }
    };

    private final List<Field> fields;
    private final Engine engine;
    private final Part<Object[]> part = new Part<>(0);
    private final Batch<Object[], Part<Object[]>> batch;
    private long badRows;

    Polluter(Settings settings, List<Field> fields) {
        var columns = fields.stream().map(field -> Column.of(field.name(), field.type())).toList();
        this.fields = fields;
        engine = new Engine(new Job(settings, columns, Job.Mode.LOCAL, "", false), true);
        engine.compile();
        engine.start(part);
        batch = new Batch<>(engine, ARRAYS);
    }

    /** The fields of the output. One that gets text or fractions which its class cannot hold has another class. */
    public List<Field> fields() {
        return IntStream.range(0, fields.size())
                .mapToObj(at -> engine.isRetyped(at)
                        ? new Field(fields.get(at).name(), engine.pollutedKind(at).type())
                        : fields.get(at))
                .toList();
    }

    /** What the compiler found doubtful. */
    public List<String> warnings() {
        return engine.warnings();
    }

    /** How many bad rows were passed or skipped. */
    public long badRows() {
        return badRows;
    }

    /**
     * Pollutes the next rows, which are left as they are. Delayed and held ones come from a later call.
     *
     * @throws DataException at a bad row, or a polluted value that does not fit. The polluter is then closed.
     */
    public Output push(Iterable<Object[]> rows) {
        var collector = new Collector();
        try {
            for (Object[] row : rows) {
                if (row.length != fields.size()) {
                    throw new DataException(
                            "error: a row has " + row.length + " values, and there are " + fields.size() + " fields");
                }
                batch.add(ARRAYS.copy(row), part);
                badRows += batch.isFull() ? batch.flush(collector) : 0;
            }
            badRows += batch.flush(collector);
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
        return collector.output;
    }

    /** Ends the stream, and gives all that still waits. */
    public Output finish() {
        var collector = new Collector();
        batch.finish(part, collector);
        return collector.output;
    }

    /** Frees its native memory at once. */
    @Override
    public void close() {
        engine.close();
    }

    private static final class Collector implements Batch.Outlet<Object[], Part<Object[]>> {
        final Output output = new Output(new ArrayList<>(), new ArrayList<>());

        @Override
        public void row(int input, Part<Object[]> part, Object[] row, Batch.Origin origin) {
            output.rows().add(row);
        }

        @Override
        public void record(int input, Part<Object[]> part, LogRecord record) {
            output.log().add(record);
        }
    }
}
