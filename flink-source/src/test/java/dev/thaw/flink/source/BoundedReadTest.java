package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.ThawException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.RandomOrders;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Replay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BoundedReadTest extends SourceTestBase {
  @ParameterizedTest
  @EnumSource(RuntimeExecutionMode.class)
  void readsTheCurrentRowsInParallel(RuntimeExecutionMode mode) {
    Table table = tables.keyed("t", "region");
    RandomOrders orders = new RandomOrders(1, 500);
    IntStream.range(0, 5).forEach(round -> orders.commit(table, 400));

    Await.success(
        start(
            SharedCluster.configuration().set(ExecutionOptions.RUNTIME_MODE, mode),
            source(table).option("scan.parallelism", "3")));

    assertThat(out.replayed()).isEqualTo(orders.rows());
    assertThat(out.changes()).allMatch(change -> change.kind() == ChangeKind.INSERT);
  }

  @Test
  void carriesEveryTypeThroughSinkAndSource() {
    Schema schema = RandomRows.allTypes();
    Table table = tables.create("t", schema, "");
    List<Row> rows =
        FlinkRows.withMillisecondTimes(
            schema.struct(), new RandomRows(2).rows(schema.struct(), 100));
    out = new Collected(schema.struct());

    Await.success(
        Jobs.start(
            SharedCluster.configuration(),
            env ->
                ThawSink.forRowData(
                        FlinkRows.stream(env, schema.struct(), rows), tables.loader(table))
                    .append()));
    Await.success(start(SharedCluster.configuration(), source(table)));

    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(Replay.counts(rows));
    assertThat(Replay.counts(out.changes().stream().map(Change::row).toList()))
        .isEqualTo(Replay.counts(rows));
  }

  @Test
  void endsAtOnceOnAnEmptyTable() {
    assertThat(read(source(tables.keyed("t", "")))).isEmpty();
  }

  @Test
  void travelsByIdTagBranchAndTime() {
    Table table = tables.keyed("t", "");
    long first = insert(table, Row.of(1L, "a", 1));
    insert(table, Row.of(1L, "b", 2));
    Judge.load(table)
        .manageSnapshots()
        .createTag("old", first)
        .createBranch("side", first)
        .commit();

    Map.of(
            "snapshot-id",
            first,
            "tag",
            "old",
            "branch",
            "side",
            "as-of-timestamp",
            table.snapshot(first).timestamp().toEpochMilli())
        .forEach(
            (key, value) ->
                assertThat(read(source(table).option(key, value.toString())))
                    .as(key)
                    .containsExactly("+I[1, a, 1]"));
  }

  @Test
  void readsTheRowsAppendedSinceASnapshot() {
    Table table = tables.keyless("t", "");
    long first = insert(table, Row.of(1L, "a", 1));
    long second = insert(table, Row.of(2L, "b", 2));
    insert(table, Row.of(3L, "c", 3));
    Configuration batch =
        SharedCluster.configuration()
            .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);

    Await.success(start(batch, source(table).option("start-snapshot-id", "" + first)));

    assertThat(out.texts()).containsExactlyInAnyOrder("+I[2, b, 2]", "+I[3, c, 3]");
    assertThat(
            read(
                source(table)
                    .option("start-snapshot-id", "" + first)
                    .option("end-snapshot-id", "" + second)))
        .containsExactly("+I[2, b, 2]");
  }

  @Test
  void projectsFiltersAndAddsMetadataColumns() {
    Table table = tables.keyed("t", "region");
    long id = insert(table, Row.of(1L, "eu", 1), Row.of(2L, "us", 2), Row.of(3L, "us", null));
    StructType columns =
        Types.struct(
            Field.optional("id", Types.LONG),
            Field.optional(ThawSource.COMMIT_SNAPSHOT_ID, Types.LONG),
            Field.optional(ThawSource.COMMIT_TIMESTAMP, Types.TIMESTAMPTZ));
    out = new Collected(columns);

    Await.success(
        start(
            source(table)
                .outputType(FlinkTypes.toFlink(columns))
                .filter(Filter.greater("amount", 1))));

    assertThat(out.changes())
        .extracting(Change::row)
        .containsExactly(Row.of(2L, id, table.snapshot(id).timestamp()));
  }

  @Test
  void namesTheTableAndTheFileThatIsMissing() throws IOException {
    Table table = tables.keyless("t", "");
    insert(table, Row.of(1L, "a", 1));
    String file =
        Judge.load(table)
            .currentSnapshot()
            .addedDataFiles(Judge.load(table).io())
            .iterator()
            .next()
            .location();
    Files.delete(Path.of(file));

    assertThat(Await.failure(start(source(table))))
        .contains("Table db.t: File " + file + " is missing");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "streamin=true | Did you mean 'streaming'",
        "streaming=maybe | 'maybe'",
        "snapshot-id=7 | Snapshot 7 does not exist",
        "tag=nope | no tag or branch 'nope'",
        "branch=nope streaming=true | no tag or branch 'nope'",
        "as-of-timestamp=5 | oldest time available",
        "snapshot-id=7 tag=x | exclude each other",
        "snapshot-id=7 streaming=true | start-snapshot-id",
        "end-tag=main | needs 'streaming'",
        "streaming=true end-snapshot-id=7 | Snapshot 7 does not exist",
        "streaming=true changelog-mode=upsert | needs a key",
        "streaming=true key-columns=nope | no column 'nope'",
        "streaming=true starting-strategy=INCREMENTAL_FROM_SNAPSHOT_ID | does not fit",
        "streaming=true starting-strategy=soon | 'soon'",
        "streaming=true start-snapshot-timestamp=99999999999999 | future",
        "streaming=true lanes=129 | from 1 to 128",
        "streaming=true consumer-id=c | checkpoint"
      })
  void refusesBadOptionsBeforeTheJobStarts(String options, String cause) {
    Table table = tables.keyless("t", "");
    insert(table, Row.of(1L, "a", 1));
    ThawSource source = source(table);
    Arrays.stream(options.split(" ", -1))
        .map(option -> option.split("=", 2))
        .forEach(pair -> source.option(pair[0], pair[1]));

    assertThatThrownBy(() -> source.build(new StreamExecutionEnvironment()))
        .isInstanceOf(ThawException.class)
        .hasMessageContainingAll("Table db.t: ", cause);
  }
}
