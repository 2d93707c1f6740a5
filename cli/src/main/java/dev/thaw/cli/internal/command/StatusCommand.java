package dev.thaw.cli.internal.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.output.DescriptionText;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "Show a table's last commit, time travel, pending maintenance and consumers.",
    footer = {"  thaw status shop.orders", "  thaw status shop.orders --format json"})
final class StatusCommand extends DescriptionCommand {
  @Override
  void printText(ObjectNode description) {
    new DescriptionText(out()).printStatus(description);
  }
}
