package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.table.Table;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

abstract class LoadTestBase {
  @TempDir Path folder;

  Cli cli() {
    return new Cli(folder.resolve("lake"));
  }

  String file(String name, String text) throws IOException {
    Path path = folder.resolve(name);
    Files.createDirectories(path.getParent());
    return Files.writeString(path, text).toString();
  }

  /** Loads the table t, and returns what the command has said. */
  String load(String... arguments) {
    Cli.Run run = start(arguments);
    assertThat(run.lines()).isEmpty();
    return run.err();
  }

  /** The message of a load of t that must fail, and leave no file behind. */
  String refusal(String... arguments) {
    List<Path> before = stored();
    String message = start(arguments).failure();
    assertThat(stored()).containsExactlyInAnyOrderElementsOf(before);
    return message;
  }

  private List<Path> stored() {
    return Files.exists(cli().warehouse()) ? Warehouse.files(cli().warehouse()) : List.of();
  }

  private Cli.Run start(String... arguments) {
    return cli()
        .run(Stream.concat(Stream.of("load", "t"), Stream.of(arguments)).toArray(String[]::new));
  }

  Table table() {
    try (Catalog catalog = Catalog.open(cli().warehouse())) {
      return catalog.loadTable(TableName.parse("t"));
    }
  }

  /** The rows of t, as lines of CSV without the header. */
  List<String> rows() {
    return cli().run("scan", "t", "--format", "csv").lines().stream().skip(1).toList();
  }

  List<String> types() {
    return table().schema().columns().stream().map(column -> column.type().toString()).toList();
  }
}
