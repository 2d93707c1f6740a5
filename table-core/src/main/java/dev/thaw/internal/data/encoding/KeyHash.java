package dev.thaw.internal.data.encoding;

import dev.thaw.schema.Field;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.MurmurHash3;

/** Version 1 of the hash that assigns keys to the sink's writers and the source's lanes. */
public final class KeyHash {
  /** The hash space is cut into this many slices. A lane owns a range of them. */
  public static final int SLICES = 128;

  // Differs from Iceberg's seed, so that slices are independent of bucket partitions.
  private static final int SEED = 0x74686177;

  private KeyHash() {}

  /** The hash of a key from {@link KeyCodec}. */
  public static int of(ByteBuilder key) {
    return MurmurHash3.hash32x86(key.array(), 0, key.length(), SEED);
  }

  /** Which of {@code parts} equal ranges of the hash space holds a hash. */
  public static int part(int hash, int parts) {
    return (int) ((Integer.toUnsignedLong(hash) * parts) >>> 32);
  }

  /** Which of a sink's writers gets a slice. */
  public static int shardOf(int slice, int shards) {
    return slice * Math.min(shards, SLICES) / SLICES;
  }

  /** Rounded up, as Flink does when it assigns key groups, so that lanes match the writers. */
  public static int firstSliceOf(int shard, int shards) {
    return (shard * SLICES + shards - 1) / shards;
  }

  public static int slice(byte[] key, int start, int end) {
    return part(MurmurHash3.hash32x86(key, start, end - start, SEED), SLICES);
  }

  public static int slice(ByteBuilder key) {
    return part(of(key), SLICES);
  }

  /**
   * Identifies the hashed fields. Date and unknown fields are marked, because promoting them is the
   * only type change that changes the hash.
   */
  public static String signature(List<Field> keyFields) {
    return keyFields.stream()
        .map(
            field ->
                field.id()
                    + switch (field.type().kind()) {
                      case DATE -> "d";
                      case UNKNOWN -> "u";
                      default -> "";
                    })
        .collect(Collectors.joining("."));
  }
}
