import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;

/** Operators that do nothing, beside which flink.py times pollution. */
public final class Nothing {
    private Nothing() {}

    public static DataStream<Row> each(DataStream<Row> rows) {
        return rows.map(row -> row, rows.getType());
    }

    /** After a shuffle, which any operator with state by key needs. */
    public static DataStream<Row> byKey(DataStream<Row> rows, int field) {
        return each(rows.keyBy(row -> (String) row.getField(field), Types.STRING));
    }
}
