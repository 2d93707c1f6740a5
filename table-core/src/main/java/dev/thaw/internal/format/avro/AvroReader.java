package dev.thaw.internal.format.avro;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.io.InputFile;
import dev.thaw.schema.StructType;
import java.io.IOException;
import java.util.OptionalLong;
import org.roaringbitmap.RoaringBitmap;

/** Reads an Avro data or delete file into vectors. */
public final class AvroReader implements RowFileReader {
  private final AvroContainer container;
  private final AvroField root;
  private final FieldDecoders decoders;
  private OptionalLong expectedRows = OptionalLong.empty();

  private AvroReader(AvroContainer container, AvroField root, FieldDecoders decoders) {
    this.container = container;
    this.root = root;
    this.decoders = decoders;
  }

  /** See {@link Factory#open}. */
  public static RowFileReader open(InputFile file, NameMapping mapping, AbsentColumns absent) {
    try {
      AvroContainer container = AvroContainer.open(file);
      AvroField root = AvroField.root(container.schema(), absent.restrict(mapping));
      if (mapping.children().isEmpty() && lacksIds(root)) {
        // Without ids, every value would be read as null.
        throw new UnsupportedFeatureException(
            "File "
                + file.location()
                + " has no field ids. Set the table property 'schema.name-mapping.default' to find"
                + " its columns by name.");
      }
      return new AvroReader(container, root, new FieldDecoders(file.location(), absent));
    } catch (IOException | RuntimeException e) {
      try (file) {
        throw AvroContainer.explain(file, e);
      }
    }
  }

  /** Counts a file's rows without decoding them, and closes it. */
  public static long countRows(InputFile file) {
    try (file) {
      return AvroContainer.open(file).countRows();
    } catch (IOException | RuntimeException e) {
      throw AvroContainer.explain(file, e);
    }
  }

  @Override
  public long countRows() {
    try {
      return container.countRows();
    } catch (IOException | RuntimeException e) {
      throw AvroContainer.explain(container.file(), e);
    }
  }

  private static boolean lacksIds(AvroField root) {
    return !root.children().isEmpty()
        && root.children().stream().allMatch(column -> column.id() == null);
  }

  /** Avro files have no statistics. */
  @Override
  public void prune(RoaringBitmap rows, RangeTest test) {}

  @Override
  public Cursor<Batch> read(StructType columns, RoaringBitmap rows) {
    // Reject an unsupported type here, or it would be reported as corruption.
    Vector.of(columns, 0);
    return new AvroCursor(
        container, root, columns, decoders.struct(root, columns.fields()), rows, expectedRows);
  }

  @Override
  public void expectRows(long count) {
    expectedRows = OptionalLong.of(count);
  }

  @Override
  public boolean stores(int fieldId) {
    return root.holds(fieldId);
  }

  @Override
  public void close() {
    container.file().close();
  }
}
