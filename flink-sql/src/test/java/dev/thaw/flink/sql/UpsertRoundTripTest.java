package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import org.junit.jupiter.api.Test;

/** One upsert from {@code INSERT} to {@code +U}. The fast tier runs no other Flink job. */
class UpsertRoundTripTest extends SqlTestBase {
  @Test
  void aSecondRowWithTheSameKeyIsReadAsAnUpdate() {
    run(
        "CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, status STRING)",
        "INSERT INTO orders VALUES (1, 'new')",
        "INSERT INTO orders VALUES (1, 'paid')");
    long last = table("orders").currentSnapshot().orElseThrow().id();

    assertThat(judged("orders")).containsExactly(Row.of(1, "paid"));
    assertThat(
            query(
                """
                SELECT * FROM orders /*+ OPTIONS('streaming'='true',
                  'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT', 'end-snapshot-id'='%d') */
                """
                    .formatted(last)))
        .containsExactly("+I[1, new]", "-U[1, new]", "+U[1, paid]");
  }
}
