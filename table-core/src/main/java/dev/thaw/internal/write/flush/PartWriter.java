package dev.thaw.internal.write.flush;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.index.KeyList;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.RequiredColumns;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WriterPart;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes one writer's part of a flush from its changes in key order, and looks their keys up. The
 * commit uses it too, to merge a part's changes again.
 *
 * @param writer see {@link WriterPart#writer}
 * @param slices those of the changes' keys
 */
record PartWriter(
    String writer,
    NewFiles files,
    WritePlan plan,
    SliceRange slices,
    boolean byPosition,
    Workspace workspace) {

  /** For {@link #merge}, to fail on a row that lacks a required value. */
  static final Consumer<InvalidInputException> REFUSE =
      refusal -> {
        throw refusal;
      };

  /** A part with its data and equality delete files. */
  record Written(WriterPart part, List<ContentFile> files) {}

  /**
   * Writes each key's last change, and finds the rows that it replaces.
   *
   * @param stored null to leave that to the commit
   */
  Written replace(
      Cursor<ChangeBatch> changes, @Nullable IndexedTable stored, List<String> uncommitted) {
    Map<String, RoaringBitmap> replaced = new HashMap<>();
    IndexedTable table = stored;
    try (changes;
        UpsertFiles output = new UpsertFiles(files, plan, slices, byPosition, workspace)) {
      KeyList keys = new KeyList(output.keyColumns(), plan.schema().keyIds());
      for (boolean more = true; more; ) {
        ChangeBatch batch = changes.next();
        more = batch != null;
        if (batch != null) {
          output.write(batch.rows(), row -> !batch.kinds()[row].adds());
        }
        if (batch != null && table != null) {
          keys.add(output.keysOf(batch.rows()));
        }
        if (!more || keys.isFull(workspace.memoryBytes())) {
          table = table != null && tryFind(table, keys, replaced) ? table : null;
          keys.clear();
        }
      }
      return written(
          output.finish(),
          table == null
              ? WriterPart.Lookup.NONE
              : new WriterPart.Lookup(table.snapshotId(), uncommitted, replaced),
          null);
    }
  }

  /** Returns false if a file is gone, as when the snapshot has expired meanwhile. */
  private static boolean tryFind(
      IndexedTable table, KeyList keys, Map<String, RoaringBitmap> replaced) {
    try {
      table
          .rows()
          .find(
              keys,
              (key, file, row) ->
                  replaced
                      .computeIfAbsent(file.file().location(), location -> new RoaringBitmap())
                      .add(row.position()));
      return true;
    } catch (MissingFileException e) {
      return false;
    }
  }

  /**
   * Writes each key's merged row.
   *
   * @param stored null to merge the changes only with each other
   * @param changeFiles returns the files that hold the changes, once they have all been read
   * @param onIncompleteRow is told if a row lacks a required value. If it returns, the merge goes
   *     on to check the other changes, but its files lack rows and must not be committed.
   */
  Written merge(
      Cursor<ChangeBatch> changes,
      MergeRules rules,
      @Nullable IndexedTable stored,
      Supplier<List<ContentFile>> changeFiles,
      Consumer<InvalidInputException> onIncompleteRow) {
    RememberedDeletes format = RememberedDeletes.of(plan.schema(), rules);
    boolean remembers = stored != null && !rules.rememberedIds().isEmpty();
    try (UpsertFiles output = new UpsertFiles(files, plan, slices, byPosition, workspace);
        RollingWriter remembered = format.writer(files, plan)) {
      Merger.Output toFiles =
          (rows, deleted) -> {
            try {
              RequiredColumns.check(plan.schema().struct(), rows, deleted.negate());
            } catch (InvalidInputException e) {
              onIncompleteRow.accept(e);
              return;
            }
            output.write(rows, deleted);
            Batch deletes = format.narrow(rows).filter(row -> remembers && deleted.test(row));
            if (deletes.size() > 0) {
              remembered.write(deletes);
            }
          };
      Merger merger = new Merger(plan.schema(), rules, stored, toFiles, workspace.memoryBytes());
      for (ChangeBatch batch = changes.next(); batch != null; batch = changes.next()) {
        merger.add(batch);
      }
      Map<String, RoaringBitmap> replaced = merger.finish();
      List<ContentFile> written = output.finish();
      return written(
          // Without deletes, new keys are a plain append, which every engine reads.
          stored != null && replaced.isEmpty() ? dataOnly(written) : written,
          new WriterPart.Lookup(stored == null ? null : stored.snapshotId(), List.of(), replaced),
          new WriterPart.Merge(true, omittedFields(), changeFiles.get(), remembered.finish()));
    }
  }

  private List<ContentFile> dataOnly(List<ContentFile> written) {
    files.delete(
        written.stream().filter(file -> !file.isData()).map(ContentFile::location).toList());
    return written.stream().filter(ContentFile::isData).toList();
  }

  /** A part that leaves the merging to the commit. */
  Written unmerged(List<ContentFile> changeFiles) {
    return written(
        List.of(),
        WriterPart.Lookup.NONE,
        new WriterPart.Merge(false, omittedFields(), changeFiles, List.of()));
  }

  private String omittedFields() {
    return plan.properties().values().getOrDefault(MergeRules.OMITTED_FIELDS, "");
  }

  private Written written(
      List<ContentFile> all, WriterPart.Lookup lookup, WriterPart.@Nullable Merge merge) {
    lookup.replaced().values().forEach(RoaringBitmap::runOptimize);
    List<ContentFile> toCommit = all.stream().filter(file -> file.isData() || !byPosition).toList();
    List<ContentFile> deletedKeys =
        all.stream().filter(file -> !file.isData() && byPosition).toList();
    List<String> own = toCommit.stream().map(ContentFile::location).toList();
    return new Written(
        new WriterPart(writer, own, byPosition, deletedKeys, lookup, merge), toCommit);
  }
}
