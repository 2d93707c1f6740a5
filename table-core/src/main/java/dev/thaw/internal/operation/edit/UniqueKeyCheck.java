package dev.thaw.internal.operation.edit;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.encoding.RowCodec;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.EqualityJoin;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.diff.RowText;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Checks that no new row of a statement has the key of another new row, or of a row that stays. */
final class UniqueKeyCheck {
  private final TableHandle table;
  private final Statement statement;
  private final long readSequence;
  private final Workspace workspace;
  private final Schema schema;
  private final StructType keyColumns;
  private @Nullable BranchFiles checked;

  UniqueKeyCheck(TableHandle table, Statement statement, long readSequence, Workspace workspace) {
    this.table = table;
    this.statement = statement;
    this.readSequence = readSequence;
    this.workspace = workspace;
    this.schema = statement.plan().schema();
    this.keyColumns = Projections.only(schema.struct(), schema.keyIds());
  }

  void check(BranchFiles head, Collection<FileEdit> edits, List<ContentFile> newFiles) {
    // Treated as global equality deletes, the new files match exactly the rows with their keys.
    Layout layout = head.metadata().layout().withSpec(List.of());
    Partition global = new Partition(layout.specWith(List.of()).orElseThrow().id(), List.of());
    TableFiles files = new TableFiles(table.storage(), head.metadata().withLayout(layout));
    List<ManifestEntry> newKeys =
        newFiles.stream()
            .map(file -> file.asEqualityDeletes(schema.keyIds()).inPartition(global))
            .map(file -> ManifestEntry.uncommitted(file, Long.MAX_VALUE))
            .toList();
    if (checked == null) {
      checkDistinct(files, newKeys);
    }
    DeleteChanges deleteChanges = checked == null ? null : new DeleteChanges(checked, head);
    Map<String, RoaringBitmap> removed =
        edits.stream().collect(Collectors.toMap(FileEdit::location, FileEdit::removed));
    RoaringBitmap none = new RoaringBitmap();
    for (EqualityGroup group : EqualityGroup.of(newKeys, layout)) {
      List<FileRows> duplicates =
          head.files().data().stream()
              .filter(
                  entry ->
                      (deleteChanges == null || deleteChanges.mayDiffer(entry))
                          && group.mayApplyTo(entry))
              .map(
                  entry ->
                      FileRows.allExcept(
                          entry, removed.getOrDefault(entry.file().location(), none)))
              .toList();
      List<FileRows> others =
          duplicates.stream().map(rows -> new FileRows(rows.entry(), rows.rows().clone())).toList();
      new EqualityJoin(files, group, workspace).applyTo(others);
      for (int i = 0; i < duplicates.size(); i++) {
        duplicates.get(i).rows().andNot(others.get(i).rows());
      }
      head.files().keepLive(duplicates);
      for (FileRows rows : duplicates) {
        rows.forEach(
            files,
            keyColumns,
            (batch, row, position) -> {
              throw duplicateKey(RowText.of(schema, keyColumns, batch, row), rows.entry());
            });
      }
    }
    checked = head;
  }

  private void checkDistinct(TableFiles files, List<ManifestEntry> newKeys) {
    ByteBuilder key = new ByteBuilder();
    try (ExternalSorter sorter = ExternalSorter.stable(workspace)) {
      for (ManifestEntry entry : newKeys) {
        FileRows rows = FileRows.all(entry);
        rows.forEach(
            files,
            keyColumns,
            (batch, row, position) -> {
              key.truncate(0);
              RowCodec.encode(batch, row, key);
              sorter.add(key, key.length());
            });
      }
      ByteBuilder repeated = sorter.sorted().firstRepeatedKey();
      if (repeated != null) {
        Batch twice = Batch.empty(keyColumns);
        RowCodec.decode(new ByteReader().over(repeated.array(), 0), twice);
        throw new InvalidInputException(
            String.format(
                "This %s would give the key %s to two rows. Nothing was changed. Give each row a"
                    + " key of its own.",
                statement.kind(), RowText.of(schema, keyColumns, twice, 0)));
      }
    }
  }

  private ThawException duplicateKey(String key, ManifestEntry holder) {
    String problem = "This " + statement.kind() + " would give a row the key " + key + ", which ";
    return holder.dataSequence() > readSequence
        ? new CommitConflictException(
            problem
                + "snapshot "
                + holder.snapshotId()
                + " wrote while it ran. Nothing was changed. Run it again.")
        : new InvalidInputException(
            problem
                + "another row has. Nothing was changed. Delete that row first, or replace it with"
                + " INSERT.");
  }
}
