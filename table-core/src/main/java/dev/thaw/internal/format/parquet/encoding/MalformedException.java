package dev.thaw.internal.format.parquet.encoding;

/** Reports bytes that are not valid Parquet. The reader adds the file's name. */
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
}
