package dev.thaw.internal.write.merge;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.read.diff.RowText;
import dev.thaw.schema.Schema;

/** Errors for changes that cannot be merged. */
final class Refusal {
  private Refusal() {}

  /** The reason completes "A change of key (id=1) cannot be merged, since …". */
  static InvalidInputException of(Schema schema, Batch changes, int row, String reason) {
    return new InvalidInputException(
        "A change of key %s cannot be merged, since %s"
            .formatted(RowText.of(schema, schema.struct(), changes, row), reason));
  }
}
