package polc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import polc.DataException;

/** Bytes for the native library, as {@code wire.rs} reads them. */
final class Request {
    /** In the order of {@code session.rs}. */
    enum Type {
        LOAD,
        PARSE,
        OPEN,
        COMPILE,
        KEY,
        PUSH,
        FINISH,
        START,
        RESUME,
        CONVERT,
        SAVE,
        ACCEPT
    }

    /** A cell starts with one of these. */
    static final byte NULL = 0, WORD = 1, BYTES = 2;

    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    byte[] bytes = new byte[64];
    int length;

    Request(Type type) {
        tag(type.ordinal());
    }

    Request tag(int tag) {
        int at = reserve(1);
        bytes[at] = (byte) tag;
        return this;
    }

    Request flag(boolean flag) {
        return tag(flag ? 1 : 0);
    }

    Request index(int index) {
        setIndex(reserve(Integer.BYTES), index);
        return this;
    }

    void setIndex(int at, int index) {
        INTS.set(bytes, at, index);
    }

    Request word(long word) {
        int at = reserve(Long.BYTES);
        LONGS.set(bytes, at, word);
        return this;
    }

    Request bytes(byte[] content) {
        int at = index(content.length).reserve(content.length);
        System.arraycopy(content, 0, bytes, at, content.length);
        return this;
    }

    Request text(String text) {
        return bytes(text.getBytes(UTF_8));
    }

    void cell(Column column, Object value) {
        try {
            if (value == null) {
                tag(NULL);
            } else if (column.kind() == Kind.STRING) {
                tag(BYTES).text((String) value);
            } else {
                long word = column.kind().word(value);
                int at = reserve(1 + Long.BYTES);
                bytes[at] = WORD;
                LONGS.set(bytes, at + 1, word);
            }
        } catch (ClassCastException misfit) {
            throw new DataException("error: the field `%s` has the type `%s`, and holds a value of the type `%s`"
                    .formatted(column.name(), column.typeName(), value.getClass().getSimpleName()));
        }
    }

    /** Gives the place of so many more bytes. It may replace the array. */
    private int reserve(int count) {
        int at = length;
        length = Math.addExact(at, count);
        if (length > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length, 2 * bytes.length));
        }
        return at;
    }
}
