package dev.thaw.internal.operation.edit;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.condition.PartitionPruner;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.operation.count.RowCommit;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.SchemaCompatibility;
import dev.thaw.io.InputFile;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commits a statement as one snapshot. Each attempt validates it against the commits made since it
 * read the table.
 */
public final class StatementCommit implements MetadataChange {
  /**
   * Finds the rows that a statement removes. It is called once per commit attempt, and reuses the
   * work of earlier attempts.
   */
  interface Removal {
    Removal NONE = head -> List.of();

    /** Returns one edit for each file that loses rows. */
    Collection<FileEdit> at(BranchFiles head);
  }

  private final TableHandle table;
  private final Statement statement;
  private final OverwriteScope replaced;
  private final PreparedEdits edits;
  private final Workspace workspace;
  private final SnapshotProducer producer;
  private final ReadCheck reads;
  // Copied files are reused by later attempts. Position deletes are written again for each.
  private final NewFiles copies;
  private final NewFiles positionDeletes;
  private final Set<String> written = new HashSet<>();
  private final Set<String> maybeCommitted = new HashSet<>();
  private List<ContentFile> lastAdded = List.of();
  private @Nullable Removal removal;
  private @Nullable UniqueKeyCheck keys;
  private boolean refused;
  private boolean mayRunAgain;
  private boolean isFirstRun = true;
  private @Nullable BucketCheck buckets;

  public StatementCommit(
      TableHandle table,
      Statement statement,
      OverwriteScope replaced,
      PreparedEdits edits,
      Workspace workspace) {
    this.table = table;
    this.statement = statement;
    this.replaced = replaced;
    this.edits = edits;
    this.workspace = workspace;
    this.producer = new SnapshotProducer(table, statement.destination(), statement.id());
    this.reads = new ReadCheck(table, statement, workspace);
    this.copies = new NewFiles(table.storage(), statement.plan());
    this.positionDeletes = new NewFiles(table.storage(), statement.plan());
    edits.writtenFiles().forEach(file -> written.add(file.location()));
  }

  /**
   * Commits a statement from a task that may run again, with the same files or with new ones. The
   * table records the commit, and later runs change nothing.
   *
   * @param isFirstRun false if an earlier run may have committed the same files, which are then
   *     never deleted
   */
  public RowCommit commitFromTask(boolean isFirstRun) {
    mayRunAgain = true;
    this.isFirstRun = isFirstRun;
    return commit();
  }

  /** Called directly, it commits a statement that is never run again. */
  public RowCommit commit() {
    TableMetadata committed = CommitLoop.commit(table, this);
    keepAttempt();
    deleteUnused(isFirstRun);
    long added = edits.newDataFiles().mapToLong(ContentFile::recordCount).sum();
    return new RowCommit(
        table, committed, statement.destination(), producer.findIn(committed), added);
  }

  private void deleteUnused(boolean includingPrepared) {
    if (!includingPrepared) {
      edits.writtenFiles().forEach(file -> written.remove(file.location()));
    }
    written.removeAll(maybeCommitted);
    UnusedFiles.delete(table.storage(), written);
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    try {
      return validateAndApply(base);
    } catch (CommitConflictException | InvalidInputException e) {
      refused = true;
      throw e;
    }
  }

  private TableMetadata validateAndApply(TableMetadata base) {
    table.checkSameTable(statement.plan().tableUuid(), base);
    if (producer.findIn(base) != null || statement.isRecordedIn(base)) {
      lastAdded = edits.writtenFiles();
      return base;
    } else if (mayRunAgain && StatementRecords.mayBeForgotten(base, statement)) {
      throw outcomeUnknown();
    }

    CommitTarget destination = statement.destination();
    BranchFiles head =
        new BranchFiles(table, base, destination.branch(), destination.parentIn(base), workspace);
    // After a lost reply, a live file shows the commit even if its snapshot has expired.
    if (maybeCommitted.stream().anyMatch(file -> head.files().find(file) != null)) {
      return base;
    }

    if (replaced instanceof OverwriteScope.Chosen
        && edits.files().isEmpty()
        && edits.newRows().files().isEmpty()) {
      // It changed nothing, so it can be ordered at the time of its read and cannot conflict.
      return base;
    } else if (!edits.writtenFiles().isEmpty()) {
      SchemaCompatibility.check(statement.plan().schema(), base.schema());
    }
    if (removal == null) {
      removal = begin(base);
    }
    if (buckets != null) {
      buckets.check(head);
    }
    reads.check(head);
    Collection<FileEdit> removals = removal.at(head);
    removals.forEach(edit -> edit.newFiles().forEach(file -> written.add(file.location())));
    boolean forgets =
        replacesAll()
            && !DeletedKeyFiles.at(base, destination.branch(), head.snapshot(), table.nowMillis())
                .files()
                .isEmpty();
    if (removals.isEmpty() && edits.newRows().files().isEmpty() && !forgets) {
      return base;
    } else if (keys != null) {
      keys.check(head, removals, edits.newRows().files());
    }
    Map<String, String> summary =
        new LinkedHashMap<>(OverwriteSummary.of(statement.kind(), replaced));
    if (forgets) {
      summary.put(DeletedKeyFiles.SUMMARY_KEY, "");
    }
    EditedFiles files =
        EditedFiles.of(
            head,
            removals,
            edits.newRows(),
            summary,
            statement.plan().properties(),
            positionDeletes,
            workspace);
    lastAdded = files.changes().added();
    TableMetadata next = producer.apply(base.withLayout(files.layout()), files.changes());
    return mayRunAgain ? StatementRecords.add(next, statement, table.nowMillis()) : next;
  }

