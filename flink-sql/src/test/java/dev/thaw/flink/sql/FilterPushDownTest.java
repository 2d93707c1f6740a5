package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FilterPushDownTest extends SqlTestBase {
  private static final List<String> PUSHED =
      List.of(
          "i = 1",
          "i <> 1",
          "2 > i",
          "i IN (0, 2, 7)",
          "i NOT IN (0, 2)",
          "i BETWEEN 1 AND 2",
          "i IS NULL",
          "i = 1 OR i IS NULL",
          "NOT (i = 1 AND s = 'ab')",
          "NOT (i = 1 OR MOD(i, 2) = 0)",
          "(i = 1 AND MOD(id, 2) = 0) OR i = 2",
          "b",
          "NOT b",
          "d = 1.5",
          "d > 1",
          "d <= 1.51",
          "s = 'a'",
          "s IN ('a', 'abc')",
          "s NOT IN ('a', 'abc')",
          "s > 'a'",
          "s LIKE 'a%'",
          "s NOT LIKE 'ab%'",
          "dt >= DATE '1970-01-01'",
          "t = TIME '00:00:01'",
          "t > TIME '00:00:01'",
          "t <= TIME '00:00:01'",
          "ts = TIMESTAMP '1970-01-01 00:00:00'",
          "ts <> TIMESTAMP '1970-01-01 00:00:00'",
          "ts > TIMESTAMP '1970-01-01 00:00:00'",
          "ts <= TIMESTAMP '1969-12-31 23:59:59.999'",
          "ts < TIMESTAMP '1970-01-01 00:00:00.001'",
          "tz > CAST(TIMESTAMP '1970-01-01 09:00:00' AS TIMESTAMP_LTZ(6))",
          "tz = TO_TIMESTAMP_LTZ(0, 3)",
          "u = x'00000000000000010000000000000002'",
          "bin = x'ff'",
          "f > 0",
          "f <> 0",
          "f NOT IN (0, 1)",
          "NOT (f < 1)",
          "f IS NOT NULL");
  private static final List<String> OTHERS =
      List.of(
          // Flink 2.1 would cut this constant, so TimeConstants hides it from the planner.
          "t <= TIME '00:00:01.001'",
          "i < 3000000000",
          "i < 1.5",
          "CAST(i AS STRING) = '1'",
          "NOT (i = 1 AND MOD(id, 2) = 0)",
          "i = 1 OR MOD(id, 2) = 0",
          "b IS NOT TRUE",
          "i IS DISTINCT FROM 1",
          "d > 1.505",
          "d < 100000000000",
          "s = 'a '",
          "s LIKE 'a_%'",
          "s LIKE 'a!%%' ESCAPE '!'",
          "s LIKE '%b'",
          "s = CAST('a' AS CHAR(2))",
          "bin > x'01'",
          "u < x'00000000000000020000000000000000'",
          "ts >= TIMESTAMP '1970-01-01 00:00:00.000500'",
          "tz > TIMESTAMP '1970-01-01 09:00:00'",
          "CAST(dt AS TIMESTAMP) < TIMESTAMP '1970-01-01 00:00:01'",
          "i = id");

  @BeforeEach
  void fillTable() {
    Schema schema =
        Schema.builder()
            .required("id", Types.INT)
            .optional("i", Types.INT)
            .optional("b", Types.BOOLEAN)
            .optional("d", Types.decimal(5, 2))
            .optional("f", Types.DOUBLE)
            .optional("s", Types.STRING)
            .optional("dt", Types.DATE)
            .optional("t", Types.TIME)
            .optional("ts", Types.TIMESTAMP)
            .optional("tz", Types.TIMESTAMPTZ)
            .optional("u", Types.UUID)
            .optional("bin", Types.BINARY)
            .build();
    List<Instant> instants =
        LongStream.of(-1001, -1000, -1, 0, 1, 500, 999, 1000, 32_400_000_000L, -32_400_000_000L)
            .mapToObj(micros -> Instant.ofEpochSecond(0, micros * 1000))
            .toList();
    List<List<?>> choices =
        List.of(
            List.of(0, 1, 2, 3),
            List.of(true, false),
            Stream.of("1.00", "1.50", "1.51", "2.00").map(BigDecimal::new).toList(),
            List.of(Double.NaN, -0.0, 0.0, 1.0),
            List.of("", "a", "a ", "a  ", "ab", "abc", "a%", "\uFFFD", "😀"),
            List.of(LocalDate.EPOCH.minusDays(1), LocalDate.EPOCH, LocalDate.EPOCH.plusDays(1)),
            LongStream.of(999_999, 1_000_000, 1_000_999, 1_001_000, 1_001_999, 1_002_000)
                .mapToObj(micros -> LocalTime.ofNanoOfDay(micros * 1000))
                .toList(),
            instants.stream()
                .map(instant -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC))
                .toList(),
            instants,
            List.of(new UUID(1, 2), new UUID(-1, 0)),
            List.of(new byte[] {0}, new byte[] {2}, new byte[] {-1}));
    Catalog.open(warehouse())
        .createTable(TableName.parse("stored"), schema, PartitionSpec.parse(schema, "i"), Map.of());
    Random random = new Random(1);
    commit(
        "stored",
        writer -> {
          for (int id = 0; id < 150; id++) {
            Stream<Object> values =
                choices.stream()
                    .map(
                        column ->
                            random.nextInt(8) == 0
                                ? null
                                : column.get(random.nextInt(column.size())));
            writer.insert(Row.of(Stream.concat(Stream.of(id), values).toArray()));
          }
        });
    batchSession();
    tables.getConfig().setLocalTimeZone(ZoneId.of("Asia/Tokyo"));
    env.setParallelism(1);
    run(
        "CREATE TEMPORARY TABLE shown (id INT, i INT, b BOOLEAN, d DECIMAL(5, 2), f DOUBLE, s"
            + " STRING, dt DATE, t TIME(3), ts TIMESTAMP(3), tz TIMESTAMP_LTZ(6), u BINARY(16), bin"
            + " BYTES) WITH ('connector'='thaw', 'location'='"
            + table("stored").location()
            + "')");
  }

  @Test
  void aPushedFilterGivesTheRowsOfAnUnpushedOne() {
    // Nothing is pushed through a DataStream.
    tables.createTemporaryView("unpushed", tables.toDataStream(tables.from("shown")));
    List<String> conditions = Stream.concat(PUSHED.stream(), OTHERS.stream()).toList();
    Map<String, Set<Object>> expected = idsByCondition("unpushed", conditions);
    Map<String, Set<Object>> actual = idsByCondition("shown", conditions);
    assertThat(expected.keySet()).containsAll(PUSHED);
    assertThat(conditions)
        .filteredOn(condition -> !Objects.equals(actual.get(condition), expected.get(condition)))
        .isEmpty();
  }

  @Test
  void pushesWhatIsSafe() {
    assertThat(PUSHED)
        .filteredOn(
            condition ->
                !tables
                    .explainSql("SELECT id FROM shown WHERE " + condition)
                    .matches("(?s).*, filter=\\[[^\\]].*"))
        .isEmpty();
  }

  @Test
  void doesNotPushAnOrderThatDiffersBetweenUtf8AndUtf16() {
    assertThat(tables.explainSql("SELECT id FROM shown WHERE s < '😀'")).contains("filter=[]");
  }

  @Test
  void doesNotOpenFilesThatAFilterRulesOut() throws IOException {
    List<String> expected = query("SELECT id FROM shown WHERE i + 0 = 1");
    try (var files =
        Judge.load(table("stored"))
            .newScan()
            .filter(org.apache.iceberg.expressions.Expressions.equal("i", 2))
            .planFiles()) {
      for (var file : files) {
        Files.delete(Path.of(file.file().location().replaceFirst("^file:", "")));
      }
    }
    assertThat(query("SELECT id FROM shown WHERE i = 1"))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(expected);
    assertRefused("INSERT INTO stored SELECT * FROM stored WHERE i = 2")
        .contains("Table default.stored", ".parquet");
  }

  private Map<String, Set<Object>> idsByCondition(String table, List<String> conditions) {
    String union =
        IntStream.range(0, conditions.size())
            .mapToObj(n -> "SELECT " + n + ", id FROM " + table + " WHERE " + conditions.get(n))
            .collect(Collectors.joining(" UNION ALL "));
    return collect(union).stream()
        .collect(
            Collectors.groupingBy(
                row -> conditions.get((Integer) row.getField(0)),
                Collectors.mapping(row -> row.getField(1), Collectors.toSet())));
  }
}
