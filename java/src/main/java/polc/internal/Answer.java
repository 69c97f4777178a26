package polc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Bytes from the native library, as {@code wire.rs} writes them. */
final class Answer {
    private final ByteBuffer bytes;

    Answer(byte[] bytes) {
        this.bytes = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    byte tag() {
        return bytes.get();
    }

    boolean flag() {
        return tag() != 0;
    }

    int index() {
        return bytes.getInt();
    }

    int[] indices() {
        return list(this::index).stream().mapToInt(Integer::intValue).toArray();
    }

    long word() {
        return bytes.getLong();
    }

    byte[] bytes() {
        byte[] content = new byte[index()];
        bytes.get(content);
        return content;
    }

    String text() {
        int length = index(), start = bytes.position();
        bytes.position(start + length);
        return length == 0 ? "" : new String(bytes.array(), start, length, UTF_8);
    }

    <T> List<T> list(Supplier<T> item) {
        return IntStream.range(0, index()).mapToObj(at -> item.get()).toList();
    }

    Object cell(Kind kind) {
        return switch (tag()) {
            case Request.NULL -> null;
            case Request.WORD -> kind.value(word());
            default -> text();
        };
    }
}
