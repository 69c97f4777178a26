package polc;

/** A fault in a scenario or in the data. Its message is what {@code pol} would print. */
public abstract class PolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    PolException(String message) {
        super(message);
    }
}
