package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HelpTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "demo",
        "sql",
        "load",
        "tables",
        "describe",
        "status",
        "log",
        "scan",
        "diff",
        "tail"
      })
  void eachCommandHasExamplesOfItsOwnOptionsAndNoColourInAPipe(String command) {
    String help = String.join("\n", new Cli(folder).run(command, "--help").lines());
    assertThat(help).contains("Examples:\n  thaw " + command).doesNotContain("\u001b");
    int examples = help.indexOf("Examples:");
    Pattern.compile("--\\w+")
        .matcher(help.substring(examples))
        .results()
        .forEach(option -> assertThat(help.substring(0, examples)).contains(option.group()));
  }

  @Test
  void suggestsCommandsOptionsAndTables() {
    Cli cli = new Cli(folder);
    cli.create("orders", Warehouse.KEYED);
    assertThat(cli.run("descibe", "orders").failure()).contains("Did you mean describe?");
    assertThat(cli.run("scan", "orders", "--fromat=json").failure())
        .contains("Did you mean --format?");
    assertThat(cli.run("scan", "orders", "--col", "id").failure())
        .contains("Did you mean --columns?");
    assertThat(cli.run("log", "ordrs").failure()).contains("Did you mean default.orders?");
    assertThat(cli.run("log", "defualt.orders").failure()).contains("Did you mean default.orders?");
    assertThat(cli.run("log", "invoices").failure()).doesNotContain("Did you mean");
  }
}
