package polc.flink;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.RowUtils;
import polc.ScenarioException;
import polc.internal.Batch;
import polc.internal.Column;
import polc.internal.Engine;
import polc.internal.Kind;

/** The names and types of a stream's fields, and the rows that have them. */
final class Fields implements Batch.Rows<Row>, Serializable {
    private static final long serialVersionUID = 1;

    static final Fields LOG = texts("key", "id", "row", "stream", "rule", "error", "column", "before", "after");
    static final Fields IDS = texts("_key", "_id", "_row", "_stream");

    final RowTypeInfo type;
    private final String[] names;
    private final LinkedHashMap<String, Integer> positions = new LinkedHashMap<>();

    private Fields(RowTypeInfo type) {
        this.type = type;
        names = type.getFieldNames();
        IntStream.range(0, names.length).forEach(at -> positions.put(names[at], at));
    }

    private Fields(List<String> names, List<TypeInformation<?>> types) {
        this(new RowTypeInfo(types.toArray(TypeInformation[]::new), names.toArray(String[]::new)));
    }

    static Fields of(TypeInformation<?> type) {
        if (type instanceof RowTypeInfo rowType) {
            return new Fields(rowType);
        }
        if (type.getTypeClass() == Row.class && type.getClass().getSimpleName().equals("ExternalTypeInfo")) {
            return new Fields(TableRows.rowType(type));
        }
        throw new IllegalArgumentException(
                "pollution takes a stream of rows, not of " + type + "; give it the type Types.ROW_NAMED(…)");
    }

    /** All are strings but the row's number. */
    private static Fields texts(String... names) {
        var types = new ArrayList<TypeInformation<?>>();
        List.of(names).forEach(name -> types.add(name.endsWith("row") ? Types.LONG : Types.STRING));
        return new Fields(List.of(names), types);
    }

    List<Column> columns() {
        return IntStream.range(0, names.length).mapToObj(this::column).toList();
    }

    private Column column(int field) {
        TypeInformation<?> own = type.getTypeAt(field);
        Column column = Column.of(names[field], own.getTypeClass());
        return column.kind() == Kind.OTHER ? new Column(names[field], own.toString(), Kind.OTHER) : column;
    }

    Fields pollutedBy(Engine engine) {
        var types = new ArrayList<>(List.of(type.getFieldTypes()));
        for (int field = 0; field < names.length; field++) {
            if (engine.isRetyped(field)) {
                types.set(field, engine.pollutedKind(field) == Kind.STRING ? Types.STRING : Types.DOUBLE);
            }
        }
        return new Fields(List.of(names), types);
    }

    Fields withIds() {
        for (String name : IDS.names) {
            if (positions.containsKey(name)) {
                throw new ScenarioException("error: `ids` adds the field `" + name + "`, which the rows have already");
            }
        }
        var allNames = new ArrayList<>(List.of(IDS.names));
        var types = new ArrayList<>(List.of(IDS.type.getFieldTypes()));
        allNames.addAll(List.of(names));
        types.addAll(List.of(type.getFieldTypes()));
        return new Fields(allNames, types);
    }

    /** Its fields can be read by name and by position. */
    Row row(Object... values) {
        return RowUtils.createRowWithNamedPositions(RowKind.INSERT, values, positions);
    }

    /** The row itself, unless it has its fields by name alone. */
    Row byPosition(Row row) {
        if (row.getFieldNames(false) == null) {
            return row;
        }
        Row copy = row(IntStream.range(0, names.length).mapToObj(at -> row.getField(names[at])).toArray());
        copy.setKind(row.getKind());
        return copy;
    }

    @Override
    public Object get(Row row, int field) {
        return row.getField(field);
    }

    @Override
    public void set(Row row, int field, Object value) {
        row.setField(field, value);
    }

    @Override
    public Row copy(Row row) {
        return Row.copy(row);
    }
}
