package dev.thaw.internal.format.avro;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.StructType;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decodes the rows at given positions in one pass over a file.
 *
 * <p>A block's row count has no checksum, and a wrong one would shift every later position. So each
 * block is decoded to its end, even if it has no wanted row.
 */
final class AvroCursor implements Cursor<Batch> {
  private final AvroContainer container;
  private final AvroField root;
  private final StructType columns;
  private final FieldDecoder rowDecoder;
  private final IntIterator wanted;
  private final SequentialInput blocks;
  private OptionalLong uncheckedRowCount;
  private Block block = new Block(new byte[0], 0);
  private long position;
  private long blockEnd;

  AvroCursor(
      AvroContainer container,
      AvroField root,
      StructType columns,
      FieldDecoder rowDecoder,
      RoaringBitmap rows,
      OptionalLong expectedRows) {
    this.uncheckedRowCount = expectedRows;
    this.container = container;
    this.root = root;
    this.columns = columns;
    this.rowDecoder = rowDecoder;
    this.wanted = rows.getIntIterator();
    this.blocks = container.blocks();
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
