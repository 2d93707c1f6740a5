package dev.thaw.internal.operation.compact;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.deletes.PositionBitmaps;
import dev.thaw.internal.read.index.IndexShape;
import dev.thaw.internal.read.index.KeyIndex;
import dev.thaw.internal.read.index.KeyList;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds, in the files of one rewrite, the rows that were deleted by position from its inputs while
 * it ran. Without that, a sink that deletes by position would make every compaction fail. Rows are
 * matched by their primary key.
 */
final class CarriedDeletes implements AutoCloseable {
  private final RewritePlan plan;
  private final List<ManifestEntry> inputs;
  private final List<ManifestEntry> outputs;
  private final StructType keyColumns;
  private final long memoryBytes;
  private final PositionBitmaps positions = new PositionBitmaps();
  // A sink may come first in several attempts. These indexes make each retry cheap.
  private final KeyIndex inputKeys;
  private final KeyIndex outputPositions;

  // The deleted positions seen so far in the inputs, and those found for them in the outputs.
  private final Map<String, RoaringBitmap> handled = new HashMap<>();
  private final Map<String, RoaringBitmap> carried = new HashMap<>();
  private boolean triedBefore;

  CarriedDeletes(
      TableHandle table,
      RewritePlan plan,
      List<ManifestEntry> inputs,
      List<ContentFile> outputs,
      Workspace workspace) {
    Schema schema = plan.output().schema();
    Layout layout = plan.head().metadata().layout();
    this.plan = plan;
    this.inputs = inputs;
    this.outputs = outputs.stream().map(plan::entryOf).toList();
    this.keyColumns = Projections.only(schema.struct(), schema.keyIds());
    this.memoryBytes = workspace.memoryBytes();
    this.inputKeys = new KeyIndex(table, IndexShape.of(keyColumns, List.of(), layout), workspace);
    this.outputPositions =
        new KeyIndex(table, IndexShape.of(Types.struct(), schema.keyIds(), layout), workspace);
  }

  /**
   * The rows to delete from the new files. Null if the rewrite cannot be committed on this head.
   */
  @Nullable List<FileRows> at(BranchFiles now) {
    List<ManifestEntry> changed =
        inputs.stream()
            .filter(
                data ->
                    handled.containsKey(data.file().location())
                        || !plan.head().positionDeleteIds(data).equals(now.positionDeleteIds(data)))
            .toList();
    boolean complete = false;
    try {
      List<FileRows> fresh = newlyDeleted(changed, now);
      complete = fresh != null && tryCarry(fresh);
    } finally {
      // The next attempt, also after an exception, must not take any row for handled.
      if (!complete) {
        handled.clear();
        carried.clear();
      }
    }
    if (!complete) {
      return null;
    }
    return outputs.stream()
        .filter(data -> carried.containsKey(data.file().location()))
        .map(data -> new FileRows(data, requireNonNull(carried.get(data.file().location()))))
        .toList();
  }

  /** The rows that were copied and have been deleted since the last call. Null if any came back. */
  private @Nullable List<FileRows> newlyDeleted(List<ManifestEntry> changed, BranchFiles now) {
    LiveFiles planned = plan.head().files();
    List<ManifestEntry> first =
        changed.stream().filter(data -> !handled.containsKey(data.file().location())).toList();
    positions.load(planned.files(), first, planned::positionDeletesOf);
    first.forEach(
        data ->
            handled.put(
                data.file().location(),
                positions.deletedBy(data.file(), planned.positionDeletesOf(data))));
    positions.load(now.files().files(), changed, now.files()::positionDeletesOf);
    List<FileRows> fresh = new ArrayList<>();
    for (ManifestEntry data : changed) {
      RoaringBitmap deleted = positions.deletedBy(data.file(), now.files().positionDeletesOf(data));
      RoaringBitmap before = requireNonNull(handled.put(data.file().location(), deleted));
      if (!deleted.contains(before)) {
        return null;
      }
      fresh.add(new FileRows(data, RoaringBitmap.andNot(deleted, before)));
    }
    // A row that an equality delete had removed was not copied, and its key may be another row's.
    planned.applyEqualityDeletes(fresh);
    return fresh.stream().filter(rows -> !rows.rows().isEmpty()).toList();
  }

  /** Returns false unless each key matches exactly one row. Another engine may repeat keys. */
  private boolean tryCarry(List<FileRows> deleted) {
    if (deleted.isEmpty()) {
      return true;
    } else if (keyColumns.size() == 0) {
      return false;
    }
    TableMetadata metadata = plan.head().metadata();
    inputKeys.moveTo(metadata, null, inputs);
    outputPositions.moveTo(metadata, null, outputs);
    long expected =
        rowCount(carried.values().stream()) + rowCount(deleted.stream().map(FileRows::rows));
    KeyList keys = new KeyList(keyColumns, plan.output().schema().keyIds());
    for (FileRows rows : deleted) {
      Cursor<Batch> batches =
          triedBefore
              ? inputKeys.rowsAt(rows.entry(), rows.rows())
              : plan.head().files().files().scan(rows.entry(), keyColumns, rows.rows());
      batches.drain(
          batch -> {
            keys.add(batch);
            if (keys.isFull(memoryBytes)) {
              carry(keys);
            }
          });
    }
    carry(keys);
    triedBefore = true;
    return rowCount(carried.values().stream()) == expected;
  }

  private void carry(KeyList keys) {
    outputPositions.find(
        keys,
        (key, file, row) ->
            carried
                .computeIfAbsent(file.file().location(), location -> new RoaringBitmap())
                .add(row.position()));
    keys.clear();
  }

  private static long rowCount(Stream<RoaringBitmap> positions) {
    return positions.mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  /** Deletes what it has put on local disk. */
  @Override
  public void close() {
    try (inputKeys;
        outputPositions) {
      if (triedBefore) {
        inputKeys.moveTo(plan.head().metadata(), null);
        outputPositions.moveTo(plan.head().metadata(), null);
      }
    }
  }
}
