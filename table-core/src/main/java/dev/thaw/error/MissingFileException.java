package dev.thaw.error;

import org.jspecify.annotations.Nullable;

/** A file that the table names is not in storage. */
public final class MissingFileException extends ThawException {
  private static final long serialVersionUID = 1L;

  public MissingFileException(String location, @Nullable Throwable cause) {
    super(
        "File "
            + location
            + " is missing. If its snapshot has expired, read a newer one; if the table was copied"
            + " here, open it as moved; otherwise restore the file.",
        cause);
  }
}
