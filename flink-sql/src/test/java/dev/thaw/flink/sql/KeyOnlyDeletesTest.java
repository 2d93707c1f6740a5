package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KeyOnlyDeletesTest extends SqlTestBase {
  private String orders;

  @BeforeEach
  void deleteAKeyWithARowAndOneWithout() {
    run(
        "CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, status STRING NOT NULL, total INT"
            + " NOT NULL)");
    commit(ChangeKind.INSERT, Row.of(1, "new", 10), Row.of(2, "new", 20), Row.of(4, "new", 40));
    commit(ChangeKind.DELETE, Row.of(1, "any", 0), Row.of(3, "any", 0));
    long last = commit(ChangeKind.INSERT, Row.of(2, "paid", 25));
    orders =
        """
        orders /*+ OPTIONS('streaming'='true', 'changelog-mode'='upsert', 'key-only-deletes'='true',
          'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT', 'end-snapshot-id'='%d') */
        """
            .formatted(last);
  }

  private long commit(ChangeKind kind, Row... rows) {
    return commit(
        "orders",
        writer -> Arrays.stream(rows).forEach(row -> writer.write(new Change(kind, row))));
  }

  @Test
  void aSinkThatDeletesByKeyNeedsNoState() {
    run("CREATE TABLE copy (id INT PRIMARY KEY NOT ENFORCED, status STRING, total INT)");
    String insert = "INSERT INTO copy SELECT id, UPPER(status), total + 1 FROM " + orders;

    assertThat(query("EXPLAIN " + insert).toString()).doesNotContain("ChangelogNormalize");
    run(insert);

    assertThat(judged("copy"))
        .containsExactlyInAnyOrder(Row.of(2, "PAID", 26), Row.of(4, "NEW", 41));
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
}
