package dev.thaw.error;

/** A database or table that was to be created is there already. */
public final class AlreadyExistsException extends ThawException {
  private static final long serialVersionUID = 1L;

  public AlreadyExistsException(String message) {
    super(message, null);
  }
}
