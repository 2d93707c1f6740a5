package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.snapshot.metadata.FormatVersions;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Edits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is within the stated limits works, and what is beyond them is refused by name. */
class LimitsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "parquet,struct",
    "parquet,list",
    "parquet,map",
    "avro,struct",
    "avro,list",
    "avro,map"
  })
  void aColumnAtTheLimitOfNestingIsWrittenAndRead(String format, String kind) {
    Type type = Types.INT;
    Object value = 7;
    for (int level = 0; level < FormatVersions.MAX_NESTING; level++) {
      type =
          switch (kind) {
            case "struct" -> Types.struct(Field.optional("f", type));
            case "list" -> Types.list(type);
            default -> Types.map(Types.INT, type);
          };
      value =
          switch (kind) {
            case "struct" -> Row.of(value);
            case "list" -> List.of(value);
            default -> Map.of(level, value);
          };
    }
    Table table =
        newTable(
            folder,
            Schema.builder().optional("deep", type).build(),
            "",
            "write.format.default",
            format);

    insert(table, Row.of(value));

    assertThat(rows(reopen(table, Storage.local()))).containsExactly(Row.of(value));
    Type deeper = Types.list(type);
    assertThatThrownBy(
            () -> newTable(folder, Schema.builder().optional("deeper", deeper).build(), ""))
        .hasMessageContainingAll("db.t1", "'deeper' nests more than 100");
    assertThatThrownBy(() -> table.alter().addColumn(Field.optional("deeper", deeper)).commit())
        .hasMessageContainingAll("db.t0", "'deeper' nests more than 100");
  }

  @Test
  void aHugePropertyCanBeReadAgainAlsoFromAZippedFile() {
    Table table = newTable(folder, KEYED, "", "write.metadata.compression-codec", "gzip");
    Map<String, String> huge = Map.of("k".repeat(60_000), "v".repeat(34_000_000));

    table.updateProperties(huge, Set.of());

    assertThat(reopen(table, Storage.local()).properties().entrySet().containsAll(huge.entrySet()))
        .isTrue();
  }

  @Test
  void metadataThatNestsOrUnzipsWithoutEndIsCorrupt() throws IOException {
    Table table = newTable(folder, KEYED, "");
    String location = table.location();
    Path file = Edits.metadataFile(table);
    ByteArrayOutputStream member = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(member)) {
      out.write(new byte[1 << 20]);
    }
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    for (int megabytes = 0; megabytes <= 1024; megabytes++) {
      member.writeTo(zipped);
    }

    Edits.overwrite(file, zipped.toByteArray());
    assertThatThrownBy(() -> TableLoader.fromLocation(location).load())
        .hasMessageContainingAll(file.toString(), "more than 1 GiB");
    Edits.overwrite(file, ("{\"a\":" + "[".repeat(100_000)).getBytes(UTF_8));
    assertThatThrownBy(() -> TableLoader.fromLocation(location).load())
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContaining(file.toString());
  }

  @Test
  void aManifestWhoseSchemaContainsItselfOrDoublesAtEachLevelIsCorrupt() throws IOException {
    Table table = newTable(folder, KEYED, "");
    insert(table, Row.of(1L, "a"));
    Path file = Edits.manifestList(table);
    String record =
        "{'type':'record','name':'r%d','fields':[{'name':'a','type':%s},{'name':'b','type':'r%d'}]}";
    String doubling = "{'type':'record','name':'r0','fields':[]}";
    for (int level = 1; level < 60; level++) {
      doubling = record.formatted(level, doubling, level - 1);
    }

    for (String schema : List.of(record.formatted(0, "'int'", 0), doubling)) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      Encoder header = EncoderFactory.get().directBinaryEncoder(bytes, null);
      header.writeFixed(DataFileConstants.MAGIC);
      header.writeLong(1);
      header.writeString(DataFileConstants.SCHEMA);
      header.writeString(schema.replace('\'', '"'));
      header.writeFixed(new byte[1 + DataFileConstants.SYNC_SIZE]);
      Edits.overwrite(file, bytes.toByteArray());

      assertThatThrownBy(() -> rows(reopen(table, Storage.local())))
          .hasMessageContainingAll(file.toString(), "nests without end");
    }
  }
}
