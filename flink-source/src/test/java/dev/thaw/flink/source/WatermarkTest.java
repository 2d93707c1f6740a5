package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;

class WatermarkTest extends SourceTestBase {
  /** The amount stands in for the time. */
  private static final WatermarkStrategy<RowData> BY_AMOUNT =
      WatermarkStrategy.<RowData>forMonotonousTimestamps()
          .withTimestampAssigner((row, none) -> row.getInt(2));

  @Test
  void advancesPastLanesWithoutRowsAndReadersWithoutLanes() {
    Table table = tables.keyed("t", "");
    JobClient job =
        start(
            stream(table)
                .watermarks(BY_AMOUNT)
                .options(Map.of("scan.parallelism", "4", "lanes", "3")));

    insert(table, Row.of(1L, "a", 100));
    insert(table, Row.of(1L, "a", 200));

    Await.until(job, "the watermark has moved", () -> out.watermarks().contains(199L));
    assertThat(out.watermarks()).isSubsetOf(99L, 199L);
  }

  @Test
  void makesNoRowLateThatIsOnlyOutOfOrderWithinItsCommit() {
    Table table = tables.keyless("t", "");
    for (int commit = 0; commit < 10; commit++) {
      int latest = 1000 * commit + 999;
      insert(
          table,
          IntStream.range(0, 1000)
              .mapToObj(age -> Row.of((long) age, "a", latest - age))
              .toArray(Row[]::new));
    }
    JobClient job =
        start(
            stream(table)
                .watermarks(BY_AMOUNT)
                .options(
                    Map.of(
                        "scan.parallelism",
                        "3",
                        "starting-strategy",
                        "INCREMENTAL_FROM_EARLIEST_SNAPSHOT")));

    Await.until(job, "the watermark has moved", () -> out.watermarks().contains(9998L));
    assertThat(out.changes()).hasSize(10_000);
    assertThat(out.lateRows()).isZero();
  }

  @Test
  void stopsHoldingBackOtherInputsWhileTheTableIsIdle() {
    Table busy = tables.keyless("busy", "");
    Table quiet = tables.keyless("quiet", "");
    insert(busy, Row.of(1L, "a", 100));
    JobClient job =
        Jobs.start(
            manual(),
            env ->
                out.from(
                    stream(busy)
                        .watermarks(BY_AMOUNT)
                        .option("idle-timeout", "0")
                        .build(env)
                        .union(
                            stream(quiet)
                                .uid("quiet")
                                .watermarks(BY_AMOUNT)
                                .option("idle-timeout", "100ms")
                                .build(env))));

    Await.until(job, "the watermark has moved", () -> out.watermarks().contains(99L));
    insert(quiet, Row.of(2L, "b", 150));
    out.awaitCount(job, 2);
    assertThat(out.lateRows()).isZero();
  }
}
