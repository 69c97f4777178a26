package polc.flink;

import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.types.Row;
import polc.internal.Engine;
import polc.internal.Job;

/** Gives the key of a row's part. Only the engine knows which cells are equal, so its answers are remembered. */
final class KeyOf implements KeySelector<Row, Row> {
    private static final long serialVersionUID = 1;

    /** The part's name in a row. Savepoints since the release 9cefa2c are filed under this type and its hash. */
    static final TypeInformation<Row> TYPE = Types.ROW(Types.STRING);

    private static final int MOST_REMEMBERED = 1 << 16;

    private final Job job;
    private final Fields fields;
    private final int[] keyFields;
    private final Map<Object, Row> keys = new HashMap<>();
    private transient Engine engine;

    /** A copy on another machine makes an engine of its own. */
    KeyOf(Job job, Fields fields, Engine engine) {
        this.job = job;
        this.fields = fields;
        this.engine = engine;
        keyFields = engine.keyFields();
    }

    static String name(Row key) {
        return (String) key.getField(0);
    }

    @Override
    public Row getKey(Row any) {
        Row row = fields.byPosition(any);
        Object cells = keyFields.length == 1 ? cell(row, 0) : cells(row);
        Row key = keys.get(cells);
        if (key == null) {
            if (keys.size() == MOST_REMEMBERED) {
                keys.clear();
            }
            key = Row.of(keyFields.length == 0 ? "" : engine().key(row::getField));
            keys.put(cells, key);
        }
        return key;
    }

    private Object cells(Row row) {
        Object[] cells = new Object[keyFields.length];
        Arrays.setAll(cells, at -> cell(row, at));
        return Arrays.asList(cells);
    }

    /** Flink may reuse an SQL date or timestamp for another value. */
    private Object cell(Row row, int at) {
        Object cell = row.getField(keyFields[at]);
        return cell instanceof Date date ? date.clone() : cell;
    }

    private Engine engine() {
        if (engine == null) {
            engine = new Engine(job, false);
        }
        return engine;
    }
}
