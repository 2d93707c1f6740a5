package dev.thaw.flink.source.internal.history;

import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.common.internal.row.RowDataViews;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.inspect.InspectedVersion;
import dev.thaw.internal.read.inspect.Listing;
import dev.thaw.internal.read.inspect.MetadataTable;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a metadata table. It carries a copy of the table's metadata, because the metadata file may
 * be deleted before a failed task reads again.
 */
public final class MetadataRead implements SplittableRead {
  private static final long serialVersionUID = 1L;

  private final MetadataTable kind;
  private final String file;
  private final byte[] gzipped;
  private final @Nullable Long snapshotId;
  private final RowType type;

  public MetadataRead(MetadataTable kind, InspectedVersion version) {
    StoredSnapshot snapshot = version.snapshot();
    this.kind = kind;
    this.file = version.metadataFile();
    this.gzipped = version.metadata().toBytes(true);
    this.snapshotId = snapshot == null ? null : snapshot.id();
    this.type = (RowType) FlinkTypes.toFlink(kind.of(version).columns()).copy(false);
  }

  @Override
  public RowType type() {
    return type;
  }

  @Override
  public long fingerprint() {
    return SplittableRead.fingerprintOf(
        kind, kind.showsSnapshot() ? String.valueOf(snapshotId) : file);
  }

  @Override
  public List<Part> parts(TableHandle table, int readers) {
    long fingerprint = fingerprint();
    return IntStream.range(0, listing(table).partCount().getAsInt())
        .mapToObj(item -> new Part(fingerprint, item, 0, 1, 0))
        .toList();
  }

  @Override
  public Function<Part, Cursor<List<RowData>>> opener(TableHandle table, Workspace workspace) {
    Listing listing = listing(table);
    RowDataViews views = RowDataViews.of(listing.columns(), type);
    return part ->
        listing
            .batches(part.item())
            .map(batch -> IntStream.range(0, batch.size()).mapToObj(views.over(batch)).toList());
  }

  private Listing listing(TableHandle table) {
    TableMetadata metadata = TableMetadata.parse(file, gzipped);
    return kind.of(
        new InspectedVersion(
            table.manifests(),
            metadata,
            file,
            snapshotId == null ? null : metadata.history().snapshot(snapshotId)));
  }
}
