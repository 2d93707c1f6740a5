package dev.thaw.internal.edit;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.commit.CommitLoop;
import dev.thaw.internal.commit.Leftovers;
import dev.thaw.internal.commit.MetadataChange;
import dev.thaw.internal.commit.SnapshotProducer;
import dev.thaw.internal.condition.Condition;
import dev.thaw.internal.condition.PartitionPruner;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.sort.Workspace;
import dev.thaw.internal.store.TableHandle;
import dev.thaw.internal.value.ValueRange;
import dev.thaw.internal.write.NewFiles;
import dev.thaw.internal.write.SchemaFit;
import dev.thaw.io.InputFile;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commits a statement as one snapshot, validated at each attempt against what has landed since it
 * read.
 */
public final class StatementCommit implements MetadataChange {
  private final TableHandle table;
  private final Statement statement;
  private final Replaced replaced;
  private final Edits edits;
  private final Workspace workspace;
  private final SnapshotProducer producer;
  private final ReadCheck reads;
  // Copies serve later attempts too, while position deletes belong to one.
  private final NewFiles copies;
  private final NewFiles positionDeletes;
  private final Set<String> written = new HashSet<>();
  private final Set<String> maybeCommitted = new HashSet<>();
  private List<ContentFile> lastAdded = List.of();
  private @Nullable Removal removal;
  private @Nullable UniqueKeys keys;
  private boolean refused;
  private boolean isRerun;

  public StatementCommit(
      TableHandle table, Statement statement, Replaced replaced, Edits edits, Workspace workspace) {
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
   * Returns the metadata that holds the statement's result.
   *
   * @param isFirstRun false if an earlier run may have committed the same files, which then stay
   *     whatever happens
   */
  public TableMetadata commit(boolean isFirstRun) {
    isRerun = !isFirstRun;
    TableMetadata committed;
    try {
      committed = CommitLoop.commit(table, this);
    } catch (RuntimeException e) {
      if (!(e instanceof CommitUnknownException)) {
        copies.deleteAll();
        // After any other failure, the next run may yet commit the files.
        deleteUnused(isFirstRun && refused);
      }
      throw e;
    }
    keepAttempt();
    deleteUnused(isFirstRun);
    return committed;
  }

  private void deleteUnused(boolean alsoPrepared) {
    if (!alsoPrepared) {
      edits.writtenFiles().forEach(file -> written.remove(file.location()));
    }
    written.removeAll(maybeCommitted);
    Leftovers.delete(table.storage(), written);
  }

  /** Null if the statement changed nothing. */
  public @Nullable StoredSnapshot snapshotIn(TableMetadata committed) {
    return producer.findIn(committed);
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
    Head head =
        producer.findIn(base) == null
            ? Head.of(table, base, statement.destination().parentIn(base), workspace)
            : null;
    // A live file shows the commit even if its snapshot has expired.
    if (head == null
        || Stream.concat(written.stream(), maybeCommitted.stream())
            .anyMatch(file -> head.files().find(file) != null)
        || (isRerun && removal == null && ExpiredCommits.leftAnyOf(written, table, base))) {
      lastAdded = edits.writtenFiles();
      return base;
    }
    if (replaced instanceof Replaced.Chosen
        && edits.files.isEmpty()
        && edits.newRows.files().isEmpty()) {
      // Having changed nothing, it counts as having run when it read.
      return base;
    } else if (!edits.writtenFiles().isEmpty()) {
      SchemaFit.check(statement.plan().schema(), base.schema());
    }
    if (removal == null) {
      removal = begin(base);
    }
    reads.check(head);
    Collection<FileEdit> removals = removal.at(head);
    removals.forEach(edit -> edit.newFiles().forEach(file -> written.add(file.location())));
    if (removals.isEmpty() && edits.newRows.files().isEmpty()) {
      return base;
    } else if (keys != null) {
      keys.check(head, removals, edits.newRows.files());
    }
    EditedFiles files =
        EditedFiles.of(
            head, removals, edits.newRows, statement.plan().properties(), positionDeletes);
    lastAdded = files.changes().added();
    return producer.apply(
        base.withLayout(files.layout()),
        files.changes().withSummary(OverwriteMark.of(statement.kind(), replaced)));
  }

  private Removal begin(TableMetadata base) {
    // An earlier run may have given up and deleted them.
    for (ContentFile file : edits.writtenFiles()) {
      try (InputFile stored = table.storage().open(file.location())) {
        if (stored.length() != file.sizeInBytes()) {
          throw new CorruptFileException(file.location(), "it has changed since it was written");
        }
      }
    }
    FileEditor editor = new FileEditor(table, statement, copies);
    if (replaced instanceof Replaced.Chosen chosen) {
      Head read = Head.of(table, base, statement.find(base, chosen.snapshotId()), workspace);
      keys =
          edits.hasNewKeys
              ? new UniqueKeys(table, statement, read.sequenceNumber(), workspace)
              : null;
      return new ChosenRows(statement.kind(), read, edits.files, editor, workspace.memoryBytes());
    } else if (replaced instanceof Replaced.Passing passing) {
      checkInside(passing.condition());
      return new MatchingRows(new RowTest.Passing(passing.condition()), editor);
    } else if (replaced instanceof Replaced.Partitions) {
      return new MatchingRows(
          new RowTest.InPartitions(
              edits.newRows.spec(), newPartitions().collect(Collectors.toSet())),
          editor);
    }
    return Removal.NONE;
  }

  private void checkInside(Condition overwritten) {
    if (!newPartitions()
        .allMatch(
            values ->
                PartitionPruner.mightMatch(
                    overwritten, edits.newRows.spec(), i -> ValueRange.only(values.get(i))))) {
      throw new InvalidInputException(
          "A new row lies in another partition than those that are overwritten. Nothing was"
              + " changed. Leave such rows out, or overwrite more.");
    }
  }

  private Stream<List<@Nullable Object>> newPartitions() {
    return edits.newRows.files().stream()
        .filter(file -> file.content() == ContentFile.Content.DATA)
        .map(file -> file.partition().values());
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
}
