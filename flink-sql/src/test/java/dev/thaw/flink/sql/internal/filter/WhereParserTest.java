package dev.thaw.flink.sql.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.ThawException;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Warehouse;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhereParserTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.INT)
          .optional("my name", Types.STRING)
          .optional("price", Types.decimal(9, 2))
          .optional("at", Types.TIMESTAMPTZ)
          .optional("day", Types.DATE)
          .optional("s", Types.struct(Field.optional("ok", Types.BOOLEAN)))
          .build();
  private static final ZoneId ZONE = ZoneId.of("+02:00");
  private static Table table;

  @BeforeAll
  static void createTable(@TempDir Path folder) {
    table = Warehouse.newTable(folder, SCHEMA, "");
    Warehouse.insert(
        table,
        Row.of(
            1,
            "it's",
            new BigDecimal("-1.50"),
            Instant.parse("2024-01-14T22:00:00Z"),
            LocalDate.of(2024, 1, 14),
            Row.of(true)),
        Row.of(
            2,
            "a OR b",
            new BigDecimal("20.00"),
            Instant.parse("2024-01-15T10:00:00Z"),
            LocalDate.of(2024, 1, 15),
            Row.of(false)),
        Row.of(3, null, null, null, null, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          id = 1 OR id >= 2 AND id <> 2                   | [1, 3]
          (id = 1 or id >= 2) and not id != 2 -- note     | [2]
          id NOT IN (1, 3)                                | [2]
          id NOT BETWEEN 2 AND 3 AND TRUE                 | [1]
          `my name` = 'it''s'                             | [1]
          `my name` = "a OR b"                            | [2]
          `my name` NOT LIKE 'it%'                        | [2]
          `my name` IS NULL                               | [3]
          price<-1.25                                     | [1]
          price IN (2e+1, .5)                             | [2]
          at = '2024-01-15'                               | [1]
          at = TIMESTAMP '2024-01-15 12:00:00'            | [2]
          at < '2024-01-15T10:00:00.5Z'                   | [1, 2]
          day > DATE '2024-01-14' AND day IS NOT NULL     | [2]
          s.ok                                            | [1]
          NOT s.ok = true                                 | [2]
          """)
  void selectsTheRowsThatSqlWould(String where, String ids) {
    assertThat(
            table
                .newScan()
                .filter(WhereParser.parse(where, SCHEMA, ZONE))
                .rows()
                .map(row -> row.get(0))
                .toList())
        .hasToString(ids);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ~~                    | expected a column at its end
          id = 1 2              | expected AND or OR at '2'
          id = 1; DROP TABLE t  | expected AND or OR at ';'
          id = 1 + 1            | expected AND or OR at '+'
          id = price            | expected a literal
          id = NULL             | expected a literal
          1 = id                | expected a column at '1'
          abs(id) = 1           | no function
          (id = 1               | expected ) at its end
          id = 1.5              | '1.5' is not a value of column 'id'
          day = '2024-02-30'    | is not a value of column 'day'
          `my name` LIKE '%x'   | only wildcard
          `my name` = 'x        | never closed
          nope = 1              | nope
          """)
  void refusesWhatItCannotExpress(String where, String message) {
    assertThatThrownBy(() -> WhereParser.parse(where, SCHEMA, ZONE))
        .isInstanceOf(ThawException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "text > 10",
        "text = x'61'",
        "bytes = 'ab'",
        "ratio = 0.1",
        "local < '2024-01-15 10:00:00+02:00'"
      })
  void anExactConditionRefusesALiteralThatWouldBeConverted(String where) {
    Schema schema =
        Schema.builder()
            .optional("text", Types.STRING)
            .optional("bytes", Types.BINARY)
            .optional("ratio", Types.FLOAT)
            .optional("local", Types.TIMESTAMP)
            .build();
    WhereParser.parseExactly(
        "text > '10' AND bytes = x'ab' AND ratio = 0.5 AND local < DATE '2024-01-15'",
        schema,
        ZONE);
    assertThatThrownBy(() -> WhereParser.parseExactly(where, schema, ZONE))
        .hasMessageContaining("compared exactly");
  }
}
