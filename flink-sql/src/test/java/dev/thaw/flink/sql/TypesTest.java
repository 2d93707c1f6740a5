package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomRows;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypesTest extends SqlTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void copiesEveryIcebergType(boolean objectReuse) {
    session(
        SharedCluster.configuration()
            .set(org.apache.flink.configuration.PipelineOptions.OBJECT_REUSE, objectReuse));
    Schema schema = RandomRows.allTypesV3();
    List<Row> rows =
        FlinkRows.withMillisecondTimes(
            schema.struct(), new RandomRows(1).rows(schema.struct(), 50));
    for (String name : List.of("original", "copied")) {
      Catalog.open(warehouse())
          .createTable(
              TableName.parse(name),
              schema,
              PartitionSpec.unpartitioned(),
              Map.of("format-version", "3"));
    }
    commit("original", writer -> rows.forEach(writer::insert));
    run("INSERT INTO copied SELECT * FROM original");
    assertThat(judged("copied")).containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  void storesEveryFlinkType() {
    tables.getConfig().setLocalTimeZone(ZoneId.of("Asia/Tokyo"));
    run(
        """
        CREATE TABLE t (a BOOLEAN, b TINYINT, c SMALLINT, d INT, e BIGINT, f FLOAT, g DOUBLE,
          h DECIMAL(20, 2), i CHAR(2), j VARCHAR(9), k BINARY(2), l BYTES, m DATE, n TIME(3),
          o TIMESTAMP(6), p TIMESTAMP_LTZ(6), q TIMESTAMP(9), r ARRAY<INT>, s MAP<STRING, INT>,
          u ROW<x STRING>, v MULTISET<INT>) WITH ('format-version'='3')
        """,
        """
        INSERT INTO t VALUES (TRUE, 1, 2, 3, 4, 0.5, 1.5, 12.34, 'ab', 'é', x'0102', x'ff', DATE '1969-12-31',
          TIME '01:02:03', TIMESTAMP '2024-01-01 00:00:00.123456', TIMESTAMP '2024-01-01 09:00:00',
          TIMESTAMP '2024-01-01 00:00:00.123456789', ARRAY[1, 2], MAP['k', 1], ROW('x'), CAST(NULL AS MAP<INT, INT NOT NULL>))
        """);
    assertThat(judged("t"))
        .containsExactly(
            Row.of(
                true,
                1,
                2,
                3,
                4L,
                0.5f,
                1.5,
                new BigDecimal("12.34"),
                "ab",
                "é",
                ByteBuffer.wrap(new byte[] {1, 2}),
                ByteBuffer.wrap(new byte[] {-1}),
                LocalDate.parse("1969-12-31"),
                LocalTime.parse("01:02:03"),
                LocalDateTime.parse("2024-01-01T00:00:00.123456"),
                Instant.parse("2024-01-01T00:00:00Z"),
                LocalDateTime.parse("2024-01-01T00:00:00.123456789"),
                List.of(1, 2),
                Map.of("k", 1),
                Row.of("x"),
                null));
    assertThat(query("SELECT * FROM t"))
        .containsExactly(
            "+I[true, 1, 2, 3, 4, 0.5, 1.5, 12.34, ab, é, [1, 2], [-1], 1969-12-31, 01:02:03,"
                + " 2024-01-01T00:00:00.123456, 2024-01-01T00:00:00Z,"
                + " 2024-01-01T00:00:00.123456789, [1, 2], {k=1}, +I[x], null]");
  }

  @Test
  void refusesAnUnsupportedColumnOnlyWhenAQueryNeedsIt() {
    run("CREATE TABLE t (id INT) WITH ('format-version'='3')", "INSERT INTO t VALUES (1)");
    Judge.load(table("t"))
        .updateSchema()
        .addColumn("doc", org.apache.iceberg.types.Types.VariantType.get())
        .moveFirst("doc")
        .commit();
    assertThat(query("SELECT id FROM t WHERE id > 0")).containsExactly("+I[1]");
    assertRefused("SELECT * FROM t").contains("Table default.t", "variant", "'doc'");
    batchSession();
    assertThat(query("SELECT COUNT(*) FROM t")).containsExactly("+I[1]");
    assertRefused("SELECT id FROM t WHERE doc IS NULL").contains("variant", "'doc'");
    assertRefused("INSERT INTO t (id) VALUES (2)").contains("variant", "'doc'");
  }
}
