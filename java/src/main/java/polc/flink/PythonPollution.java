package polc.flink;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import polc.OnBadRow;
import polc.internal.Column;
import polc.internal.Job;
import polc.internal.Kind;
import polc.internal.Settings;

/** What the Python module {@code polc.flink} calls. It is no part of the API. */
public final class PythonPollution {
    private PythonPollution() {}

    /** The seed is in digits, as it may be beyond a long, or null. */
    public static Settings settings(byte[] bundle, String seed, Map<String, String> params, String onBadRow) {
        OnBadRow policy = OnBadRow.valueOf(onBadRow.toUpperCase(Locale.ROOT));
        return new Settings(bundle, seed == null ? null : Long.parseUnsignedLong(seed), Map.copyOf(params), policy);
    }

    /** PyFlink's CSV and Parquet formats give the Table API's internal rows, and other streams are left as they are. */
    @SuppressWarnings("unchecked")
    public static DataStream<Row> rows(DataStream<?> stream) {
        boolean isInternal = stream.getType().getClass().getSimpleName().equals("InternalTypeInfo");
        return isInternal ? TableRows.external(stream) : (DataStream<Row>) stream;
    }

    public static Polluted pollute(
            DataStream<Row> rows, Settings settings, boolean ids, boolean divides, long latency) {
        Fields fields = Fields.of(rows.getType());
        List<Column> columns = fields.columns().stream().map(PythonPollution::inPython).toList();
        String help = "change the scenario, or pass `divide=False` to run it as one task";
        Job job = new Job(settings, columns, divides ? Job.Mode.DIVIDED : Job.Mode.UNDIVIDED, help, ids);
        return PolluteOperator.addTo(rows, fields, job, latency);
    }

    private static Column inPython(Column column) {
        boolean isCoarser = column.kind() == Kind.SQL_TIMESTAMP;
        return isCoarser ? new Column(column.name(), column.typeName(), Kind.PYTHON_TIMESTAMP) : column;
    }
}
