package polc.internal;

import java.io.Serializable;

/** A field, what messages call its type, and how its values cross the border. */
public record Column(String name, String typeName, Kind kind) implements Serializable {
    public static Column of(String name, Class<?> type) {
        Kind kind = Kind.of(type);
        return new Column(name, (kind == Kind.OTHER ? type : kind.type()).getSimpleName(), kind);
    }
}
