package polc;

import java.util.List;

/** The rows that have left a {@link Polluter}, in order, and the records of what was done to them. */
public record Output(List<Object[]> rows, List<LogRecord> log) {}
