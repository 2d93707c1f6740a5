package dev.thaw.table;

import dev.thaw.internal.operation.stream.ChangeRange;
import dev.thaw.internal.read.inspect.InspectedVersion;
import dev.thaw.internal.read.inspect.MetadataTable;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table's metadata and past changes, as rows. All but {@link #metadata} have the columns of
 * Iceberg's metadata tables.
 */
public final class Inspection {
  private final TableHandle table;
  private final Recall recall;
  private final Function<History, @Nullable StoredSnapshot> snapshot;

  Inspection(
      TableHandle table, Recall recall, Function<History, @Nullable StoredSnapshot> snapshot) {
    this.table = table;
    this.recall = recall;
    this.snapshot = snapshot;
  }

  /** Makes {@link #files}, {@link #manifests} and {@link #partitions} describe this snapshot. */
  public Inspection at(long snapshotId) {
    return new Inspection(
        table, Recall.ofSnapshots(snapshotId), history -> history.snapshot(snapshotId));
  }

  /** As {@link #at(long)}, by tag or branch. */
  public Inspection at(String ref) {
    return new Inspection(table, Recall.NOTHING, history -> history.ref(ref));
  }

  /** Every retained snapshot, oldest first. */
  public MetadataRows snapshots() {
    return list(MetadataTable.SNAPSHOTS);
  }

  /** When each snapshot became the current one. */
  public MetadataRows history() {
    return list(MetadataTable.HISTORY);
  }

  public MetadataRows refs() {
    return list(MetadataTable.REFS);
  }

  /** One row: the current snapshot, location, format version, schema and partitioning. */
  public MetadataRows metadata() {
    return list(MetadataTable.METADATA);
  }

  /** Data and delete files. */
  public MetadataRows files() {
    return list(MetadataTable.FILES);
  }

  public MetadataRows manifests() {
    return list(MetadataTable.MANIFESTS);
  }

  public MetadataRows partitions() {
    return list(MetadataTable.PARTITIONS);
  }

  /** The rows that each commit changed, from the oldest retained snapshot to the current one. */
  public Changes changes() {
    TableMetadata metadata = table.refresh();
    return new Changes(
        new ReadRequest(table, metadata, metadata.schema(), null, null),
        new ChangeRange(History.MAIN, null, null, false, false));
  }

  private MetadataRows list(MetadataTable kind) {
    table.refresh();
    TableHandle past = recall.in(table);
    return table.explained(
        () -> new MetadataRows(past, kind.of(InspectedVersion.of(past, snapshot))));
  }
}
