package dev.thaw.cli.internal.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.output.DescriptionText;
import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.describe.TableDescription;
import dev.thaw.table.Table;
import picocli.CommandLine.Command;

@Command(
    name = "describe",
    description = "Show a table's columns, partitioning and health, and each consumer's lag.",
    footer = {"  thaw describe shop.orders", "  thaw describe shop.orders --format json"})
final class DescribeCommand extends TableCommand {

  @Override
  void run(Table table) {
    if (format == Format.DEBEZIUM_JSON) {
      throw Format.notForRows();
    }
    ObjectNode description = TableDescription.of(TableAccess.handle(table));
    if (format == Format.JSON) {
      out().line(JsonValues.toText(description));
    } else {
      new DescriptionText(out()).print(description);
    }
  }
}
