package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyBatch;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyColumns;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.snapshot.files.TableFiles;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys of one pass of an {@link EqualityJoin}: those whose hash has {@code bits} under
 * {@code mask} and, if {@code slices} is given, that fall in those slices.
 */
record JoinPass(
    TableFiles files, EqualityGroup group, @Nullable SliceRange slices, int mask, int bits) {
  // Keys whose hashes agree in this many bits would never be separated by further halving.
  private static final int MAX_MASK = (1 << 24) - 1;

  boolean canBeHalved() {
    return mask < MAX_MASK;
  }

  List<JoinPass> halves() {
    return List.of(
        new JoinPass(files, group, slices, 2 * mask + 1, bits),
        new JoinPass(files, group, slices, 2 * mask + 1, bits + mask + 1));
  }

  /** Picks, from some rows of a batch, those whose keys are worth encoding. */
  interface RowPicker {
    RowPicker ALL = (keys, rows) -> rows;

    int[] pick(KeyColumns keys, int[] rows);
  }

  /** The rows whose hash belongs to this pass. Slices are tested later, on the encoded key. */
  int[] ownRows(KeyColumns keys) {
    return keys.rowsWithHashBits(mask, bits);
  }

  /** Visits the picked keys until the visitor returns false. Returns whether it saw all of them. */
  boolean visit(Probe probe, RowPicker picker, Predicate<KeyBatch> visitor) {
    SliceRange tested =
        slices == null || slices.coversFile(probe.data().file().location()) ? null : slices;
    KeyBatch keys = new KeyBatch();
    return probe.readKeys(
        files,
        group,
        (batch, positions) -> {
          KeyColumns columns = group.codec().columnsOf(batch);
          int[] picked = picker.pick(columns, ownRows(columns));
          fill(keys, group.codec().over(batch), picked, positions, tested);
          return visitor.test(keys);
        });
  }

  private void fill(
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
