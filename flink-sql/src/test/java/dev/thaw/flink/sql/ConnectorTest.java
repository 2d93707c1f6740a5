package dev.thaw.flink.sql;

import static dev.thaw.testing.Warehouse.deleteWhere;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorTest extends SqlTestBase {
  private static final String ORDERS =
      "CREATE TABLE orders (id INT, note STRING, place ROW<x INT, y INT>, PRIMARY KEY (id) NOT"
          + " ENFORCED)";

  @Test
  void createsTheTableWhenWrittenTo() {
    run(
        "USE CATALOG default_catalog",
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('connector'='thaw',"
            + " 'catalog-name'='x', 'catalog-type'='hadoop', 'warehouse'='"
            + warehouse()
            + "', 'partitioning'='bucket(2, id)', 'write.format.default'='avro',"
            + " 'monitor-interval'='5 s')",
        "INSERT INTO t VALUES (1)");
    Table created = table("default_database.t");
    assertThat(Judge.rows(created)).containsExactly(Row.of(1));
    assertThat(created.partitionSpec().describe(created.schema())).isEqualTo("bucket(2, id)");
    assertThat(created.properties())
        .containsEntry("write.format.default", "avro")
        .doesNotContainKeys("connector", "warehouse", "monitor-interval");
    assertThat(query("SELECT * FROM t")).containsExactly("+I[1]");
  }

  @Test
  void createsTheTableForAStreamButNotForABoundedRead() throws Exception {
    run(ORDERS);
    declare("(id INT)", "ordrs");
    assertRefused("SELECT * FROM c").contains("default.ordrs", "[orders]");
    assertRefused("INSERT INTO c SELECT CAST(COUNT(*) AS INT) FROM orders").contains("primary key");
    assertThat(tables.listTables()).doesNotContain("ordrs");
    try (var rows =
        tables.executeSql("SELECT * FROM c /*+ OPTIONS('streaming'='true') */").collect()) {
      commit("ordrs", writer -> writer.insert(Row.of(1)));
      assertThat(rows.next()).hasToString("+I[1]");
    }
  }

  @Test
  void aRefusedOptionCreatesNothing() {
    run(
        "CREATE TEMPORARY TABLE c (id INT) WITH ('connector'='thaw', 'warehouse'='"
            + warehouse()
            + "', 'catalog-database'='fresh')");
    assertRefused("INSERT INTO c /*+ OPTIONS('write.format.default'='orc') */ VALUES (1)")
        .contains("orc");
    assertRefused("INSERT INTO c /*+ OPTIONS('catalog-tabel'='x') */ VALUES (1)")
        .contains("default.c", "nearest is 'catalog-table'");
    assertRefused("INSERT INTO c /*+ OPTIONS('upsert-enabled'='true') */ VALUES (1)")
        .contains("upsert-enabled");
    assertThat(tables.listDatabases()).containsExactly("default");
  }

  @Test
  void matchesColumnsByName() {
    run(ORDERS);
    declare("(note STRING, id INT)", "orders");
    run("INSERT INTO c VALUES ('a', 1)");
    assertThat(judged("orders")).containsExactly(Row.of(1, "a", null));
    assertThat(query("SELECT * FROM c")).containsExactly("+I[a, 1]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          (id INT, nope INT)                          | SELECT id FROM c           | no column 'nope'
          (id INT, note INT)                          | SELECT id FROM c           | Column 'note' is INT
          (place ROW<y INT, x INT>)                   | SELECT * FROM c            | [x, y]
          (note STRING PRIMARY KEY NOT ENFORCED)      | SELECT * FROM c            | primary key is [id]
          (note STRING)                               | INSERT INTO c VALUES ('a') | 'id' is left out
          (id BIGINT)                                 | INSERT INTO c VALUES (1)   | without loss
          (id INT) | INSERT INTO c SELECT MAX(id) FROM orders | Declare PRIMARY KEY (id)
          """)
  void refusesADeclarationThatDoesNotFit(String columns, String statement, String cause) {
    run(ORDERS);
    declare(columns, "orders");
    assertRefused(statement).contains("Table default.orders: ", cause);
  }

  @Test
  void aDeclaredKeyPairsTheChangesOfAKeylessTableAndRefusesWrites() {
    run("CREATE TABLE t (id INT, note STRING)");
    long first = commit("t", writer -> writer.insert(Row.of(1, "a")));
    deleteWhere(table("t"), Filter.equal("id", 1));
    long last = commit("t", writer -> writer.insert(Row.of(1, "b")));
    Judge.load(table("t"))
        .expireSnapshots()
        .expireSnapshotId(table("t").snapshots().get(1).id())
        .commit();
    declare("(id INT PRIMARY KEY NOT ENFORCED, note STRING)", "t");
    assertThat(
            query(
                "SELECT * FROM c /*+ OPTIONS('streaming'='true', 'start-snapshot-id'='"
                    + first
                    + "', 'end-snapshot-id'='"
                    + last
                    + "') */"))
        .containsExactly("-U[1, a]", "+U[1, b]");
    assertRefused("INSERT INTO c VALUES (1, 'c')").contains("Table default.t", "no primary key");
  }

  @Test
  void readsAMovedTableByFolderAndByMetadataFile() throws IOException {
    run(ORDERS, "INSERT INTO orders (id) VALUES (1)");
    Path moved =
        Files.move(
            Path.of(warehouse().toString(), "default", "orders"), folder.resolve("elsewhere"));
    run(
        "CREATE TEMPORARY TABLE c (id INT) WITH ('connector'='thaw', 'location'='"
            + moved
            + "', 'moved'='true')");
    assertThat(query("SELECT * FROM c")).containsExactly("+I[1]");
    assertThat(
            query(
                "SELECT * FROM c /*+ OPTIONS('location'='"
                    + moved.resolve("metadata/v1.metadata.json")
                    + "') */"))
        .isEmpty();
    assertRefused("INSERT INTO c VALUES (2)").contains("moved");
    assertRefused("SELECT * FROM c /*+ OPTIONS('warehouse'='x') */")
        .contains("both 'location' and 'warehouse'");
  }

  @Test
  void aTemporaryTableStillHidesAStoredOneWhenFlinkMergesItsScans() {
    run("CREATE TABLE c (a INT, b INT)", "CREATE TABLE other LIKE c");
    commit("c", writer -> writer.insert(Row.of(8, 9)));
    commit("other", writer -> writer.insert(Row.of(1, 2)));
    declare("(a INT, b INT)", "other");
    assertThat(query("SELECT a FROM c UNION ALL SELECT b FROM c"))
        .containsExactlyInAnyOrder("+I[1]", "+I[2]");
  }

  private void declare(String columns, String table) {
    run(
        "CREATE TEMPORARY TABLE c "
            + columns
            + " WITH ('connector'='thaw', 'warehouse'='"
            + warehouse()
            + "', 'catalog-database'='default', 'catalog-table'='"
            + table
            + "')");
  }
}
