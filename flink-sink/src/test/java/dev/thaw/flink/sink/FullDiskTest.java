package dev.thaw.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.FaultyStorage.Point;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class FullDiskTest {
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private final Feed feed = new Feed(OrderTables.COLUMNS);
  private final FaultyStorage storage = new FaultyStorage();

  @Test
  void failsTheCheckpointAndLosesNothingOnceThereIsRoom(@TempDir Path folder) {
    OrderTables tables = new OrderTables(folder);
    Table table = tables.keyless("t", "");
    Configuration manual = Jobs.withManualCheckpoints(tables.state());
    JobClient first = start(manual, tables.loader(table));
    feed.insert(1L, "eu", 1).awaitRead(first);
    String checkpoint = Jobs.checkpoint(first);
    Await.until(first, "the first commit", () -> table.snapshots().size() == 1);
    feed.insert(2L, "eu", 2).awaitRead(first);

    storage.failWhen(Point.DISK_FULL, () -> true);
    assertThatThrownBy(() -> Jobs.checkpoint(first));
    assertThat(Await.failure(first)).contains("Table db.t", "No space left on device");
    assertThat(Judge.rows(table)).containsExactly(Row.of(1L, "eu", 1));

    storage.failWhen(Point.DISK_FULL, () -> false);
    JobClient second = start(Jobs.restoring(checkpoint, manual), tables.loader(table));
    feed.awaitRead(second);
    Jobs.stop(second, tables.state());
    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(Row.of(1L, "eu", 1), Row.of(2L, "eu", 2));
  }

  private JobClient start(Configuration configuration, TableLoader loader) {
    return Jobs.start(
        configuration,
        env ->
            ThawSink.forRowData(feed.stream(env), loader.withStorage(storage))
                .uid("sink")
                .append());
  }
}
