package polc;

/**
 * One line of the log.
 *
 * @param id the declared id, or else the place in the input, from 1
 * @param row counts the rows of the output from 1; null for a dropped tuple
 * @param column empty for an error on the whole tuple
 * @param key the values of the key, if the scenario declares both a key and an id; otherwise empty
 */
public record LogRecord(
        String id,
        Long row,
        String stream,
        String rule,
        String error,
        String column,
        String before,
        String after,
        String key) {}
