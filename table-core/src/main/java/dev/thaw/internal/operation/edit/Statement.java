package dev.thaw.internal.operation.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.count.RowCommit;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A planned statement that changes rows, and the entry to this package. Writers prepare its files
 * with a {@link RowEditor} or {@link #encodeUpserts}, and {@link #commitFromTask} commits them.
 *
 * @param id the same in every attempt, so that a retry finds an earlier attempt's commit
 * @param plannedAtSequence the table's last sequence number before the statement ran
 * @param reads what it reads from the table that it changes
 */
public record Statement(
    StatementKind kind,
    UUID id,
    long plannedAtSequence,
    WritePlan plan,
    CommitTarget destination,
    List<TableRead> reads)
    implements Serializable {
  public Statement {
    // Invalid properties must fail before any work is done.
    kind.copiesOnWrite(plan.properties());
    kind.isSerializable(plan.properties());
    reads = List.copyOf(reads);
  }

  /**
   * Estimates the work of a DELETE from metadata: the size of the files in which some rows, but not
   * all, may match.
   */
  public static long bytesToDelete(
      TableHandle table, CommitTarget destination, Condition condition) {
    TableMetadata metadata = table.metadata();
    RowPredicate test = new RowPredicate.Passing(condition);
    return table
        .manifests()
        .liveEntries(destination.parentIn(metadata), metadata.layout(), false)
        .stream()
        .map(ManifestEntry::file)
        .filter(file -> test.onFile(file, metadata.layout()) == RowPredicate.Verdict.SOME)
        .mapToLong(ContentFile::sizeInBytes)
        .sum();
  }

  /** The same statement with an id that is specific to one job. */
  public Statement inRun(String run) {
    return new Statement(
        kind,
        UUID.nameUUIDFromBytes((id + run).getBytes(UTF_8)),
        plannedAtSequence,
        plan,
        destination,
        reads);
  }

  /** Whether the table records that a task has committed this statement. */
  public boolean isRecordedIn(TableMetadata metadata) {
    return Boolean.TRUE.equals(hasCommitted(metadata, id, plannedAtSequence));
  }

  /**
   * The same for a statement of another process, given its id and {@code plannedAtSequence}.
   * Returns null if its record may have been evicted.
   */
  public static @Nullable Boolean hasCommitted(
      TableMetadata metadata, UUID id, long plannedAtSequence) {
    if (metadata.properties().get(StatementRecords.PREFIX + id) != null) {
      return true;
    }
    boolean mayBeEvicted =
        metadata.properties().get(StatementRecords.EVICTED_THROUGH) > plannedAtSequence;
    return mayBeEvicted ? null : false;
  }

  /** Encodes the files of a writer of whole rows, for {@link #commitFromTask}. */
  public static byte[] encodeUpserts(WrittenFiles written) {
    return PreparedEdits.ofUpserts(written).encode();
  }

  /** Commits what all writers have encoded. See {@link StatementCommit#commitFromTask}. */
  public RowCommit commitFromTask(
      TableHandle table,
      OverwriteScope replaced,
      List<byte[]> encoded,
      Workspace workspace,
      boolean isFirstRun) {
    PreparedEdits edits =
        PreparedEdits.join(plan, encoded.stream().map(PreparedEdits::decode).toList());
    return new StatementCommit(table, this, replaced, edits, workspace).commitFromTask(isFirstRun);
  }

  /** Deletes the rows that match, on the calling thread. */
  public RowCommit delete(TableHandle table, Condition condition, Workspace workspace) {
    OverwriteScope rows = new OverwriteScope.Passing(condition);
    return new StatementCommit(table, this, rows, PreparedEdits.join(plan, List.of()), workspace)
        .commit();
  }

  BranchFiles filesAt(
      TableHandle table, TableMetadata metadata, @Nullable Long snapshotId, Workspace workspace) {
    return new BranchFiles(
        table, metadata, destination.branch(), find(metadata, snapshotId), workspace);
  }

  /** Returns a snapshot that the statement read, and fails if it has expired since. */
  @Nullable StoredSnapshot find(TableMetadata metadata, @Nullable Long snapshotId) {
    StoredSnapshot snapshot = snapshotId == null ? null : metadata.history().find(snapshotId);
    if (snapshotId != null && snapshot == null) {
      throw new CommitConflictException(
          String.format(
              "Snapshot %s expired while this %s read it. Nothing was changed. Run it again, or"
                  + " keep snapshots longer.",
              snapshotId, kind));
    }
    return snapshot;
  }
}
