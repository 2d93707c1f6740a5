package dev.thaw.internal.read.index;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/** The keys of one look-up, numbered in the order in which they were added. */
public final class KeyList {
  // Not the seed of KeyHash, whose high bits are nearly the same for all keys of one subtask.
  private static final int SEED = 0x1D3A;
  // Its start and hash here, and its candidates in a look-up.
  private static final int BYTES_PER_KEY = 24;

  private final KeyCodec codec;
  private final List<Leaf> leaves;
  private final List<Batch> batches = new ArrayList<>();
  private final List<List<ValueRange>> bounds = new ArrayList<>();
  private final ByteBuilder bytes = new ByteBuilder();
  private final IntArrayList starts = IntArrayList.of(0);
  private final IntArrayList hashes = new IntArrayList();

  private long batchBytes;
  private @Nullable BitSet slices;

  /** For keys in batches of these columns. */
  public KeyList(StructType columns, List<Integer> keyIds) {
    List<Integer> sorted = keyIds.stream().distinct().sorted().toList();
    this.codec = new KeyCodec(columns, sorted);
    this.leaves = sorted.stream().map(id -> Leaf.of(columns, id)).toList();
  }

  /** Adds the key of each row. The batch must not change until this list is cleared. */
  public void add(Batch batch) {
    add(batch, row -> true);
  }

  /** Adds the keys of some rows. */
  public void add(Batch batch, IntPredicate wanted) {
    batches.add(batch);
    slices = null;
    batchBytes += batch.usedBytes();
    KeyCodec.Encoder encoder = codec.over(batch);
    for (int row = 0; row < batch.size(); row++) {
      if (!wanted.test(row)) {
        continue;
      }
      int start = bytes.length();
      encoder.encode(row, bytes);
      starts.add(bytes.length());
      hashes.add(hashOf(bytes.array(), start, bytes.length()));
    }
  }

  public int size() {
    return hashes.size();
  }

  /** Whether it is time to look the keys up, rather than add more. */
  public boolean isFull(long memoryBytes) {
    return batchBytes + bytes.length() + (long) BYTES_PER_KEY * size() >= memoryBytes / 4;
  }

  public void clear() {
    batchBytes = 0;
    slices = null;
    batches.clear();
    bounds.clear();
    bytes.truncate(0);
    starts.size(1);
    hashes.clear();
  }

  static int hashOf(byte[] key, int start, int end) {
    return MurmurHash3.hash32x86(key, start, end - start, SEED);
  }

  int hash(int key) {
    return hashes.getInt(key);
  }

  boolean isKeyOf(int key, IndexedRow row) {
    return Arrays.equals(
        bytes.array(),
        starts.getInt(key),
        starts.getInt(key + 1),
        row.bytes,
        row.keyStart,
        row.rowStart);
  }

  /** False only if a file's name shows that it holds none of the keys. */
  boolean mayLieIn(String location) {
    SliceRange range = SliceRange.ofFile(location, codec.signature());
    if (range == null) {
      return true;
    } else if (slices == null) {
      slices = new BitSet();
      for (int key = 0; key < size(); key++) {
        slices.set(KeyHash.slice(bytes.array(), starts.getInt(key), starts.getInt(key + 1)));
      }
    }
    int next = slices.nextSetBit(range.first());
    return next >= 0 && next <= range.last();
  }

  /** False only if rows whose key fields lie in these ranges hold none of the keys. */
  boolean mightMatch(List<ValueRange> ranges) {
    while (bounds.size() < batches.size()) {
      Batch batch = batches.get(bounds.size());
      bounds.add(leaves.stream().map(leaf -> rangeOf(leaf.type(), leaf.in(batch))).toList());
    }
    return bounds.stream()
        .anyMatch(
            own ->
                IntStream.range(0, own.size()).allMatch(i -> own.get(i).overlaps(ranges.get(i))));
  }

  private static ValueRange rangeOf(Type type, Vector values) {
    // The bits of floats and of wide decimals are not ordered like their values.
    if (values.size() == 0
        || values.hasNulls()
        || type.isFloatingPoint()
        || (type.kind() == Type.Kind.DECIMAL && values instanceof BytesVector)) {
      return ValueRange.ANY;
    }
    int lowest = 0;
    int highest = 0;
    for (int row = 1; row < values.size(); row++) {
      if (compare(values, row, highest) > 0) {
        highest = row;
      } else if (compare(values, row, lowest) < 0) {
        lowest = row;
      }
    }
    return new ValueRange(
        Scalars.get(type, values, lowest), Scalars.get(type, values, highest), true, false, false);
  }

  private static int compare(Vector values, int left, int right) {
    if (values instanceof LongVector longs) {
      return Long.compare(longs.get(left), longs.get(right));
    } else if (values instanceof IntVector ints) {
      return Integer.compare(ints.get(left), ints.get(right));
    }
    BytesVector text = (BytesVector) values;
    return Arrays.compareUnsigned(
        text.data(),
        text.start(left),
        text.end(left),
        text.data(),
        text.start(right),
        text.end(right));
  }
}
