package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Vector;

/** Turns stored values into those of the requested type. All of them keep the values' order. */
interface ValueConversion {
  /**
   * For values that are stored as they are wanted, so that a reader can decode straight into its
   * target.
   */
  ValueConversion NONE =
      (stored, target) -> {
        for (int i = 0; i < stored.size(); i++) {
          target.appendFrom(stored, i);
        }
      };

  /**
   * Appends every value, none of which is null. Throws {@link ArithmeticException} if one does not
   * fit.
   */
  void apply(Vector stored, Vector target);
}
