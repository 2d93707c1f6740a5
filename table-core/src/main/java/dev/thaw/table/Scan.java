package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import java.util.stream.Stream;

/**
 * The rows of one snapshot, with its deletes applied. Immutable: each method that narrows it
 * returns a new scan.
 */
public final class Scan {
  private final ReadRequest read;

  Scan(ReadRequest read) {
    this.read = read;
  }

  /** Reads only these columns, in this order. */
  public Scan select(String... columns) {
    return new Scan(read.select(columns));
  }

  /** Keeps only the rows that match, and skips the files and pages that hold none. */
  public Scan filter(Filter filter) {
    return new Scan(read.filter(filter));
  }

  /** The columns of each row. */
  public StructType columns() {
    return read.columns();
  }

  /** The rows, in no particular order. Close the stream unless it is read to its end. */
  public Stream<Row> rows() {
    return ReadRequest.stream(read.open()).map(Change::row);
  }
}
