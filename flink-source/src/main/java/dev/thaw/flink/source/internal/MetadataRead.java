package dev.thaw.flink.source.internal;

import dev.thaw.flink.common.internal.FlinkTypes;
import dev.thaw.flink.common.internal.RowDataViews;
import dev.thaw.internal.inspect.Listing;
import dev.thaw.internal.inspect.MetadataTable;
import dev.thaw.internal.inspect.Subject;
import dev.thaw.internal.metadata.MetadataReader;
import dev.thaw.internal.metadata.MetadataWriter;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.sort.Workspace;
import dev.thaw.internal.store.TableHandle;
import dev.thaw.internal.vector.Cursor;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A metadata table. It carries the table's metadata, whose file may be gone by the time that a
 * failed task reads again.
 */
public final class MetadataRead implements PartedRead {
  private static final long serialVersionUID = 1L;

  private final MetadataTable kind;
  private final String file;
  private final byte[] gzipped;
  private final @Nullable Long snapshotId;
  private final RowType type;

  public MetadataRead(MetadataTable kind, Subject subject) {
    StoredSnapshot snapshot = subject.snapshot();
    this.kind = kind;
    this.file = subject.metadataFile();
    this.gzipped = MetadataWriter.writeGzipped(subject.metadata());
    this.snapshotId = snapshot == null ? null : snapshot.id();
    this.type = (RowType) FlinkTypes.toFlink(kind.of(subject).columns()).copy(false);
  }

  @Override
  public RowType type() {
    return type;
  }

  @Override
  public long fingerprint() {
    return PartedRead.fingerprintOf(kind, kind.showsSnapshot() ? String.valueOf(snapshotId) : file);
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
        PartedRead.mapped(
            listing.batches(part.item()),
            batch -> IntStream.range(0, batch.size()).mapToObj(views.over(batch)).toList());
  }

  private Listing listing(TableHandle table) {
    TableMetadata metadata = MetadataReader.read(file, gzipped);
    return kind.of(
        new Subject(
            table.manifests(),
            metadata,
            file,
            snapshotId == null ? null : metadata.history().snapshot(snapshotId)));
  }
}
