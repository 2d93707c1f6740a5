package dev.thaw.internal.format.avro;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.format.avro.FieldDecoders.FieldDecoder;
import dev.thaw.io.InputFile;
import dev.thaw.schema.StructType;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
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

  /** The name of a file's record type, from its header. Closes the file. */
  public static String recordName(InputFile file) {
    try (file) {
      return AvroContainer.open(file).schema().getName();
    } catch (IOException | RuntimeException e) {
      throw AvroContainer.explain(file, e);
    }
  }

  /** Counts a file's rows without decoding them, and closes it. */
  public static long countRows(InputFile file) {
    try (file) {
      AvroContainer container = AvroContainer.open(file);
      return container.countRows(container.blocks());
    } catch (IOException | RuntimeException e) {
      throw AvroContainer.explain(file, e);
    }
  }

  @Override
  public long countRows() {
    try {
      return container.countRows(container.blocks());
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
    return new BlockCursor(columns, rows);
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

  /**
   * Decodes the rows at given positions in one pass over a file.
   *
   * <p>A block's row count has no checksum, and a wrong one would shift every later position. So
   * each block is decoded to its end, even if it has no wanted row.
   */
  private final class BlockCursor implements Cursor<Batch> {

    private final StructType columns;
    private final FieldDecoder rowDecoder;
    private final IntIterator wanted;
    private final SequentialInput blocks = container.blocks();
    private OptionalLong uncheckedRowCount = expectedRows;
    private Block block = new Block(new byte[0], 0);
    private long position;
    private long blockEnd;

    BlockCursor(StructType columns, RoaringBitmap rows) {
      this.columns = columns;
      this.rowDecoder = decoders.struct(root, columns.fields());
      this.wanted = rows.getIntIterator();
    }

    @Override
    public @Nullable Batch next() {
      try {
        Batch batch = wanted.hasNext() ? readBatch() : null;
        if (!wanted.hasNext() && uncheckedRowCount.isPresent()) {
          checkRowCount(uncheckedRowCount.getAsLong());
          uncheckedRowCount = OptionalLong.empty();
        }
        return batch;
      } catch (IOException | RuntimeException e) {
        throw AvroContainer.explain(container.file(), e);
      }
    }

    private void checkRowCount(long expected) throws IOException {
      long actual = blockEnd + container.countRows(blocks);
      if (actual != expected) {
        throw CorruptFileException.wrongRowCount(container.file().location(), actual, expected);
      }
    }

    private Batch readBatch() throws IOException {
      StructVector rows = (StructVector) Vector.of(columns, 16);
      Batch batch =
          new Batch(
              IntStream.range(0, columns.size()).mapToObj(rows::field).toArray(Vector[]::new), 0);
      while (wanted.hasNext() && !batch.isFull()) {
        moveTo(Integer.toUnsignedLong(wanted.next()));
        rowDecoder.decode(block, rows);
        position++;
        batch.endRow();
      }
      if (!wanted.hasNext()) {
        finishBlock();
      }
      return batch;
    }

    private void moveTo(long target) throws IOException {
      while (target >= blockEnd) {
        finishBlock();
        if (blocks.remaining() == 0) {
          throw new CorruptFileException(
              container.file().location(),
              "it ends after " + position + " rows, but position " + target + " is expected");
        }
        block = container.readBlock(blocks);
        blockEnd += block.rowCount();
      }
      skipTo(target);
    }

    private void finishBlock() throws IOException {
      skipTo(blockEnd);
      if (block.remaining() != 0) {
        throw new IOException("a block that is longer than its rows");
      }
    }

    private void skipTo(long target) throws IOException {
      for (; position < target; position++) {
        root.skip(block);
      }
    }

    @Override
    public void close() {}
  }
}
