package polc.flink;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.DataTypeQueryable;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

/** Rows from the Table API. No other class needs its jars, which a job may lack. */
final class TableRows {
    private TableRows() {}

    static RowTypeInfo rowType(TypeInformation<?> ofTable) {
        return rowType(((DataTypeQueryable) ofTable).getDataType());
    }

    private static RowTypeInfo rowType(DataType row) {
        var types = DataType.getFieldDataTypes(row).stream().map(TableRows::fieldType);
        String[] names = DataType.getFieldNames(row).toArray(String[]::new);
        return new RowTypeInfo(types.toArray(TypeInformation[]::new), names);
    }

    /** The plain type where there is one, as PyFlink and most formats know no other. */
    @SuppressWarnings("deprecation")
    private static TypeInformation<?> fieldType(DataType field) {
        try {
            TypeInformation<?> plain = TypeConversions.fromDataTypeToLegacyInfo(field.nullable());
            if (plain.getTypeClass() == field.getConversionClass()) {
                return plain;
            }
        } catch (TableException none) {
            // Such as a timestamp with six digits.
        }
        return ExternalTypeInfo.of(field.nullable());
    }

    /** Turns a stream of {@code RowData} into one of {@code Row}. Equal parallelism keeps it in order. */
    static DataStream<Row> external(DataStream<?> internal) {
        DataType row = TypeConversions.fromLogicalToDataType(
                ((DataTypeQueryable) internal.getType()).getDataType().getLogicalType());
        @SuppressWarnings("unchecked")
        var objects = (DataStream<Object>) internal;
        var rows = objects.map(new Convert(DataStructureConverters.getConverter(row)), rowType(row)).name("Rows");
        return rows.setParallelism(internal.getParallelism());
    }

    private static final class Convert extends RichMapFunction<Object, Row> {
        private static final long serialVersionUID = 1;

        private final DataStructureConverter<Object, Object> converter;

        Convert(DataStructureConverter<Object, Object> converter) {
            this.converter = converter;
        }

        @Override
        public void open(OpenContext context) {
            converter.open(getRuntimeContext().getUserCodeClassLoader());
        }

        @Override
        public Row map(Object internal) {
            return (Row) converter.toExternal(internal);
        }
    }
}
