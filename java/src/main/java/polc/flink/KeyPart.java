package polc.flink;

import org.apache.flink.types.Row;
import polc.internal.Part;

/** The part of one key, while it is in memory. */
final class KeyPart extends Part<Row> {
    static final long NO_TIMESTAMP = Long.MIN_VALUE;

    final Row key;
    /** That of its last row. */
    long timestamp = NO_TIMESTAMP;
    /** Whether Flink's state is behind. */
    boolean isChanged;

    KeyPart(Row key, int place) {
        super(place);
        this.key = key;
    }

    String name() {
        return KeyOf.name(key);
    }
}
