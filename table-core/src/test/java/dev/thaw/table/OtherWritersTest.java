package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.changes;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.json.Json;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What other writers may leave out, spell differently, or use though Thaw cannot. */
class OtherWritersTest {
  private static final Row ROW = Row.of(1L, "a");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"-1", "null", "absent"})
  void noCurrentSnapshotMayBeSaidInThreeWays(String spelling) throws IOException {
    Table table =
        Edits.metadata(
            newTable(folder, KEYED, ""),
            json -> {
              json.remove(
                  List.of(
                      "current-snapshot-id",
                      "refs",
                      "snapshots",
                      "snapshot-log",
                      "metadata-log",
                      "properties"));
              if (!spelling.equals("absent")) {
                json.set("current-snapshot-id", Json.parse(spelling));
              }
            });
    assertThat(table.currentSnapshot()).isEmpty();
    insert(table, ROW);
    assertThat(Judge.rows(table)).containsExactly(ROW);
  }

  @Test
  void aSnapshotNeedsNoSchemaIdOperationOrRef() throws IOException {
    Table created = newTable(folder, KEYED, "");
    long first = insert(created, ROW);
    Table table =
        Edits.metadata(
            created,
            json -> {
              json.remove("refs");
              ((ObjectNode) json.at("/snapshots/0")).remove("schema-id");
              ((ObjectNode) json.at("/snapshots/0/summary")).removeAll();
            });
    assertThat(table.newScan(first).rows()).containsExactly(ROW);
    assertThat(changes(table, first, insert(table, Row.of(1L, "b"))))
        .containsExactly("-U[1, a]", "+U[1, b]");
  }

  @Test
  void aDayStoredAsIntOrDateIsOnePartitionAndFieldsAreFoundById() throws IOException {
    Schema schema =
        Schema.builder()
            .required("at", Types.TIMESTAMPTZ)
            .required("n", Types.INT)
            .primaryKey("at")
            .build();
    Table table = newTable(folder, schema, "days(at)");
    Instant at = Instant.parse("2024-01-15T23:30:00Z");
    insert(table, Row.of(at, 1));
    String date = "{\"type\":\"int\",\"logicalType\":\"date\"}";
    Edits.manifest(
        Edits.manifests(table).get(0),
        text -> {
          assertThat(text).contains(date);
          return text.replace(date, "\"int\"")
              .replace("file_path", "path")
              .replace("record_count", "rows");
        },
        file -> {});
    Table reopened = reopen(table, Storage.local());
    insert(reopened, Row.of(at, 2));
    assertThat(TableAccess.handle(reopened).refresh().layout().specWith(List.of()))
        .as("a spec for global deletes")
        .isEmpty();
    assertThat(rows(reopened)).containsExactly(Row.of(at, 2));
  }

  @Test
  void aFixedPartitionValueMayBePlainAvro() throws IOException {
    Table table = newTable(folder, Schema.builder().required("c", Types.fixed(2)).build(), "c");
    // The first byte could pass for the value's length.
    byte[] value = {4, 7};
    insert(table, Collections.nCopies(200, Row.of(ByteBuffer.wrap(value))));
    String fixed = "{\"type\":\"fixed\",\"name\":\"f\",\"size\":2}";
    Edits.manifest(
        Edits.manifests(table).get(0),
        text -> text.replaceFirst("\"bytes\"", fixed),
        file ->
            ((GenericRecord) file.get("partition"))
                .put(
                    0,
                    new GenericData.Fixed(
                        new org.apache.avro.Schema.Parser().parse(fixed), value)));
    assertThat(reopen(table, Storage.local()).newScan().filter(Filter.equal("c", value)).rows())
        .hasSize(200);
  }

  @Test
  void importedFilesAreReadByNameMappingWithConstantsAndDefaults() throws IOException {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "v", "format-version", "3");
    var avro = org.apache.avro.SchemaBuilder.record("r").fields().requiredInt("old_id").endRecord();
    Path file = folder.resolve("imported.avro");
    try (var writer =
        new org.apache.avro.file.DataFileWriter<GenericRecord>(new GenericDatumWriter<>())) {
      writer
          .create(avro, file.toFile())
          .append(new org.apache.avro.generic.GenericRecordBuilder(avro).set("old_id", 7).build());
    }
    foreign.commit(
        foreign
            .iceberg()
            .newAppend()
            .appendFile(
                DataFiles.builder(foreign.iceberg().spec())
                    .withPath(file.toString())
                    .withPartitionPath("v=eu")
                    .withFileSizeInBytes(Files.size(file))
                    .withRecordCount(1)
                    .build()));
    foreign
        .iceberg()
        .updateSchema()
        .addColumn("n", IcebergValues.toIceberg(Types.INT), null, Expressions.lit(5))
        .commit();
    Table table = foreign.thaw();
    assertThatThrownBy(() -> rows(table)).hasMessageContaining("schema.name-mapping.default");
    table.updateProperties(
        Map.of("schema.name-mapping.default", "[{\"field-id\":1,\"names\":[\"id\",\"old_id\"]}]"),
        Set.of());
    assertThat(table.newScan().filter(Filter.equal("n", 5).and(Filter.equal("v", "eu"))).rows())
        .containsExactly(Row.of(7L, "eu", 5));
  }

  @Test
  void anAvroFileWhoseRowsWereNotCountedIsReadWhole() throws IOException {
    Table table = newTable(folder, KEYLESS, "", "write.format.default", "avro");
    insert(table, ROW, ROW);
    Edits.manifest(
        Edits.manifests(table).get(0), text -> text, file -> file.put("record_count", -1L));
    assertThat(rows(reopen(table, Storage.local()))).containsExactly(ROW, ROW);
  }

  @Test
  void orcIsRefusedOnlyWhenItsFileIsNeeded() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "v");
    long orc = foreign.writing(FileFormat.ORC).append(Row.of(2L, "orc"));
    Table table = foreign.thaw();
    assertThat(changes(table, orc, insert(table, ROW))).containsExactly("+I[1, a]");
    assertThat(table.newScan().filter(Filter.equal("v", "a")).rows()).containsExactly(ROW);
    assertRefused(table, "ORC");
  }

  @ParameterizedTest
  @ValueSource(strings = {"variant", "geometry", "geography"})
  void anUnsupportedTypeIsRefusedOnlyWhenItsColumnIsNeeded(String type) {
    Table table = newTable(folder, KEYED, "", "format-version", "3");
    insert(table, ROW);
    Judge.load(table)
        .updateSchema()
        .addColumn("odd", org.apache.iceberg.types.Types.fromTypeName(type))
        .commit();
    assertThat(table.newScan().select("id", "v").rows()).containsExactly(ROW);
    assertRefused(table, type);
    assertThatThrownBy(table::newWriter).hasMessageContaining(type);
  }

  @Test
  void encryptionIsRefusedOnlyWhenAnEncryptedFileIsNeeded() throws IOException {
    Table created = newTable(folder, KEYLESS, "");
    long plain = insert(created, ROW);
    insert(created, Row.of(2L, "secret"));
    Edits.manifest(
        Edits.manifests(created).get(0),
        text -> text,
        file -> file.put("key_metadata", ByteBuffer.allocate(4)));
    Table table = reopen(created, Storage.local());
    assertThat(table.newScan().filter(Filter.equal("id", 1L)).rows()).containsExactly(ROW);
    assertRefused(table, "Encryption");
    table =
        Edits.metadata(table, json -> ((ObjectNode) json.at("/snapshots/1")).put("key-id", "k"));
    assertThat(table.newScan(plain).rows()).containsExactly(ROW);
    assertRefused(table, "Encryption is not supported, and snapshot");
  }

  @Test
  void version4IsRefusedByName() {
    Table table = newTable(folder, KEYED, "");
    assertThatThrownBy(() -> Edits.metadata(table, json -> json.put("format-version", 4)))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("t0", "Format version 4");
  }

  @Test
  void anUnknownTransformIsReadAndNotWritten() throws IOException {
    Table created = newTable(folder, KEYLESS, "bucket(2, v)");
    insert(created, ROW);
    Table table =
        Edits.metadata(
            created,
            json ->
                ((ObjectNode) json.at("/partition-specs/0/fields/0")).put("transform", "zorder"));
    assertThat(table.newScan().filter(Filter.equal("v", "a")).rows()).containsExactly(ROW);
    assertThatThrownBy(table::newWriter)
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("zorder");
  }

  private static void assertRefused(Table table, String feature) {
    assertThatThrownBy(() -> rows(table))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll(table.name(), feature);
  }
}
