package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.json.Json;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Thaw and Iceberg's library commit to one table in turn. */
class SharedWithIcebergTest {
  private static final String MERGE = "commit.manifest.min-count-to-merge";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"true,2,none", "true,3,gzip", "false,2,gzip", "false,3,none"})
  void bothCommitThroughMergingExpiryAndBranches(boolean ours, String version, String codec) {
    String[] properties = {
      "format-version", version, MERGE, "3", "write.metadata.compression-codec", codec
    };
    Table table =
        ours
            ? newTable(folder, KEYED, "v", properties)
            : ForeignTable.create(folder, KEYED, "v", properties).thaw();
    Map<Long, Row> model = new HashMap<>();
    for (long round = 0; round < 6; round++) {
      for (long id : List.of(round, 99 + round, round / 2)) {
        model.put(id, Row.of(id, "v" + round % 2));
        insert(table, model.get(id));
      }
      ForeignTable other = ForeignTable.of(table);
      model.put(100 + round, Row.of(100 + round, "x"));
      other.append(model.get(100 + round));
      if (round % 3 == 1) {
        other.iceberg().expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
      } else if (round == 3) {
        other.commit(other.iceberg().rewriteManifests().clusterBy(file -> 0));
      }
      assertThat(rows(table)).containsExactlyInAnyOrderElementsOf(model.values());
    }
    try (TableWriter writer = table.newWriter("side")) {
      long side = writer.delete(Row.of(0L, null)).commit().orElseThrow().id();
      assertThat(Judge.load(table).snapshot("side").snapshotId()).isEqualTo(side);
      assertThat(Judge.rows(table, side))
          .hasSize(model.size() - 1)
          .containsExactlyInAnyOrderElementsOf(table.newScan("side").rows().toList());
    }
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(model.values());
    assertThat(Edits.manifests(table)).hasSizeLessThan(10);
    // Two writers that gave one version different names would both win.
    assertThat(Edits.metadataFile(table).toString().endsWith(".gz.metadata.json"))
        .isEqualTo(codec.equals("gzip"));
  }

  @Test
  void rowIdsAreUniqueAndStableThroughUpgradesAndMerges() {
    ForeignTable foreign =
        ForeignTable.create(folder, KEYLESS, "v", "format-version", "1", MERGE, "3");
    foreign.append(Row.of(1L, "a"), Row.of(2L, "b"), Row.of(3L, "b"));
    Table table = foreign.thaw();
    assertThatThrownBy(table::newWriter)
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("'format-version' to '2'");
    table.updateProperties(Map.of("format-version", "2"), Set.of());
    insert(table, Row.of(4L, "a"));
    table.updateProperties(Map.of("format-version", "3"), Set.of());
    Map<Object, Row> seen = new HashMap<>();
    for (long id = 10; id < 30; id += 2) {
      if (id == 20) {
        ForeignTable.of(table).append(Row.of(id, "a"));
      } else if (id == 24) {
        deleteWhere(table, Filter.in("id", List.of(2L, 10L)));
      } else {
        insert(table, Row.of(id, "a"), Row.of(id + 1, "b"));
      }
      for (Row row : lineage(table)) {
        assertThat(row.get(1)).isNotNull();
        assertThat(seen.computeIfAbsent(row.get(0), key -> row)).isEqualTo(row);
      }
    }
    assertThat(seen.values())
        .hasSize(21)
        .extracting(row -> (Long) row.get(1))
        .doesNotHaveDuplicates()
        .allMatch(id -> id < TableAccess.handle(table).refresh().nextRowId());
    assertThatThrownBy(() -> table.updateProperties(Map.of("format-version", "2"), Set.of()))
        .hasMessageContaining("cannot be lowered");
  }

  private static List<Row> lineage(Table table) {
    org.apache.iceberg.Table judged = Judge.load(table);
    var columns =
        new org.apache.iceberg.Schema(
            judged.schema().findField("id"),
            MetadataColumns.ROW_ID,
            MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER);
    return Judge.rows(columns, IcebergGenerics.read(judged).project(columns).build());
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void manifestsCarryFieldIdsAndEveryHeaderKey(String version) throws IOException {
    Table table = newTable(folder, KEYED, "v", "format-version", version);
    insert(table, Row.of(1L, "a"));
    insert(table, Row.of(1L, "b"));
    Set<String> contents = new HashSet<>();
    for (Path manifest : Edits.manifests(table)) {
      try (var avro = Edits.open(manifest)) {
        assertThat(avro.getMetaKeys())
            .contains("schema", "schema-id", "partition-spec", "partition-spec-id");
        assertThat(avro.getMetaString("format-version")).isEqualTo(version);
        contents.add(avro.getMetaString("content"));
        assertFieldIds(avro.getSchema());
      }
    }
    assertThat(contents).containsOnly("data", "deletes");
    try (var avro = Edits.open(Edits.manifestList(table))) {
      assertThat(avro.getMetaKeys())
          .contains("snapshot-id", "parent-snapshot-id", "sequence-number", "format-version");
      assertThat(avro.getMetaKeys().contains("first-row-id")).isEqualTo(version.equals("3"));
      assertFieldIds(avro.getSchema());
    }
  }

  private static void assertFieldIds(org.apache.avro.Schema schema) {
    List<JsonNode> fields = Json.parse(schema.toString()).findValues("fields");
    assertThat(fields).isNotEmpty();
    for (Deque<JsonNode> left = new ArrayDeque<>(fields); !left.isEmpty(); ) {
      for (JsonNode field : left.pop()) {
        assertThat(field.path("field-id").isInt()).as("%s has an id", field.get("name")).isTrue();
        left.addAll(field.findValues("fields"));
      }
    }
  }

  @Test
  void unknownFieldsAndPropertiesSurviveCommits() throws IOException {
    Table created = newTable(folder, KEYED, "v", "their.property", "kept");
    insert(created, Row.of(1L, "a"));
    List<String> places =
        List.of(
            "",
            "/snapshots/0",
            "/snapshots/0/summary",
            "/refs/main",
            "/schemas/0",
            "/schemas/0/fields/1",
            "/partition-specs/0",
            "/sort-orders/0");
    Table table =
        Edits.metadata(
            created,
            json -> places.forEach(place -> ((ObjectNode) json.at(place)).put("theirs", "kept")));
    insert(table, Row.of(1L, "b"));
    table.updateProperties(Map.of("format-version", "3"), Set.of());
    JsonNode json = Json.parse(Files.readAllBytes(Edits.metadataFile(table)));
    assertThat(places)
        .allSatisfy(place -> assertThat(json.at(place + "/theirs").asText()).isEqualTo("kept"));
    assertThat(Judge.load(table).properties()).containsEntry("their.property", "kept");
  }

  @Test
  void writesToAVersion1TableWhosePartitionColumnWasDropped() {
    ForeignTable foreign =
        ForeignTable.create(folder, KEYLESS, "v", "format-version", "1", MERGE, "2");
    foreign.append(Row.of(1L, "a"));
    foreign.iceberg().updateSpec().removeField("v").commit();
    foreign.append(Row.of(2L, "b"));
    foreign.iceberg().updateSchema().deleteColumn("v").commit();
    Table table = foreign.thaw();
    table.updateProperties(Map.of("format-version", "2"), Set.of());
    insert(table, Row.of(3L));
    insert(table, Row.of(4L));
    deleteWhere(table, Filter.equal("id", 1L));
    assertThat(rows(table)).containsExactlyInAnyOrder(Row.of(2L), Row.of(3L), Row.of(4L));
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(2L), Row.of(3L), Row.of(4L));
  }
}
