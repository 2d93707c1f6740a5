package dev.thaw.cli.internal.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.output.DescriptionText;
import picocli.CommandLine.Command;

@Command(
    name = "describe",
    description = "Show a table's columns, partitioning and health, and each consumer's lag.",
    footer = {"  thaw describe shop.orders", "  thaw describe shop.orders --format json"})
final class DescribeCommand extends DescriptionCommand {
  @Override
  void printText(ObjectNode description) {
    new DescriptionText(out()).print(description);
  }
}
