package dev.thaw.error;

/** A database, table, snapshot, tag or branch that does not exist, or no longer does. */
public final class NotFoundException extends ThawException {
  private static final long serialVersionUID = 1L;

  public NotFoundException(String message) {
    super(message, null);
  }
}
