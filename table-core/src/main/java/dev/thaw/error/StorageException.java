package dev.thaw.error;

/** Storage refused or failed a call. */
public final class StorageException extends ThawException {
  private static final long serialVersionUID = 1L;

  /** Reports a failed {@code action}, which is a verb such as "read". */
  public StorageException(String action, String location, Throwable cause) {
    super(
        "Cannot "
            + action
            + " "
            + location
            + ": "
            + cause
            + ". Check the path, its permissions and the free space, then try again.",
        cause);
  }
}
