package dev.thaw.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.thaw.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A real PyIceberg, which refuses equality deletes. Without one, the test is skipped. */
public final class PyIceberg {
  private static final String SCAN =
      """
      import sys
      from pyiceberg.table import StaticTable
      table = StaticTable.from_metadata(sys.argv[1])
      for id in sys.argv[2:]:
          for row in table.scan(snapshot_id=int(id)).to_arrow().to_pylist():
              print(f"{id} [{', '.join('null' if v is None else str(v) for v in row.values())}]")
      """;

  private PyIceberg() {}

  /** For each snapshot, its rows of numbers and strings as {@code Row} prints them. */
  public static List<List<String>> rows(Table table, List<Long> snapshotIds)
      throws IOException, InterruptedException {
    Path python =
        Path.of(System.getenv().getOrDefault("PYICEBERG_PYTHON", "/opt/pyiceberg/bin/python"));
    // As Servers.installed, which needs a module that not all callers have.
    assumeTrue(
        Files.isExecutable(python) || "true".equals(System.getenv("CI")),
        "PyIceberg was not found. Set PYICEBERG_PYTHON to a Python that has pyiceberg and"
            + " pyarrow.");
    List<String> command = new ArrayList<>(List.of(python.toString(), "-W", "ignore", "-c", SCAN));
    command.add(Edits.metadataFile(table).toString());
    snapshotIds.forEach(id -> command.add(id.toString()));
    List<String> lines = run(command);
    return snapshotIds.stream()
        .map(id -> id + " ")
        .map(
            prefix ->
                lines.stream()
                    .filter(line -> line.startsWith(prefix))
                    .map(line -> line.substring(prefix.length()))
                    .toList())
        .toList();
  }

  private static List<String> run(List<String> command) throws IOException, InterruptedException {
    Path output = Files.createTempFile("pyiceberg", ".txt");
    ProcessBuilder scan =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    scan.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    Process process = scan.start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).as("PyIceberg: %s", Files.readString(output)).isZero();
      return Files.readAllLines(output);
    } finally {
      process.destroyForcibly();
      Files.delete(output);
    }
  }
}
