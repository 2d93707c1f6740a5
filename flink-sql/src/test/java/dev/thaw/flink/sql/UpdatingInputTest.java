package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.RowKind;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Changes into a table that holds (1,a) and (2,b) from an earlier job. A change is written as
 * {@code -D1a}, and a row as {@code 1a}. The cases of a test run as one job.
 */
@Tag("planner")
class UpdatingInputTest extends SqlTestBase {
  private static final String COPY = "SELECT id, v, 0 FROM $";
  private static final String CAST_KEY =
      "SELECT CAST(TRIM(CAST(id AS STRING)) AS INT), v, 0 FROM $";
  private static final String RANDOM = "SELECT id, v, RAND_INTEGER(1000000000) + 1 FROM $";

  private enum Input {
    KEYLESS,
    KEYED,
    UPSERTS
  }

  private final Map<String, String> inserts = new LinkedHashMap<>();
  private final Map<String, String> expected = new LinkedHashMap<>();

  @BeforeEach
  void takeInsertsAsOnOlderFlinks() {
    tables.getConfig().set("table.exec.sink.require-on-conflict", "false");
  }

  @Test
  void deletesRowsOfAnEarlierJob() {
    expect("2b", Input.KEYLESS, COPY, "-D1a");
    expect("2b", Input.KEYLESS, COPY, "-D1");
    expect("2b", Input.KEYED, COPY + " WHERE id = 1", "-D1a");
    expect("2b", Input.KEYED, CAST_KEY, "-D1a");
    expect("1a", Input.KEYED, "SELECT id + 1, v, 0 FROM $", "-D1b");
    expect("2b", Input.KEYLESS, COPY + " WHERE v <> 'x'", "-U1a +U1x");
    expect("2b", Input.KEYLESS, COPY, "-U1a +U1c -D1c");
    expect("2b", Input.UPSERTS, COPY + " WHERE v <> 'x'", "-D1");
    expect("2b", Input.UPSERTS, COPY + " WHERE id = 1", "-D1");
    expect("2c", Input.UPSERTS, CAST_KEY, "-D1 +U2c -D7");
    runCases();
  }

  @Test
  void deletesRowsOfAnEarlierJobInMiniBatches() {
    tables.getConfig().set("table.exec.mini-batch.enabled", "true");
    tables.getConfig().set("table.exec.mini-batch.allow-latency", "1 s");
    tables.getConfig().set("table.exec.mini-batch.size", "100");
    expect("2c", Input.UPSERTS, COPY + " WHERE v <> 'x'", "-D1 +U2c +U3c -D3");
    expect("2b 3a", Input.KEYED, COPY, "-U1a +U3a");
    runCases();
  }

  @Test
  void movesARowWhoseKeyChanges() {
    expect("2b 3a", Input.KEYLESS, COPY, "-U1a +U3a");
    expect("2b 3A", Input.KEYED, "SELECT id, UPPER(v), 0 FROM $", "-U1a +U3a");
    for (Input input : List.of(Input.KEYED, Input.KEYLESS)) {
      String whole = "SELECT * FROM $";
      expect("2c 4a", input, whole, "-U1a +U3a -U2b +U2c -U3a +U4a");
      expect("1b 2a", input, whole, "-U1a +U2a -U2b +U1b");
      expect("2a 3b", input, whole, "-U1a +U2a -U2b +U3b");
    }
    runCases();
  }

  @Test
  void rowsTradeKeysBehindAFilterAndWhenTheyAreEqual() {
    String shift = "-U1a +U2a -U2b +U3b";
    expect("2a 3b", Input.KEYED, COPY + " WHERE v <> 'x'", shift);
    expect("1b 2a", Input.KEYED, COPY + " WHERE v <> 'x'", "-U1a +U2a -U2b +U1b");
    expect("1a 3b", Input.KEYED, COPY + " WHERE v <> 'a'", shift);
    for (String query : List.of("SELECT * FROM $", COPY + " WHERE v <> 'x'")) {
      expect("1a 2b 4c 5c", Input.KEYED, query, "+I3c +I4c -U3c +U4c -U4c +U5c");
      expect("2b 4a", Input.KEYED, query, "-U1a +U3a -U1a +U3a -U3a +U4a");
      // The insert ends the first arrival's wait.
      expect("2a 3b 9z", Input.KEYED, query, "-U1a +U2a +I9z -U2b +U3b");
    }
    runCases();
  }

