package dev.thaw.cli.internal.rewrite;

/** A statement in stock Flink SQL, or a {@code MERGE INTO}, and how to run it. */
public record Rewritten(String sql, Kind kind) {
  public enum Kind {
    PLAIN,
    /** A {@code CALL} that stands for DDL, and so prints nothing. */
    SILENT_CALL,
    /** A change of rows that Flink only makes in batch mode. */
    BATCH,
    MERGE,
    /** There is nothing to do, as for {@code IF EXISTS} on a missing table. */
    NOTHING
  }
}
