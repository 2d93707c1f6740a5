package dev.thaw.internal.format.parquet.encoding;

import java.util.Arrays;
import org.apache.parquet.format.BloomFilterAlgorithm;
import org.apache.parquet.format.BloomFilterCompression;
import org.apache.parquet.format.BloomFilterHash;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.SplitBlockAlgorithm;
import org.apache.parquet.format.Uncompressed;
import org.apache.parquet.format.XxHash;

/**
 * Parquet's split-block bloom filter. A hash's upper half picks a block of eight 32-bit words, and
 * its lower half picks one bit in each word.
 */
public final class BloomFilter {
  public static final int BLOCK_BYTES = 32;

  /** A filter is held whole, so a larger one is neither written nor read. */
  public static final int MAX_BYTES = 32 << 20;

  private static final int WORDS = 8;

  private final byte[] data;
  private final int start;
  private final int size;

  /** An empty filter. Its size is a whole number of blocks. */
  public BloomFilter(int size) {
    this(new ByteSource(new byte[size]));
  }

  /** A view of a stored filter's bits. */
  public BloomFilter(ByteSource bits) {
    data = bits.data();
    start = bits.position();
    size = bits.remaining();
  }

  /** The bytes that each distinct value needs for this rate of false positives. */
  public static double bytesPerValue(double falsePositives) {
    double ifBlocksFillEvenly = -1 / Math.log1p(-Math.pow(falsePositives, 1.0 / WORDS));
    // They do not. This margin fits the exact sizes for rates from 10% to 0.001%.
    return ifBlocksFillEvenly * (1.025 + 0.015 * Math.pow(Math.log10(falsePositives), 2));
  }

  /** In bytes, without the header. */
  public int size() {
    return size;
  }

  public void addAll(long[] hashes) {
    for (long hash : hashes) {
      int at = blockOf(hash);
      int key = (int) hash;
      set(at, firstPair(key));
      set(at + 8, secondPair(key));
      set(at + 16, thirdPair(key));
      set(at + 24, fourthPair(key));
    }
  }

  public boolean mightContain(long hash) {
    int at = blockOf(hash);
    int key = (int) hash;
    return has(at, firstPair(key))
        && has(at + 8, secondPair(key))
        && has(at + 16, thirdPair(key))
        && has(at + 24, fourthPair(key));
  }

  /** The share of bits that are set. */
  public double fill() {
    long set = 0;
    for (int at = start; at < start + size; at += Long.BYTES) {
      set += Long.bitCount(LittleEndian.getLong(data, at));
    }
    return set / ((double) size * Byte.SIZE);
  }

  /** The filter that the same hashes give at a size that divides this one's. */
  public BloomFilter shrunkTo(int smallerSize) {
    if (smallerSize == size) {
      return this;
    }
    BloomFilter smaller = new BloomFilter(smallerSize);
    int blocksPerBlock = size / smallerSize;
    for (int block = 0; block < size / BLOCK_BYTES; block++) {
      int from = start + block * BLOCK_BYTES;
      int to = block / blocksPerBlock * BLOCK_BYTES;
      for (int i = 0; i < BLOCK_BYTES; i += Long.BYTES) {
        smaller.set(to + i, LittleEndian.getLong(data, from + i));
      }
    }
    return smaller;
  }

  /** The header and the bits, as a file holds them. */
  public byte[] toBytes() {
    byte[] header =
        Thrift.toBytes(
            new BloomFilterHeader(
                size,
                BloomFilterAlgorithm.BLOCK(new SplitBlockAlgorithm()),
                BloomFilterHash.XXHASH(new XxHash()),
                BloomFilterCompression.UNCOMPRESSED(new Uncompressed())));
    byte[] bytes = Arrays.copyOf(header, header.length + size);
    System.arraycopy(data, start, bytes, header.length, size);
    return bytes;
  }

  private int blockOf(long hash) {
    return start + (int) (((hash >>> 32) * (size / BLOCK_BYTES)) >>> 32) * BLOCK_BYTES;
  }

  private void set(int at, long bits) {
    LittleEndian.putLong(data, at, LittleEndian.getLong(data, at) | bits);
  }

  private boolean has(int at, long bits) {
    return (LittleEndian.getLong(data, at) & bits) == bits;
  }

  // Words are handled two at a time. The factors are the format's eight salts, in order.

  private static long firstPair(int key) {
    return bits(key * 0x47b6137b, key * 0x44974d91);
  }

  private static long secondPair(int key) {
    return bits(key * 0x8824ad5b, key * 0xa2b7289d);
  }

  private static long thirdPair(int key) {
    return bits(key * 0x705495c7, key * 0x2df1424b);
  }

  private static long fourthPair(int key) {
    return bits(key * 0x9efc4947, key * 0x5c6bfb31);
  }

  private static long bits(int low, int high) {
    return (1L << (low >>> 27)) | (1L << Integer.SIZE << (high >>> 27));
  }
}
