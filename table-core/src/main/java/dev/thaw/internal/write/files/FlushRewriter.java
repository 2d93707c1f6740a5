package dev.thaw.internal.write.files;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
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

  /** Whether the flush as it is would change the value of an added column. */
  boolean erasesValues() {
    StructType columns = added.affectedColumns();
    AtomicBoolean erases = new AtomicBoolean();
    diff(
        columns,
        (old, row) -> {
          if (row != null && !added.fill(columns, old, row).equals(row)) {
            erases.set(true);
          }
        });
    return erases.get();
  }

  /** New files with the same changes as these, right only for this parent. */
  WrittenFiles rewrite(List<ContentFile> files) {
    WritePlan plan = WritePlan.of(table, metadata, Map.of());
    StructType columns = plan.schema().struct();
    ChangeWriter.RowSource<Row> source = (row, batch) -> JavaValues.appendRow(columns, batch, row);
    try (ChangeWriter writer = new ChangeWriter(table.storage(), plan, Workspace.standard())) {
      // A key's last change wins. The deletes go first, since the diff also deletes the extra rows
      // of a key that another engine has repeated.
      diff(
          columns,
          (old, row) -> {
            if (row == null) {
              writer.write(ChangeKind.DELETE, old, source);
            }
          });
      boolean keyed = plan.schema().hasKey();
      read(
          files,
          columns,
          row ->
              writer.write(
                  ChangeKind.INSERT, keyed ? row : added.fill(columns, null, row), source));
      diff(
          columns,
          (old, row) -> {
            if (row != null) {
              writer.write(ChangeKind.INSERT, added.fill(columns, old, row), source);
            }
          });
      return writer.flush();
    }
  }

  /** Gives each changed key's old and new row, or null for none. Without a key, gives nothing. */
  private void diff(StructType columns, BiConsumer<@Nullable Row, @Nullable Row> output) {
    if (!metadata.schema().hasKey()) {
      return;
    }
    Query query = new Query(columns, Condition.always(), metadata.schema().keyIds(), true);
    Differ differ = new Differ(table, metadata, Workspace.standard());
    try (Cursor<ChangeBatch> changes = differ.diff(parent, trial, query, ReaderPartition.whole())) {
      for (ChangeBatch batch = changes.next(); batch != null; batch = changes.next()) {
        for (int i = 0; i < batch.size(); i++) {
          Row row = JavaValues.row(columns, batch.rows(), i);
          switch (batch.kinds()[i]) {
            case INSERT -> output.accept(null, row);
            case DELETE -> output.accept(row, null);
            case UPDATE_AFTER -> output.accept(JavaValues.row(columns, batch.rows(), i - 1), row);
            case UPDATE_BEFORE -> {}
          }
        }
      }
    }
  }

  private void read(List<ContentFile> files, StructType columns, Consumer<Row> output) {
    for (ContentFile file : files) {
      if (file.content() == ContentFile.Content.DATA) {
        try (RowFileReader reader = new TableFiles(table.storage(), metadata).open(file);
            Cursor<Batch> rows = reader.read(columns, TableFiles.allRows(file))) {
          for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
            for (int i = 0; i < batch.size(); i++) {
              output.accept(JavaValues.row(columns, batch, i));
            }
          }
        }
      }
    }
  }
}
