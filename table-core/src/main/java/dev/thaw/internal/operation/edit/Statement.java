package dev.thaw.internal.operation.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One statement that changes rows, as settled before it runs.
 *
 * @param id the same in every attempt, so that they find each other's commit
 * @param plannedAtSequence the table's last sequence number before the statement ran
 * @param reads what it reads of the rows that it is about to change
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
    return new LiveFiles(table, metadata, destination.parentIn(metadata), 0)
        .data().stream()
            .map(ManifestEntry::file)
            .filter(file -> test.onFile(file, metadata.layout()) == RowPredicate.Verdict.SOME)
            .mapToLong(ContentFile::sizeInBytes)
            .sum();
  }

  /** The same statement, run as another job. */
  public Statement inRun(String run) {
    return new Statement(
        kind,
        UUID.nameUUIDFromBytes((id + run).getBytes(UTF_8)),
        plannedAtSequence,
        plan,
        destination,
        reads);
  }

  /** A snapshot that the statement has read, which may have expired while it ran. */
  @Nullable StoredSnapshot find(TableMetadata metadata, @Nullable Long snapshotId) {
    StoredSnapshot snapshot = snapshotId == null ? null : metadata.history().find(snapshotId);
    if (snapshotId != null && snapshot == null) {
      throw new CommitConflictException(
          "Snapshot "
              + snapshotId
              + " expired while this "
              + kind
              + " read it. Nothing was changed. Run it again, or keep snapshots longer.");
    }
    return snapshot;
  }
}
