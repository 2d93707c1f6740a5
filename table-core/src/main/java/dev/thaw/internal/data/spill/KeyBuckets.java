package dev.thaw.internal.data.spill;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.encoding.KeyBatch;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Divides the keys of numbered inputs into buckets by hash, on local disk. Equal keys share a
 * bucket. A bucket that is still too large can be divided again at the next level.
 */
public final class KeyBuckets implements AutoCloseable {
  private static final int BITS = 6;
  public static final int COUNT = 1 << BITS;

  /** Each level takes other bits of the hash. */
  public static final int LEVELS = Integer.SIZE / BITS;

  private static final int MIN_BLOCK_BYTES = 1 << 10;
  private static final int MAX_BLOCK_BYTES = 1 << 15;

  /** Receives some keys of one input. Returns false to stop. */
  public interface Visitor {
    boolean visit(int input, KeyBatch keys);
  }

  private record Bucket(IntArrayList blocks, ByteBuilder pending) {}

  private final Workspace workspace;
  private final int shift;
  private final long blockBytes;
  private final List<Bucket> buckets =
      Stream.generate(() -> new Bucket(new IntArrayList(), new ByteBuilder()))
          .limit(COUNT)
          .toList();
  private @Nullable SpillFile file;

  /** Its buffers take about a thirty-second of the budget. */
  public KeyBuckets(Workspace workspace, int level) {
    this.workspace = workspace;
    this.shift = BITS * level;
    this.blockBytes =
        Math.max(MIN_BLOCK_BYTES, Math.min(MAX_BLOCK_BYTES, workspace.memoryBytes() / 32 / COUNT));
  }

  public void add(int input, KeyBatch keys) {
    for (int i = 0; i < keys.size(); i++) {
      Bucket bucket = buckets.get((keys.hash(i) >>> shift) & (COUNT - 1));
      bucket.pending.putCount(input);
      keys.store(i, bucket.pending);
      if (bucket.pending.length() >= blockBytes) {
        if (file == null) {
          file = new SpillFile(workspace.spillFolder());
        }
        bucket.blocks.add(file.append(bucket.pending));
      }
    }
  }

  /** Visits a bucket's keys in the order in which they came. Returns whether it saw all of them. */
  public boolean visit(int number, Visitor visitor) {
    Bucket bucket = buckets.get(number);
    ByteBuilder block = new ByteBuilder();
    KeyBatch keys = new KeyBatch();
    for (int i = 0; i < bucket.blocks.size(); i++) {
      requireNonNull(file).read(bucket.blocks.getInt(i), block);
      if (!visit(block, keys, visitor)) {
        return false;
      }
    }
    return visit(bucket.pending, keys, visitor);
  }

  private static boolean visit(ByteBuilder block, KeyBatch keys, Visitor visitor) {
    ByteReader reader = new ByteReader().over(block.array(), 0);
    keys.clear();
    int input = 0;
    while (reader.position() < block.length()) {
      int next = reader.getCount();
      if (keys.size() > 0 && next != input) {
        if (!visitor.visit(input, keys)) {
          return false;
        }
        keys.clear();
      }
      input = next;
      keys.addStored(reader);
    }
    return keys.size() == 0 || visitor.visit(input, keys);
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }
}