  /** A table that is emptied starts anew, and takes changes of any age again. */
  private boolean replacesAll() {
    return replaced instanceof OverwriteScope.Passing passing
        && passing.condition().mustMatch(field -> ValueRange.ANY);
  }

  private CommitConflictException outcomeUnknown() {
    // The files may belong to an earlier run's commit.
    edits.writtenFiles().forEach(file -> maybeCommitted.add(file.location()));
    return new CommitConflictException(
        "So many statements have committed since this "
            + statement.kind()
            + " began that the table no longer records whether an earlier attempt of it committed."
            + " This attempt changed nothing. Check the table for its result before you run it"
            + " again.");
  }

  private Removal begin(TableMetadata base) {
    // An earlier run may have failed and deleted the prepared files.
    for (ContentFile file : edits.writtenFiles()) {
      try (InputFile stored = table.storage().open(file.location())) {
        if (stored.length() != file.sizeInBytes()) {
          throw new CorruptFileException(file.location(), "it has changed since it was written");
        }
      }
    }
    FileEditor editor = new FileEditor(table, statement, copies);
    if (replaced instanceof OverwriteScope.Chosen chosen) {
      BranchFiles read = statement.filesAt(table, base, chosen.snapshotId(), workspace);
      keys =
          edits.hasNewKeys()
              ? new UniqueKeyCheck(table, statement, read.sequenceNumber(), workspace)
              : null;
      return new ChosenRows(statement.kind(), read, edits.files(), editor, workspace.memoryBytes());
    } else if (replaced instanceof OverwriteScope.Passing passing) {
      if (passing.newRowsMustPass()) {
        NewRowsCheck.requirePassing(base, table.storage(), edits.newRows(), passing.condition());
      } else {
        checkInside(passing.condition());
      }
      return new MatchingRows(new RowPredicate.Passing(passing.condition()), editor);
    } else if (replaced instanceof OverwriteScope.Partitions partitions) {
      RowPredicate.InPartitions filled =
          new RowPredicate.InPartitions(
              edits.newRows().spec(), newPartitions().collect(Collectors.toSet()));
      new ZoneCheck(statement.plan(), partitions.zone()).checkPartitions(filled.partitions());
      buckets = new BucketCheck(filled);
      return new MatchingRows(filled, editor);
    }
    return Removal.NONE;
  }

  private void checkInside(Condition overwritten) {
    if (!newPartitions()
        .allMatch(
            values ->
                PartitionPruner.mightMatch(
                    overwritten, edits.newRows().spec(), i -> ValueRange.only(values.get(i))))) {
      throw new InvalidInputException(
          "A new row lies in another partition than those that are overwritten. Nothing was"
              + " changed. Leave such rows out, or overwrite more.");
    }
  }

  private Stream<List<@Nullable Object>> newPartitions() {
    return edits.newDataFiles().map(file -> file.partition().values());
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
    positionDeletes.deleteAll();
    lastAdded = List.of();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    positionDeletes.handOver();
    lastAdded.forEach(file -> maybeCommitted.add(file.location()));
  }

  @Override
  public void abandon() {
    copies.deleteAll();
    // Unless the statement was refused, the next run may yet commit the prepared files.
    deleteUnused(isFirstRun && refused);
  }
}
