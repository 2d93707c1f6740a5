package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.List;

/**
 * Removes rows from data files. Copy-on-write copies a file's remaining rows; merge-on-read only
 * notes the positions.
 */
record FileEditor(TableHandle table, Statement statement, NewFiles created) {
  List<FileEdit> remove(BranchFiles head, List<FileRows> removals) {
    List<FileRows> survivors =
        removals.stream().map(rows -> FileRows.allExcept(rows.entry(), rows.rows())).toList();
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

  /** The copy stays in the file's partition, where the same equality deletes apply to it. */
  private List<ContentFile> copy(BranchFiles head, FileRows rows) {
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
    try (RollingWriter writer = new RollingWriter(created, template, partition, folder)) {
      TableFiles files = head.files().files();
      files.scan(rows.entry(), template.columns(), rows.rows()).drain(writer::write);
      return List.copyOf(writer.finish());
    }
  }

  private static String sliceSuffix(Schema schema, ContentFile file) {
    String signature = new KeyCodec(schema.struct(), schema.keyIds()).signature();
    SliceRange slices = schema.hasKey() ? SliceRange.ofFile(file.location(), signature) : null;
    return slices == null ? "" : slices.nameSuffix();
  }
}
