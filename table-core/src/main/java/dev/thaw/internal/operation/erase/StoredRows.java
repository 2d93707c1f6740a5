package dev.thaw.internal.operation.erase;

import dev.thaw.internal.data.condition.ColumnPredicate;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.FileMetrics;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * An open file of rows of any kind, with its deleted rows.
 *
 * @param hasColumn by field id. An equality delete, for one, has only some of a row's columns.
 */
record StoredRows(RowFileReader reader, long count, Layout layout, IntPredicate hasColumn)
    implements AutoCloseable {

  /** A data or equality delete file that a manifest lists. */
  static StoredRows of(TableFiles files, ContentFile file) {
    RowFileReader reader = files.open(file);
    try {
      Set<Integer> constants = TableFiles.constantsOf(file, files.layout()).keySet();
      return new StoredRows(
          reader,
          file.isData() ? file.recordCount() : reader.countRows(),
          files.layout(),
          id -> file.isData() || constants.contains(id) || reader.stores(id));
    } catch (RuntimeException e) {
      try (reader) {
        throw e;
      }
    }
  }

  /** A file that no manifest lists. Its name gives the format. */
  static StoredRows ofUnlisted(TableFiles files, String location) {
    Layout layout = files.layout().withSpec(List.of());
    // Equality deletes are the one kind of file whose row count need not be known.
    return of(
        files.withLayout(layout),
        new ContentFile(
            ContentFile.Content.EQUALITY_DELETES,
            location,
            location.substring(location.lastIndexOf('.') + 1),
            new Partition(layout.specWith(List.of()).orElseThrow().id(), List.of()),
            0,
            0,
            FileMetrics.NONE,
            List.of(),
            null,
            ContentFile.Details.ofNewFile(List.of())));
  }

  RoaringBitmap all() {
    return RoaringBitmap.bitmapOfRange(0, count);
  }

  /** These fields, and the structs around them. */
  StructType columns(List<Integer> fieldIds) {
    return Projections.plus(Types.struct(), fieldIds, layout);
  }

  Cursor<Batch> read(StructType columns, RoaringBitmap rows) {
    return reader.read(columns, rows);
  }

  /** Leaves out nulls. */
  void forEachValue(Field field, RoaringBitmap rows, Consumer<Object> visitor) {
    StructType columns = columns(List.of(field.id()));
    read(columns, rows)
        .drain(
            batch -> {
              Vector values = Leaf.of(columns, field.id()).in(batch);
              IntStream.range(0, batch.size())
                  .mapToObj(row -> Scalars.get(field.type(), values, row))
                  .flatMap(Stream::ofNullable)
                  .forEach(visitor);
            });
  }

  /** The rows that pass whatever their missing columns hold. */
  RoaringBitmap passing(Condition condition) {
    RoaringBitmap passing = new RoaringBitmap();
    if (!condition.holds(test -> hasColumn.test(test.field().id()))) {
      return passing;
    }
    RoaringBitmap candidates = all();
    reader.prune(candidates, condition::mightMatch);
    reader.pruneByBloomFilters(candidates, condition);
    StructType columns = columns(condition.fieldIds());
    IntIterator positions = candidates.getIntIterator();
    read(columns, candidates)
        .drain(
            batch -> {
              IntPredicate passes = over(condition, columns, batch);
              for (int row = 0; row < batch.size(); row++) {
                int position = positions.next();
                if (passes.test(row)) {
                  passing.add(position);
                }
              }
            });
    return passing;
  }

  private IntPredicate over(Condition condition, StructType columns, Batch batch) {
    IdentityHashMap<ColumnPredicate, IntPredicate> tests = new IdentityHashMap<>();
    Function<ColumnPredicate, IntPredicate> bind =
        test -> hasColumn.test(test.field().id()) ? test.over(columns, batch) : row -> false;
    return row -> condition.holds(test -> tests.computeIfAbsent(test, bind).test(row));
  }

  /** The data files that a position delete file names; none for any other file. */
  Set<String> namedDataFiles() {
    Field path = MetadataColumns.POSITION_DELETE.field(0);
    Set<String> named = new HashSet<>();
    if (reader.stores(path.id())) {
      read(Types.struct(path), all())
          .drain(
              batch -> {
                for (int row = 0; row < batch.size(); row++) {
                  named.add(Bytes.wrap(((BytesVector) batch.column(0)).copy(row)).text());
                }
              });
    }
    return named;
  }

  /** Whether it has any of the table's columns, as some engines' position deletes do. */
  boolean hasTableColumns() {
    return Projections.primitiveIds(layout.schema().struct()).stream().anyMatch(reader::stores);
  }

  @Override
  public void close() {
    reader.close();
  }
}
