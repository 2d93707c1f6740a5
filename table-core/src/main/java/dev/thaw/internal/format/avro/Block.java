package dev.thaw.internal.format.avro;

import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** A decompressed block of rows. Every length and count is checked against the block's size. */
final class Block {
  // Every item takes at least one byte, except those of Avro's null type.
  private static final int MAX_EMPTY_ITEMS = 1 << 22;

  private final byte[] bytes;
  private final int rowCount;
  private BinaryDecoder decoder;
  private long itemsAllowed;

  /** A saved read position. */
  record Mark(int remaining, long itemsAllowed) {}

  Block(byte[] bytes, int rowCount) {
    this.bytes = bytes;
    this.rowCount = rowCount;
    this.decoder = DecoderFactory.get().binaryDecoder(bytes, null);
    this.itemsAllowed = (long) bytes.length + MAX_EMPTY_ITEMS;
  }

  int rowCount() {
    return rowCount;
  }

  /** All of the block, for reading only. */
  byte[] bytes() {
    return bytes;
  }

  BinaryDecoder decoder() {
    return decoder;
  }

  int remaining() throws IOException {
    return decoder.inputStream().available();
  }

  /** The length that precedes a string or byte string. */
  int readLength() throws IOException {
    return checkLength(decoder.readLong());
  }

  int checkLength(long length) throws IOException {
    if (length < 0 || length > remaining()) {
      throw new IOException("a value of " + length + " bytes that overruns its block");
    }
    return (int) length;
  }

  /** The number of items in the next run of an array or map; zero at its end. */
  int readItemCount() throws IOException {
    long count = decoder.readLong();
    if (count < 0) {
      count = -count;
      readLength();
    }
    if (count < 0 || count > itemsAllowed) {
      throw new IOException("a list of " + count + " items that overruns its block");
    }
    itemsAllowed -= count;
    return (int) count;
  }

  int readBranch(int branchCount) throws IOException {
    int branch = decoder.readIndex();
    if (branch < 0 || branch >= branchCount) {
      throw new IOException("a union without branch " + branch);
    }
    return branch;
  }

  Mark mark() throws IOException {
    return new Mark(remaining(), itemsAllowed);
  }

  void rewind(Mark mark) {
    decoder =
        DecoderFactory.get()
            .binaryDecoder(bytes, bytes.length - mark.remaining(), mark.remaining(), decoder);
    itemsAllowed = mark.itemsAllowed();
  }
}
