package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The four reading commands on tables that Flink, Spark and Impala wrote. */
class OtherEnginesTablesTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Cli cli = new Cli(Servers.otherEnginesTables());

  @Test
  void scanGivesIcebergsRowsAndTailReplaysToThem() throws IOException {
    List<Path> expectations;
    try (Stream<Path> files = Files.list(Servers.otherEnginesTables())) {
      expectations = files.filter(file -> file.toString().endsWith(".expected.json")).toList();
    }
    assertThat(expectations).isNotEmpty();
    for (Path expectation : expectations) {
      JsonNode expected = JSON.readTree(expectation.toFile());
      String folder = expectation.toString().replace(".expected.json", "");
      String file = folder + "/" + expected.get("metadata").asText();
      List<String> columns = new ArrayList<>();
      expected.get("current").get(0).fieldNames().forEachRemaining(columns::add);
      List<ObjectNode> rows = rows("scan", file);
      assertThat(rows.stream().<JsonNode>map(row -> row.deepCopy().retain(columns)))
          .as(file)
          .containsExactlyInAnyOrderElementsOf(expected.get("current"));

      List<ObjectNode> log = rows("log", file);
      String oldest = log.get(log.size() - 1).get("snapshot_id").asText();
      List<ObjectNode> undone = new ArrayList<>(rows("tail", file));
      undone.addAll(rows("diff", file, "main", oldest));
      undone.addAll(rows("tail", file, "--from", oldest));
      assertThat(replay(undone)).as(file).containsExactlyInAnyOrderElementsOf(rows);
    }
  }

  private static List<ObjectNode> replay(List<ObjectNode> changes) {
    List<ObjectNode> rows = new ArrayList<>();
    for (ObjectNode change : changes) {
      if (change.remove("_op").asText().startsWith("+")) {
        rows.add(change);
      } else {
        assertThat(rows.remove(change)).as("%s was there to retract", change).isTrue();
      }
    }
    return rows;
  }

  private List<ObjectNode> rows(String... args) throws IOException {
    List<ObjectNode> rows = new ArrayList<>();
    for (String line :
        cli.run(
                Stream.concat(Stream.of(args), Stream.of("--moved", "--format", "json"))
                    .toArray(String[]::new))
            .lines()) {
      rows.add((ObjectNode) JSON.readTree(line));
    }
    return rows;
  }
}
