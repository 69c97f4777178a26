package polc;

/** A row is bad, or a polluted value does not fit its field. */
public final class DataException extends PolException {
    private static final long serialVersionUID = 1;

    public DataException(String message) {
        super(message);
    }
}
