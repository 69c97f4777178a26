package polc.flink;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.api.common.typeinfo.BasicArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.MapTypeInfo;
import org.apache.flink.api.java.typeutils.ObjectArrayTypeInfo;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.apache.flink.types.Row;
import polc.flink.Pickle.Node;

/** A pickled list of Python's values, as the row that PyFlink would have made of it. It is no part of the API. */
public final class PythonValues {
    private final byte[] pickle;

    private PythonValues(byte[] pickle) {
        this.pickle = pickle;
    }

    public static Row row(byte[] pickle, RowTypeInfo type) {
        List<Object> values = new PythonValues(pickle).each(items(Pickle.read(pickle)), type::getTypeAt, new int[0]);
        return Fields.of(type).row(values.toArray());
    }

    private List<Object> each(List<Object> nodes, IntFunction<TypeInformation<?>> types, int[] path) {
        var values = IntStream.range(0, nodes.size())
                .mapToObj(at -> value(nodes.get(at), types.apply(at), path == null ? null : ArrayUtils.add(path, at)));
        return new ArrayList<>(values.toList());
    }

    /** {@code path} has the indices that lead from the list to the value, unless it is in a map. */
    private Object value(Object node, TypeInformation<?> type, int[] path) {
        if (node == null) {
            return null;
        } else if (type.getClass().getSimpleName().equals("PickledByteArrayTypeInfo")) {
            return pickleOf(path);
        } else if (type instanceof RowTypeInfo row) {
            // A row is pickled as its names, its values and its kind.
            return Fields.of(row).row(each(items(items(node).get(1)), row::getTypeAt, path).toArray());
        } else if (type instanceof TupleTypeInfo<?> tupleType) {
            List<Object> values = each(items(node), tupleType::getTypeAt, path);
            Tuple tuple = Tuple.newInstance(values.size());
            IntStream.range(0, values.size()).forEach(at -> tuple.setField(values.get(at), at));
            return tuple;
        } else if (type instanceof ListTypeInfo<?> list) {
            return each(items(node), at -> list.getElementTypeInfo(), path);
        } else if (type instanceof MapTypeInfo<?, ?> map) {
            return map(items(node), map);
        } else if (type.getTypeClass() == byte[].class) {
            return bytes(node);
        } else if (type instanceof PrimitiveArrayTypeInfo<?> array) {
            return array(type, each(items(node), at -> array.getComponentType(), path));
        } else if (type instanceof BasicArrayTypeInfo<?, ?> array) {
            return array(type, each(items(node), at -> array.getComponentInfo(), path));
        } else if (type instanceof ObjectArrayTypeInfo<?, ?> array) {
            return array(type, each(items(node), at -> array.getComponentInfo(), path));
        }
        return scalar(node, type);
    }

    private static Object scalar(Object node, TypeInformation<?> type) {
        return switch (type.getTypeClass().getSimpleName()) {
            case "String", "Boolean", "BigInteger" -> node;
            case "Character" -> Character.valueOf(((String) node).charAt(0));
            case "Byte" -> Byte.valueOf(((Number) node).byteValue());
            case "Short" -> Short.valueOf(((Number) node).shortValue());
            case "Integer" -> Integer.valueOf(((Number) node).intValue());
            case "Long" -> Long.valueOf(((Number) node).longValue());
            case "Float" -> Float.valueOf(((Number) node).floatValue());
            case "Double" -> Double.valueOf(((Number) node).doubleValue());
            case "BigDecimal" -> new BigDecimal((String) items(node).get(0));
            case "LocalDate" -> date(bytes(node));
            case "LocalTime" -> time(bytes(node), 0);
            case "LocalDateTime" -> dateTime(bytes(node));
            case "Date" -> Date.valueOf(date(bytes(node)));
            case "Time" -> sqlTime(time(bytes(node), 0));
            case "Timestamp" -> Timestamp.valueOf(dateTime(bytes(node)));
            case "Instant" -> Instant.ofEpochSecond(attribute(node, "seconds"), attribute(node, "nanos"));
            default -> throw ReleasedState.unusable("a waiting row has a value of the type " + type);
        };
    }

    private Map<Object, Object> map(List<Object> nodes, MapTypeInfo<?, ?> type) {
        var map = new HashMap<>();
        for (int at = 0; at < nodes.size(); at += 2) {
            Object key = value(nodes.get(at), type.getKeyTypeInfo(), null);
            map.put(key, value(nodes.get(at + 1), type.getValueTypeInfo(), null));
        }
        return map;
    }

    private static Object array(TypeInformation<?> type, List<Object> values) {
        Object array = Array.newInstance(type.getTypeClass().getComponentType(), values.size());
        IntStream.range(0, values.size()).forEach(at -> Array.set(array, at, values.get(at)));
        return array;
    }

    /** Only Python can make such an object, so this is the pickle of {@code pickle.loads(list)[i][j]}. */
    private byte[] pickleOf(int[] path) {
        if (path == null) {
            throw ReleasedState.unusable("a waiting row has a map of pickled objects");
        }
        byte[] start = ("coperator\ngetitem\n".repeat(path.length) + "cpickle\nloads\nB").getBytes(US_ASCII);
        int length = start.length + pickle.length + 7 * path.length + 7;
        var call = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        call.put(start).putInt(pickle.length).put(pickle).put((byte) 0x85).put((byte) 'R');
        for (int index : path) {
            call.put((byte) 'J').putInt(index).put((byte) 0x86).put((byte) 'R');
        }
        return call.put((byte) '.').array();
    }

    private static List<Object> items(Object node) {
        return ((Node) node).items;
    }

    /** Bytes, or an object that is made of nothing else, as byte arrays, dates and times are. */
    static byte[] bytes(Object node) {
        if (node instanceof byte[] bytes) {
            return bytes;
        }
        return items(node).isEmpty() ? new byte[0] : (byte[]) items(node).get(0);
    }

    private static long attribute(Object object, String name) {
        List<Object> attributes = items(((Node) object).state);
        return ((BigInteger) attributes.get(attributes.indexOf(name) + 1)).longValue();
    }

    /** The high bit of a month or an hour marks a time that comes twice. */
    private static LocalDate date(byte[] packed) {
        return LocalDate.of(ByteBuffer.wrap(packed).getShort(), packed[2] & 0x7f, packed[3]);
    }

    private static LocalTime time(byte[] packed, int at) {
        int micros = ByteBuffer.wrap(packed).getInt(at + 2) & 0xffffff;
        return LocalTime.of(packed[at] & 0x7f, packed[at + 1], packed[at + 2], micros * 1000);
    }

    private static LocalDateTime dateTime(byte[] packed) {
        return LocalDateTime.of(date(packed), time(packed, 4));
    }

    private static Time sqlTime(LocalTime time) {
        return new Time(Time.valueOf(time).getTime() + time.getNano() / 1_000_000);
    }
}
