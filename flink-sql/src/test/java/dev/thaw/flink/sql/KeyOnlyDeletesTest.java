package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.types.DataType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyOnlyDeletesTest extends SqlTestBase {
  private static final String COPY =
      "CREATE TABLE copy (id INT PRIMARY KEY NOT ENFORCED, status STRING, total INT)";

  private String orders;

  @BeforeEach
  void deleteAKeyWithARowAndOneWithout() {
    run(
        """
        CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, status STRING NOT NULL,
          total INT NOT NULL, code STRING NOT NULL, price DECIMAL(30, 0) NOT NULL,
          box ROW<side INT NOT NULL> NOT NULL, tags ARRAY<STRING NOT NULL> NOT NULL,
          notes MAP<STRING, INT> NOT NULL)
        """);
    commit(ChangeKind.INSERT, order(1, "new", 10), order(2, "new", 20), order(4, "new", 40));
    commit(ChangeKind.DELETE, order(1, "any", 0), order(3, "any", 0));
    long last = commit(ChangeKind.INSERT, order(2, "paid", 25));
    orders =
        """
        orders /*+ OPTIONS('streaming'='true', 'changelog-mode'='upsert', 'key-only-deletes'='true',
          'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT',
          'end-snapshot-id'='%d', 'scan.parallelism'='1') */
        """
            .formatted(last);
  }

  private static Row order(int id, String status, int total) {
    return Row.of(
        id, status, total, "" + total, BigDecimal.ONE, Row.of(1), List.of("a"), Map.of("a", 1));
  }

  private long commit(ChangeKind kind, Row... rows) {
    return commit(
        "orders",
        writer -> Arrays.stream(rows).forEach(row -> writer.write(new Change(kind, row))));
  }

  /** Only a delete that was not searched for names key 3, which had no row in the source. */
  @ParameterizedTest
  @Tag("planner")
  @CsvSource({"equality, *", "position, 'id, code, total, status, price, box, tags, notes'"})
  void aSinkThatDeletesByKeyGetsBareKeysAndNeedsNoState(String deletes, String columns) {
    run(
        "CREATE TABLE copy PARTITIONED BY (status) WITH ('write.upsert.deletes'='%s') LIKE orders"
            .formatted(deletes));
    commit("copy", writer -> writer.write(new Change(ChangeKind.INSERT, order(3, "own", 30))));
    String insert = "INSERT INTO copy SELECT %s FROM %s WHERE id < 4".formatted(columns, orders);

    assertThat(query("EXPLAIN " + insert).toString()).doesNotContain("ChangelogNormalize");
    run(insert);

    assertThat(judged("copy")).extracting(row -> row.get(0)).containsExactly(2);
  }

  @Test
  void anotherSinkGetsBareKeysUnlessFlinkWouldDropThemForTheirNulls() throws Exception {
    tables.getConfig().set("table.exec.sink.not-null-enforcer", "DROP");

    assertThat(upsertsAs(DataTypes.STRING())).contains("-D[1, null]");
    assertThat(upsertsAs(DataTypes.STRING().notNull())).contains("-D[1, new]");
  }

  private List<String> upsertsAs(DataType status) throws Exception {
    Schema.Builder sink = Schema.newBuilder().column("id", "INT NOT NULL").column("status", status);
    return tables
        .toChangelogStream(
            tables.sqlQuery("SELECT id, status FROM " + orders),
            sink.primaryKey("id").build(),
            ChangelogMode.upsert(true))
        .executeAndCollect(100)
        .stream()
        .map(Object::toString)
        .toList();
  }

  @Test
  void aQueryThatNeedsOldRowsGetsThemFromFlink() {
    run(
        "CREATE TABLE open_orders (id INT PRIMARY KEY NOT ENFORCED)",
        "CREATE TABLE totals (status STRING PRIMARY KEY NOT ENFORCED, total INT)",
        "INSERT INTO open_orders SELECT id FROM " + orders + " WHERE status = 'new'",
        "INSERT INTO totals SELECT status, SUM(total) FROM " + orders + " GROUP BY status");

    assertThat(judged("open_orders")).containsExactly(Row.of(4));
    assertThat(judged("totals")).containsExactlyInAnyOrder(Row.of("new", 40), Row.of("paid", 25));
  }

  @Test
  void anExpressionGetsWholeRows() {
    run(
        COPY,
        "INSERT INTO copy SELECT id, UPPER(status), CAST(CONCAT_WS('', code) AS INT) FROM "
            + orders);

    assertThat(judged("copy"))
        .containsExactlyInAnyOrder(Row.of(2, "PAID", 25), Row.of(4, "NEW", 40));
  }

  @Test
  void aLookupByAnotherColumnKeepsTheDelete() {
    run(COPY, "CREATE TABLE names (status STRING PRIMARY KEY NOT ENFORCED, name STRING)");
    commit(
        "names",
        writer -> {
          writer.write(new Change(ChangeKind.INSERT, Row.of("new", "New")));
          writer.write(new Change(ChangeKind.INSERT, Row.of("paid", "Paid")));
        });

    run(
        """
        INSERT INTO copy SELECT id, name, total FROM (SELECT *, PROCTIME() AS seen FROM %s) o
        JOIN names FOR SYSTEM_TIME AS OF o.seen ON o.status = names.status
        """
            .formatted(orders));

    assertThat(judged("copy"))
        .containsExactlyInAnyOrder(Row.of(2, "Paid", 25), Row.of(4, "New", 40));
  }

  @Test
  void aScanThatTwoQueriesShareServesBoth() {
    run(
        COPY,
        "CREATE TABLE plain (id INT PRIMARY KEY NOT ENFORCED, status STRING, code STRING)",
        """
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO plain SELECT id, status, code FROM %1$s;
          INSERT INTO copy SELECT id, status, CAST(CONCAT_WS('', code) AS INT) FROM %1$s;
        END
        """
            .formatted(orders));

    assertThat(judged("plain")).hasSize(2);
    assertThat(judged("copy"))
        .containsExactlyInAnyOrder(Row.of(2, "paid", 25), Row.of(4, "new", 40));
  }
}
