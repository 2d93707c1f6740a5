package dev.thaw.error;

/** A commit that cannot be applied to the table as it is now. Nothing of it was committed. */
public final class CommitConflictException extends ThawException {
  private static final long serialVersionUID = 1L;

  public CommitConflictException(String message) {
    super(message, null);
  }
}
