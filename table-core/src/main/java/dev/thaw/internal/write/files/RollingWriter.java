package dev.thaw.internal.write.files;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.format.parquet.write.BloomSettings;
import dev.thaw.internal.snapshot.files.FileFormat;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the rows of one partition, starting a new file whenever one reaches the target size. */
public final class RollingWriter implements AutoCloseable {
  /**
   * What the files of all partitions have in common.
   *
   * @param nameSuffix goes before the extension
   */
  public record Template(
      ContentFile.Content content,
      StructType columns,
      List<Integer> equalityIds,
      String nameSuffix,
      TableProperties properties,
      MetricsPolicy metrics) {
    public Template {
      if (content == ContentFile.Content.EQUALITY_DELETES) {
        // A file of numbers is about as small as its filter would be.
        List<Integer> wide =
            equalityIds.stream()
                .filter(id -> Vector.of(Leaf.of(columns, id).type(), 0) instanceof BytesVector)
                .toList();
        properties = withKeyFilters(properties, new Schema(0, columns, wide));
      } else if (content == ContentFile.Content.POSITION_DELETES) {
        properties = new TableProperties(BloomSettings.withoutFilters(properties.values()));
      }
    }

    private static TableProperties withKeyFilters(TableProperties properties, Schema schema) {
      return new TableProperties(BloomSettings.withKeyFilters(properties.values(), schema));
    }

    /** For data files. For {@code lineage}, see {@link MetadataColumns#withLineage}. */
    public static Template ofData(WritePlan plan, String nameSuffix, boolean lineage) {
      StructType columns = plan.schema().struct();
      return new Template(
          ContentFile.Content.DATA,
          lineage ? MetadataColumns.withLineage(columns) : columns,
          List.of(),
          nameSuffix,
          withKeyFilters(plan.properties(), plan.schema()),
          new MetricsPolicy(plan.schema(), plan.properties()));
    }
  }

  private final NewFiles files;
  private final Template template;
  private final Partition partition;
  private final String folder;
  private final FileFormat format;
  private final long targetSize;
  private final @Nullable SeparatedKeys separator;
  private final List<ContentFile> finished = new ArrayList<>();
  private @Nullable RowFileWriter writer;
  private String location = "";
  private long rowsInFile;

  public RollingWriter(NewFiles files, Template template, Partition partition, String folder) {
    this.files = files;
    this.template = template;
    this.partition = partition;
    this.folder = folder;
    this.format = FileFormat.forWriting(template.properties());
    this.targetSize = template.properties().get(TableProperty.TARGET_FILE_SIZE);
    this.separator =
        template.content() == ContentFile.Content.EQUALITY_DELETES
            ? SeparatedKeys.ifNeeded(template.columns())
            : null;
  }

  public void write(Batch batch) {
    if (writer == null) {
      location = files.next(folder, template.nameSuffix() + format.extension());
      StructType columns = separator == null ? template.columns() : separator.columns();
      writer = format.create(files.storage(), location, columns, template.properties());
    }
    if (separator == null) {
      writer.write(batch);
    } else {
      separator.write(batch, writer);
    }
    rowsInFile += batch.size();
    if (writer.estimatedLength() >= targetSize || rowsInFile > Integer.MAX_VALUE / 2) {
      finishFile(writer);
    }
  }

  long bufferedBytes() {
    return writer == null ? 0 : writer.bufferedBytes();
  }

  void flush() {
    if (writer != null) {
      writer.flush();
    }
  }

  public List<ContentFile> finish() {
    if (writer != null) {
      finishFile(writer);
    }
    return finished;
  }

  private void finishFile(RowFileWriter open) {
    FileSummary summary = open.finish();
    close();
    rowsInFile = 0;
    finished.add(
        new ContentFile(
            template.content(),
            location,
            format.name(),
            partition,
            summary.rowCount(),
            summary.sizeInBytes(),
            template.metrics().metricsOf(summary),
            template.equalityIds(),
            null,
            ContentFile.Details.ofNewFile(summary.splitOffsets())));
  }

  @Override
  public void close() {
    try (RowFileWriter open = writer) {
      writer = null;
    }
  }

  /**
   * Writes the equality deletes of a primary key with a {@code fixed} column, with a row of nulls
   * after each key. Iceberg's library reads such a value into the previous row's array unless that
   * row was null, so it would otherwise delete only the file's last key. The null rows delete
   * nothing, because a primary key is never null.
   */
  private record SeparatedKeys(StructType columns, Batch separated) {
    /** Returns null if the key has no {@code fixed} column. */
    static @Nullable SeparatedKeys ifNeeded(StructType key) {
      if (Projections.primitiveIds(key).stream()
          .noneMatch(id -> Leaf.of(key, id).type() instanceof FixedType)) {
        return null;
      }
      StructType nullable =
          new StructType(key.fields().stream().map(field -> field.withRequired(false)).toList());
      return new SeparatedKeys(nullable, Batch.empty(nullable));
    }

    /** The file must have been created with {@link #columns}. */
    void write(Batch keys, RowFileWriter file) {
      for (int row = 0; row < keys.size(); row++) {
        for (int column = 0; column < separated.columnCount(); column++) {
          separated.column(column).appendFrom(keys.column(column), row);
          separated.column(column).appendNull();
        }
        separated.endRows(2);
        if (separated.isFull() || row == keys.size() - 1) {
          file.write(separated);
          separated.clear();
        }
      }
    }
  }
}
