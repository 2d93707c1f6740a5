package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import java.io.File;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class LongInListTest {
  @TempDir Path folder;

  /** 2,000 literals that match no row, so that a long list must answer as its short start does. */
  private static String padding(IntFunction<String> literal) {
    return IntStream.range(1000, 3000)
        .mapToObj(literal)
        .collect(Collectors.joining(", ", ", ", ""));
  }

  @Test
  void aLongListAnswersAsFlinksOwnShortOne() {
    Cli cli = new Cli(folder);
    Table table =
        cli.create(
            "t",
            Schema.builder()
                .optional("n", Types.LONG)
                .optional("s", Types.STRING)
                .optional("d", Types.decimal(7, 2))
                .optional("dt", Types.DATE)
                .build());
    Cli.insert(
        table,
        Row.of(-1L, "it's, é", new BigDecimal("1.50"), LocalDate.parse("2026-03-29")),
        Row.of(2L, "a", new BigDecimal("100.00"), LocalDate.parse("2026-03-30")),
        Row.of(3L, "", new BigDecimal("0.00"), LocalDate.parse("1969-12-31")),
        Row.of(null, null, null, null));
    String numbers = padding(Integer::toString);
    String strings = padding(i -> "'text " + i + "'");
    String dates = padding(i -> "DATE '" + (i + 2000) + "-01-01'");
    List<List<String>> cases =
        List.of(
            List.of("n IN (-1, 3%s)", numbers),
            List.of("n NOT IN (-1, 3%s)", numbers),
            List.of("n IN (2, NULL%s)", numbers),
            List.of("n NOT IN (2, NULL%s)", numbers),
            List.of("NOT t.n * 2 + ABS(n) IN (6, 7%s) OR n = 2", numbers),
            List.of("CASE WHEN n > 2 THEN 1 ELSE n END IN (1, 2%s)", numbers),
            List.of("CAST(n AS DOUBLE) / 2 IN (1.5, 1%s)", numbers),
            List.of("d IN (1.5, 100, 0.001%s)", numbers),
            List.of("s IN ('it''s, é', ''%s)", strings),
            List.of("s || 'b' NOT IN ('ab', 'x'%s)", strings),
            List.of("CAST(s AS CHAR(3)) IN ('a', 'xyz'%s)", strings),
            List.of("CAST(s AS BYTES) IN (X'61'%s)", padding(i -> "X'" + i + "'")),
            List.of("dt IN ('2026-03-29', '2000-01-01'%s)", dates.replace("DATE ", "")),
            List.of(
                "CAST(dt AS TIMESTAMP(3)) IN (TIMESTAMP '2026-03-29 00:00:00', TIMESTAMP"
                    + " '2026-03-30 00:00:00.001'%s)",
                padding(i -> "TIMESTAMP '2000-01-01 00:00:0" + i / 1000.0 + "'")),
            List.of("dt IN (DATE '2026-03-29', DATE '1969-12-31'%s)", dates));
    String select =
        cases.stream()
            .map(
                test ->
                    "CONCAT_WS('/', COALESCE(CAST((%s) AS STRING), 'null'), COALESCE(CAST((%s) AS STRING), 'null'))"
                        .formatted(test.get(0).formatted(""), test.get(0).formatted(test.get(1))))
            .collect(Collectors.joining(", ' ', ", "SELECT CONCAT(", ") AS pairs FROM t"));

    List<String> rows = cli.sql(select).lines();
    assertThat(rows).hasSize(4);
    assertThat(rows.stream().flatMap(row -> Stream.of(row.split("\"", -1)[3].split(" ", -1))))
        .containsOnly("TRUE/TRUE", "FALSE/FALSE", "null/null");
  }

  @Test
  void queriesDeletesAndUpdatesSkipTheFilesThatALongListRulesOut() {
    Cli cli = new Cli(folder);
    Table table =
        cli.create(
            "t", Schema.builder().optional("n", Types.INT).optional("s", Types.STRING).build());
    Cli.insert(table, Row.of(9999, "unreadable"));
    Stream.of(new File(table.location(), "data").listFiles()).forEach(File::delete);
    Cli.insert(table, Row.of(1, "a"), Row.of(2, "b"), Row.of(3, "c"), Row.of(null, "d"));
    String numbers = padding(Integer::toString);

    Cli.Run run =
        cli.sql(
            ("UPDATE t SET s = 'u' WHERE s IN ('a'%s);"
                    + "DELETE FROM t WHERE s IN ('b', 'd'%1$s) AND n NOT IN (1, 3%2$s);"
                    + "UPDATE t SET s = 'x' WHERE n NOT IN (1, NULL%2$s);"
                    + "CREATE TEMPORARY VIEW v AS SELECT * FROM t WHERE n IN (1, 2, 3%2$s);"
                    + "SELECT * FROM v ORDER BY n;"
                    + "SELECT * FROM t WHERE CAST(n AS FLOAT) IN (1%2$s)")
                .formatted(padding(i -> "'c" + i + "'"), numbers));
    assertThat(run.failure().lines().toList())
        .startsWith(
            "default.t: 1 row added, 1 removed",
            "default.t: 0 rows added, 1 removed",
            "default.t: 0 rows added, 0 removed")
        .last()
        .asString()
        .contains("type FLOAT", "IN (SELECT ...)");
    assertThat(run.out().lines()).containsExactly("{\"n\":1,\"s\":\"u\"}", "{\"n\":3,\"s\":\"c\"}");
  }
}
