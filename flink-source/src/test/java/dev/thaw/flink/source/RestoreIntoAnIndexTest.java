package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.Shared;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A keyed sink without transactions has written past the last checkpoint. The table then goes back
 * to its rows as of that checkpoint, and the snapshots in between expire.
 */
class RestoreIntoAnIndexTest extends SourceTestBase {
  private final Shared<Map<Long, Integer>> index = Shared.of(new ConcurrentHashMap<>());
  private Table table;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aConsumerCorrectsWhatItWroteAfterItsCheckpoint(boolean withState) {
    createTable();
    ThawSource source = stream(table).option("consumer-id", "c");
    String checkpoint = crashAfterWritingPastACheckpoint(source);

    Await.success(
        index(
            withState ? Jobs.restoring(checkpoint, often()) : often(),
            source.option("end-tag", "main")));

    assertThat(index.get()).isEqualTo(Map.of(1L, 1, 2L, 2));
    assertThat(Judge.load(table).refs()).containsKeys("main", "kept").hasSize(3);
  }

  @Test
  void aStreamWithoutAConsumerRefuses() {
    createTable();
    String checkpoint = crashAfterWritingPastACheckpoint(stream(table));

    assertThat(
            Await.failure(
                index(Jobs.restarting(Jobs.restoring(checkpoint, manual())), stream(table))))
        .contains("Table db.t: ", "its sink may still hold their rows", "'consumer-id'");
  }

  @Test
  void aSinkWithTransactionsNeedsOnlyTheNetChange() {
    createTable();
    Table copy = tables.keyed("copy", "");
    JobClient job = copy(manual(), stream(table), copy);
    awaitCaughtUp(job, table);
    String savepoint = Jobs.stop(job, tables.state());
    insert(table, Row.of(3L, "c", 3));
    delete(table, 1);
    expireAllThatCanGo(table);

    Await.success(
        copy(Jobs.restoring(savepoint, manual()), stream(table).option("end-tag", "main"), copy));

    assertThat(Judge.rows(copy)).containsExactlyInAnyOrderElementsOf(Judge.rows(table));
  }

  private void createTable() {
    table = tables.keyed("t", "");
    long first = insert(table, Row.of(1L, "a", 1), Row.of(2L, "b", 2));
    Judge.load(table).manageSnapshots().createTag("kept", first).commit();
  }

  private String crashAfterWritingPastACheckpoint(ThawSource source) {
    JobClient job = index(manual(), source);
    awaitCaughtUp(job, table);
    Await.until(job, "the rows are written", () -> index.get().size() == 2);
    String checkpoint = Jobs.checkpoint(job);
    insert(table, Row.of(1L, "a", 10), Row.of(3L, "c", 3));
    delete(table, 2);
    insert(table, Row.of(4L, "d", 4));
    Await.until(job, "it has written on", () -> index.get().equals(Map.of(1L, 10, 3L, 3, 4L, 4)));
    Jobs.cancel(job);
    delete(table, 3);
    delete(table, 4);
    insert(table, Row.of(1L, "a", 1), Row.of(2L, "b", 2));
    expireAllThatCanGo(table);
    return checkpoint;
  }

  private JobClient index(Configuration configuration, ThawSource source) {
    Shared<Map<Long, Integer>> shared = index;
    return Jobs.start(
        configuration,
        env ->
            source
                .build(env)
                .keyBy(row -> row.getLong(0))
                .filter(
                    row -> {
                      if (row.getRowKind() == RowKind.INSERT
                          || row.getRowKind() == RowKind.UPDATE_AFTER) {
                        shared.get().put(row.getLong(0), row.getInt(2));
                      } else {
                        shared.get().remove(row.getLong(0));
                      }
                      return false;
                    })
                .sinkTo(new DiscardingSink<>()));
  }

  private JobClient copy(Configuration configuration, ThawSource source, Table target) {
    return Jobs.start(
        configuration,
        env -> ThawSink.forRowData(source.build(env), tables.loader(target)).uid("copy").append());
  }
}
