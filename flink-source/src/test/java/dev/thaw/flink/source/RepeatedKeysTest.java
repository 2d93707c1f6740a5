package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.ForeignTable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;

class RepeatedKeysTest extends SourceTestBase {
  @Test
  void failsBeforeTheSecondRowOfAKeyAndGoesOnFromItsStateAfterARepair() {
    Table table = tables.keyed("t", "region");
    insert(table, rows(0, 20, 1));
    ThawSource source =
        stream(table).option("scan.parallelism", "3").option("consumer-id", "reader");
    JobClient first = start(source);
    out.awaitRowsOf(first, table);
    Configuration restored = Jobs.restoring(Jobs.stop(first, tables.state()), manual());

    long broken = ForeignTable.of(table).append(Row.of(7L, "us", 2), Row.of(50L, "us", 2));
    insert(table, rows(10, 30, 3));
    assertThat(failureOf(restored.clone(), source)).contains("Snapshot " + broken, "(id=7)");
    assertThat(out.texts()).doesNotContain("+I[7, us, 2]");

    insert(table, Row.of(7L, "us", 4));
    insert(table, rows(0, 5, 5));
    JobClient last = start(restored, source);
    out.awaitRowsOf(last, table);
    insert(table, rows(0, 20, 6));
    out.awaitRowsOf(last, table);
    awaitCaughtUp(last, table);
    Jobs.stop(last, tables.state());
    assertThat(out.texts()).containsSubsequence("-U[7, eu, 1]", "+U[7, us, 4]", "+U[7, eu, 6]");
  }
}
