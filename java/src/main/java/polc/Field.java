package polc;

import java.util.Objects;

/** A field of the rows, and the class of its values. Any value may be null. */
public record Field(String name, Class<?> type) {
    public Field {
        Objects.requireNonNull(name, "name");
        Objects.requireNonNull(type, "type");
    }
}
