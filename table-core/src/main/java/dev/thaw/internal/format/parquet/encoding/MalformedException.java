package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.ThawException;
import dev.thaw.io.InputFile;

/** Reports bytes that are not valid Parquet. {@link #explain} adds the file's name. */
public final class MalformedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public MalformedException(String problem) {
    super(problem);
  }

  public MalformedException(String problem, Throwable cause) {
    super(problem, cause);
  }

  public static void check(boolean condition, String problem) {
    if (!condition) {
      throw new MalformedException(problem);
    }
  }

  /** Turns a decoding failure into an error that names the file. */
  public static ThawException explain(InputFile file, RuntimeException failure) {
    if (failure instanceof ThawException explained) {
      return explained;
    }
    String problem =
        failure instanceof MalformedException
            ? String.valueOf(failure.getMessage())
            : "it cannot be decoded (" + failure + ")";
    return new CorruptFileException(file.location(), problem, failure);
  }
}
