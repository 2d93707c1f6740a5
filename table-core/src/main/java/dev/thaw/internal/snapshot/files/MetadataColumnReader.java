package dev.thaw.internal.snapshot.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.List;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Reads rows of a data file, and fills in the {@link MetadataColumns} among their columns. */
record MetadataColumnReader(ManifestEntry entry, List<Field> columns, IntIterator positions) {

  static Cursor<Batch> read(
      RowFileReader reader, ManifestEntry entry, StructType columns, RoaringBitmap rows) {
    List<Field> stored =
        columns.fields().stream().filter(MetadataColumnReader::mayBeStored).toList();
    MetadataColumnReader filler =
        new MetadataColumnReader(entry, columns.fields(), rows.clone().getIntIterator());
    return reader.read(new StructType(stored), rows).map(filler::fill);
  }

  private static boolean mayBeStored(Field field) {
    return field.id() != MetadataColumns.FILE.id() && field.id() != MetadataColumns.POSITION.id();
  }

  private Batch fill(Batch batch) {
    LongVector position = (LongVector) Vector.of(Types.LONG, batch.size());
    for (int row = 0; row < batch.size(); row++) {
      position.append(positions.next());
    }
    Vector[] vectors = new Vector[columns.size()];
    int nextStored = 0;
    for (int i = 0; i < vectors.length; i++) {
      Field field = columns.get(i);
      if (mayBeStored(field)) {
        vectors[i] = inherited(field, batch.column(nextStored++), position);
      } else {
        vectors[i] = field.id() == MetadataColumns.FILE.id() ? location(batch.size()) : position;
      }
    }
    return new Batch(vectors, batch.size());
  }

  private Vector location(int rows) {
    byte[] text = entry.file().location().getBytes(UTF_8);
    BytesVector vector = (BytesVector) Vector.of(Types.STRING, rows);
    for (int row = 0; row < rows; row++) {
      vector.append(text);
    }
    return vector;
  }

  /** A row without stored lineage inherits it from its file, if the file has a first row id. */
  private Vector inherited(Field field, Vector values, LongVector position) {
    Long firstRowId = entry.file().details().firstRowId();
    boolean isRowId = field.id() == MetadataColumns.ROW_ID.id();
    if (firstRowId == null || !(isRowId || field.id() == MetadataColumns.LAST_UPDATED.id())) {
      return values;
    }
    LongVector filled = (LongVector) Vector.of(Types.LONG, position.size());
    for (int row = 0; row < position.size(); row++) {
      if (values.isNull(row)) {
        filled.append(isRowId ? firstRowId + position.get(row) : entry.dataSequence());
      } else {
        filled.appendFrom(values, row);
      }
    }
    return filled;
  }
}
