package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.StateSerializer;
import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A consumer's job dies around a checkpoint, and is started again without Flink's state. */
class ConsumerWithoutStateTest extends SourceTestBase {
  private Table table;
  private ThawSource source;

  @BeforeEach
  void createTable() {
    table = tables.keyed("t", "");
    insert(table, Row.of(1L, "a", 1), Row.of(2L, "b", 2));
    source = stream(table).option("consumer-id", "c");
  }

  @ParameterizedTest
  @CsvSource({"true,false", "false,false", "false,true"})
  void aThawTableGetsEachRowOnce(boolean keyed, boolean sinkHasCommitted) {
    Table copy = keyed ? tables.keyed("copy", "") : tables.keyless("copy", "");
    source.option("append-only", Boolean.toString(!keyed));
    FaultyStorage storage =
        new FaultyStorage()
            .failWhen(
                FaultyStorage.Point.BEFORE_COMMIT,
                () -> {
                  while (!sinkHasCommitted && !Thread.currentThread().isInterrupted()) {
                    LockSupport.park();
                  }
                  return !sinkHasCommitted;
                });
    JobClient job = copy(manual(), tables.loader(copy).withStorage(storage));
    checkpoint(job);
    Await.until(
        job, "the sink is where it dies", () -> copy.snapshots().isEmpty() != sinkHasCommitted);
    Jobs.cancel(job);

    insert(table, Row.of(3L, "c", 3));
    source.option("end-tag", "main");
    Await.success(copy(often(), tables.loader(copy)));

    assertThat(Judge.rows(copy)).hasSize(3).containsAll(Judge.rows(table));
  }

  @Test
  void isRefusedAfterAnotherConnectorsCheckpointButNotAfterItsEnd() {
    Consumer<StreamExecutionEnvironment> job =
        env -> source.build(env).sinkTo(new Transactional()).name("Queue");
    JobClient first = Jobs.start(manual(), job);
    String checkpoint = checkpoint(first);
    Jobs.cancel(first);

    assertThat(Await.failure(Jobs.start(Jobs.restarting(manual()), job)))
        .contains("Table db.t: Consumer 'c'", "'Queue' has committed", "Restore the job");

    source.option("end-tag", "main");
    Await.success(Jobs.start(Jobs.restoring(checkpoint, often()), job));
    Await.success(Jobs.start(often(), job));
  }

  @Test
  void isRefusedWhereRowsMayHaveStayedInTheCheckpoint() {
    JobClient withState = start(source);
    checkpoint(withState);
    Jobs.cancel(withState);
    assertThat(failureOf(manual(), source)).contains("may have kept some", "'assume-stateless'");

    source.option("assume-stateless", "true");
    insert(table, Row.of(3L, "c", 3));
    JobClient unaligned = start(manual().set(CheckpointingOptions.ENABLE_UNALIGNED, true), source);
    checkpoint(unaligned);
    Jobs.cancel(unaligned);
    assertThat(failureOf(manual(), source)).contains("unaligned checkpoints may have kept");
  }

  @Test
  void refusesUnalignedCheckpointsThatWereEnabledAfterTheSourceWasAdded() {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(manual());
    out.from(source.build(env));
    env.getCheckpointConfig().enableUnalignedCheckpoints();

    assertThatThrownBy(env::getStreamGraph)
        .hasStackTraceContaining("Table db.t: Unaligned checkpoints were enabled after");
  }

  /** Takes one checkpoint with all rows, and waits until the consumer has stored its lanes. */
  private String checkpoint(JobClient job) {
    awaitCaughtUp(job, table);
    String before = lanesOfConsumer();
    String path = Jobs.checkpoint(job);
    Await.until(job, "the consumer has stored it", () -> !lanesOfConsumer().equals(before));
    return path;
  }

  private String lanesOfConsumer() {
    NamedConsumer.Entry entry = new NamedConsumer("c").entryIn(TableAccess.handle(table).refresh());
    return ""
        + entry.lanes()
        + (entry.unconfirmed() == null ? Map.of() : entry.unconfirmed().later());
  }

  private JobClient copy(Configuration configuration, TableLoader target) {
    return Jobs.start(
        configuration, env -> ThawSink.forRowData(source.build(env), target).append());
  }

  private record Transactional() implements Sink<RowData>, SupportsCommitter<String> {
    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) {
      return new CommittingSinkWriter<RowData, String>() {
        @Override
        public Collection<String> prepareCommit() {
          return List.of("transaction");
        }

        @Override
        public void write(RowData row, Context context) {}

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {}
      };
    }

    @Override
    public Committer<String> createCommitter(CommitterInitContext context) {
      return new Committer<>() {
        @Override
        public void commit(Collection<CommitRequest<String>> requests) {}

        @Override
        public void close() {}
      };
    }

    @Override
    public SimpleVersionedSerializer<String> getCommittableSerializer() {
      return new StateSerializer<>(
          "a transaction", 1, (id, out) -> out.writeUTF(id), (version, in) -> in.readUTF());
    }
  }
}
