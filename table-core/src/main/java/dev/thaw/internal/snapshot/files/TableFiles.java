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
import dev.thaw.internal.snapshot.metadata.FormatVersions;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.storage.ReadAhead;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Opens a table's data and delete files. */
public final class TableFiles {
  private final ReadAhead reads;
  private final Layout layout;
  private final NameMapping mapping;
  private final List<ReadAhead.Series> expected;

  public TableFiles(Storage storage, TableMetadata metadata) {
    this(new ReadAhead(storage), metadata);
  }

  /** Shares what it fetches with the other users of {@code reads}. */
  public TableFiles(ReadAhead reads, TableMetadata metadata) {
    this(readsAt(metadata, reads), metadata.layout(), mappingOf(metadata.properties()), List.of());
  }

  private TableFiles(
      ReadAhead reads, Layout layout, NameMapping mapping, List<ReadAhead.Series> expected) {
    this.reads = reads;
    this.layout = layout;
    this.mapping = mapping;
    this.expected = expected;
  }

  /** See {@link ReadAhead#asOf}. It takes a commit to give a name other content. */
  public static ReadAhead readsAt(TableMetadata metadata, ReadAhead reads) {
    return reads.asOf(List.of(metadata.lastSequenceNumber(), metadata.lastUpdatedMillis()));
  }

  /** For files of partition specs that are not committed yet. */
  public TableFiles withLayout(Layout extended) {
    return new TableFiles(reads, extended, mapping, expected);
  }

  /**
   * A view for one thread that will read these columns of these files, in this order. Opening one
   * of them fetches the next ones.
   */
  public TableFiles expecting(List<ContentFile> files, StructType columns) {
    return expecting(
        files, columns, i -> reader -> reader.read(columns, allRows(files.get(i))).close());
  }

  /**
   * The same, for a read of only some rows.
   *
   * @param beginnings gives, by a file's index, work that opens a cursor as the read will and
   *     closes it. That work runs on another thread, so it must have its own copy of the rows.
   */
  public TableFiles expecting(
      List<ContentFile> files,
      StructType columns,
      IntFunction<Consumer<RowFileReader>> beginnings) {
    if (files.size() < 2 || !reads.isRemote(files.get(0).location())) {
      return this;
    }
    TableFiles plain = new TableFiles(reads, layout, mapping, List.of());
    List<Integer> ids = Projections.primitiveIds(columns);
    List<ReadAhead.Wanted> wanted = new ArrayList<>();
    for (ContentFile file : files) {
      int index = wanted.size();
      wanted.add(
          new ReadAhead.Wanted(
              file.location(),
              file.sizeInBytes(),
              file.isDeletionVector() ? 0 : bytesOf(file, ids),
              () -> plain.rehearsal(file, beginnings.apply(index))));
    }
    List<ReadAhead.Series> all = new ArrayList<>(expected);
    all.add(reads.series(wanted));
    return new TableFiles(reads, layout, mapping, all);
  }

  private static long bytesOf(ContentFile file, List<Integer> columnIds) {
    Map<Integer, Long> sizes = file.metrics().columnSizes();
    long all = sizes.values().stream().mapToLong(Long::longValue).sum();
    long known = columnIds.stream().mapToLong(id -> sizes.getOrDefault(id, 0L)).sum();
    // Some columns have no size in the manifest.
    return sizes.keySet().containsAll(columnIds) ? known : known + file.sizeInBytes() - all;
  }

  private Runnable rehearsal(ContentFile file, Consumer<RowFileReader> beginning) {
    return () -> {
      try (RowFileReader reader = open(file)) {
        beginning.accept(reader);
      }
    };
  }

  /** The table's name mapping. Fails if the property cannot be parsed. */
  public static NameMapping mappingOf(TableProperties properties) {
    String json = properties.find(TableProperty.NAME_MAPPING);
    try {
      return json == null ? NameMapping.NONE : NameMapping.parse(json);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "Property '%s' cannot be read: %s. Correct or remove it."
              .formatted(TableProperty.NAME_MAPPING.key(), e.getMessage()),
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
          ("The manifest gives %s %s rows, but a file may have 0 to %s. Rewrite it as smaller files"
                  + " with another engine.")
              .formatted(file.location(), file.recordCount(), Integer.MAX_VALUE));
    }
    return RoaringBitmap.bitmapOfRange(0, file.recordCount());
  }

  /**
   * Every position of an open equality delete file. Some manifests understate the row count, and
   * Iceberg still applies all rows, so the file's own count is used.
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
   * Older footers have no checksum, so a column with a corrupt id would be read as nulls. Only
   * Thaw's files are checked: others may get their ids from a name mapping that has since changed.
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
                      "it lacks the column with id "
                          + id
                          + ", for which its manifest entry counts values");
                }
              });
    }
  }

  /** Like {@link RowFileReader#read}, and fills in a data file's {@link MetadataColumns}. */
  public static Cursor<Batch> read(
      RowFileReader reader, ManifestEntry data, StructType columns, RoaringBitmap rows) {
    return columns.fields().stream().anyMatch(MetadataColumns.ALL::contains)
        ? MetadataColumnReader.read(reader, data, columns, rows)
        : reader.read(columns, rows);
  }

  /** Opens a data file, even if {@code rows} is empty, and reads those rows. */
  public Cursor<Batch> scan(ManifestEntry data, StructType columns, RoaringBitmap rows) {
    return scan(data.file(), reader -> read(reader, data, columns, rows));
  }

  /** Reads every row of a file. */
  public Cursor<Batch> scan(ContentFile file, StructType columns) {
    return scan(file, reader -> reader.read(columns, allRows(file)));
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

  public InputFile openBytes(ContentFile file) {
    if (Thread.currentThread().isInterrupted()) {
      throw new StorageException(
          "read", file.location(), new InterruptedIOException("the read was cancelled"));
    } else if (file.details().keyMetadata() != null) {
      throw FormatVersions.encrypted(file.location());
    }
    expected.forEach(series -> series.reach(file.location()));
    return reads.open(file.location(), file.sizeInBytes());
  }

  /**
   * The value ranges in a data file's manifest entry. An identity partition's value takes
   * precedence, since an imported file may have statistics for a column that the partition
   * overrides.
   */
  public static Function<Field, ValueRange> boundsOf(ContentFile file, Layout layout) {
    Map<Integer, @Nullable Object> constants = constantsOf(file, layout);
    return field ->
        constants.containsKey(field.id())
            ? ValueRange.only(constants.get(field.id()))
            : file.metrics().range(field);
  }

  /** The values of a file's identity partition fields, by the id of their column. */
  public static Map<Integer, @Nullable Object> constantsOf(ContentFile file, Layout layout) {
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
