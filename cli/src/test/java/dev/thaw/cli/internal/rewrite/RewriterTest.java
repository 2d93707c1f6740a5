package dev.thaw.cli.internal.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.cli.internal.rewrite.Rewritten.Kind;
import dev.thaw.cli.internal.sql.SessionParts;
import dev.thaw.error.InvalidInputException;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RewriterTest {
  private static CatalogManager catalogs;

  /**
   * The Thaw catalog lake with db.t, db.shop and shop.history, a temporary db.temp, and a catalog
   * other. Each table has a tag named 2024.
   */
  @BeforeAll
  static void createCatalogs(@TempDir Path warehouse) {
    Schema schema = Schema.builder().optional("a", Types.INT).build();
    try (Catalog lake = Catalog.open(warehouse)) {
      lake.createDatabase("db", Map.of());
      lake.createDatabase("shop", Map.of());
      for (String name : List.of("db.t", "db.shop", "shop.history")) {
        Table table =
            lake.createTable(
                TableName.parse(name), schema, PartitionSpec.unpartitioned(), Map.of());
        try (TableWriter writer = table.newWriter()) {
          writer.insert(Row.of(1));
          writer.commit();
        }
        table.refs().newTag("2024").create();
      }
    }
    catalogs = SessionParts.catalogs(Map.of("warehouse", warehouse.toString()));
    catalogs.registerCatalog("other", new GenericInMemoryCatalog("other"));
    catalogs.setCurrentDatabase("db");
    CatalogTable temp =
        CatalogTable.newBuilder()
            .schema(org.apache.flink.table.api.Schema.newBuilder().build())
            .build();
    catalogs.createTemporaryTable(
        new ResolvedCatalogTable(temp, ResolvedSchema.of()),
        ObjectIdentifier.of("lake", "db", "temp"),
        false);
  }

  @AfterAll
  static void closeCatalogs() {
    catalogs.close();
  }

  private static Rewritten rewrite(String sql) {
    return Rewriter.rewrite(
        sql, new RewriteContext(catalogs, ZoneId.of("Europe/Berlin"), Instant.EPOCH));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "~>",
      quoteCharacter = '"',
      textBlock =
          """
          SELECT * FROM db.t.snapshots                    ~> SELECT * FROM db.`t$snapshots` AS `snapshots`
          SELECT * FROM lake.`db` . t.FILES f, t.refs AS r ~> SELECT * FROM lake.`db` . `t$files` f, `t$refs` AS r
          SELECT 1 FROM (t.history JOIN db.gone.refs ON 1=1) ~> SELECT 1 FROM (`t$history` AS `history` JOIN db.`gone$refs` AS `refs` ON 1=1)
          SELECT f(x) WITHIN GROUP (ORDER BY x) FROM t.refs r ~> SELECT f(x) WITHIN GROUP (ORDER BY x) FROM `t$refs` r
          DESCRIBE t.partitions                           ~> DESCRIBE `t$partitions`
          INSERT INTO t.branch_Audit TABLE t.tag_v1       ~> INSERT INTO `t$branch_Audit` TABLE `t$tag_v1`
          SELECT t.id FROM t FOR SYSTEM_VERSION AS OF 123 WHERE x ~> SELECT t.id FROM `t$snapshot_id_123` AS `t` WHERE x
          SELECT * FROM t for system_version as of '123' a ~> SELECT * FROM `t$snapshot_id_123` a
          SELECT * FROM t VERSION AS OF '2024' a          ~> SELECT * FROM `t$ref_2024` a
          SELECT * FROM t FOR VERSION AS OF `it``s` a     ~> SELECT * FROM `t$ref_it``s` a
          SELECT * FROM t.files VERSION AS OF 'v''1' a    ~> SELECT * FROM `t$files` /*+ OPTIONS('tag'='v''1') */ a
          SELECT * FROM temp VERSION AS OF -5 a           ~> SELECT * FROM `temp` /*+ OPTIONS('snapshot-id'='-5') */ a
          SELECT * FROM t FOR SYSTEM_TIME AS OF '1970-01-01 01:00:01' a ~> SELECT * FROM `t$at_timestamp_1000` a
          SELECT * FROM t FOR SYSTEM_TIME AS OF '1970-01-01 08:00:00.25+08:00' a ~> SELECT * FROM `t$at_timestamp_250` a
          SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '1970-01-01T00:01Z' a ~> SELECT * FROM `t$at_timestamp_60000` a
          SELECT * FROM t /*+ OPTIONS('branch'='b') */ FOR SYSTEM_TIME AS OF TIMESTAMP '1970-01-01 01:00:01' a ~> SELECT * FROM `t$at_timestamp_1000` /*+ OPTIONS('branch'='b') */ a
          SELECT * FROM temp FOR SYSTEM_TIME AS OF TIMESTAMP '1970-01-01 01:00:01' a ~> SELECT * FROM `temp` /*+ OPTIONS('as-of-timestamp'='1000') */ a
          SELECT * FROM t TIMESTAMP AS OF '1970-01-02' a  ~> SELECT * FROM `t$at_timestamp_82800000` a
          SELECT * FROM t FOR STREAM BETWEEN '1' AND 'v' a ~> SELECT * FROM `t$changes` /*+ OPTIONS('start-snapshot-id'='1', 'end-tag'='v') */ a
          SELECT * FROM t FOR STREAM BETWEEN TIMESTAMP '1970-01-01 00:00:01Z' AND 2 /*+ OPTIONS('net-changes'='true') */ a ~> SELECT * FROM `t$changes` /*+ OPTIONS('start-snapshot-timestamp'='1000', 'end-snapshot-id'='2', 'net-changes'='true') */ a
          UPDATE t SET ts = current_timestamp( ) WHERE f.current_date() ~> UPDATE t SET ts = current_timestamp WHERE f.current_date()
          MERGE INTO t USING t VERSION AS OF 1 s ON 1=1   ~> MERGE INTO t USING `t$snapshot_id_1` s ON 1=1
          CALL expire_snapshots('db.t', TIMESTAMP '2024-01-15 00:00:00') ~> CALL `lake`.sys.`expire_snapshots`(`table` => 'db.t',`older_than` => TIMESTAMP '2024-01-15 00:00:00')
          CALL create_tag('db.t', 'x', '5') ~> CALL `lake`.sys.`create_tag`(`table` => 'db.t',`tag` => 'x',`snapshot_id` => 5)
          CALL lake.system.EXPIRE_SNAPSHOTS(TABLE => 't', older_than => '2024-01-15 00:00:00Z') ~> CALL `lake`.sys.`expire_snapshots`(`table` => '`db`.' || 't', `older_than` => TIMESTAMP '2024-01-15 01:00:00.000')
          CALL system.expire_snapshots('a.b', older_than => now() - INTERVAL '1' DAY) ~> CALL `lake`.sys.`expire_snapshots`(`table` => 'a.b', `older_than` => TIMESTAMP '1970-01-01 01:00:00.000' - INTERVAL '1' DAY)
          CALL sys.rewrite_data_files(options => map('a', '1', 'b', 2)) ~> CALL `lake`.sys.`rewrite_data_files`(`options` => 'a=1,b=2')
          CALL sys.expire_snapshots(snapshot_ids => ARRAY[1, 2])         ~> CALL `lake`.sys.`expire_snapshots`(`snapshot_ids` => '1,2')
          ALTER TABLE t CREATE TAG x AS OF VERSION 5 RETAIN 7 DAYS ~> CALL `lake`.sys.`create_tag`(`table` => '`db`.`t`', `tag` => 'x', `snapshot_id` => 5, `max_ref_age` => '7 days')
          ALTER TABLE a.b CREATE OR REPLACE BRANCH `it's` WITH SNAPSHOT RETENTION 2 SNAPSHOTS 1 HOURS ~> CALL `lake`.sys.`create_branch`(`table` => '`a`.`b`', `or_replace` => true, `branch` => 'it''s', `min_snapshots_to_keep` => 2, `max_snapshot_age` => '1 hours')
          ALTER TABLE t DROP BRANCH IF EXISTS x           ~> CALL `lake`.sys.`drop_branch`(`table` => '`db`.`t`', `if_exists` => true, `branch` => 'x')
          ALTER TABLE t ADD COLUMN c /* why */ INT COMMENT 'it''s' ~> CALL `lake`.sys.`alter_table`(`table` => '`db`.`t`', `changes` => 'ADD COLUMN c INT COMMENT ''it''''s''')
          ALTER TABLE t DROP tag.a                        ~> CALL `lake`.sys.`alter_table`(`table` => '`db`.`t`', `changes` => 'DROP tag.a')
          ALTER TABLE t ADD COLUMN c AS a + 1             ~> ALTER TABLE t ADD c AS a + 1
          ALTER TABLE other.db.t RENAME COLUMN a TO b     ~> ALTER TABLE other.db.t RENAME a TO b
          ALTER TABLE t UNSET TBLPROPERTIES IF EXISTS ('a') ~> ALTER TABLE t RESET ('a')
          CREATE TABLE n (a INT) PARTITIONED BY (days(ts), `it's`) ~> CREATE TABLE n (a INT) WITH ('partitioning'='days(ts), `it''s`')
          CREATE TABLE n USING iceberg PARTITIONED BY (s.a) TBLPROPERTIES ('k'='v') AS SELECT 1 ~> CREATE TABLE n WITH ('partitioning'='s.a', 'k'='v') AS SELECT 1
          CREATE TABLE n PARTITIONED BY (hour(ts)) LIKE t ~> CREATE TABLE n WITH ('partitioning'='hour(ts)') LIKE t
          """)
  void rewrites(String familiar, String stock) {
    assertThat(rewrite(familiar).sql()).isEqualToIgnoringWhitespace(stock);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 'FROM db.t.snapshots FOR SYSTEM_VERSION AS OF 1', `current_timestamp()` FROM t",
        "SELECT 1 -- FROM t.snapshots\n"
            + "FROM t /* FOR STREAM BETWEEN 1 AND 2 */ /*+ OPTIONS('a'='b') */",
        "SELECT t.history, EXTRACT(YEAR FROM t.history), a IS DISTINCT FROM t.files FROM t ORDER BY"
            + " a, t.refs",
        "SELECT * FROM shop.history, `t.snapshots`, other.t.files, temp.refs, t version",
        "SELECT * FROM other.db.t FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-15 11:30:00'",
        "SELECT /*+ BROADCAST(options) */ * FROM t /*+ OPTIONS('a'='OPTIONS(') */",
        "SELECT * FROM o JOIN t /*+ OPTIONS('a'='b') */ FOR SYSTEM_TIME AS OF o.proctime AS d ON"
            + " o.id = d.id",
        "SELECT * FROM t FOR SYSTEM_TIME AS OF CAST('2024-01-15' AS TIMESTAMP)",
        "CREATE TABLE shop.files (a INT, b INT) PARTITIONED BY (a, b) WITH ('k'='v')",
        "ALTER TABLE t DROP tag",
        "ALTER TABLE t ADD PARTITION (a=1)",
        "ALTER TABLE t ADD (`column` INT)",
        "CALL other.sys.expire_snapshots(table => 1)",
        "CALL db.mine(1)"
      })
  void leavesAlone(String sql) {
    assertThat(rewrite(sql)).isEqualTo(new Rewritten(sql, Kind.PLAIN));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "~>",
      quoteCharacter = '"',
      textBlock =
          """
          SELECT * FROM t FOR SYSTEM_VERSION 1                       ~> Expected AS OF
          SELECT * FROM t FOR SYSTEM_VERSION AS OF v1                ~> a tag or branch in quotes
          SELECT * FROM t FOR SYSTEM_VERSION AS OF 99999999999999999999 ~> Expected a snapshot id
          SELECT * FROM t AS a FOR SYSTEM_VERSION AS OF 1            ~> before any alias
          SELECT * FROM t VERSION AS OF 1 FOR SYSTEM_TIME AS OF '2024-01-15' ~> must come once
          DELETE FROM t FOR SYSTEM_VERSION AS OF 1                   ~> a table that is read
          SELECT * FROM t.tag_x VERSION AS OF 1                      ~> names a version already
          SELECT * FROM t FOR SYSTEM_TIME AS OF '2024-02-30 00:00:00' ~> is not a time
          SELECT * FROM t FOR SYSTEM_TIME AS OF 1705318200           ~> Expected a time such as
          SELECT * FROM t FOR STREAM BETWEEN '1' TO '2'              ~> Expected AND
          SELECT * FROM temp FOR STREAM BETWEEN 1 AND 2              ~> Thaw catalog
          SELECT * FROM t /*+ OPTIONS('end-tag'='a') */ FOR STREAM BETWEEN 1 AND 'b' ~> 'end-tag' says again
          SELECT /*+ OPTIONS('branch'='b') */ * FROM t               ~> after the table's name
          DELETE FROM t /*+ OPTIONS('a'='1'), OPTIONS('branch'='b') */ ~> in one
          SELECT * FROM t /*+ OPTIONS('a'='1') */ VERSION AS OF 1 /*+ OPTIONS('b'='2') */ ~> in one
          SELECT * FROM t /*+ OPTIONS('a'='1') */ FOR SYSTEM_TIME AS OF NOW() ~> ignores an OPTIONS hint
          SELECT * FROM t /*+ OPTIONS('a'='1') */ FOR SYSTEM_TIME AS OF (TIMESTAMP '2024-01-15 00:00:00') ~> ignores an OPTIONS hint
          SELECT * FROM t FOR SYSTEM_TIME AS OF current_timestamp() - INTERVAL '1' HOUR ~> cannot be computed
          SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-15 00:00:00' + INTERVAL '1' DAY ~> cannot be computed
          CALL expire('t')                                           ~> The nearest is expire_snapshots
          CALL expier_snapshots('t')                                 ~> The nearest is expire_snapshots
          CALL expire_snapshots(table => 't', older_then => 1)                 ~> no argument 'older_then'. It takes table, older_than
          CALL expire_snapshots('t', table => 't')                             ~> given twice
          CALL expire_snapshots(retain_last => 1, 't')                                  ~> without a name
          CALL expire_snapshots(table = 't')                                   ~> with an arrow
          CALL drop_tag('t', 'x', true, 5)                           ~> too many
          CALL expire_snapshots('t', )                                         ~> a value for 'older_than'
          CALL expire_snapshots('t', '2024-10-27 02:30:00+01:00')              ~> has twice
          CALL rewrite_data_files(options => map('a', 'b,c=d'))                  ~> holds a comma
          ALTER TABLE t CREATE TAGS x                                ~> TAG or BRANCH
          ALTER TABLE t CREATE TAG v1.0                              ~> back-quotes
          ALTER TABLE t CREATE TAG x RETAIN 7 WEEKS                  ~> DAYS, HOURS or MINUTES
          ALTER TABLE t CREATE TAG x AS OF 5                         ~> Expected VERSION
          ALTER TABLE other.db.t ADD PARTITION FIELD a               ~> not a table of a Thaw catalog
          CREATE TABLE n (a INT) PARTITIONED BY (f(a)) WITH ('partitioning'='a') ~> both PARTITIONED BY
          """)
  void explainsNearMisses(String sql, String message) {
    assertThatThrownBy(() -> rewrite(sql))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void keepsLineNumbersAndComments() {
    assertThat(
            rewrite("SELECT *\nFROM t -- old\nFOR SYSTEM_VERSION\nAS OF 1\nWHERE x")
                .sql()
                .lines()
                .map(String::strip))
        .containsExactly("SELECT *", "FROM `t$snapshot_id_1` AS `t`  -- old", "", "", "WHERE x");
  }

  @ParameterizedTest
  @CsvSource({
    "delete FROM t, BATCH",
    "TRUNCATE TABLE t, BATCH",
    "INSERT OVERWRITE t TABLE u, BATCH",
    "INSERT INTO t TABLE u, PLAIN",
    "MERGE INTO t, MERGE",
    "ALTER TABLE t DROP TAG x, SILENT_CALL",
    "ALTER TABLE IF EXISTS gone DROP TAG x, NOTHING"
  })
  void saysHowToRun(String sql, Kind kind) {
    assertThat(rewrite(sql).kind()).isEqualTo(kind);
  }
}
