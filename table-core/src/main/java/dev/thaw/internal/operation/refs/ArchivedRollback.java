package dev.thaw.internal.operation.refs;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.KeyCheck;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.read.diff.RepeatedKey;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.UniqueKeyMark;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rolls the main branch back to a snapshot that only the archive has, by a new snapshot with the
 * same rows. Its parent is the hourly tag before, and the files that the parent lacks are copied to
 * new names. The old names cannot be used again, since a clean-up may still be deleting them.
 */
public final class ArchivedRollback implements MetadataChange {
  /** In the new snapshot's summary: the id of the archived one. */
  public static final String RESTORED = "thaw.restored-snapshot-id";

  private final TableHandle table;
  private final long archivedId;
  private final @Nullable StoredSnapshot parent;
  private final SnapshotProducer producer;
  private final RestoredFiles files;
  private @Nullable FileChanges changes;
  private @Nullable StoredRef before;

  private ArchivedRollback(
      TableHandle table, long archivedId, @Nullable StoredSnapshot parent, RestoredFiles files) {
    this.table = table;
    this.archivedId = archivedId;
    this.parent = parent;
    this.producer = new SnapshotProducer(table, CommitTarget.MAIN);
    this.files = files;
  }

  /** Null, and nothing is changed, unless the snapshot is in the archive and not retained. */
  public static RefChange.@Nullable Outcome commit(TableHandle table, long snapshotId) {
    if (table.refresh().history().find(snapshotId) != null) {
      return null;
    }
    TableHandle past = Recall.ofSnapshots(snapshotId).in(table);
    History history = past.metadata().history();
    StoredSnapshot archived = history.find(snapshotId);
    if (archived == null) {
      return null;
    }
    table.checkWritable(table.metadata());
    Map.Entry<Long, Long> hour =
        HourlyTags.in(history.refs()).floorEntry(Collections.min(history.recalled().keySet()));
    StoredSnapshot parent = hour == null ? history.current() : history.snapshot(hour.getValue());
    checkUniqueKeys(past, archived);
    ArchivedRollback rollback =
        new ArchivedRollback(
            table, snapshotId, parent, new RestoredFiles(table, past, parent, archived));
    TableMetadata committed = CommitLoop.commit(table, rollback);
    // After a lost reply, the branch may have moved on.
    long id = requireNonNull(rollback.producer.findIn(committed)).id();
    History after = committed.withOnlyBranch(History.MAIN, id).history();
    return new RefChange.Outcome(rollback.before, after.refs().get(History.MAIN), after);
  }

  /** Readers trust a snapshot of Thaw's to repeat no key, but another engine's may. */
  private static void checkUniqueKeys(TableHandle past, StoredSnapshot archived) {
    TableMetadata metadata = past.metadata();
    List<Integer> keyIds = metadata.schema().keyIds();
    if (keyIds.isEmpty() || UniqueKeyMark.staysUnique(metadata, keyIds, null, archived)) {
      return;
    }
    Query rows = Query.scan(metadata.schema().struct(), Condition.always());
    RepeatedKey repeated =
        new KeyCheck(past, metadata, rows, keyIds, ReaderPartition.whole(), Workspace.standard())
            .find(null, archived);
    if (repeated != null) {
      throw new InvalidInputException(
          repeated.describe() + ". Nothing was changed. Roll back to another time.");
    }
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    if (producer.findIn(base) != null) {
      return base;
    }
    Map<String, StoredRef> refs = new LinkedHashMap<>(base.history().refs());
    before = refs.remove(History.MAIN);
    if (parent != null) {
      refs.put(History.MAIN, StoredRef.branchAt(before, base.history().snapshot(parent.id()).id()));
    }
    if (changes == null) {
      changes = files.write(base);
    }
    checkStillArchived();
    return producer.apply(base.withRefs(refs), changes);
  }

  /**
   * An erasure drops the archive, and then searches the table's folders. So it either fails this
   * check or finds the copies. That takes a new look after they are written, since a REST catalog
   * accepts a commit whose base has other properties.
   */
  private void checkStillArchived() {
    if (new Archive(table.storage(), table.refresh()).of(archivedId) == null) {
      throw new NotFoundException(
          ("Snapshot %s has left the archive during the rollback, by an expiry or an erasure."
                  + " Nothing was changed. Roll back to a later time.")
              .formatted(archivedId));
    }
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
  }

  @Override
  public void abandon() {
    files.deleteAll();
  }
}
