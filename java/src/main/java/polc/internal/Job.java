package polc.internal;

import java.io.Serializable;
import java.util.List;

/**
 * All from which an {@link Engine} is made, here or on another machine.
 *
 * @param help what to tell a user whose scenario cannot be divided
 * @param ids whether each row that leaves comes with its origin
 */
public record Job(Settings settings, List<Column> columns, Mode mode, String help, boolean ids)
        implements Serializable {
    public enum Mode {
        DIVIDED,
        UNDIVIDED,
        LOCAL
    }
}
