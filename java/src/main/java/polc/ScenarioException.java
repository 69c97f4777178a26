package polc;

import java.util.List;

/** The scenario is wrong, or does not suit the fields, params or saved state that it was given. */
public final class ScenarioException extends PolException {
    private static final long serialVersionUID = 1;

    private final Diagnostic[] diagnostics;

    public ScenarioException(String message, Diagnostic... diagnostics) {
        super(message);
        this.diagnostics = diagnostics.clone();
    }

    /** Empty unless the scenario's text is at fault. */
    public List<Diagnostic> diagnostics() {
        return List.of(diagnostics);
    }
}
