package dev.thaw.internal.snapshot.files;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.StorageException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Opens a table's data and delete files. */
public final class TableFiles {
  private final Storage storage;
  private final Layout layout;
  private final NameMapping mapping;

  public TableFiles(Storage storage, TableMetadata metadata) {
    this.storage = storage;
    this.layout = metadata.layout();
    this.mapping = mappingOf(metadata.properties());
  }

  /** Fails if the property is no mapping. */
  public static NameMapping mappingOf(TableProperties properties) {
    String json = properties.find(TableProperty.NAME_MAPPING);
    try {
      return json == null ? NameMapping.NONE : NameMapping.parse(json);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "Property '"
              + TableProperty.NAME_MAPPING.key()
              + "' cannot be read: "
              + e.getMessage()
              + ". Correct or remove it.",
          e);
    }
  }

  public Layout layout() {
    return layout;
  }

  /** Every position of a file. */
  public static RoaringBitmap allRows(ContentFile file) {
    if (file.recordCount() < 0 || file.recordCount() > Integer.MAX_VALUE) {
      throw new UnsupportedFeatureException(
          "The manifest gives "
              + file.location()
              + " "
              + file.recordCount()
              + " rows, but a file may have 0 to "
              + Integer.MAX_VALUE
              + ". Rewrite it as smaller files with another engine.");
    }
    return RoaringBitmap.bitmapOfRange(0, file.recordCount());
  }

  /**
   * Every position of an open equality delete file. Tables exist whose manifests count too few of
   * these, and Iceberg applies them all, so the file decides.
   */
  public static RoaringBitmap allEqualityDeletes(ContentFile file, RowFileReader reader) {
    long rows = reader.countRows();
    if (rows < file.recordCount() || rows > Integer.MAX_VALUE) {
      throw CorruptFileException.wrongRowCount(file.location(), rows, file.recordCount());
    }
    return RoaringBitmap.bitmapOfRange(0, rows);
  }

  public RowFileReader open(ContentFile file) {
    FileFormat format = FileFormat.of(file);
    AbsentColumns absent = new AbsentColumns(file.location(), constantsOf(file, layout));
    RowFileReader reader = format.open(openBytes(file), mapping, absent);
    try {
      if (file.content() != ContentFile.Content.EQUALITY_DELETES) {
        reader.expectRows(file.recordCount());
      }
      checkColumns(file, reader);
      return reader;
    } catch (CorruptFileException e) {
      try (reader) {
        throw e;
      }
    }
  }

  /**
   * Older footers have no checksum, and a column whose id is damaged would read as nulls. Other
   * writers' files may owe their ids to a name mapping that has changed since.
   */
  private static void checkColumns(ContentFile file, RowFileReader reader) {
    if (FileNames.isOurs(Locations.name(file.location()))) {
      file.metrics()
          .valueCounts()
          .forEach(
              (id, count) -> {
                if (count > file.metrics().nullCounts().getOrDefault(id, count)
                    && !reader.stores(id)) {
                  throw new CorruptFileException(
                      file.location(),
                      "it lacks the column with id " + id + ", which its manifest entry counts");
                }
              });
    }
  }

  /**
   * Like {@link RowFileReader#read}, for a data file, whose columns include the {@link
   * MetadataColumns}.
   */
  public static Cursor<Batch> read(
      RowFileReader reader, ManifestEntry data, StructType columns, RoaringBitmap rows) {
    return columns.fields().stream().anyMatch(MetadataColumns.ALL::contains)
        ? new MetadataColumnCursor(reader, data, columns, rows)
        : reader.read(columns, rows);
  }

  /** Opens a file and reads it through {@code read}. Closing the cursor closes the file. */
  public Cursor<Batch> scan(ContentFile file, Function<RowFileReader, Cursor<Batch>> read) {
    RowFileReader reader = open(file);
    try {
      Cursor<Batch> batches = read.apply(reader);
      return Cursor.of(
          batches::next,
          () -> {
            try (reader) {
              batches.close();
            }
          });
    } catch (RuntimeException | Error e) {
      try (reader) {
        throw e;
      }
    }
  }

  /** Checks a file that is said to have no rows, since no read would ever open it. */
  public void checkEmpty(ContentFile file) {
    try (RowFileReader reader = open(file);
        Cursor<Batch> rows = reader.read(Types.struct(), new RoaringBitmap())) {
      rows.next();
    }
  }

  public InputFile openBytes(ContentFile file) {
    if (Thread.currentThread().isInterrupted()) {
      throw new StorageException(
          "read", file.location(), new InterruptedIOException("the read was cancelled"));
    } else if (file.details().keyMetadata() != null) {
      throw new UnsupportedFeatureException(
          "Encryption is not supported, and "
              + file.location()
              + " is encrypted. Read the table with another engine.");
    }
    return storage.open(file.location());
  }

  /**
   * What a data file's manifest entry says of its values. An identity partition's value comes
   * first, since an imported file may have statistics of a column that the partition hides.
   */
  public static Function<Field, ValueRange> boundsOf(ContentFile file, Layout layout) {
    Map<Integer, @Nullable Object> constants = constantsOf(file, layout);
    return field ->
        constants.containsKey(field.id())
            ? ValueRange.only(constants.get(field.id()))
            : file.metrics().range(field);
  }

  private static Map<Integer, @Nullable Object> constantsOf(ContentFile file, Layout layout) {
    Map<Integer, @Nullable Object> constants = new HashMap<>();
    List<PartitionField> fields = layout.spec(file.partition().specId()).fields();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).transform().kind() == Transform.Kind.IDENTITY) {
        constants.put(fields.get(i).sourceId(), file.partition().values().get(i));
      }
    }
    return constants;
  }
}
