package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** Names a row in a message. */
public final class RowText {
  private static final int MAX_LENGTH = 200;

  private RowText() {}

  /** Shows the row's key if the columns include it, and otherwise all its values. */
  public static String of(Schema schema, StructType columns, Batch batch, int row) {
    List<Leaf> shown =
        schema.keyIds().stream()
            .map(id -> Leaf.find(columns, id))
            .filter(Objects::nonNull)
            .toList();
    if (shown.isEmpty() || shown.size() < schema.keyIds().size()) {
      shown =
          columns.fields().stream()
              .filter(field -> !MetadataColumns.ALL.contains(field))
              .map(field -> Leaf.of(columns, field.id()))
              .toList();
    }
    return of(shown, batch, row);
  }

  /** The values of these columns. */
  public static String of(List<Leaf> shown, Batch batch, int row) {
    String text =
        shown.stream()
            .map(
                leaf -> {
                  Object value = JavaValues.get(leaf.type(), leaf.in(batch), row);
                  return leaf.field().name()
                      + "="
                      + (value instanceof ByteBuffer bytes ? Bytes.copyOf(bytes) : value);
                })
            .collect(Collectors.joining(", "));
    return "(" + (text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "…" : text) + ")";
  }
}
