package dev.thaw.table;

import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** An Iceberg table. Every call sees the latest commit. Safe for several threads. */
public final class Table {
  // Thaw's own modules reach this field and the constructor through TableAccess.
  private final TableHandle handle;

  @SuppressWarnings("UnusedMethod")
  private Table(TableHandle handle) {
    this.handle = handle;
  }

  public String name() {
    return handle.name();
  }

  public String location() {
    return handle.refresh().location();
  }

  public int formatVersion() {
    return handle.refresh().formatVersion();
  }

  public Schema schema() {
    return handle.refresh().schema();
  }

  public PartitionSpec partitionSpec() {
    return handle.refresh().layout().spec();
  }

  public Map<String, String> properties() {
    return handle.refresh().properties().values();
  }

  /** Empty until the first commit. */
  public Optional<Snapshot> currentSnapshot() {
    History history = handle.refresh().history();
    return Optional.ofNullable(history.current()).map(snapshot -> Snapshot.of(snapshot, history));
  }

  /** Every retained snapshot, of any branch, oldest first. */
  public List<Snapshot> snapshots() {
    History history = handle.refresh().history();
    return history.snapshots().values().stream()
        .sorted(StoredSnapshot.COMMIT_ORDER)
        .map(snapshot -> Snapshot.of(snapshot, history))
        .toList();
  }

  /** The snapshot of a tag or branch. */
  public Snapshot snapshot(String ref) {
    return find(Recall.NOTHING, history -> history.ref(ref));
  }

  public Snapshot snapshot(long id) {
    return find(Recall.ofSnapshots(id), history -> history.snapshot(id));
  }

  /** The snapshot that was current at a time. */
  public Snapshot snapshotAsOf(Instant time) {
    return find(Recall.ofTimes(time.toEpochMilli()), history -> history.asOf(time.toEpochMilli()));
  }

  private Snapshot find(Recall recall, Function<History, StoredSnapshot> lookUp) {
    History history = recall.addTo(handle, handle.refresh()).history();
    return Snapshot.of(handle.explained(() -> lookUp.apply(history)), history);
  }

  /** The current rows. */
  public Scan newScan() {
    TableMetadata metadata = handle.refresh();
    return new Scan(
        new ReadRequest(handle, metadata, metadata.schema(), null, metadata.history().current()));
  }

  /** The rows of a snapshot, with the schema that it was written with. */
  public Scan newScan(long snapshotId) {
    handle.refresh();
    TableHandle past = Recall.ofSnapshots(snapshotId).in(handle);
    TableMetadata metadata = past.metadata();
    StoredSnapshot snapshot = handle.explained(() -> metadata.history().snapshot(snapshotId));
    return new Scan(
        new ReadRequest(past, metadata, metadata.layout().schemaOf(snapshot), null, snapshot));
  }

  /** The rows of a tag, with its snapshot's schema, or of a branch, with the current one. */
  public Scan newScan(String ref) {
    TableMetadata metadata = handle.refresh();
    StoredSnapshot snapshot = handle.explained(() -> metadata.history().ref(ref));
    return new Scan(new ReadRequest(handle, metadata, metadata.schemaOfRef(ref), null, snapshot));
  }

  /** The net changes from one snapshot to any other, with the current schema. */
  public Diff newDiff(long fromSnapshotId, long toSnapshotId) {
    handle.refresh();
    TableHandle past = Recall.ofSnapshots(fromSnapshotId, toSnapshotId).in(handle);
    TableMetadata metadata = past.metadata();
    History history = metadata.history();
    return handle.explained(
        () ->
            new Diff(
                new ReadRequest(
                    past,
                    metadata,
                    metadata.schema(),
                    history.snapshot(fromSnapshotId),
                    history.snapshot(toSnapshotId))));
  }

  public TableWriter newWriter() {
    return newWriter(History.MAIN);
  }

  /** A writer to a branch, which starts from the current snapshot if it is new. */
  public TableWriter newWriter(String branch) {
    return new TableWriter(handle, CommitTarget.branch(branch));
  }

  /**
   * A writer whose rows have values only in these columns. A merge engine that puts rows together
   * keeps what the other columns hold, as after an {@code INSERT} with a list of columns.
   */
  public TableWriter newPartialWriter(Collection<String> columns) {
    columns.forEach(schema()::field);
    return new TableWriter(handle, CommitTarget.MAIN, columns);
  }

  /** A writer whose commits are staged under an audit id, and unseen until that is published. */
  public TableWriter newStagedWriter(String wapId) {
    return new TableWriter(handle, new CommitTarget(History.MAIN, wapId));
  }

  /** Tags, branches, rollback and publishing. */
  public Refs refs() {
    return new Refs(handle);
  }

  /** The metadata tables. */
  public Inspection inspect() {
    return new Inspection(handle, Recall.NOTHING, History::current);
  }

  /** Begins a change of the schema or partitioning. */
  public Alteration alter() {
    return new Alteration(handle);
  }

  /** Expiry, orphan files and manifests. */
  public Cleanup cleanup() {
    return new Cleanup(handle);
  }

  /** Rewrites of data and delete files. */
  public Compaction compaction() {
    return new Compaction(handle, History.MAIN);
  }

  /** Updates, deletes, merges and overwrites. */
  public Edit edit() {
    return new Edit(handle, CommitTarget.MAIN, Map.of());
  }

  /**
   * Sets and removes properties in one commit. Setting {@code format-version} upgrades the table.
   */
  public void updateProperties(Map<String, String> set, Set<String> remove) {
    Alteration alteration = alter();
    remove.forEach(alteration::removeProperty);
    set.forEach(alteration::setProperty);
    alteration.commit();
  }

  @Override
  public String toString() {
    return name();
  }
}
