package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;

/** DELTA_BINARY_PACKED. Sums wrap around, as the format intends. */
final class DeltaDecoder implements ValueDecoder {
  private final ByteSource source;
  private final int miniblocksPerBlock;
  private final int miniblockSize;
  private final int total;
  private int consumed;
  private long value;
  private long minDelta;
  private int nextWidthAt;
  private int miniblocksLeft;
  private int leftInMiniblock;
  private int width;
  private long bitOffset;

  DeltaDecoder(ByteSource source, int maxCount) {
    long blockSize = source.readVarLong();
    long miniblocks = source.readVarLong();
    long count = source.readVarLong();
    MalformedException.check(
        miniblocks > 0
            && blockSize >= miniblocks
            && blockSize <= Integer.MAX_VALUE
            && blockSize % (miniblocks * 8) == 0
            && count >= 0
            && count <= maxCount,
        "a delta header is invalid");
    this.source = source;
    this.miniblocksPerBlock = (int) miniblocks;
    this.miniblockSize = (int) (blockSize / miniblocks);
    this.total = (int) count;
    this.value = source.readZigZag();
  }

  int total() {
    return total;
  }

  long next() {
    MalformedException.check(consumed < total, "a page has too few values");
    if (consumed > 0) {
      if (leftInMiniblock == 0) {
        startMiniblock();
      }
      value += minDelta + packedDelta();
      bitOffset += width;
      leftInMiniblock--;
    }
    consumed++;
    return value;
  }

  private long packedDelta() {
    byte[] data = source.data();
    return width <= 56
        ? LittleEndian.getBits(data, bitOffset, width)
        : LittleEndian.getBits(data, bitOffset, 32)
            | (LittleEndian.getBits(data, bitOffset + 32, width - 32) << 32);
  }

  private void startMiniblock() {
    if (miniblocksLeft == 0) {
      minDelta = source.readZigZag();
      nextWidthAt = source.take(miniblocksPerBlock);
      miniblocksLeft = miniblocksPerBlock;
    }
    miniblocksLeft--;
    width = source.data()[nextWidthAt++] & 0xFF;
    MalformedException.check(width <= Long.SIZE, "a bit width is above 64");
    leftInMiniblock = Math.min(miniblockSize, total - consumed);
    // Some writers leave out the padding of the last miniblock.
    long padded = Math.min((long) miniblockSize * width / 8, source.remaining());
    bitOffset = 8L * source.take(Math.max(padded, ((long) leftInMiniblock * width + 7) / 8));
  }

  @Override
  public void read(Vector target, int count) {
    if (target instanceof IntVector ints) {
      int at = ints.extend(count);
      int[] values = ints.values();
      for (int i = 0; i < count; i++) {
        values[at + i] = (int) next();
      }
    } else {
      LongVector longs = (LongVector) target;
      int at = longs.extend(count);
      long[] values = longs.values();
      for (int i = 0; i < count; i++) {
        values[at + i] = next();
      }
    }
  }

  @Override
  public void skip(int count) {
    for (int i = 0; i < count; i++) {
      next();
    }
  }

  @Override
  public int expectedWidth() {
    return Long.BYTES;
  }
}
