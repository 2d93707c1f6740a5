package dev.thaw.internal.write.flush;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.deletes.HeldManifests;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.deletes.PositionBitmaps;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WriterPart;
import dev.thaw.internal.write.files.WrittenFiles;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one committer keeps from flush to flush, so that a commit costs only what has changed. */
public final class CommitContext implements AutoCloseable {
  private static final int OWN_SNAPSHOTS_KEPT = 64;

  final TableHandle table;
  final Map<String, String> overrides;
  final Workspace workspace;
  final HeldManifests manifests;
  private PositionBitmaps positions = new PositionBitmaps();
  private @Nullable IndexedTable indexed;
  // The writers that had a part in each recent snapshot of this committer, oldest first.
  private final Map<Long, Set<String>> writersBySnapshot = new LinkedHashMap<>();

  public CommitContext(TableHandle table) {
    this(table, Map.of(), Workspace.standard());
  }

  /** {@code overrides} are the table properties that the job sets for itself. */
  public CommitContext(TableHandle table, Map<String, String> overrides, Workspace workspace) {
    this.table = table;
    this.overrides = overrides;
    this.workspace = workspace;
    this.manifests = new HeldManifests(table.manifests(), null);
  }

  public TableHandle table() {
    return table;
  }

  LiveFiles filesOf(TableMetadata metadata, @Nullable StoredSnapshot snapshot) {
    return new LiveFiles(table, metadata, manifests, snapshot, workspace);
  }

  /**
   * The position deletes that earlier commits have read or written, unless they outgrew the budget.
   */
  PositionBitmaps positionsFor(LiveFiles head) {
    positions.keepOnly(dataFile -> head.find(dataFile) != null);
    if (positions.heapBytes() > workspace.memoryBytes()) {
      positions = new PositionBitmaps();
    }
    return positions;
  }

  IndexedTable indexed(String branch) {
    if (indexed == null) {
      indexed = new IndexedTable(table, branch, workspace);
    }
    return indexed;
  }

  /** Notes the snapshot of a flush whose writers are those that are running now. */
  public void committed(StoredSnapshot snapshot, WrittenFiles flush) {
    writersBySnapshot.put(
        snapshot.id(), flush.parts().stream().map(WriterPart::writer).collect(Collectors.toSet()));
    if (writersBySnapshot.size() > OWN_SNAPSHOTS_KEPT) {
      writersBySnapshot.remove(writersBySnapshot.keySet().iterator().next());
    }
  }

  /** Whether a snapshot changes only keys that go to other writers than this one. */
  boolean isByOtherWriters(StoredSnapshot snapshot, String writer) {
    Set<String> writers = writersBySnapshot.get(snapshot.id());
    return writers != null && !writers.isEmpty() && !writers.contains(writer);
  }

  @Override
  public void close() {
    try (IndexedTable open = indexed) {
      indexed = null;
      table.awaitRemoval();
    }
  }
}
