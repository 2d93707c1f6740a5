package dev.thaw.flink.sql.internal.alter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.flink.sql.internal.definition.TableEdit;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlterClausesTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("n", Types.INT)
          .optional("ts", Types.TIMESTAMP)
          .optional(
              "s", Types.struct(Field.optional("a", Types.INT), Field.optional("b c", Types.INT)))
          .build();

  private Table table;

  @BeforeEach
  void create(@TempDir Path folder) {
    table = Warehouse.newTable(folder, SCHEMA, "days(ts)");
  }

  private void alter(String clauses) {
    TableEdit.commit(table, edit -> AlterClauses.apply(clauses, edit));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ADD COLUMN x long FIRST; DROP COLUMNS (ts, s); ALTER n TYPE bigint  | x: long, n: long not null
          add columns (x binary, y uuid after n); drop s, ts                  | n: int not null, y: uuid, x: binary
          ALTER COLUMN n DROP NOT NULL AFTER s; DROP COLUMN IF EXISTS x, ts   | s: struct<a: int, b c: int>, n: int
          RENAME COLUMN s.`b c` TO s.b; ALTER s.b FIRST; DROP n, ts           | s: struct<b: int, a: int>
          ADD s.x DECIMAL(5, 2) AFTER a; DROP s.`b c`, n, ts                  | s: struct<a: int, x: decimal(5, 2)>
          ADD l array<struct<x: int>>; ADD l.y time; DROP n, ts, s, l.x       | l: list<struct<y: time>>
          ADD m MAP<STRING, ROW(x INT NOT NULL 'x')>; DROP n, ts, s           | m: map<string, struct<x: int not null>>
          ADD IF NOT EXISTS n TIMESTAMP_LTZ(3), z TIMESTAMP_LTZ(3); DROP ts, s; | n: int not null, z: timestamptz
          """)
  void changesColumns(String clauses, String columns) {
    alter("DROP PARTITION FIELD ts_day; " + clauses);
    assertThat(IcebergValues.fromIceberg(Judge.load(table).schema()).struct())
        .hasToString("struct<" + columns + ">");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ADD PARTITION FIELD hour(ts)                                   | ts_day ts_hour
          ADD PARTITION FIELD bucket(n, 4) AS shard                      | ts_day shard
          ADD PARTITION FIELD s.`b c`; DROP PARTITION FIELD DAY(`ts`)    | s.b c
          REPLACE PARTITION FIELD ts_day WITH truncate(10, /* x */ s.a)  | s.a_trunc_10
          REPLACE PARTITION FIELDS WITH (n, days(ts), bucket(n, 16))     | n ts_day n_bucket_16
          REPLACE PARTITION FIELDS WITH ()                               | ''
          """)
  void changesPartitioning(String clauses, String names) {
    alter(clauses);
    assertThat(
            Judge.load(table).spec().fields().stream()
                .map(field -> field.name())
                .collect(Collectors.joining(" ")))
        .isEqualTo(names);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ADD COLUMN x                          | Expected a type after "ADD COLUMN x", but nothing follows
          ADD COLUMN x integr                   | unknown type integr
          ADD COLUMN x INT DEFAULT 1            | but found "DEFAULT"
          ALTER COLUMN n bigint                 | Expected TYPE, DROP NOT NULL
          ALTER COLUMN n TYPE smallint          | 'n' cannot change to smallint
          ALTER COLUMN s TYPE struct<a: long>   | one by one
          ALTER COLUMN n AFTER nope             | 'n' cannot go after 'nope'
          RENAME COLUMN n x                     | Expected TO
          RENAME COLUMN s.a TO t.a              | another struct
          DROP COLUMN s.a; DROP COLUMN x        | no column 'x'
          ADD PARTITION FIELDS hour(ts)         | Write ADD PARTITION FIELD
          ADD PARTITION FIELD hour(n)           | does not apply to column 'n'
          REPLACE PARTITION FIELD ts_day n      | Expected WITH
          REPLACE PARTITION FIELDS WITH (n      | a closing bracket
          """)
  void refusesNearMisses(String clauses, String message) {
    assertThatThrownBy(() -> alter(clauses)).hasMessageContainingAll(table.name(), message);
    assertThat(table.schema()).isEqualTo(SCHEMA);
  }

  @Test
  void storedKeyColumnsFollowARename() {
    table.alter().setProperty("key-columns", "n").commit();
    alter("RENAME COLUMN n TO k; ALTER COLUMN k COMMENT 'it''s; the key'");
    assertThat(table.properties()).containsEntry("key-columns", "k");
    assertThat(table.schema().field("k").doc()).isEqualTo("it's; the key");
    assertThatThrownBy(() -> alter("DROP COLUMN k")).hasMessageContaining("'key-columns'");
  }
}
