package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import java.time.LocalDateTime;
import org.junit.jupiter.api.Test;

class ShowPartitionsTest extends SqlTestBase {
  @Test
  void listsTransformedPartitionsUnderTheFieldsTheyWereWrittenWith() {
    run(
        "CREATE TABLE t (ts TIMESTAMP(6), status STRING)"
            + " WITH ('partitioning'='months(ts), status')");
    insert("2026-03-29T10:00", "new");
    insert("2026-03-01T00:00", "new");
    insert("1969-12-31T23:59", "paid");
    insert(null, "paid");
    assertThat(query("SHOW PARTITIONS t"))
        .containsExactly(
            "+I[ts_month=1969-12/status=paid]",
            "+I[ts_month=2026-03/status=new]",
            "+I[ts_month=null/status=paid]");

    run("ALTER TABLE t SET ('partitioning'='days(ts), truncate(2, status)')");
    insert("2026-04-02T05:00", "new");
    assertThat(query("SHOW PARTITIONS t"))
        .hasSize(4)
        .contains("+I[ts_day=2026-04-02/status_trunc_2=ne]");
    assertThat(query("SHOW PARTITIONS t PARTITION (ts_month = '2026-03')"))
        .containsExactly("+I[ts_month=2026-03/status=new]");
  }

  private void insert(String time, String status) {
    commit(
        "t",
        writer -> writer.insert(Row.of(time == null ? null : LocalDateTime.parse(time), status)));
  }
}
