package dev.thaw.internal.write.flush;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.storage.Uploads;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PartitionedWriter;
import dev.thaw.internal.write.files.RequiredColumns;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WriterPart;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.io.Storage;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes changes to data and delete files, one flush at a time.
 *
 * <p>If the table has a key, a flush holds each key's final row once, or deletes the key. By
 * default it also holds each key in an equality delete file. That does not apply to data of the
 * same commit, so the flush replaces or removes the rows that the table had for those keys.
 */
public final class ChangeWriter implements AutoCloseable {
  private final WritePlan plan;
  private final Workspace workspace;
  private final NewFiles files;
  private final @Nullable TableView view;
  private final @Nullable MergeRules rules;
  private final @Nullable MergingFlushes merging;
  private final StructType checkedColumns;
  private final Batch pending;
  private final ChangeKind[] pendingKinds = new ChangeKind[Batch.MAX_ROWS];
  private final @Nullable UpsertBuffer upserts;
  private @Nullable PartitionedWriter appends;
  private boolean broken;

  /** For rows that replace the table's, as in an overwrite. They merge only with each other. */
  public ChangeWriter(Storage storage, WritePlan plan, Workspace workspace) {
    this(storage, plan, workspace, null, MergeRules.of(plan.schema(), plan.properties()));
  }

  /** For changes to the table's rows, as its properties say. Closing the writer closes the view. */
  public ChangeWriter(Storage storage, WritePlan plan, Workspace workspace, TableView view) {
    this(storage, plan, workspace, view, MergeRules.of(plan.schema(), plan.properties()));
  }

  /** For rows that have been merged already. A key's last change wins. */
  public static ChangeWriter ofWholeRows(Storage storage, WritePlan plan, Workspace workspace) {
    return new ChangeWriter(storage, plan, workspace, null, null);
  }

  private ChangeWriter(
      Storage storage,
      WritePlan plan,
      Workspace workspace,
      @Nullable TableView view,
      @Nullable MergeRules rules) {
    StructType columns = plan.schema().struct();
    this.plan = plan;
    this.workspace = workspace;
    this.files = new NewFiles(view == null ? storage : new Uploads(storage, view::remember), plan);
    this.view = view;
    this.rules = rules;
    this.merging = view == null || rules == null ? null : new MergingFlushes(storage, view, rules);
    // A change may leave out a required column that the merged row has.
    this.checkedColumns = rules == null ? columns : SideFiles.optional(columns);
    this.pending = Batch.empty(columns);
    this.upserts = plan.schema().hasKey() ? new UpsertBuffer(plan, workspace, rules != null) : null;
  }

  /** Appends one row, in the table's columns, to a batch. */
  public interface RowSource<T> {
    void append(T row, Batch batch);
  }

  /** Whether a {@code -U} or {@code -D} needs more than its key. */
  public boolean readsRetractions() {
    return rules != null;
  }

  /** Writes one change. After a failure the writer is unusable. */
  public <T> void write(ChangeKind kind, T row, RowSource<T> source) {
    begin();
    try {
      if (upserts == null && kind != ChangeKind.INSERT) {
        throw updatesWithoutKey("a " + kind.symbol() + " row");
      }
      pendingKinds[pending.size()] = kind;
      source.append(row, pending);
      if (pending.isFull()) {
        writePending();
      }
    } catch (ThawException e) {
      throw e.inTable(plan.tableName());
    }
    broken = false;
  }

  public static InvalidInputException updatesWithoutKey(String given) {
    return new InvalidInputException(
        "It has no primary key and so takes inserts only, but was given "
            + given
            + ". Create the table with a PRIMARY KEY to write updates and deletes.");
  }

  /** Finishes the files written since the last flush. The caller then owns them. */
  public WrittenFiles flush() {
    begin();
    try {
      writePending();
      WrittenFiles written = upserts == null ? flushAppends() : flushUpserts(upserts);
      files.handOver();
      broken = false;
      return written;
    } catch (ThawException e) {
      throw e.inTable(plan.tableName());
    }
  }

  /** No files, but this writer's id among the {@link WrittenFiles#writers}. */
  public WrittenFiles announcement() {
    WriterPart none =
        new WriterPart(files.writer(), List.of(), false, List.of(), WriterPart.Lookup.NONE, null);
    return written(List.of(), List.of(none));
  }

  private void begin() {
    if (broken) {
      throw new InvalidInputException(
              "This writer has failed or was closed, and what it had not committed is dropped."
                  + " Start a new one.")
          .inTable(plan.tableName());
    }
    broken = true;
  }

  private void writePending() {
    RequiredColumns.check(
        checkedColumns, pending, row -> rules != null || pendingKinds[row].adds());
    if (upserts != null) {
      upserts.add(pending, pendingKinds);
    } else if (pending.size() > 0) {
      if (appends == null) {
        RollingWriter.Template dataFiles = RollingWriter.Template.ofData(plan, "", false);
        appends = new PartitionedWriter(files, dataFiles, plan.schema(), plan.spec(), workspace);
      }
      appends.write(pending);
    }
    pending.clear();
  }

  private WrittenFiles flushAppends() {
    try (PartitionedWriter writer = appends) {
      appends = null;
      return written(writer == null ? List.of() : writer.finish(), List.of());
    }
  }

  private WrittenFiles flushUpserts(UpsertBuffer buffer) {
    try (buffer) {
      if (buffer.isEmpty()) {
        return written(List.of(), List.of());
      }
      boolean byPosition = view != null && view.deletesByPosition(plan);
      PartWriter writer =
          new PartWriter(files.writer(), files, plan, buffer.slices(), byPosition, workspace);
      if (view != null && (byPosition || rules != null)) {
        PartWriter.Written part =
            merging == null ? replace(buffer, writer, view) : merging.write(buffer, writer);
        return written(part.files(), List.of(part.part()));
      } else if (view != null) {
        view.close();
      }
      PartWriter.Written withoutLookup =
          rules == null
              ? writer.replace(buffer.sorted(), null, List.of())
              : writer.merge(buffer.sorted(), rules, null, List::of, PartWriter.REFUSE);
      return written(withoutLookup.files(), List.of());
    }
  }

  private static PartWriter.Written replace(
      UpsertBuffer buffer, PartWriter writer, TableView view) {
    IndexedTable stored = view.positions(writer.plan(), writer.slices());
    PartWriter.Written part =
        writer.replace(buffer.sorted(), stored, view.uncommitted().locations());
    view.uncommitted().add(part);
    return part;
  }

  private WrittenFiles written(List<ContentFile> written, List<WriterPart> parts) {
    Schema schema = plan.schema();
    List<Integer> ids = schema.columns().stream().map(Field::id).toList();
    String described = view == null ? null : MergeRules.describe(schema, plan.properties(), ids);
    return new WrittenFiles(plan.tableUuid(), schema, plan.spec(), written, parts, described);
  }

  /** Discards what has not been flushed, and deletes its files. */
  @Override
  public void close() {
    broken = true;
    try (TableView table = view;
        UpsertBuffer buffer = upserts;
        PartitionedWriter writer = appends) {
      appends = null;
    } finally {
      files.deleteAll();
    }
  }
}
