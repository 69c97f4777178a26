package polc.flink;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.types.Row;
import org.apache.flink.util.OutputTag;
import polc.LogRecord;
import polc.internal.Batch;

/** Hands rows and records to Flink, each with the timestamp of the input row that let it out. */
final class Outputs implements Batch.Outlet<Row, KeyPart> {
    static final OutputTag<Row> LOG = new OutputTag<>("polc-log", Fields.LOG.type);

    /** For each row of the batch. */
    final long[] timestamps = new long[Batch.MOST_ROWS];

    private final Output<StreamRecord<Row>> output;
    private final Fields withIds;
    private final TypeSerializer<Row> copier;
    private final StreamRecord<Row> reused = new StreamRecord<>(null);

    /**
     * @param withIds null unless ids are wanted
     * @param copier null unless rows share values that the next operator may change
     */
    Outputs(Output<StreamRecord<Row>> output, Fields withIds, TypeSerializer<Row> copier) {
        this.output = output;
        this.withIds = withIds;
        this.copier = copier;
    }

    @Override
    public void row(int input, KeyPart part, Row row, Batch.Origin origin) {
        Row own = copier == null ? row : copier.copy(row);
        output.collect(stamped(input, origin == null ? own : identified(part, own, origin)));
    }

    private Row identified(KeyPart part, Row row, Batch.Origin origin) {
        Object[] ids = {part.name(), origin.id(), origin.number(), origin.stream()};
        Object[] values = new Object[ids.length + row.getArity()];
        for (int at = 0; at < values.length; at++) {
            values[at] = at < ids.length ? ids[at] : row.getField(at - ids.length);
        }
        return withIds.row(values);
    }

    @Override
    public void record(int input, KeyPart part, LogRecord record) {
        Row row = Fields.LOG.row(
                part.name(),
                record.id(),
                record.row(),
                record.stream(),
                record.rule(),
                record.error(),
                record.column(),
                record.before(),
                record.after());
        output.collect(LOG, stamped(input, row));
    }

    private StreamRecord<Row> stamped(int input, Row row) {
        if (timestamps[input] == KeyPart.NO_TIMESTAMP) {
            reused.eraseTimestamp();
            return reused.replace(row);
        }
        return reused.replace(row, timestamps[input]);
    }
}