  @Test
  void aNullInAWholeBeforeImageIsAValue() {
    for (String query : List.of("SELECT * FROM $", "SELECT * FROM $ WHERE id <> 8")) {
      expect("1a 2b 4c 5d", Input.KEYED, query, "+I3c +I4 -U3c +U4c -U4 +U5d", "STRING");
      expect("1a 2b 4c 5d 9z", Input.KEYED, query, "+I3c +I4 -U3c +U4c +I9z -U4 +U5d", "STRING");
      // This source leaves the values out, and one row moves twice.
      expect("2b 4a", Input.KEYED, query, "-U1 +U3a -U3 +U4a", "STRING");
    }
    runCases();
  }

  @Test
  void rowsTradeKeysBehindAJoinOrAFilterOnTheKey() {
    view("names", Input.KEYLESS, "+I0a +I0b");
    view("keyed", Input.KEYED, "+I7a +I8b");
    for (String query :
        List.of(
            COPY + " WHERE id <> 8",
            "SELECT l.id, r.v, 0 FROM $ l JOIN names r ON l.v = r.v",
            "SELECT l.id, l.v, l.n FROM $ l LEFT JOIN keyed r ON l.id = r.id",
            "SELECT id, COALESCE(MAX(v), ''), SUM(n) FROM $ GROUP BY id")) {
      expect("1a 2b 4a 5b", Input.KEYED, query, "+I3a +I4b -U3a +U4a -U4b +U5b");
    }
    runCases();
  }

  @Test
  void aWatermarkWithinAnUpdateDoesNotHideThatItsKeyChanges() {
    createFilled("t");
    DataStream<org.apache.flink.types.Row> changes =
        stream("-U1a +U2a -U2b +U3b")
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.forGenerator(context -> new WatermarkAfterEachRow())
                    .withTimestampAssigner((row, none) -> 100))
            .setParallelism(1);
    Schema schema =
        schemaOf(Input.KEYED)
            .columnByMetadata("rowtime", "TIMESTAMP_LTZ(3)")
            .watermark("rowtime", "SOURCE_WATERMARK()")
            .build();
    tables.createTemporaryView("changes", tables.fromChangelogStream(changes, schema));

    run("INSERT INTO t SELECT id, v, n FROM changes");

