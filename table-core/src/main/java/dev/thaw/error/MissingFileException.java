package dev.thaw.error;

import org.jspecify.annotations.Nullable;

/** A file that the table refers to is not in storage. */
public final class MissingFileException extends ThawException {
  private static final long serialVersionUID = 1L;

  private MissingFileException(String message) {
    super(message, null);
  }

  /**
   * For Thaw's own modules: the metadata file that a version hint names is gone, and only older
   * ones are left.
   */
  public static MissingFileException ofNewestMetadata(String location, String hint) {
    return new MissingFileException(
        "Its newest metadata file "
            + location
            + " is missing. Restore the file, or delete "
            + hint
            + " to go back to an older version and lose the commits since.");
  }

  public MissingFileException(String location, @Nullable Throwable cause) {
    super(
        "File "
            + location
            + " is missing. If its snapshot has expired, read a newer one; otherwise restore the"
            + " file.",
        cause);
  }
}
