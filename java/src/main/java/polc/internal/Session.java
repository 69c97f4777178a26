package polc.internal;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import polc.DataException;
import polc.Diagnostic;
import polc.ScenarioException;

/** Native memory that answers requests. Its lock keeps a misuse by several threads from crashing the JVM. */
final class Session implements AutoCloseable {
    /** An answer starts with one of these. */
    private static final byte DONE = 0, FAULT_IN_SCENARIO = 1, FAULT_IN_DATA = 2;

    private static final Cleaner CLEANER = Cleaner.create();

    private final long address;
    private final Cleaner.Cleanable cleanable;
    private boolean isClosed;

    Session() {
        Native.load();
        long own = Native.create();
        address = own;
        // Flink never closes a key selector.
        cleanable = CLEANER.register(this, () -> Native.destroy(own));
    }

    synchronized Answer ask(Request request) {
        if (isClosed) {
            throw new IllegalStateException("the polluter is closed, or has failed");
        }
        var answer = new Answer(Native.call(address, request.bytes, request.length));
        Reference.reachabilityFence(this);
        return switch (answer.tag()) {
            case DONE -> answer;
            case FAULT_IN_SCENARIO -> throw new ScenarioException(
                    answer.text(), answer.list(() -> diagnostic(answer)).toArray(Diagnostic[]::new));
            case FAULT_IN_DATA -> throw new DataException(answer.text());
            default -> throw new IllegalStateException(answer.text());
        };
    }

    private static Diagnostic diagnostic(Answer answer) {
        String code = answer.text(), file = answer.text();
        int line = answer.index(), column = answer.index();
        String message = answer.text(), help = answer.text();
        return new Diagnostic(code, file, line, column, message, help.isEmpty() ? null : help);
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        cleanable.clean();
    }
}