    assertThat(rowsOf("t")).isEqualTo("2a 3b");
  }

  private static final class WatermarkAfterEachRow
      implements WatermarkGenerator<org.apache.flink.types.Row> {
    private long time;

    @Override
    public void onEvent(org.apache.flink.types.Row row, long timestamp, WatermarkOutput output) {
      output.emitWatermark(new Watermark(++time));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  @Test
  void anyNumberOfRowsWaitForTheirNewKeys() {
    int count = 110_000;
    List<org.apache.flink.types.Row> changes = new ArrayList<>();
    for (int id = 0; id < 2 * count; id++) {
      changes.add(org.apache.flink.types.Row.ofKind(RowKind.UPDATE_BEFORE, id, "", id));
      changes.add(org.apache.flink.types.Row.ofKind(RowKind.UPDATE_AFTER, id + count, "", id));
    }
    run("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING, n INT)");
    view("changes", Input.KEYED, env.fromData(changes, rowType()).setParallelism(1));

    run("INSERT INTO t SELECT * FROM changes");

    assertThat(judged("t"))
        .hasSize(2 * count)
        .allMatch(row -> row.get(0).equals((int) row.get(2) + count));
  }

  @Test
  void anUpdateThatIsDeliveredTwiceDoesNotOutliveItsDelete() {
    expect("2b", Input.KEYLESS, COPY, "-U1a +U1c -U1a +U1c -D1c");
    expect("1c 2b", Input.KEYLESS, COPY, "-U1a +U1c -U1a +U1c");
    expect("1a 2b", Input.KEYLESS, COPY, "+I3c -U3c +U3d -U3d +U3e -U3c +U3d -U3d +U3e -D3e");
    // Here the input may have two rows with one key, and one of them stays.
    expect("1a 2b 3c", Input.KEYLESS, COPY, "+I3c +I3c -D3c");
    expect("1c 2b", Input.KEYLESS, COPY, "+I1c -U1a +U1c -D1c");
    runCases();
  }

  @Test
  void deletesRowsOfAnEarlierJobWithoutOperatorChaining() {
    env.disableOperatorChaining();
    expect("2b", Input.UPSERTS, COPY + " WHERE v <> 'x'", "-D1");
    expect("2c", Input.UPSERTS, CAST_KEY, "-D1 +U2c");
    runCases();
  }

  @Test
  void tellsALateRetractionFromOneThatDiffersFromItsRow() {
    expect("1a 2b 3d", Input.KEYLESS, COPY, "+I3c +U3d -U3c");
    expect("1c 2b", Input.KEYLESS, COPY, "+U1c -U1a");
    expect("1c 2b", Input.KEYLESS, COPY, "+I1c -D1a");
    expect("2b", Input.KEYLESS, COPY, "+U1c -U1a -D1c");
    expect("2b", Input.KEYLESS, COPY, "+I1c -D1 +I3c -D3");
    // The first retraction differs from its row and the second does not, as with a file's name.
    expect("1a 2b", Input.KEYLESS, COPY, "+I3c -U3x +U3d -D3d");
    expect("1a 2b 3d", Input.KEYLESS, COPY, "+I3c -D3 +I3d +I3e -D3e");
    expect("1c 2b", Input.KEYLESS, COPY, "+I1c -U1a +I1d -D1d");
    expect("2b 4e", Input.KEYLESS, RANDOM, "+I1c -D1c +I3c -U3c +U3d -U3d +U3e -U3e +U4e");
    runCases();
  }

  @Test
  void keepsUpWithAJoinWhoseUpdatesArriveOutOfOrder() {
    env.setParallelism(3);
    Random random = new Random(1);
    Map<Integer, Character> model = new HashMap<>(Map.of(1, 'a', 2, 'b'));
    List<String> changes = new ArrayList<>(List.of("+I1a", "+I2b"));
    for (int i = 0; i < 3000; i++) {
      int id = random.nextInt(10);
      char value = (char) ('a' + random.nextInt(6));
      boolean deletes = random.nextInt(5) == 0;
      Character old = deletes ? model.remove(id) : model.put(id, value);
      if (old != null) {
        changes.add((deletes ? "-D" : "-U") + id + old);
      }
      if (!deletes) {
        changes.add((old == null ? "+I" : "+U") + id + value);
      }
    }
    view("names", Input.KEYLESS, "+I0a +I0b +I0c +I0d +I0e +I0f");
    expect(
        new TreeMap<>(model)
            .entrySet().stream()
                .map(row -> "" + row.getKey() + row.getValue())
                .collect(Collectors.joining(" ")),
        Input.KEYLESS,
        "SELECT l.id, r.v, 0 FROM $ l JOIN names r ON l.v = r.v",
        String.join(" ", changes));
    runCases();
  }

  @Test
  void refusesUpsertsWhoseDeletesCannotReachRowsOfAnEarlierJob() {
    createFilled("t");
    view("upserts", Input.UPSERTS, "-D1");
    run("CREATE TABLE counts (v STRING PRIMARY KEY NOT ENFORCED, n BIGINT)");
    assertRefused(
            "EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT id + n, v, 0 FROM upserts;"
                + " INSERT INTO counts SELECT v, SUM(id + n) FROM upserts GROUP BY v; END")
        .contains("Table default.t", "starts without state", "savepoint");
    assertThat(rowsOf("t")).isEqualTo("1a 2b");
  }

  @Test
  void refusesThemIfOnlyALaterTableOfTheJobHasRows() {
    run("CREATE TABLE fresh (id INT PRIMARY KEY NOT ENFORCED, v STRING, n INT)");
    createFilled("t");
    view("upserts", Input.UPSERTS, "-D1");
    assertRefused(
            "EXECUTE STATEMENT SET BEGIN INSERT INTO fresh SELECT id + n, v, 0 FROM upserts;"
                + " INSERT INTO t SELECT id + n, v, 1 FROM upserts; END")
        .contains("Table default.t", "starts without state");
  }

  @Test
  void leavesATemporalJoinTheOlderVersionsOfARow() {
    createFilled("t");
    timedView("orders", Input.KEYLESS, ChangelogMode.insertOnly(), "+I3d");
    timedView("rates", Input.KEYED, ChangelogMode.all(), "+I3c -U3c +U3e");
    run(
        "INSERT INTO t SELECT o.id, r.v, 0 FROM orders o"
            + " JOIN rates FOR SYSTEM_TIME AS OF o.ts r ON o.id = r.id");
    assertThat(rowsOf("t")).isEqualTo("1a 2b 3c");
  }

  @Test
  void refusesMaterializersThatDropSuchDeletes() {
    assumeThat(EnvironmentInformation.getVersion()).doesNotStartWith("2.1");
    createFilled("t");
    view("changes", Input.KEYLESS, "-D1a");
    tables.getConfig().set("table.exec.sink.upsert-materialize-strategy.type", "MAP");
    assertRefused("INSERT INTO t SELECT * FROM changes").contains("Table default.t", "LEGACY");
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "\"\", false",
        "\"\", true",
        "\" WHERE v <> 'x'\", false",
        "\" WHERE v <> 'x'\", true"
      })
  void remembersRowsThatTradeKeysAcrossASavepoint(String filter, boolean checkpointInUpdate) {
    session(Jobs.withManualCheckpoints(folder.resolve("checkpoints")));
    createFilled("t");
    Feed feed = new Feed(table("t").schema().struct());
    JobClient job = copy(feed, filter);
    feed.add(RowKind.UPDATE_BEFORE, Row.of(1, "a", 0));
    if (checkpointInUpdate) {
      feed.awaitRead(job);
      Jobs.checkpoint(job);
    }
    feed.add(RowKind.UPDATE_AFTER, Row.of(2, "a", 0)).awaitRead(job);
    String savepoint = Jobs.stop(job, folder.resolve("savepoints"));

    session(Jobs.withCheckpointsEvery(Duration.ofMillis(100), folder.resolve("checkpoints")));
    tables.getConfig().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    feed.add(RowKind.UPDATE_BEFORE, Row.of(2, "b", 0)).add(RowKind.UPDATE_AFTER, Row.of(1, "b", 0));
    Await.success(copy(feed.end(), filter));
    assertThat(rowsOf("t")).isEqualTo("1b 2a");
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {"\"\", b", "\" WHERE v <> 'x'\", a"})
  void rowsTradeKeysAcrossASavepointWithinAnUpdate(String filter, String second) {
    session(Jobs.withManualCheckpoints(folder.resolve("checkpoints")));
    createFilled("t");
    commit("t", writer -> writer.insert(Row.of(2, second, 0)));
    Feed feed = new Feed(table("t").schema().struct());
    JobClient job = copy(feed, filter);
    feed.add(RowKind.UPDATE_BEFORE, Row.of(1, "a", 0)).awaitRead(job);
    String savepoint = Jobs.stop(job, folder.resolve("savepoints"));

    session(Jobs.withManualCheckpoints(folder.resolve("checkpoints")));
    tables.getConfig().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    feed.add(RowKind.UPDATE_AFTER, Row.of(2, "a", 0))
        .add(RowKind.UPDATE_BEFORE, Row.of(2, second, 0))
        .add(RowKind.UPDATE_AFTER, Row.of(3, second, 0));
    Await.success(copy(feed.end(), filter));
    assertThat(rowsOf("t")).isEqualTo("2a 3" + second);
  }

  private JobClient copy(Feed feed, String filter) {
    DataStream<org.apache.flink.types.Row> changes =
        feed.stream(env)
            .map(
                row ->
                    org.apache.flink.types.Row.ofKind(
                        row.getRowKind(), row.getInt(0), row.getString(1).toString(), 0))
            .setParallelism(1);
    view("changes", Input.KEYED, changes);
    return tables
        .executeSql("INSERT INTO t SELECT * FROM changes" + filter)
        .getJobClient()
        .orElseThrow();
  }

  private void expect(String rows, Input input, String query, String changes) {
    expect(rows, input, query, changes, "STRING NOT NULL");
  }

  private void expect(String rows, Input input, String query, String changes, String typeOfV) {
    String name = "t" + inserts.size();
    createFilled(name, typeOfV);
    view(name + "_changes", input, changes);
    inserts.put(name, "INSERT INTO " + name + " " + query.replace("$", name + "_changes") + ";");
    expected.put(name, rows);
  }

  private void runCases() {
    run("EXECUTE STATEMENT SET BEGIN " + String.join("\n", inserts.values()) + " END");
    SoftAssertions.assertSoftly(
        softly ->
            expected.forEach(
                (name, rows) ->
                    softly.assertThat(rowsOf(name)).as(inserts.get(name)).isEqualTo(rows)));
  }

  private void createFilled(String name) {
    createFilled(name, "STRING NOT NULL");
  }

  private void createFilled(String name, String typeOfV) {
    run("CREATE TABLE %s (id INT PRIMARY KEY NOT ENFORCED, v %s, n INT)".formatted(name, typeOfV));
    commit(name, writer -> writer.insert(Row.of(1, "a", 0)).insert(Row.of(2, "b", 0)));
  }

  private String rowsOf(String name) {
    return judged(name).stream()
        .map(row -> "" + row.get(0) + row.get(1))
        .sorted()
        .collect(Collectors.joining(" "));
  }

  private DataStream<org.apache.flink.types.Row> stream(String changes) {
    List<org.apache.flink.types.Row> rows =
        Arrays.stream(changes.split(" ")).map(UpdatingInputTest::change).toList();
    return env.fromData(rows, rowType()).setParallelism(1);
  }

  private void view(String name, Input input, String changes) {
    view(name, input, stream(changes));
  }

  /** The rows' event times rise with the letter in {@code v}. */
  private void timedView(String name, Input input, ChangelogMode mode, String changes) {
    Schema schema =
        schemaOf(input)
            .columnByExpression("ts", "TO_TIMESTAMP_LTZ(ASCII(v), 0)")
            .watermark("ts", "ts - INTERVAL '1' MINUTE")
            .build();
    tables.createTemporaryView(name, tables.fromChangelogStream(stream(changes), schema, mode));
  }

  private void view(String name, Input input, DataStream<org.apache.flink.types.Row> changes) {
    changes.getTransformation().setOutputType(rowType());
    ChangelogMode mode = input == Input.UPSERTS ? ChangelogMode.upsert(true) : ChangelogMode.all();
    tables.createTemporaryView(
        name, tables.fromChangelogStream(changes, schemaOf(input).build(), mode));
  }

  private static Schema.Builder schemaOf(Input input) {
    Schema.Builder schema =
        Schema.newBuilder().column("id", "INT NOT NULL").column("v", "STRING").column("n", "INT");
    return input == Input.KEYLESS ? schema : schema.primaryKey("id");
  }

  private static TypeInformation<org.apache.flink.types.Row> rowType() {
    return Types.ROW_NAMED(new String[] {"id", "v", "n"}, Types.INT, Types.STRING, Types.INT);
  }

  private static org.apache.flink.types.Row change(String text) {
    RowKind kind =
        Arrays.stream(RowKind.values())
            .filter(candidate -> text.startsWith(candidate.shortString()))
            .findAny()
            .orElseThrow();
    boolean keyOnly = text.length() == 3;
    return org.apache.flink.types.Row.ofKind(
        kind, text.charAt(2) - '0', keyOnly ? null : text.substring(3), keyOnly ? null : 0);
  }
}
