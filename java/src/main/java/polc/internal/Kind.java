package polc.internal;

import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;

/** Java's classes as Arrow's types, whose rules the engine has, and their values as words. */
public enum Kind {
    BYTE(Byte.class, "Int8"),
    SHORT(Short.class, "Int16"),
    INTEGER(Integer.class, "Int32"),
    LONG(Long.class, "Int64"),
    FLOAT(Float.class, "Float32"),
    DOUBLE(Double.class, "Float64"),
    DECIMAL(BigDecimal.class, "Float64"),
    BOOLEAN(Boolean.class, "Boolean"),
    STRING(String.class, "Utf8"),
    LOCAL_DATE(LocalDate.class, "Date32"),
    SQL_DATE(Date.class, "Date32"),
    // These stamps have no zone of their own, and so are in the scenario's.
    LOCAL_DATE_TIME(LocalDateTime.class, "Timestamp(us)"),
    SQL_TIMESTAMP(Timestamp.class, "Timestamp(us)"),
    /** PyFlink's operators see no more of it than milliseconds. */
    PYTHON_TIMESTAMP(Timestamp.class, "Timestamp(ms)"),
    INSTANT(Instant.class, "Timestamp(us, \"+00:00\")"),
    /** It is copied, and never crosses the border. */
    OTHER(Object.class, "");

    /** Far beyond the year 9999, and still a long in microseconds. */
    private static final long MOST_SECONDS = 1L << 42;

    private final Class<?> type;
    final String arrow;

    Kind(Class<?> type, String arrow) {
        this.type = type;
        this.arrow = arrow;
    }

    static Kind of(Class<?> type) {
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        return Arrays.stream(values()).filter(kind -> kind.type == boxed).findFirst().orElse(OTHER);
    }

    public Class<?> type() {
        return type;
    }

    /** Throws a {@link ClassCastException} for a value of another class. */
    long word(Object value) {
        return switch (this) {
            case BYTE -> (Byte) value;
            case SHORT -> (Short) value;
            case INTEGER -> (Integer) value;
            case LONG -> (Long) value;
            case FLOAT -> Double.doubleToRawLongBits((Float) value);
            case DOUBLE -> Double.doubleToRawLongBits((Double) value);
            case BOOLEAN -> (Boolean) value ? 1 : 0;
            // The rest is apart, so that this is small enough to be inlined.
            default -> wordOfObject(value);
        };
    }

    private long wordOfObject(Object value) {
        return switch (this) {
            case DECIMAL -> Double.doubleToRawLongBits(((BigDecimal) value).doubleValue());
            case LOCAL_DATE -> ((LocalDate) value).toEpochDay();
            case SQL_DATE -> ((Date) value).toLocalDate().toEpochDay();
            case LOCAL_DATE_TIME -> micros(((LocalDateTime) value).toInstant(ZoneOffset.UTC));
            case SQL_TIMESTAMP -> LOCAL_DATE_TIME.wordOfObject(((Timestamp) value).toLocalDateTime());
            case PYTHON_TIMESTAMP -> Math.floorDiv(SQL_TIMESTAMP.wordOfObject(value), 1000);
            case INSTANT -> micros((Instant) value);
            default -> throw new IllegalStateException(this + " has no word");
        };
    }

    Object value(long word) {
        return switch (this) {
            case BYTE -> Byte.valueOf((byte) word);
            case SHORT -> Short.valueOf((short) word);
            case INTEGER -> Integer.valueOf((int) word);
            case LONG -> Long.valueOf(word);
            case FLOAT -> Float.valueOf((float) Double.longBitsToDouble(word));
            case DOUBLE -> Double.valueOf(Double.longBitsToDouble(word));
            case BOOLEAN -> Boolean.valueOf(word != 0);
            default -> objectOfWord(word);
        };
    }

    private Object objectOfWord(long word) {
        return switch (this) {
            case DECIMAL -> decimal(Double.longBitsToDouble(word));
            case LOCAL_DATE -> LocalDate.ofEpochDay(word);
            case SQL_DATE -> Date.valueOf(LocalDate.ofEpochDay(word));
            case LOCAL_DATE_TIME -> wallTime(word);
            case SQL_TIMESTAMP -> Timestamp.valueOf(wallTime(word));
            case PYTHON_TIMESTAMP -> Timestamp.valueOf(wallTime(word * 1000));
            case INSTANT -> instant(word);
            default -> throw new IllegalStateException(this + " has no word");
        };
    }

    private static long micros(Instant instant) {
        long seconds = Math.max(-MOST_SECONDS, Math.min(instant.getEpochSecond(), MOST_SECONDS));
        return seconds * 1_000_000 + instant.getNano() / 1000;
    }

    private static Instant instant(long micros) {
        return Instant.ofEpochSecond(Math.floorDiv(micros, 1_000_000), Math.floorMod(micros, 1_000_000) * 1000L);
    }

    private static LocalDateTime wallTime(long micros) {
        return LocalDateTime.ofInstant(instant(micros), ZoneOffset.UTC);
    }

    /** The digits that the log shows. Before Java 19, {@code BigDecimal.valueOf} may give others. */
    private static BigDecimal decimal(double number) {
        for (int digits = 15; ; digits++) {
            BigDecimal rounded = new BigDecimal(number, new MathContext(digits)).stripTrailingZeros();
            if (rounded.doubleValue() == number) {
                return rounded.setScale(Math.max(rounded.scale(), 0));
            }
        }
    }
}
