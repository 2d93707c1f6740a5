package dev.thaw.internal.write.flush;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.snapshot.files.FileFormat;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.FileMetrics;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PartitionedWriter;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of {@link DeletedKeyFiles}: a deleted key, its sequence values and the time of its
 * commit.
 *
 * @param positions of those columns in the schema
 */
record RememberedDeletes(Schema schema, int[] positions) {

  // A commit adds one file, and takes in the newest ones that are not much larger.
  private static final int SIZE_RATIO = 4;
  private static final long ROWS_ALWAYS_MERGED = 1000;
  private static final long MAX_ROWS = 4 << 20;

  static RememberedDeletes of(Schema schema, MergeRules rules) {
    List<Integer> ids =
        Stream.concat(schema.keyIds().stream(), rules.rememberedIds().stream()).toList();
    return new RememberedDeletes(schema, WriterAssigner.columnsHolding(schema, ids));
  }

  StructType columns() {
    return SideFiles.optional(
        new StructType(Arrays.stream(positions).mapToObj(schema.struct()::field).toList()));
  }

  /** For a writer's own deletes, which have no time yet. */
  RollingWriter writer(NewFiles files, WritePlan plan) {
    return SideFiles.writer(files, plan, columns(), DeletedKeyFiles.SUFFIX);
  }

  /** From rows with the schema's columns. */
  Batch narrow(Batch rows) {
    return new Batch(
        Arrays.stream(positions).mapToObj(rows::column).toArray(Vector[]::new), rows.size());
  }

  /** To rows with the schema's columns, null in the others. */
  Batch widen(Batch remembered) {
    Vector[] columns = Vector.allOf(schema.columns(), remembered.size());
    for (Vector column : columns) {
      IntStream.range(0, remembered.size()).forEach(row -> column.appendNull());
    }
    for (int i = 0; i < positions.length; i++) {
      columns[positions[i]] = remembered.column(i);
    }
    return new Batch(columns, remembered.size());
  }

  static ContentFile fileOf(DeletedKeyFiles.File listed) {
    return new ContentFile(
        ContentFile.Content.DATA,
        listed.location(),
        FileFormat.PARQUET.name(),
        PartitionedWriter.GLOBAL,
        listed.rows(),
        listed.bytes(),
        FileMetrics.NONE,
        List.of(),
        null,
        ContentFile.Details.ofNewFile(List.of()));
  }

  /** The list with the writers' deletes added. Its new file goes to {@code location}. */
  DeletedKeyFiles add(
      DeletedKeyFiles list,
      List<ContentFile> added,
      SideFiles side,
      String location,
      long nowMillis) {
    long rows = added.stream().mapToLong(ContentFile::recordCount).sum();
    int kept = list.files().size();
    for (; kept > 0; kept--) {
      long more = list.files().get(kept - 1).rows();
      if (more > Math.max(ROWS_ALWAYS_MERGED, SIZE_RATIO * rows) || rows + more > MAX_ROWS) {
        break;
      }
      rows += more;
    }
    TableProperties properties = side.metadata().properties();
    long oldest = nowMillis - properties.get(TableProperty.DELETED_KEYS_RETENTION);
    // Times rise even if clocks differ, so that they tell which deletes an earlier list had.
    long time = Math.max(nowMillis, list.newestMillis() + 1);
    StructType timed = SideFiles.optional(columns(), DeletedKeyFiles.TIME);
    try (RowFileWriter writer =
        FileFormat.PARQUET.create(side.storage(), location, timed, new TableProperties(Map.of()))) {
      for (DeletedKeyFiles.File file : list.files().subList(kept, list.files().size())) {
        readSince(oldest, file, side).drain(writer::write);
      }
      for (ContentFile file : added) {
        side.scan(file, columns()).drain(batch -> writer.write(stamped(batch, time)));
      }
      FileSummary summary = writer.finish();
      List<DeletedKeyFiles.File> files = new ArrayList<>(list.files().subList(0, kept));
      files.add(
          new DeletedKeyFiles.File(location, summary.rowCount(), summary.sizeInBytes(), time));
      return new DeletedKeyFiles(files);
    }
  }

  /** A file's deletes from a time on, in the {@link #columns} and then their time. */
  Cursor<Batch> readSince(long oldestMillis, DeletedKeyFiles.File file, SideFiles side) {
    return side.scan(fileOf(file), SideFiles.optional(columns(), DeletedKeyFiles.TIME))
        .map(batch -> since(oldestMillis, batch));
  }

  private @Nullable Batch since(long oldest, Batch timed) {
    LongVector times = (LongVector) timed.column(positions.length);
    Batch recent = timed.filter(row -> times.get(row) >= oldest);
    return recent.size() == 0 ? null : recent;
  }

  private static Batch stamped(Batch rows, long millis) {
    LongVector times = (LongVector) Vector.of(Types.LONG, rows.size());
    IntStream.range(0, rows.size()).forEach(row -> times.append(millis));
    return SideFiles.plus(rows, times);
  }
}
