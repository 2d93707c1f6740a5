package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogTest extends SqlTestBase {
  private static final String EVENTS =
      """
      CREATE TABLE events (
        doubled AS price * 2 COMMENT 'it''s twice',
        id BIGINT COMMENT 'the key',
        price INT,
        label AS '`price` ' || CAST(place.zip AS STRING),
        place ROW<zip INT>,
        ts TIMESTAMP(3),
        snapshot BIGINT METADATA FROM '_commit_snapshot_id' VIRTUAL,
        WATERMARK FOR ts AS ts - INTERVAL '5' SECOND,
        PRIMARY KEY (id) NOT ENFORCED
      ) COMMENT 'all events'
      WITH ('partitioning'='days(ts), bucket(4, id)', 'format-version'='3', 'app.team'='ops')
      """;

  @Test
  void createsListsAndDropsDatabases() throws Exception {
    run(
        "CREATE DATABASE shop COMMENT 'for sale' WITH ('tier'='gold')",
        "CREATE DATABASE IF NOT EXISTS shop",
        "CREATE TABLE shop.t (id INT)");
    assertThat(tables.listDatabases()).containsExactly("default", "shop");
    assertThat(query("SHOW TABLES IN shop")).containsExactly("+I[t]");
    var shop = tables.getCatalog("lake").orElseThrow().getDatabase("shop");
    assertThat(shop.getComment()).isEqualTo("for sale");
    assertThat(shop.getProperties()).isEqualTo(Map.of("tier", "gold"));
    assertRefused("CREATE DATABASE shop").contains("already exists");
    assertRefused("DROP DATABASE shop").contains("not empty");
    run("DROP DATABASE shop CASCADE", "DROP DATABASE IF EXISTS shop");
    assertThat(warehouse().resolve("shop")).doesNotExist();
  }

  @Test
  void toleratesIcebergsCatalogOptionsAndRefusesOthers() {
    String start =
        "CREATE CATALOG other WITH ('type'='thaw', 'warehouse'='" + folder.resolve("other") + "', ";
    assertRefused(start + "'default-databse'='x')")
        .contains("'default-databse'", "'default-database'");
    assertRefused(start + "'catalog-type'='hive')").contains("'hive'");
    run(
        start
            + "'catalog-type'='hadoop', 'property-version'='1', 'cache-enabled'='false',"
            + " 'default-database'='x')",
        "USE CATALOG other");
    assertThat(tables.listDatabases()).containsExactly("x");
  }

  @Test
  void opensAWarehouseThatItCannotWriteTo() throws IOException {
    Path blocked = Files.createFile(folder.resolve("file")).resolve("lake");
    run("CREATE CATALOG other WITH ('type'='thaw', 'warehouse'='" + blocked + "')");
    assertThat(tables.listCatalogs()).contains("other");
  }

  @Test
  void createsAndDropsTables() {
    run("CREATE TABLE t (id INT)", "CREATE TABLE IF NOT EXISTS t (other STRING)");
    assertRefused("CREATE TABLE t (id INT)").contains("already exists");
    assertThat(table("t").schema().struct().names()).containsExactly("id");
    run("DROP TABLE t", "DROP TABLE IF EXISTS t");
    assertThat(tables.listTables()).isEmpty();
  }

  @Test
  void storesAPlainIcebergTable() {
    run(EVENTS);
    org.apache.iceberg.Table judged = Judge.load(table("events"));
    assertThat(judged.schema().columns())
        .extracting(column -> column.name())
        .containsExactly("id", "price", "place", "ts");
    assertThat(judged.schema().identifierFieldNames()).containsExactly("id");
    assertThat(judged.schema().findField("id").doc()).isEqualTo("the key");
    assertThat(judged.spec().fields())
        .extracting(field -> field.transform().toString())
        .containsExactly("day", "bucket[4]");
    assertThat(judged.properties())
        .containsEntry("comment", "all events")
        .containsEntry("app.team", "ops")
        .doesNotContainKeys("partitioning", "format-version");
  }

  @Test
  void showsWhatWasDeclared() {
    run(EVENTS, EVENTS.replace("CREATE TABLE events", "CREATE TEMPORARY TABLE declared"));
    assertThat(query("DESCRIBE events")).isEqualTo(query("DESCRIBE declared"));
    String shown = showCreate("events");
    run("DROP TABLE events", shown);
    assertThat(showCreate("events"))
        .isEqualTo(shown)
        .contains("all events", "days(ts), bucket(4, id)");
  }

  @Test
  void showsIdentityPartitionsAsPartitionedBy() {
    run("CREATE TABLE t (`a, b` INT, ts TIMESTAMP(3)) PARTITIONED BY (`a, b`)");
    assertThat(showCreate("t"))
        .contains("PARTITIONED BY (`a, b`)", "TIMESTAMP(6)")
        .doesNotContain("'partitioning'");
  }

  @Test
  void computedColumnsAndTheWatermarkFollowRenames() {
    run(EVENTS, "INSERT INTO events VALUES (1, 10, ROW(7), TIMESTAMP '2024-01-01 00:00:00')");
    Judge.load(table("events"))
        .updateSchema()
        .renameColumn("price", "cost")
        .renameColumn("ts", "at`")
        .renameColumn("place.zip", "code")
        .commit();
    Judge.load(table("events"))
        .updateSchema()
        .addColumn("price", org.apache.iceberg.types.Types.IntegerType.get())
        .commit();
    assertThat(query("SELECT doubled, label, price FROM events"))
        .containsExactly("+I[20, `price` 7, null]");
    assertThat(showCreate("events")).contains("WATERMARK FOR `at``` AS `at``` - INTERVAL");
  }

  @Test
  void staysReadableWhenAnotherEngineDropsOrShadowsColumns() {
    run(
        "CREATE TABLE t (id INT, ts TIMESTAMP(3), later AS ts + INTERVAL '1' DAY, kept AS 1, taken"
            + " AS 2, WATERMARK FOR later AS later)",
        "INSERT INTO t VALUES (5, TIMESTAMP '2024-01-01 00:00:00')");
    Judge.load(table("t"))
        .updateSchema()
        .deleteColumn("ts")
        .addColumn("taken", org.apache.iceberg.types.Types.StringType.get())
        .commit();
    assertThat(query("SELECT * FROM t")).containsExactly("+I[5, 1, null]");
    Judge.load(table("t")).updateProperties().set("thaw.flink.schema", "{\"columns\": 1").commit();
    assertThat(query("SELECT * FROM t")).containsExactly("+I[5, null]");
  }

  @Test
  void setsAndResetsPropertiesAndUpgradesTheFormat() {
    run(
        "CREATE TABLE t (id INT) WITH ('gc.enabled'='false')",
        "ALTER TABLE t SET ('format-version'='3', 'property.tier'='gold')",
        "ALTER TABLE t RESET ('gc.enabled')");
    assertThat(org.apache.iceberg.TableUtil.formatVersion(Judge.load(table("t")))).isEqualTo(3);
    assertThat(table("t").properties())
        .containsEntry("tier", "gold")
        .doesNotContainKey("gc.enabled");
  }

  @Test
  void refusesOtherAlterationsAndChangesNothing() {
    run("CREATE TABLE t (id INT) WITH ('format-version'='3')");
    String before = showCreate("t");
    assertRefused("ALTER TABLE t RENAME TO u").contains("cannot be renamed");
    assertRefused("ALTER TABLE t SET ('a.b'='c', 'format-version'='2')")
        .contains("cannot be lowered");
    assertRefused("ALTER TABLE t RESET ('format-version')").contains("cannot be reset");
    assertRefused("ALTER TABLE t RESET ('streming')").contains("'streaming'");
    assertRefused("ALTER TABLE t SET ('property.thaw.sink.x'='1')").contains("reserved for Thaw");
    assertThat(showCreate("t")).isEqualTo(before);
  }

  @Test
  void copiesForeignPropertiesButNoBookkeeping() {
    run("CREATE TABLE t (id INT, twice AS id * 2)", "INSERT INTO t VALUES (1)");
    Judge.load(table("t"))
        .updateProperties()
        .set("created-at", "monday")
        .set("connector", "iceberg")
        .commit();
    assertThat(table("t").properties().keySet()).anyMatch(key -> key.startsWith("thaw.sink."));
    assertThat(showCreate("t")).doesNotContain("thaw.");
    run("CREATE TABLE u LIKE t", "INSERT INTO u SELECT id FROM t");
    assertThat(query("SELECT * FROM u")).containsExactly("+I[1, 2]");
    run("CREATE TABLE v LIKE t (EXCLUDING GENERATED)");
    assertThat(table("v").properties())
        .containsEntry("created-at", "monday")
        .allSatisfy((key, value) -> assertThat(key).doesNotStartWith("thaw."));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          (id INT) WITH ('partitoning'='id')                             | nearest is 'partitioning'
          (id INT) WITH ('write.format.defualt'='avro')                  | nearest is 'write.format.default'
          (id INT) WITH ('scan.startup.mode'='latest')                   | 'property.scan.startup.mode'
          (id INT) WITH ('write.format.default'='orc')                   | orc
          (id INT) WITH ('streaming'='maybe')                            | 'maybe'
          (id INT) WITH ('changelog-mode'='some')                        | 'some'
          (id INT) WITH ('write-format'='orc')                           | orc
          (id INT) WITH ('write-parallelism'='0')                        | above zero
          (id INT) WITH ('format-version'='4')                           | 4
          (id INT) WITH ('partitioning'='days(id)')                      | 'id'
          (id INT) WITH ('connector'='datagen')                          | CREATE TEMPORARY TABLE
          (id INT) WITH ('connector'='thaw', 'location'='/x')            | CREATE TEMPORARY TABLE
          (id INT) PARTITIONED BY (id) WITH ('partitioning'='id')        | both PARTITIONED BY
          (id INT) DISTRIBUTED BY (id)                                   | bucket(
          (ts TIMESTAMP(9))                                              | 'format-version'
          (span VARIANT)                                                 | 'span'
          (id DOUBLE PRIMARY KEY NOT ENFORCED)                           | primary key
          (id INT, m BIGINT METADATA VIRTUAL)                            | _commit_snapshot_id
          (id INT, _commit_snapshot_id BIGINT METADATA)                  | VIRTUAL
          """)
  void aRefusedCreateNamesTheTableAndLeavesNothing(String definition, String cause) {
    assertRefused("CREATE TABLE t " + definition).contains("Table default.t: ", cause);
    assertThat(warehouse().resolve("default")).isEmptyDirectory();
  }

  @Test
  void refusesHintsWithoutEffect() {
    run("CREATE TABLE t (id INT)");
    assertRefused("SELECT * FROM t /*+ OPTIONS('streming'='true') */")
        .contains("Table default.t", "'streming'", "nearest is 'streaming'");
    assertRefused("SELECT * FROM t /*+ OPTIONS('my.own'='x') */").contains("'my.own' is not");
    assertRefused("INSERT INTO t /*+ OPTIONS('format-version'='3') */ VALUES (1)")
        .contains("no effect in a hint");
  }

  @Test
  void worksBesideTemporaryObjects() {
    run(
        "CREATE TABLE t (id INT)",
        "CREATE TEMPORARY TABLE numbers (id INT) WITH ('connector'='datagen',"
            + " 'fields.id.kind'='sequence', 'fields.id.start'='1', 'fields.id.end'='2',"
            + " 'number-of-rows'='2')",
        "CREATE TEMPORARY VIEW v AS SELECT ABS(id) FROM numbers",
        "INSERT INTO t SELECT * FROM v");
    assertThat(judged("t")).containsExactlyInAnyOrder(Row.of(1), Row.of(2));
    assertThat(tables.listViews()).containsExactly("v");
    assertThat(query("SHOW USER FUNCTIONS")).isEmpty();
    assertRefused("CREATE VIEW w AS SELECT 1").contains("CREATE TEMPORARY VIEW");
    assertRefused("CREATE FUNCTION f AS 'a.B'").contains("CREATE TEMPORARY FUNCTION");
  }
}
