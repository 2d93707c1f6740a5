package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.catalog.TableLoader;
import dev.thaw.internal.base.json.Json;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.Servers;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Tables that Flink, Spark and Impala wrote, against the rows that Iceberg reads from them. */
class OtherEnginesTablesTest {
  private static final String SUFFIX = ".expected.json";
  private static final Set<Type> LISTED =
      Set.of(Types.INT, Types.LONG, Types.STRING, Types.BOOLEAN);

  @TestFactory
  List<DynamicTest> everyTableReadsAsExpectedAtEverySnapshot() throws IOException {
    Path folder = Servers.otherEnginesTables();
    try (Stream<Path> files = Files.list(folder)) {
      List<DynamicTest> tests =
          files
              .map(file -> file.getFileName().toString())
              .filter(name -> name.endsWith(SUFFIX))
              .sorted()
              .map(
                  name ->
                      DynamicTest.dynamicTest(
                          name,
                          () ->
                              check(
                                  folder.resolve(name.replace(SUFFIX, "")),
                                  Json.parse(Files.readAllBytes(folder.resolve(name))))))
              .toList();
      assertThat(tests).isNotEmpty();
      return tests;
    }
  }

  private static void check(Path folder, JsonNode expected) {
    Table table =
        TableLoader.fromLocation(folder.resolve(expected.get("metadata").asText()).toString())
            .moved()
            .load();
    checkRows(table.newScan(), expected.get("current"));
    assertThat(table.snapshots()).hasSize(expected.get("snapshots").size());
    long current = table.currentSnapshot().orElseThrow().id();
    for (JsonNode snapshot : expected.get("snapshots")) {
      long id = snapshot.get("id").asLong();
      checkRows(table.newScan(id), snapshot.get("rows"));
      if (table.newScan(id).columns().equals(table.schema().struct())) {
        Diffs.assertMinimal(
            table.newDiff(id, current).changes().toList(),
            table.newScan(id).rows().toList(),
            Warehouse.rows(table));
      }
    }
  }

  private static void checkRows(Scan scan, JsonNode expected) {
    List<JsonNode> rows = scan.rows().map(row -> listed(scan.columns(), row)).toList();
    assertThat(rows).containsExactlyInAnyOrderElementsOf(expected);
  }

  private static JsonNode listed(StructType columns, Row row) {
    ObjectNode json = Json.object();
    for (int i = 0; i < columns.size(); i++) {
      if (LISTED.contains(columns.field(i).type())) {
        json.putPOJO(columns.field(i).name(), row.get(i));
      }
    }
    return Json.parse(json.toString());
  }
}
