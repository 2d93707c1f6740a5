package dev.thaw.cli.internal.rewrite;

/** A statement in plain Flink SQL, or a {@code MERGE INTO}, and how to run it. */
public record Rewritten(String sql, Kind kind) {
  public enum Kind {
    PLAIN,
    /** A {@code CALL} that replaces a DDL statement, and so prints nothing. */
    SILENT_CALL,
    /** A row change that Flink runs only in batch mode. */
    BATCH,
    MERGE,
    /** There is nothing to do, as for {@code IF EXISTS} on a missing table. */
    NOTHING
  }
}
