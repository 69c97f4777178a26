package polc;

/** What happens to a row whose id is null, or in which a cell that the scenario uses does not fit its type. */
public enum OnBadRow {
    /** It raises a {@link DataException}. */
    STOP,
    /** It is copied, unpolluted. */
    PASS,
    /** It is left out. */
    SKIP
}
