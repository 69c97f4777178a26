package polc.internal;

import java.util.ArrayList;
import java.util.List;
import polc.LogRecord;
import polc.internal.Request.Type;

/**
 * Rows on their way through an engine. Only the cells that rules need cross the border, and only changes come back.
 *
 * @param <R> a row, which the batch owns and may change once it is added
 */
public final class Batch<R, P extends Part<R>> {
    /** Enough that the cost of a call is spread thin, and few enough to stay in the processor's cache. */
    public static final int MOST_ROWS = 1024;

    private static final int MOST_BYTES = 1 << 20;

    /** The kinds of step in {@code steps.rs}. */
    private static final byte END = 0, PASS = 1, CHANGE = 2, WAIT = 3, LEAVE = 4, RELEASE = 5, RECORD = 6;

    public interface Rows<R> {
        Object get(R row, int field);

        void set(R row, int field, Object value);

        /** The copy may share its values. */
        R copy(R row);
    }

    /** Is told all in the order of the output. {@code input} is the row of the batch that let it out, or else 0. */
    public interface Outlet<R, P> {
        /** The origin is null unless the job asks for ids. */
        void row(int input, P part, R row, Origin origin);

        void record(int input, P part, LogRecord record);
    }

    /** The id and stream of a row's tuple, and the row's number in its part. */
    public record Origin(String id, long number, String stream) {}

    private final Engine engine;
    private final Rows<R> access;
    private final List<R> rows = new ArrayList<>();
    private final List<P> parts = new ArrayList<>();
    private final Request request = new Request(Type.PUSH).index(0);
    private final int headLength = request.length;

    public Batch(Engine engine, Rows<R> access) {
        this.engine = engine;
        this.access = access;
    }

    public int size() {
        return rows.size();
    }

    public boolean isFull() {
        return rows.size() >= MOST_ROWS || request.length >= MOST_BYTES;
    }

    public void add(R row, P part) {
        request.index(part.place);
        for (int field : engine.used) {
            request.cell(engine.columns[field], access.get(row, field));
        }
        rows.add(row);
        parts.add(part);
    }

    /** Pollutes the rows that were added, and counts the bad ones. */
    public int flush(Outlet<R, P> outlet) {
        if (rows.isEmpty()) {
            return 0;
        }
        request.setIndex(headLength - Integer.BYTES, rows.size());
        return run(request, outlet);
    }

    /** Ends a part's input. The batch must be empty. */
    public void finish(P part, Outlet<R, P> outlet) {
        parts.add(part);
        run(new Request(Type.FINISH).index(part.place), outlet);
    }

    private int run(Request asked, Outlet<R, P> outlet) {
        Answer steps = engine.session.ask(asked);
        R changed = null;
        byte step;
        while ((step = steps.tag()) != END) {
            changed = take(step, steps, changed, outlet);
        }
        rows.clear();
        parts.clear();
        request.length = headLength;
        return steps.index();
    }

    /** Takes and gives the tuple that has had some of its changes, if there is one. */
    private R take(byte step, Answer steps, R changed, Outlet<R, P> outlet) {
        int input = steps.index();
        P part = parts.get(input);
        switch (step) {
            case PASS -> outlet.row(input, part, tuple(input, changed), null);
            case CHANGE -> {
                R tuple = tuple(input, changed);
                int field = steps.index();
                access.set(tuple, field, steps.cell(engine.pollutedKind(field)));
                return tuple;
            }
            case WAIT -> part.waiting.put(steps.word(), tuple(input, changed));
            case LEAVE -> leave(input, tuple(input, changed), steps, outlet);
            case RELEASE -> leave(input, part.waiting.remove(steps.word()), steps, outlet);
            case RECORD -> outlet.record(input, part, record(steps));
            default -> throw new IllegalStateException("the native library is not this jar's");
        }
        return null;
    }

    private R tuple(int input, R changed) {
        if (changed != null) {
            return changed;
        }
        return engine.multiplies ? access.copy(rows.get(input)) : rows.get(input);
    }

    private void leave(int input, R tuple, Answer steps, Outlet<R, P> outlet) {
        int count = steps.index();
        Origin first = engine.ids ? new Origin(steps.text(), steps.word(), engine.streams.get(steps.index())) : null;
        for (int copy = 0; copy < count; copy++) {
            Origin origin = first == null ? null : new Origin(first.id(), first.number() + copy, first.stream());
            outlet.row(input, parts.get(input), copy + 1 < count ? access.copy(tuple) : tuple, origin);
        }
    }

    private LogRecord record(Answer steps) {
        String id = steps.text();
        long number = steps.word();
        String[] labels = engine.labels[steps.index()];
        Long row = number == 0 ? null : number;
        String before = steps.text(), after = steps.text(), key = steps.text();
        return new LogRecord(id, row, labels[0], labels[1], labels[2], labels[3], before, after, key);
    }
}
