package dev.thaw.error;

/** A commit that may or may not have been applied. Its files must be left in place. */
public final class CommitUnknownException extends ThawException {
  private static final long serialVersionUID = 1L;

  public CommitUnknownException(String message, Throwable cause) {
    super(message, cause);
  }
}
