package dev.thaw.internal.edit;

import dev.thaw.internal.binary.KeyCodec;
import dev.thaw.internal.binary.KeyHash;
import dev.thaw.internal.binary.SliceRange;
import dev.thaw.internal.deletes.FileRows;
import dev.thaw.internal.file.TableFiles;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.manifest.Partition;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.store.TableHandle;
import dev.thaw.internal.vector.Batch;
import dev.thaw.internal.vector.Cursor;
import dev.thaw.internal.write.NewFiles;
import dev.thaw.internal.write.RollingWriter;
import dev.thaw.internal.write.WritePlan;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decides how rows leave their files, and copies the other rows where the write mode asks for it.
 */
final class FileEditor {
  private final TableHandle table;
  private final Statement statement;
  private final NewFiles created;

  FileEditor(TableHandle table, Statement statement, NewFiles created) {
    this.table = table;
    this.statement = statement;
    this.created = created;
  }

  List<FileEdit> remove(Head head, List<FileRows> removals) {
    List<FileRows> survivors =
        removals.stream()
            .map(
                rows ->
                    new FileRows(
                        rows.entry(),
                        RoaringBitmap.andNot(TableFiles.allRows(rows.file()), rows.rows())))
            .toList();
    head.files().keepLive(survivors);
    boolean copies = statement.kind().copiesOnWrite(statement.plan().properties());
    List<FileEdit> edits = new ArrayList<>();
    for (int i = 0; i < removals.size(); i++) {
      FileRows left = survivors.get(i);
      FileEdit.Replacement replacement = null;
      if (left.rows().isEmpty()) {
        replacement = new FileEdit.Replacement(List.of(), head.sequenceNumber());
      } else if (copies) {
        replacement = new FileEdit.Replacement(copy(head, left), head.sequenceNumber());
      }
      edits.add(new FileEdit(left.file().location(), removals.get(i).rows(), replacement));
    }
    return edits;
  }

  /** The copy stays in the file's partition, where the same equality deletes reach it. */
  private List<ContentFile> copy(Head head, FileRows rows) {
    TableMetadata metadata = head.metadata();
    WritePlan plan = WritePlan.of(table, metadata, statement.plan().properties().values());
    Partition partition = rows.file().partition();
    RollingWriter.Template template =
        RollingWriter.Template.ofData(
            plan, sliceSuffix(plan.schema(), rows.file()), metadata.formatVersion() >= 3);
    // An older spec may name columns that are gone.
    String folder =
        partition.specId() == plan.spec().id()
            ? NewFiles.folderOf(plan.schema(), plan.spec(), partition)
            : "";
    try (RowFileReader reader = head.files().files().open(rows.file());
        Cursor<Batch> batches =
            TableFiles.read(reader, rows.entry(), template.columns(), rows.rows());
        RollingWriter writer = new RollingWriter(created, template, partition, folder)) {
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        writer.write(batch);
      }
      return List.copyOf(writer.finish());
    }
  }

  private static String sliceSuffix(Schema schema, ContentFile file) {
    String signature = KeyHash.signature(new KeyCodec(schema.struct(), schema.keyIds()).fields());
    SliceRange slices = schema.hasKey() ? SliceRange.ofFile(file.location(), signature) : null;
    return slices == null ? "" : slices.nameSuffix();
  }
}
