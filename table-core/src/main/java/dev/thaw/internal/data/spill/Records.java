package dev.thaw.internal.data.spill;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.encoding.RowCodec;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.schema.StructType;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** An iterator over key-value records. The current record is valid until the next call. */
public abstract class Records {
  /** A stored record starts with two ints: the length of its key, and its total length. */
  static final int HEADER_BYTES = 2 * Integer.BYTES;

  protected byte[] array = {};
  protected int keyStart;
  protected int keyLength;
  protected int length;

  /** Moves to the next record. Returns false at the end. */
  public abstract boolean next();

  public final byte[] array() {
    return array;
  }

  public final int keyStart() {
    return keyStart;
  }

  public final int keyLength() {
    return keyLength;
  }

  public final int valueStart() {
    return keyStart + keyLength;
  }

  /** The length of the key and the value together. */
  public final int length() {
    return length;
  }

  /** Whether the current key equals {@code previous}, which is then set to the current key. */
  public final boolean repeatsKey(ByteBuilder previous) {
    boolean repeats = previous.contentEquals(array, keyStart, keyLength);
    previous.set(array, keyStart, keyLength);
    return repeats;
  }

  /** Reads on to the first key that equals the one before it. Returns null if there is none. */
  public final @Nullable ByteBuilder firstRepeatedKey() {
    ByteBuilder previous = new ByteBuilder();
    while (next()) {
      if (repeatsKey(previous)) {
        return previous;
      }
    }
    return null;
  }

  /**
   * Decodes the values, which are rows of {@link RowCodec}, into one reused batch. Each key starts
   * with the number of a group as an int, and no batch mixes groups.
   */
  public final void forEachBatch(StructType columns, ObjIntConsumer<Batch> action) {
    ByteReader decoder = new ByteReader();
    Batch batch = Batch.empty(columns);
    for (boolean more = next(); more; ) {
      int group = ByteReader.intAt(array, keyStart);
      RowCodec.decode(decoder.over(array, valueStart()), batch);
      more = next();
      if (!more || ByteReader.intAt(array, keyStart) != group || batch.isFull()) {
        action.accept(batch, group);
        batch.clear();
      }
    }
  }

  /** Makes the other iterator's current record the current one, without a copy. */
  final void pointAt(Records other) {
    array = other.array;
    keyStart = other.keyStart;
    keyLength = other.keyLength;
    length = other.length;
  }

  /** Appends the current record with its header. */
  final void storeIn(ByteBuilder target) {
    target.putInt(keyLength);
    target.putInt(length);
    target.put(array, keyStart, length);
  }

  /** Makes a stored record the current one, and returns the offset at which it ends. */
  final int pointAtStored(byte[] bytes, int start) {
    array = bytes;
    keyLength = ByteReader.intAt(bytes, start);
    length = ByteReader.intAt(bytes, start + Integer.BYTES);
    keyStart = start + HEADER_BYTES;
    return keyStart + length;
  }

  final int compareKeys(Records other) {
    return Arrays.compareUnsigned(
        array, keyStart, valueStart(), other.array, other.keyStart, other.valueStart());
  }
}
