package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.row.Change;
import dev.thaw.schema.StructType;
import java.util.stream.Stream;

/**
 * The rows live in one snapshot and not in another, and the reverse. Equal rows cancel. With a key,
 * an old and a new row that share it are a {@code -U} followed by its {@code +U}. Immutable: each
 * refinement returns a new diff.
 */
public final class Diff {
  private final Read read;

  Diff(Read read) {
    this.read = read;
  }

  /** Reads only these columns, in this order. A change to other columns alone is no change. */
  public Diff select(String... columns) {
    return new Diff(read.select(columns));
  }

  /**
   * Compares only the rows that pass. An update out of the filter is a {@code -D}, and one into it
   * a {@code +I}.
   */
  public Diff filter(Filter filter) {
    return new Diff(read.filter(filter));
  }

  /**
   * Pairs rows by these columns instead of the table's primary key. With none, there are only
   * {@code +I} and {@code -D}.
   */
  public Diff key(String... columns) {
    return new Diff(read.key(columns));
  }

  /** The columns of each row. */
  public StructType columns() {
    return read.columns();
  }

  /** The changes. Close the stream unless it is read to its end. */
  public Stream<Change> changes() {
    return read.changes();
  }
}
