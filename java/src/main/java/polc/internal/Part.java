package polc.internal;

import java.util.HashMap;
import java.util.Map;

/** A stream of its own. Its history is in the engine, at a place that the caller chooses, and its rows are here. */
public class Part<R> {
    public final int place;
    /** The polluted rows that have not left yet, by their tickets. */
    public Map<Long, R> waiting = new HashMap<>();

    public Part(int place) {
        this.place = place;
    }
}
