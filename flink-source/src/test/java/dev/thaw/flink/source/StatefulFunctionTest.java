package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The source cannot tell what a DataStream job's own function does with its state. */
class StatefulFunctionTest extends SourceTestBase {
  private Table table;
  private long first;

  private static final class Rich extends RichFilterFunction<RowData> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean filter(RowData row) {
      return true;
    }
  }

  @BeforeEach
  void createTable() {
    table = tables.keyed("t", "");
    first = insert(table, Row.of(1L, "a", 1), Row.of(2L, "b", 2));
  }

  @Test
  void aStartInMidHistoryIsRefusedUntilTheJobSaysThatItNeedsNoEarlierRows() {
    delete(table, 1);
    ThawSource source = stream(table).option("start-snapshot-id", "" + first);

    assertThat(Await.failure(run(source, StatefulFunctionTest::keyedFunction)))
        .contains("Table db.t: ", "mid-history", "'Mine'", "TABLE_SCAN_THEN_INCREMENTAL");
    assertThat(
            Await.failure(
                run(source, rows -> rows.keyBy(row -> row.getLong(0)).reduce((one, other) -> one))))
        .contains("mid-history");
    assertThat(out.texts()).isEmpty();

    Await.success(
        run(source.option("assume-stateless", "true"), StatefulFunctionTest::keyedFunction));
    assertThat(out.texts()).containsExactly("-D[1, a, 1]");
  }

  @Test
  void aConsumerWithoutTheJobsStateIsRefused() {
    ThawSource source = stream(table).option("consumer-id", "c");
    // Otherwise the state of the test's own sink would be the reason for the refusal.
    Await.success(
        run(source.option("assume-stateless", "true"), StatefulFunctionTest::keyedFunction));
    source.option("assume-stateless", "false");
    delete(table, 1);
    out = new Collected();

    assertThat(Await.failure(run(source, StatefulFunctionTest::keyedFunction)))
        .contains("Table db.t: Consumer 'c'", "'Mine'", "Restore the job");
    assertThat(out.texts()).isEmpty();
  }

  private static DataStream<RowData> keyedFunction(DataStream<RowData> rows) {
    return rows.rebalance().keyBy(row -> row.getLong(0)).filter(new Rich()).name("Mine");
  }

  private JobClient run(ThawSource source, UnaryOperator<DataStream<RowData>> job) {
    return Jobs.start(
        Jobs.restarting(Jobs.withCheckpointsEvery(Duration.ofMillis(50), tables.state())),
        env -> out.from(job.apply(source.option("end-tag", "main").build(env))));
  }
}
