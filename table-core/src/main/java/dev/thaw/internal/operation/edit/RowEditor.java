package dev.thaw.internal.operation.edit;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.encoding.RowCodec;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Records;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.diff.RowText;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.schema.Schema;
import java.util.LinkedHashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * One writer of an UPDATE, DELETE or MERGE. All changes to one file must go to the same editor, in
 * any order.
 */
public final class RowEditor implements AutoCloseable {
  /** The positions removed from a file, and the subset that is updated rather than deleted. */
  private record Touched(int index, FileRows removed, RoaringBitmap updated) {}

  private final Statement statement;
  private final RowActions actions;
  private final BranchFiles read;
  private final NewFiles created;
  private final FileEditor editor;
  private final NewRows newRows;
  private final ExternalSorter updates;
  private final Map<String, Touched> touched = new LinkedHashMap<>();
  private final ByteBuilder record = new ByteBuilder();

  public RowEditor(
      TableHandle table, Statement statement, RowActions actions, Workspace workspace) {
    TableMetadata metadata = table.metadata();
    table.checkSameTable(statement.plan().tableUuid(), metadata);
    this.statement = statement;
    this.actions = actions;
    this.read = statement.filesAt(table, metadata, actions.snapshotId(), workspace);
    this.created = new NewFiles(table.storage(), statement.plan());
    this.editor = new FileEditor(table, statement, created);
    this.newRows =
        new NewRows(statement.plan(), actions, metadata.formatVersion() >= 3, created, workspace);
    this.updates = ExternalSorter.stable(workspace);
  }

  public void insert(int action, Batch given, int row) {
    newRows.insert(action, given, row);
  }

  /** Updates or deletes the row at a position of a file of the snapshot that was read. */
  public void change(String file, long position, int action, Batch given, int row) {
    Touched rows = touched.get(file);
    if (rows == null) {
      rows =
          new Touched(
              touched.size(),
              new FileRows(requireNonNull(read.files().find(file), file), new RoaringBitmap()),
              new RoaringBitmap());
      touched.put(file, rows);
    }
    int at = Math.toIntExact(position);
    boolean deletes = actions.actions().get(action).effect() == RowActions.Effect.DELETE;
    if (!rows.removed().rows().checkedAdd(at) && (!deletes || rows.updated().contains(at))) {
      refuseSecondChange(new FileRows(rows.removed().entry(), RoaringBitmap.bitmapOf(at)));
    }
    if (!deletes) {
      rows.updated().add(at);
      record.truncate(0);
      record.putInt(rows.index());
      record.putInt(at);
      record.putInt(action);
      RowCodec.encode(given, row, record);
      updates.add(record, 2 * Integer.BYTES);
    }
  }

  private void refuseSecondChange(FileRows target) {
    Schema schema = statement.plan().schema();
    target.forEach(
        read.files().files(),
        schema.struct(),
        (batch, row, position) -> {
          throw new InvalidInputException(
              String.format(
                  "This %s would change the row %s twice, since several rows of the source match"
                      + " it. Nothing was changed. Remove the source's duplicates, or narrow the ON"
                      + " condition.",
                  statement.kind(), RowText.of(schema, schema.struct(), batch, row)));
        });
  }

  /** Completes the files, which the caller must then commit or delete. */
  public PreparedEdits finish() {
    Records sorted = updates.sorted();
    ByteReader decoder = new ByteReader();
    Batch given = Batch.empty(actions.given());
    for (Touched rows : touched.values()) {
      FileRows updated = new FileRows(rows.removed().entry(), rows.updated());
      updated.forEach(
          read.files().files(),
          newRows.columns(),
          (old, row, position) -> {
            if (!sorted.next()
                || ByteReader.intAt(sorted.array(), sorted.keyStart() + Integer.BYTES)
                    != position) {
              throw new IllegalStateException(
                  "The updates of " + rows.removed().file().location() + " are out of order");
            }
            given.clear();
            RowCodec.decode(
                decoder.over(sorted.array(), sorted.valueStart() + Integer.BYTES), given);
            newRows.update(
                ByteReader.intAt(sorted.array(), sorted.valueStart()), given, 0, old, row);
          });
    }
    updates.close();
    touched.values().forEach(rows -> rows.removed().rows().runOptimize());
    PreparedEdits edits =
        newRows.finish(
            editor.remove(read, touched.values().stream().map(Touched::removed).toList()));
    created.handOver();
    return edits;
  }

  /** Deletes the files of an unfinished run. */
  @Override
  public void close() {
    try (updates;
        newRows) {
      touched.clear();
    } finally {
      created.deleteAll();
    }
  }
}
