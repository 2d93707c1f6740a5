package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.row.Change;
import dev.thaw.schema.StructType;
import java.util.stream.Stream;

/**
 * The net changes from one snapshot to another: the rows that only one of them has. With a key, an
 * old and a new row with the same key appear as a {@code -U} followed by a {@code +U}. Immutable:
 * each method that narrows it returns a new diff.
 */
public final class Diff {
  private final ReadRequest read;

  Diff(ReadRequest read) {
    this.read = read;
  }

  /** Reads only these columns, in this order. Changes to other columns are ignored. */
  public Diff select(String... columns) {
    return new Diff(read.select(columns));
  }

  /**
   * Compares only the rows that match. An update that makes a row stop matching is a {@code -D},
   * and one that makes it match is a {@code +I}.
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
    return ReadRequest.stream(read.open());
  }
}
