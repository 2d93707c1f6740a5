package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Vector;

/** Converts stored values to the requested type. Every conversion preserves order. */
interface ValueConversion {
  /** For values that need no conversion, so that a reader can decode directly into its target. */
  ValueConversion NONE =
      (stored, target) -> {
        for (int i = 0; i < stored.size(); i++) {
          target.appendFrom(stored, i);
        }
      };

  /** Appends all values, none null. Throws {@link ArithmeticException} if one does not fit. */
  void apply(Vector stored, Vector target);
}
