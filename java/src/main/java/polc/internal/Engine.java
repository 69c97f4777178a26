package polc.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import polc.internal.Request.Type;

/** A scenario that is checked against its columns. Rows reach it through a {@link Batch}. */
public final class Engine implements AutoCloseable {
    /** What the input is divided into. */
    public enum Parts {
        TUPLES,
        KEYS,
        WHOLE
    }

    /** A tuple in the state of the release 9cefa2c: a pickled list of its clean values, and its changes by field. */
    public record Released(long ticket, byte[] pickle, Map<Integer, Object> changes) {}

    final Session session = new Session();
    final Column[] columns;
    final boolean ids;
    /** Whether several tuples may be made of one row. */
    final boolean multiplies;
    /** The fields that rules need. */
    final int[] used;
    final List<String> streams;
    /** The stream, rule, error and column of each kind of record. */
    final String[][] labels;

    private final Parts parts;
    private final boolean isOrdered;
    private final boolean holds;
    private final int[] keyFields;
    private final Kind[] pollutedKinds;
    private final List<String> warnings;
    private final byte[] identity;

    /** Without {@code logs} it makes no records. */
    public Engine(Job job, boolean logs) {
        columns = job.columns().toArray(Column[]::new);
        ids = job.ids();
        Answer answer = session.ask(opening(job).flag(logs));
        parts = Parts.values()[answer.tag()];
        isOrdered = answer.flag();
        holds = answer.flag();
        multiplies = answer.flag();
        used = answer.indices();
        keyFields = answer.indices();
        pollutedKinds = job.columns().stream().map(Column::kind).toArray(Kind[]::new);
        for (int retyped = answer.index(); retyped > 0; retyped--) {
            pollutedKinds[answer.index()] = answer.flag() ? Kind.STRING : Kind.DOUBLE;
        }
        warnings = answer.list(answer::text);
        streams = answer.list(answer::text);
        labels = answer.list(() -> answer.list(answer::text).toArray(String[]::new)).toArray(String[][]::new);
        identity = answer.bytes();
    }

    private static Request opening(Job job) {
        Settings settings = job.settings();
        var request = new Request(Type.OPEN).bytes(settings.bundle()).index(job.columns().size());
        job.columns().forEach(column -> request.text(column.name()).text(column.typeName()).text(column.kind().arrow));
        request.flag(settings.seed() != null).word(settings.seed() == null ? 0 : settings.seed());
        request.index(settings.params().size());
        settings.params().forEach((name, value) -> request.text(name).text(value));
        return request.tag(settings.onBadRow().ordinal()).tag(job.mode().ordinal()).text(job.help()).flag(job.ids());
    }

    /** Bundles a file with its imports. */
    public static byte[] load(String path) {
        return bundle(new Request(Type.LOAD).text(path));
    }

    public static byte[] parse(String name, String text) {
        return bundle(new Request(Type.PARSE).text(name).text(text));
    }

    private static byte[] bundle(Request request) {
        try (var session = new Session()) {
            return session.ask(request).bytes();
        }
    }

    public Parts parts() {
        return parts;
    }

    /** Whether the result depends on the order of a part's rows. */
    public boolean isOrdered() {
        return isOrdered;
    }

    /** Whether a row may have to wait for the end of the input. */
    public boolean holds() {
        return holds;
    }

    public boolean multiplies() {
        return multiplies;
    }

    /** None unless the parts are keys. */
    public int[] keyFields() {
        return keyFields.clone();
    }

    public Kind pollutedKind(int field) {
        return pollutedKinds[field];
    }

    public boolean isRetyped(int field) {
        return pollutedKinds[field] != columns[field].kind();
    }

    public List<String> warnings() {
        return warnings;
    }

    /** Makes machine code of the rules, which are interpreted until then. */
    public void compile() {
        session.ask(new Request(Type.COMPILE));
    }

    /** The name of a row's part. Equal keys have equal names, however they are spelled. */
    public String key(IntFunction<Object> row) {
        var request = new Request(Type.KEY);
        for (int field : keyFields) {
            request.cell(columns[field], row.apply(field));
        }
        return session.ask(request).text();
    }

    /** What must be saved once, beside all parts. It holds the scenario's text. */
    public byte[] identity() {
        return identity.clone();
    }

    /** Throws, with the reason, unless it can go on with the parts of an engine that had this identity. */
    public void accept(byte[] saved) {
        session.ask(new Request(Type.ACCEPT).bytes(saved));
    }

    /** Like the next two, it replaces what was at the part's place. */
    public void start(Part<?> part) {
        session.ask(new Request(Type.START).index(part.place));
    }

    public void resume(Part<?> part, byte[] saved) {
        session.ask(new Request(Type.RESUME).index(part.place).bytes(saved));
    }

    /** Resumes from the state of the release 9cefa2c, and gives the tuples that waited in it. */
    public List<Released> convert(Part<?> part, byte[] saved) {
        Answer answer = session.ask(new Request(Type.CONVERT).index(part.place).bytes(saved));
        return answer.list(() -> {
            var tuple = new Released(answer.word(), answer.bytes(), new HashMap<>());
            for (int changes = answer.index(); changes > 0; changes--) {
                int field = answer.index();
                tuple.changes().put(field, answer.cell(pollutedKinds[field]));
            }
            return tuple;
        });
    }

    /** All of a part but its waiting rows. */
    public byte[] save(Part<?> part) {
        return session.ask(new Request(Type.SAVE).index(part.place)).bytes();
    }

    @Override
    public void close() {
        session.close();
    }
}
