package dev.thaw.table;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.PendingFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.TableView;
import dev.thaw.internal.write.flush.WriteCommit;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows and commits them, one snapshot per commit. In a table with a primary key the last
 * change to a key wins; a table without one takes inserts only. Not thread-safe. After a failure,
 * close it and start a new one.
 */
public final class TableWriter implements AutoCloseable {
  private final TableHandle table;
  private final CommitTarget destination;
  private final StructType columns;
  private final ChangeWriter writer;
  private final CommitContext context;
  private long lastFlushMillis;

  TableWriter(TableHandle table, CommitTarget destination) {
    this(table, destination, null);
  }

  /** {@code given} names the columns in which the rows have values, or is null for all. */
  TableWriter(TableHandle table, CommitTarget destination, @Nullable Collection<String> given) {
    TableMetadata metadata = table.refresh();
    this.table = table;
    this.destination = destination;
    this.lastFlushMillis = table.nowMillis();
    this.columns = metadata.schema().struct();
    Workspace workspace = Workspace.standard();
    MergeRules rules =
        given == null ? null : MergeRules.of(metadata.schema(), metadata.properties());
    Map<String, String> overrides =
        rules == null || given == null ? Map.of() : rules.writing(given).writeProperties();
    WritePlan plan = WritePlan.of(table, metadata, overrides);
    this.writer =
        new ChangeWriter(
            table.storage(), plan, workspace, new TableView(table, destination, workspace));
    this.context = new CommitContext(table);
  }

  /** Adds a row, or replaces the one with its key. */
  public TableWriter insert(Row row) {
    return write(new Change(ChangeKind.INSERT, row));
  }

  /** Deletes the row with this row's key, if there is one. The other values may be null. */
  public TableWriter delete(Row row) {
    return write(new Change(ChangeKind.DELETE, row));
  }

  /** Applies one row of a changelog. */
  public TableWriter write(Change change) {
    writer.write(
        change.kind(), change.row(), (row, batch) -> JavaValues.appendRow(columns, batch, row));
    return this;
  }

  /**
   * Commits everything written since the last commit. Returns the snapshot, or empty if nothing was
   * written.
   *
   * @throws dev.thaw.error.CommitUnknownException if it may or may not have been committed; after
   *     any other exception it was not
   */
  public Optional<Snapshot> commit() {
    WrittenFiles written = writer.flush();
    if (written.allFiles().isEmpty()) {
      return Optional.empty();
    }
    WriteCommit commit = new WriteCommit(context, destination, written, Map.of());
    if (!PendingFiles.areWorthChecking(table, lastFlushMillis)) {
      commit.skipFileCheck();
    }
    lastFlushMillis = table.nowMillis();
    StoredSnapshot snapshot;
    try {
      snapshot = requireNonNull(commit.commit(commit));
    } catch (RuntimeException e) {
      // Going on would commit later changes without these.
      writer.close();
      if (!(e instanceof CommitUnknownException)) {
        written.discard(table.storage());
      }
      throw e;
    }
    return Optional.of(Snapshot.of(snapshot, table.metadata().history()));
  }

  /** Discards what was written since the last commit. */
  @Override
  public void close() {
    try (context) {
      writer.close();
    }
  }
}
