package dev.thaw.error;

import org.jspecify.annotations.Nullable;

/** A file whose content is not what its format demands. */
public final class CorruptFileException extends ThawException {
  private static final long serialVersionUID = 1L;

  /** For Thaw's own modules: a file whose row count differs from its manifest entry. */
  public static CorruptFileException wrongRowCount(String location, long actual, long expected) {
    return new CorruptFileException(
        location, "it has " + actual + " rows, but its manifest entry says " + expected);
  }

  public CorruptFileException(String location, String problem) {
    this(location, problem, null);
  }

  public CorruptFileException(String location, String problem, @Nullable Throwable cause) {
    super(
        "File "
            + location
            + " is corrupt: "
            + problem
            + ". Restore it from a copy, or read a snapshot that does not use it.",
        cause);
  }
}
