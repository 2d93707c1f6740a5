package dev.thaw.error;

/** A row, option, schema or request that cannot be accepted as given. */
public final class InvalidInputException extends ThawException {
  private static final long serialVersionUID = 1L;

  public InvalidInputException(String message) {
    super(message, null);
  }

  public InvalidInputException(String message, Throwable cause) {
    super(message, cause);
  }
}
