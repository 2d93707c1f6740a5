package dev.thaw.internal.write.flush;

import static dev.thaw.internal.write.flush.AddedColumns.NONE;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.RowCodec;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a flush again with its {@link AddedColumns} filled in. It finds the rows that the flush
 * replaces from a trial snapshot, which has the flush as it is and is never committed.
 *
 * @param metadata the table with the trial snapshot
 */
record FlushRewriter(
    TableHandle table,
    TableMetadata metadata,
    @Nullable StoredSnapshot parent,
    StoredSnapshot trial,
    AddedColumns added) {

  /** Receives the positions of a key's old and new row in a batch. Either may be {@code NONE}. */
  private interface KeyChange {
    void accept(Batch rows, int old, int row);
  }

  /** Whether the flush as it is would change the value of an added column. */
  boolean erasesValues() {
    StructType columns = added.affectedColumns();
    AtomicBoolean erases = new AtomicBoolean();
    diff(
        columns,
        (rows, old, row) -> {
          if (row != NONE && !erases.get()) {
            Batch filled = Batch.empty(columns);
            added.fill(columns, rows, old, row, filled);
            erases.set(!Arrays.equals(bytesOf(rows, row), bytesOf(filled, 0)));
          }
        });
    return erases.get();
  }

  private static byte[] bytesOf(Batch rows, int row) {
    ByteBuilder bytes = new ByteBuilder();
    RowCodec.encode(rows, row, bytes);
    return bytes.toArray();
  }

  /** New files with the same changes as these. They are valid only on top of this parent. */
  WrittenFiles rewrite(List<ContentFile> files, Map<String, String> overrides) {
    WritePlan plan = WritePlan.of(table, metadata, overrides);
    StructType columns = plan.schema().struct();
    try (ChangeWriter writer =
        ChangeWriter.ofWholeRows(table.storage(), plan, Workspace.standard())) {
      KeyChange write =
          (rows, old, row) ->
              writer.write(
                  row == NONE ? ChangeKind.DELETE : ChangeKind.INSERT,
                  row == NONE ? old : row,
                  (source, out) -> added.fill(columns, rows, old, source, out));
      // A key's last change wins. The deletes go first, since the diff also deletes the extra rows
      // of a key that another engine has repeated.
      diff(
          columns,
          (rows, old, row) -> {
            if (row == NONE) {
              write.accept(rows, old, NONE);
            }
          });
      // The diff omits the rows that did not change, so all of the flush's rows are copied.
      boolean keyed = plan.schema().hasKey();
      read(
          files,
          columns,
          rows -> {
            for (int row = 0; row < rows.size(); row++) {
              write.accept(rows, keyed ? row : NONE, row);
            }
          });
      diff(
          columns,
          (rows, old, row) -> {
            if (row != NONE) {
              write.accept(rows, old, row);
            }
          });
      return writer.flush();
    }
  }

  /** Visits each key that the flush changes. A table without a key has none. */
  private void diff(StructType columns, KeyChange output) {
    if (!metadata.schema().hasKey()) {
      return;
    }
    Query query = new Query(columns, Condition.always(), metadata.schema().keyIds(), true);
    Differ differ = new Differ(table, metadata, Workspace.standard());
    try (Cursor<ChangeBatch> changes = differ.diff(parent, trial, query)) {
      for (ChangeBatch batch = changes.next(); batch != null; batch = changes.next()) {
        for (int i = 0; i < batch.size(); i++) {
          switch (batch.kinds()[i]) {
            case INSERT -> output.accept(batch.rows(), NONE, i);
            case DELETE -> output.accept(batch.rows(), i, NONE);
            case UPDATE_AFTER -> output.accept(batch.rows(), i - 1, i);
            case UPDATE_BEFORE -> {}
          }
        }
      }
    }
  }

  private void read(List<ContentFile> files, StructType columns, Consumer<Batch> output) {
    TableFiles stored = new TableFiles(table.storage(), metadata);
    for (ContentFile file : files) {
      if (file.isData()) {
        stored.scan(file, columns).drain(output);
      }
    }
  }
}
