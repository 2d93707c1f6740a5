package dev.thaw.internal.format.avro;

import dev.thaw.internal.data.value.Bytes;
import java.io.IOException;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One of Iceberg's maps from column ids to counts or bounds, which Avro stores as an array of
 * pairs. They are most of a manifest, and a plan looks at few of their values, so it keeps them in
 * arrays and makes an object only for a value that is asked for.
 */
public abstract class IdMap<V> extends AbstractMap<Integer, V> {
  private final int[] ids;
  private final Class<V> valueType;

  private IdMap(int[] ids, Class<V> valueType) {
    this.ids = ids;
    this.valueType = valueType;
  }

  abstract V valueAt(int index);

  /** Fails unless the values have this type. */
  @SuppressWarnings("unchecked")
  public <T> Map<Integer, T> of(Class<T> type) {
    if (type != valueType) {
      throw new IllegalArgumentException("a map has values of the wrong type");
    }
    return (Map<Integer, T>) this;
  }

  @Override
  public @Nullable V get(@Nullable Object key) {
    if (key instanceof Integer id) {
      for (int i = ids.length - 1; i >= 0; i--) {
        if (ids[i] == id) {
          return valueAt(i);
        }
      }
    }
    return null;
  }

  @Override
  public boolean containsKey(@Nullable Object key) {
    return get(key) != null;
  }

  @Override
  public int size() {
    return ids.length;
  }

  @Override
  public Set<Entry<Integer, V>> entrySet() {
    Map<Integer, V> all = new LinkedHashMap<>();
    for (int i = 0; i < ids.length; i++) {
      all.put(ids[i], valueAt(i));
    }
    return Collections.unmodifiableMap(all).entrySet();
  }

  private static final class Counts extends IdMap<Long> {
    private final long[] values;

    Counts(int[] ids, long[] values) {
      super(ids, Long.class);
      this.values = values;
    }

    @Override
    Long valueAt(int index) {
      return values[index];
    }
  }

  private static final class Bounds extends IdMap<Bytes> {
    private final int[] ends;
    private final byte[] bytes;

    Bounds(int[] ids, int[] ends, byte[] bytes) {
      super(ids, Bytes.class);
      this.ends = ends;
      this.bytes = bytes;
    }

    @Override
    Bytes valueAt(int index) {
      return Bytes.wrap(Arrays.copyOfRange(bytes, index == 0 ? 0 : ends[index - 1], ends[index]));
    }
  }

  /** Reads the maps of one block, straight from its bytes. */
  static final class Decoder {
    private final Block in;
    private final byte[] block;
    private int position;
    private int[] ids = new int[16];
    private long[] counts = new long[ids.length];
    private int[] ends = new int[ids.length];
    private byte[] bytes = new byte[256];
    private int[] lastIds = {};

    Decoder(Block in) {
      this.in = in;
      this.block = in.bytes();
    }

    IdMap<Long> readCounts() throws IOException {
      int start = begin();
      int size = 0;
      for (int end = nextRun(size); size < end; end = nextRun(size)) {
        for (; size < end; size++) {
          ids[size] = Math.toIntExact(readLong());
          counts[size] = readLong();
        }
      }
      in.decoder().skipFixed(position - start);
      return new Counts(takeIds(size), Arrays.copyOf(counts, size));
    }

    IdMap<Bytes> readBounds() throws IOException {
      int start = begin();
      int size = 0;
      int used = 0;
      for (int end = nextRun(size); size < end; end = nextRun(size)) {
        for (; size < end; size++) {
          ids[size] = Math.toIntExact(readLong());
          int length = checkLength(readLong());
          if (length > bytes.length - used) {
            bytes = Arrays.copyOf(bytes, Math.max(used + length, 2 * bytes.length));
          }
          System.arraycopy(block, position, bytes, used, length);
          position += length;
          used += length;
          ends[size] = used;
        }
      }
      in.decoder().skipFixed(position - start);
      return new Bounds(takeIds(size), Arrays.copyOf(ends, size), Arrays.copyOf(bytes, used));
    }

    private int begin() throws IOException {
      position = block.length - in.remaining();
      return position;
    }

    private long readLong() throws IOException {
      long zigzag = 0;
      for (int shift = 0; shift < Long.SIZE && position < block.length; shift += 7) {
        byte next = block[position++];
        zigzag |= (next & 0x7FL) << shift;
        if (next >= 0) {
          return (zigzag >>> 1) ^ -(zigzag & 1);
        }
      }
      throw new IOException("a number without an end");
    }

    private int checkLength(long length) throws IOException {
      if (length < 0 || length > block.length - position) {
        throw new IOException("a length of " + length + " that overruns its block");
      }
      return (int) length;
    }

    /** Makes room for the array's next run of items, and returns the size after it. */
    private int nextRun(int size) throws IOException {
      long count = readLong();
      if (count < 0) {
        // Such a run also gives its bytes.
        checkLength(readLong());
      }
      int end = size + checkLength(count < 0 ? -count : count);
      if (end > ids.length) {
        ids = Arrays.copyOf(ids, Math.max(end, 2 * ids.length));
        counts = Arrays.copyOf(counts, ids.length);
        ends = Arrays.copyOf(ends, ids.length);
      }
      return end;
    }

    /** Most maps have the ids of the one before. */
    private int[] takeIds(int size) {
      if (!Arrays.equals(ids, 0, size, lastIds, 0, lastIds.length)) {
        lastIds = Arrays.copyOf(ids, size);
      }
      return lastIds;
    }
  }
}
