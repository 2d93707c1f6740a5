package dev.thaw.internal.read.deletes;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyBatch;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyColumns;
import dev.thaw.internal.data.encoding.KeyFilter;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.KeyBuckets;
import dev.thaw.internal.snapshot.files.TableFiles;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a join's keys from its files. The first complete visit fills a filter, so that later ones
 * need not encode most of the keys that cannot match.
 */
final class FileKeys implements KeySource {
  private final TableFiles files;
  private final EqualityGroup group;
  private final @Nullable SliceRange slices;
  private final Map<Side, List<KeyJoin.Input>> inputs;
  private final KeyFilter known;
  private boolean isFirstVisit = true;

  /** If {@code slices} is given, other keys are left out. */
  FileKeys(
      TableFiles files,
      EqualityGroup group,
      @Nullable SliceRange slices,
      Map<Side, List<KeyJoin.Input>> inputs,
      KeyFilter known) {
    this.files = files;
    this.group = group;
    this.slices = slices;
    this.inputs = inputs;
    this.known = known;
  }

  @Override
  public boolean visit(Side side, KeyBuckets.Visitor visitor) {
    List<KeyJoin.Input> all = requireNonNull(inputs.get(side));
    for (int i = 0; i < all.size(); i++) {
      int number = i;
      if (!read(all.get(i), keys -> visitor.visit(number, keys))) {
        return false;
      }
    }
    isFirstVisit = false;
    return true;
  }

  private boolean read(KeyJoin.Input input, Predicate<KeyBatch> visitor) {
    Probe probe = input.probe();
    SliceRange tested =
        slices == null || slices.coversFile(probe.data().file().location()) ? null : slices;
    KeyBatch keys = new KeyBatch();
    try (ReplacedKeyMatcher matcher = new ReplacedKeyMatcher(files, group, input.replacedBy())) {
      return probe.readKeys(
          files,
          group,
          (batch, positions) -> {
            KeyColumns columns = group.codec().columnsOf(batch);
            int[] rows = matcher.unmatched(columns);
            if (isFirstVisit) {
              known.add(columns, rows);
            } else {
              rows = known.candidates(columns, rows);
            }
            fill(keys, group.codec().over(batch), rows, positions, tested);
            return visitor.test(keys);
          });
    }
  }

  private static void fill(
      KeyBatch keys,
      KeyCodec.Encoder encoder,
      int[] rows,
      int[] positions,
      @Nullable SliceRange tested) {
    ByteBuilder key = new ByteBuilder();
    keys.clear();
    for (int row : rows) {
      encoder.keyOf(row, key);
      if (tested == null || tested.contains(KeyHash.slice(key))) {
        keys.add(key, positions[row]);
      }
    }
  }
}
