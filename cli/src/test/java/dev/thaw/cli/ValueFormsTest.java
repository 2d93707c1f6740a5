package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A value is printed the same by {@code scan} and {@code sql}, and Flink reads it back. */
@Timeout(300)
class ValueFormsTest {
  private static final String COLUMNS =
      """
      id BIGINT, b BOOLEAN, f FLOAT, d DOUBLE, n DECIMAL(38, 10), dt DATE, tm TIME, ts TIMESTAMP(6), tz TIMESTAMP_LTZ(6),
      s STRING, bin BYTES, l ARRAY<INT>, m MAP<STRING, TIMESTAMP(6)>, r ROW<x INT, y STRING>\
      """;

  @Test
  void scanSqlAndDebeziumAgree(@TempDir Path folder) throws IOException {
    Cli cli = new Cli(folder.resolve("warehouse"));
    cli.sql(
            "CREATE TABLE t (%s, PRIMARY KEY (id) NOT ENFORCED); CREATE TABLE again LIKE t"
                .formatted(COLUMNS))
        .lines();
    Table table = Catalog.open(cli.warehouse()).loadTable(TableName.parse("t"));
    LocalDateTime time = LocalDateTime.of(1969, 12, 31, 23, 59, 0, 123_456_000);
    Row full =
        Row.of(
            Long.MAX_VALUE,
            true,
            Float.NaN,
            Double.NEGATIVE_INFINITY,
            new BigDecimal("1234567890123456789012345678.0000000010"),
            time.toLocalDate(),
            LocalTime.NOON,
            time,
            time.toInstant(ZoneOffset.UTC),
            "é\"\n😀",
            ByteBuffer.wrap(new byte[] {0, -1}),
            Arrays.asList(1, null),
            Map.of("k", time.withNano(0)),
            Row.of(1, null));
    String start = Cli.insert(table, onlyKey(1, full), onlyKey(Long.MAX_VALUE, full));
    List<String> events =
        new ArrayList<>(
            cli.run(
                    "tail",
                    table.location() + "/metadata/v2.metadata.json",
                    "--format",
                    "debezium-json")
                .lines());
    try (TableWriter writer = table.newWriter()) {
      writer.delete(onlyKey(1, full)).insert(full).insert(onlyKey(2, full)).commit();
    }
    events.addAll(cli.run("diff", "t", start, "main", "--format", "debezium-json").lines());
    Path file = Files.write(folder.resolve("events.json"), events);

    String script =
        """
        CREATE TEMPORARY TABLE events (%s) WITH ('connector'='filesystem', 'format'='debezium-json', 'path'='%s');
        INSERT INTO again SELECT * FROM events;
        SELECT * FROM again
        """;
    assertThat(cli.sql(script.formatted(COLUMNS, file)).lines())
        .hasSize(2)
        .containsExactlyInAnyOrderElementsOf(cli.run("scan", "t", "--format", "json").lines());
  }

  @Test
  void sqlPrintsUuidsAsScanDoesAndOtherBytesAsBase64(@TempDir Path folder) {
    Cli cli = new Cli(folder);
    Schema schema =
        Schema.builder()
            .optional("id", Types.UUID)
            .optional("hash", new FixedType(16))
            .optional(
                "s",
                Types.struct(
                    Field.optional("ids", new ListType(Field.optional("element", Types.UUID)))))
            .build();
    UUID id = UUID.fromString("f79c3e09-677c-4bbd-a479-3f349cb785e7");
    Cli.insert(cli.create("t", schema), Row.of(id, ByteBuffer.allocate(16), Row.of(List.of(id))));
    assertThat(cli.sql("CREATE TEMPORARY VIEW v AS SELECT * FROM t; SELECT * FROM v").lines())
        .containsExactly(
            "{\"id\":\"%s\",\"hash\":\"AAAAAAAAAAAAAAAAAAAAAA==\",\"s\":{\"ids\":[\"%1$s\"]}}"
                .formatted(id))
        .isEqualTo(cli.run("scan", "t", "--format", "json").lines());
  }

  private static Row onlyKey(long id, Row like) {
    Object[] values = new Object[like.size()];
    values[0] = id;
    return Row.of(values);
  }
}
