package dev.thaw.internal.write.flush;

import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.Arrays;
import java.util.List;

/**
 * The format in which a flush keeps its changes until it is committed: the rows and their kinds.
 */
final class ChangeFiles {
  // Below the field ids that Iceberg reserves.
  private static final Field KIND = Field.required("_thaw_kind", Types.INT).withId(2147483001);
  // A kind is stored as its position here.
  private static final List<ChangeKind> KINDS =
      List.of(
          ChangeKind.INSERT, ChangeKind.UPDATE_BEFORE, ChangeKind.UPDATE_AFTER, ChangeKind.DELETE);

  private ChangeFiles() {}

  static RollingWriter writer(NewFiles files, WritePlan plan, SliceRange slices) {
    StructType columns = SideFiles.optional(plan.schema().struct(), KIND);
    return SideFiles.writer(files, plan, columns, "-changes" + slices.nameSuffix());
  }

  static void write(ChangeBatch changes, RollingWriter writer) {
    IntVector kinds = (IntVector) Vector.of(Types.INT, changes.size());
    for (ChangeKind kind : changes.kinds()) {
      kinds.append(KINDS.indexOf(kind));
    }
    writer.write(SideFiles.plus(changes.rows(), kinds));
  }

  /** The columns may have wider types than those that were written. */
  static Cursor<ChangeBatch> read(SideFiles files, ContentFile file, StructType columns) {
    return files
        .scan(file, SideFiles.optional(columns, KIND))
        .map(
            batch -> {
              IntVector stored = (IntVector) batch.column(columns.size());
              ChangeKind[] kinds = new ChangeKind[batch.size()];
              Arrays.setAll(kinds, row -> KINDS.get(stored.get(row)));
              return new ChangeBatch(batch.firstColumns(columns.size()), kinds);
            });
  }
}
