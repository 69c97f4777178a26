package polc;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import polc.internal.Engine;
import polc.internal.Settings;

/**
 * The text of a scenario with all that it imports, and how it is to run. It is immutable, so threads can share it, and
 * it needs no files once it is made.
 */
public final class Scenario implements Serializable {
    private static final long serialVersionUID = 1;

    private final Settings settings;

    private Scenario(byte[] bundle, Long seed, Map<String, String> params, OnBadRow onBadRow) {
        settings = new Settings(bundle, seed, params, onBadRow);
    }

    /**
     * Reads a {@code .pol} file.
     *
     * @throws ScenarioException if it cannot be read or parsed
     */
    public static Scenario load(Path file) {
        return new Scenario(Engine.load(file.toString()), null, Map.of(), OnBadRow.STOP);
    }

    /**
     * Takes a scenario's text. Its imports are found from the working directory.
     *
     * @throws ScenarioException if it cannot be parsed
     */
    public static Scenario parse(String text) {
        return new Scenario(Engine.parse("<scenario>", text), null, Map.of(), OnBadRow.STOP);
    }

    /** With this seed in place of its own. The bits count as an unsigned number. */
    public Scenario withSeed(long seed) {
        return new Scenario(settings.bundle(), seed, settings.params(), settings.onBadRow());
    }

    /** With another value for a param, written as after {@code --set}: {@code withParam("rate", "30%")}. */
    public Scenario withParam(String name, String value) {
        var params = new HashMap<>(settings.params());
        params.put(name, value);
        return new Scenario(settings.bundle(), settings.seed(), Map.copyOf(params), settings.onBadRow());
    }

    /** With another way to treat bad rows than to stop. */
    public Scenario withOnBadRow(OnBadRow onBadRow) {
        return new Scenario(settings.bundle(), settings.seed(), settings.params(), Objects.requireNonNull(onBadRow));
    }

    /**
     * Compiles it for one stream of rows.
     *
     * @throws ScenarioException if it does not suit these fields, or needs a first pass
     */
    public Polluter compile(List<Field> fields) {
        return new Polluter(settings, List.copyOf(fields));
    }

    /** For the library's other packages. It is no part of the API. */
    public Settings settings() {
        return settings;
    }
}
