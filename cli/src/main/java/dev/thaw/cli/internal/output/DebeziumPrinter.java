package dev.thaw.cli.internal.output;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.row.ChangeKind;
import org.jspecify.annotations.Nullable;

/** Prints a Debezium event per line, without a schema. A {@code -U} and its {@code +U} are one. */
final class DebeziumPrinter implements Printer {
  private final Output out;
  private @Nullable ObjectNode before;

  DebeziumPrinter(Output out) {
    this.out = out;
  }

  @Override
  public void print(ChangeKind kind, ObjectNode row) {
    switch (kind) {
      case INSERT -> event(null, row, "c");
      case UPDATE_BEFORE -> before = row;
      case UPDATE_AFTER -> event(requireNonNull(before), row, "u");
      case DELETE -> event(row, null, "d");
    }
  }

  private void event(@Nullable ObjectNode oldRow, @Nullable ObjectNode newRow, String op) {
    ObjectNode event = JsonValues.object();
    event.set("before", oldRow);
    event.set("after", newRow);
    out.line(JsonValues.toText(event.put("op", op)));
    before = null;
  }

  @Override
  public void flush() {
    out.flush();
  }
}
