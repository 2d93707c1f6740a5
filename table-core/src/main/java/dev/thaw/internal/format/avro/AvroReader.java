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
  private final Container container;
  private final StoredField root;
  private final ValueDecoders decoders;
  private OptionalLong expectedRows = OptionalLong.empty();

  private AvroReader(Container container, StoredField root, ValueDecoders decoders) {
    this.container = container;
    this.root = root;
    this.decoders = decoders;
  }

  /** Takes over the file, and closes it if it cannot be read. */
  public static RowFileReader open(InputFile file, NameMapping mapping, AbsentColumns absent) {
    try {
      Container container = Container.open(file);
      StoredField root = StoredField.root(container.schema(), absent.restrict(mapping));
      if (mapping.children().isEmpty() && lacksIds(root)) {
        // Reading on would give a null for every value.
        throw new UnsupportedFeatureException(
            "File "
                + file.location()
                + " has no field ids. Set the table property 'schema.name-mapping.default' to find"
                + " its columns by name.");
      }
      return new AvroReader(container, root, new ValueDecoders(file.location(), absent));
    } catch (IOException | RuntimeException e) {
      try (file) {
        throw AvroErrors.explain(file.location(), e);
      }
    }
  }

  /** Counts a file's rows without decoding them, and closes it. */
  public static long countRows(InputFile file) {
    try (file) {
      return Container.open(file).countRows();
    } catch (IOException | RuntimeException e) {
      throw AvroErrors.explain(file.location(), e);
    }
  }

  @Override
  public long countRows() {
    try {
      return container.countRows();
    } catch (IOException | RuntimeException e) {
      throw AvroErrors.explain(container.file().location(), e);
    }
  }

  private static boolean lacksIds(StoredField root) {
    return !root.children().isEmpty()
        && root.children().stream().allMatch(column -> column.id() == null);
  }

  /** Avro files have no statistics. */
  @Override
  public void prune(RoaringBitmap rows, RangeTest test) {}

  @Override
  public Cursor<Batch> read(StructType columns, RoaringBitmap rows) {
    // An unsupported type is refused by name here, before it can pass for damage.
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
