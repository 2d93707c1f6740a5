package dev.thaw.cli.internal.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.describe.TableDescription;
import dev.thaw.table.Table;

/** A command that prints a table's description: all of it as JSON, or a part as text. */
abstract class DescriptionCommand extends TableCommand {

  @Override
  final void run(Table table) {
    if (format == Format.DEBEZIUM_JSON) {
      throw Format.notForRows();
    } else if (format == Format.CSV) {
      throw new InvalidInputException("This command prints no rows. Use --format table or json.");
    }
    ObjectNode description = TableDescription.of(TableAccess.handle(table));
    if (format == Format.JSON) {
      out().line(JsonValues.toText(description));
    } else {
      printText(description);
    }
  }

  abstract void printText(ObjectNode description);
}
