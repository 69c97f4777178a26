package polc;

import java.io.Serializable;

/** One finding about a scenario's text. {@code line} and {@code column} count from 1, and {@code help} may be null. */
public record Diagnostic(String code, String file, int line, int column, String message, String help)
        implements Serializable {}
