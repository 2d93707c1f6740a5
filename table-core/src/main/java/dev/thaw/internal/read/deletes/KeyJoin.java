package dev.thaw.internal.read.deletes;

import static dev.thaw.internal.read.deletes.DeleteSequences.NOT_DELETED;
import static java.util.Objects.requireNonNull;

import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.internal.data.encoding.KeyBatch;
import dev.thaw.internal.data.encoding.KeyFilter;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.KeyBuckets;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.deletes.KeySource.Side;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the rows whose key has a delete with a higher sequence number in one of their scopes.
 *
 * <p>One map from key and scope to the highest such number serves all files. If it exceeds the
 * memory budget, the keys are spilled into buckets by hash and each bucket is joined in turn. So
 * the time grows with the sum of deletes and rows, and not with their product. Only if local disk
 * is full or missing are the files read again for each part of the keys.
 */
final class KeyJoin {
  private static final Logger LOG = LoggerFactory.getLogger(KeyJoin.class);
  private static final int MIN_KEYS_IN_MEMORY = 16;

  /**
   * The keys of one file.
   *
   * @param replacedBy for deletes, the files that a {@link ReplacedKeyMatcher} reads beside them
   */
  record Input(Probe probe, int[] scopes, long sequence, List<ManifestEntry> replacedBy) {
    Input(Probe probe, int[] scopes, long sequence) {
      this(probe, scopes, sequence, List.of());
    }
  }

  private interface KeyAction {
    void accept(int input, int scope, KeyBatch keys);
  }

  private final Workspace workspace;
  private final Map<Side, List<Input>> inputs;
  private final Side built;
  private final List<RoaringBitmap> deleted;

  /** The map is built on the side {@code built}, which with replacements must be the deletes. */
  KeyJoin(
      Workspace workspace,
      List<Input> deletes,
      List<Input> replacements,
      List<Input> rows,
      Side built) {
    this.workspace = workspace;
    this.inputs = Map.of(Side.DELETES, deletes, Side.REPLACEMENTS, replacements, Side.ROWS, rows);
    this.built = built;
    this.deleted = Stream.generate(RoaringBitmap::new).limit(rows.size()).toList();
  }

  /** Skips keys outside the slices, if any are given. */
  void run(TableFiles files, EqualityGroup group, @Nullable SliceRange slices) {
    long keys =
        inputsOf(built).stream()
            .mapToLong(input -> input.probe().data().rows().getLongCardinality())
            .sum();
    long memory = workspace.memoryBytes();
    KeyFilter small = new KeyFilter(keys, Math.min(memory / 16, KeyFilter.CACHED_BYTES));
    if (!tryJoin(
        new FileKeys(files, group, slices, inputs, small), memory - small.retainedBytes())) {
      // A cache miss in a large filter costs less than spilling the key.
      KeySource all = new FileKeys(files, group, slices, inputs, new KeyFilter(keys, memory / 4));
      try {
        joinBuckets(all, memory / 2, 0);
      } catch (SpilledKeys.NoRoom e) {
        // An interrupt closes files too.
        Cancellation.check();
        LOG.warn(
            "Equality deletes are applied in several passes, which is slower. {}", e.getMessage());
        joinHalves(all, memory / 2, 0, 0);
      }
    }
    for (int i = 0; i < deleted.size(); i++) {
      inputsOf(Side.ROWS).get(i).probe().data().rows().andNot(deleted.get(i));
    }
  }

  private void joinBuckets(KeySource whole, long mapBytes, int level) {
    // Keys whose hashes agree in all levels cannot be separated.
    long limit = level + 1 < KeyBuckets.LEVELS ? mapBytes : Long.MAX_VALUE;
    try (SpilledKeys spilled = new SpilledKeys(whole, workspace, level)) {
      for (int i = 0; i < KeyBuckets.COUNT; i++) {
        if (!tryJoin(spilled.bucket(i), limit)) {
          joinBuckets(spilled.bucket(i), mapBytes, level + 1);
        }
      }
    }
  }

  /** Joins the keys whose hashes have {@code bits} under {@code mask}, without local disk. */
  private void joinHalves(KeySource whole, long mapBytes, int mask, int bits) {
    int finerMask = 2 * mask + 1;
    long limit = finerMask < Integer.MAX_VALUE ? mapBytes : Long.MAX_VALUE;
    for (int half : List.of(bits, bits + mask + 1)) {
      if (!tryJoin(whole.withHashBits(finerMask, half), limit)) {
        joinHalves(whole, mapBytes, finerMask, half);
      }
    }
  }

  /** Returns false, and has no effect, if the map does not fit. */
  private boolean tryJoin(KeySource source, long mapBytes) {
    DeleteSequences sequences = new DeleteSequences();
    if (!build(source, sequences, mapBytes)) {
      return false;
    }
    if (built == Side.ROWS) {
      forEach(
          source,
          Side.DELETES,
          (input, scope, keys) ->
              sequences.markDeleted(scope, keys, sequenceOf(Side.DELETES, input)));
    }
    forEach(source, Side.REPLACEMENTS, (input, scope, keys) -> sequences.markReplaced(scope, keys));
    if (sequences.seal()) {
      forEach(
          source,
          Side.ROWS,
          (input, scope, keys) ->
              sequences.collectDeleted(
                  scope, keys, sequenceOf(Side.ROWS, input), deleted.get(input)));
    }
    return true;
  }

  private boolean build(KeySource source, DeleteSequences sequences, long mapBytes) {
    return source.visit(
        built,
        (number, keys) -> {
          Input input = inputsOf(built).get(number);
          for (int scope : input.scopes()) {
            sequences.add(scope, keys, built == Side.ROWS ? NOT_DELETED : input.sequence());
          }
          // One key may be in every scope, and no bucket can part it from itself.
          return sequences.neededBytes() <= mapBytes
              || sequences.size() <= Math.max(MIN_KEYS_IN_MEMORY, sequences.scopes());
        });
  }

  private void forEach(KeySource source, Side side, KeyAction action) {
    source.visit(
        side,
        (number, keys) -> {
          for (int scope : inputsOf(side).get(number).scopes()) {
            action.accept(number, scope, keys);
          }
          return true;
        });
  }

  private long sequenceOf(Side side, int input) {
    return inputsOf(side).get(input).sequence();
  }

  private List<Input> inputsOf(Side side) {
    return requireNonNull(inputs.get(side));
  }
}
