package dev.thaw.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.row.Row;
import dev.thaw.servers.flink.SqlClient;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Replays a changelog of integer columns, keyed by the first, that one subtask of Flink's own file
 * sink writes as Debezium JSON. A change that is lost, doubled or out of order fails the replay.
 */
final class ChangelogFiles {
  /**
   * Goes before a query, with {@code parallelism.default} at 1. The file sink takes the parallelism
   * of its first input, and refuses an option for it when given updates.
   */
  static final String INSERT = "INSERT INTO changelog SELECT * FROM no_rows UNION ALL ";

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path folder;
  private final Map<Object, Row> rows = new HashMap<>();
  private long lastFile = -1;
  private long changes;

  ChangelogFiles(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
  }

  /** Declares the table that {@link #INSERT} writes to. */
  void declareIn(SqlClient sql, String columns) throws IOException {
    sql.run(
        """
        CREATE TEMPORARY TABLE changelog (%s) WITH (
          'connector'='filesystem', 'path'=%s, 'format'='debezium-json',
          'sink.rolling-policy.rollover-interval'='300 ms',
          'sink.rolling-policy.check-interval'='300 ms')
        """
            .formatted(columns, SqlClient.literal(folder.toUri())));
    sql.run(
        """
        CREATE TEMPORARY TABLE no_rows (%s) WITH (
          'connector'='filesystem', 'path'=%s, 'format'='json', 'source.monitor-interval'='1 h')
        """
            .formatted(
                columns,
                SqlClient.literal(Files.createDirectory(folder.resolve("empty")).toUri())));
  }

  /** The rows by key, after the files that are committed by now. */
  Map<Object, Row> replay() throws IOException {
    // A listing may miss a file that is committed meanwhile, and yet show a later one.
    NavigableMap<Long, Path> first = committed();
    if (!first.isEmpty()) {
      for (var file : committed().subMap(lastFile, false, first.lastKey(), true).entrySet()) {
        for (String line : Files.readAllLines(file.getValue())) {
          apply(JSON.readTree(line), file.getValue());
        }
        lastFile = file.getKey();
      }
    }
    return rows;
  }

  long changes() {
    return changes;
  }

  private void apply(JsonNode change, Path file) {
    changes++;
    if (change.path("op").asText().equals("d")) {
      Row row = row(change.path("before"));
      assertThat(rows.remove(row.get(0))).as("what %s retracts in %s", change, file).isEqualTo(row);
    } else {
      Row row = row(change.path("after"));
      assertThat(rows.put(row.get(0), row)).as("the row before %s in %s", change, file).isNull();
    }
  }

  private static Row row(JsonNode columns) {
    return Row.of(columns.valueStream().map(JsonNode::intValue).toArray());
  }

  // The number that ends a name is part of the sink's state, so it grows through restarts.
  private NavigableMap<Long, Path> committed() throws IOException {
    NavigableMap<Long, Path> files = new TreeMap<>();
    try (DirectoryStream<Path> found = Files.newDirectoryStream(folder, "part-*")) {
      for (Path file : found) {
        String name = file.getFileName().toString();
        assertThat(files.put(Long.valueOf(name.substring(name.lastIndexOf('-') + 1)), file))
            .isNull();
      }
    }
    return files;
  }
}
