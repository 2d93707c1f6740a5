package dev.thaw.table;

import dev.thaw.internal.read.inspect.Listing;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows of a metadata table, as of the call that returned this. */
public final class MetadataRows {
  private final TableHandle table;
  private final Listing listing;

  MetadataRows(TableHandle table, Listing listing) {
    this.table = table;
    this.listing = listing;
  }

  public StructType columns() {
    return listing.columns();
  }

  /** Manifests are read one at a time, as the stream advances. */
  public Stream<Row> rows() {
    return IntStream.range(0, table.explained(listing.partCount()::getAsInt))
        .boxed()
        .flatMap(part -> table.explained(() -> listing.part().apply(part)));
  }
}
