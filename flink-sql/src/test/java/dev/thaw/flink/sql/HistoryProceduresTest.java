package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.flink.util.CloseableIterator;
import org.apache.iceberg.SnapshotRef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryProceduresTest extends SqlTestBase {
  private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)";

  @Test
  void tagsAndBranchesAreCreatedMovedAndDropped() {
    run(TABLE);
    long first = commit("t", writer -> writer.insert(Row.of(1, "a")));
    long second = commit("t", writer -> writer.insert(Row.of(1, "b")));

    assertThat(
            query(
                "CALL lake.`system`.create_tag(`table` => 'lake.`default`.t', max_ref_age => '7"
                    + " days', tag => 'x')"))
        .containsExactly("+I[x, " + second + "]");
    run(
        "CALL sys.replace_tag('default.t', 'x', " + first + ")",
        "CALL sys.create_tag(`table` => 't', tag => 'x', if_not_exists => true)",
        "CALL sys.create_branch(`table` => 't', branch => 'b', min_snapshots_to_keep => 2,"
            + " or_replace => true)",
        "CALL sys.replace_branch(`table` => 't', branch => 'b', max_snapshot_age => '1 h')");
    assertThat(Judge.load(table("t")).refs())
        .containsEntry(
            "x", SnapshotRef.tagBuilder(first).maxRefAgeMs(Duration.ofDays(7).toMillis()).build())
        .containsEntry(
            "b",
            SnapshotRef.branchBuilder(second)
                .minSnapshotsToKeep(2)
                .maxSnapshotAgeMs(3_600_000L)
                .build());

    run(
        "CALL sys.drop_tag('t', 'x')",
        "CALL sys.drop_branch('t', 'b')",
        "CALL sys.drop_tag('t', 'x', true)");
    assertThat(Judge.load(table("t")).refs()).containsOnlyKeys("main");
    assertThat(query("SHOW PROCEDURES IN sys")).contains("+I[publish_changes]");
    assertRefused("CALL sys.drop_branch('t', 'b')").contains("There is no branch 'b'");
    assertRefused("CALL sys.create_tag('other.default.t', 'x')")
        .contains("not in the catalog lake");
    assertRefused("CALL sys.create_tag('a..b', 'x')").contains("not a table's name");
    assertRefused("CALL sys.create_tag(`table` => 't', tag => 'x', max_ref_age => 'long')")
        .contains("no length of time");
    assertRefused("CALL sys.set_current_snapshot('t')").contains("either 'snapshot_id' or 'ref'");
  }

  @Test
  void aRunningConsumerSeesExactlyWhatEachProcedureChanges() throws Exception {
    tables.getConfig().setLocalTimeZone(ZoneId.of("America/Denver"));
    tables.getConfig().set("execution.checkpointing.interval", "50 ms");
    run(TABLE);
    long first = commit("t", writer -> writer.insert(Row.of(1, "a")));
    try (CloseableIterator<org.apache.flink.types.Row> stream =
        tables
            .executeSql(
                "SELECT * FROM t /*+ OPTIONS('streaming'='true', 'monitor-interval'='20 ms') */")
            .collect()) {
      expect(stream, "+I[1, a]");

      run(
          "INSERT INTO t /*+ OPTIONS('wap.id'='w') */ VALUES (1, 'draft'), (2, 'b')",
          "INSERT INTO t /*+ OPTIONS('wap.id'='w') */ VALUES (1, 'b')");
      long moved = commit("t", writer -> writer.insert(Row.of(3, "c")));
      expect(stream, "+I[3, c]");
      run("CALL sys.publish_changes('t', 'w')");
      expect(stream, "-U[1, a]", "+U[1, b]", "+I[2, b]");
      assertThat(judged("t"))
          .containsExactlyInAnyOrder(Row.of(1, "b"), Row.of(2, "b"), Row.of(3, "c"));

      long published = table("t").currentSnapshot().orElseThrow().id();
      assertThat(query("CALL sys.rollback_to_snapshot('t', " + first + ")"))
          .containsExactly("+I[" + published + ", " + first + "]");
      expect(stream, "-U[1, b]", "+U[1, a]", "-D[2, b]", "-D[3, c]");

      long side = writeToBranch(Row.of(4, "draft"), Row.of(4, "d"));
      assertThat(query("CALL sys.fast_forward('t', 'main', 'side')"))
          .containsExactly("+I[main, " + first + ", " + side + "]");
      expect(stream, "+I[4, d]");

      run("CALL sys.cherrypick_snapshot('t', " + moved + ")");
      expect(stream, "+I[3, c]");
      assertThat(judged("t"))
          .containsExactlyInAnyOrder(Row.of(1, "a"), Row.of(3, "c"), Row.of(4, "d"));

      String time =
          java.time.format.DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS")
              .format(table("t").snapshot(moved).timestamp().atZone(ZoneId.of("America/Denver")));
      run(
          "CALL sys.rollback_to_timestamp(`table` => 't', `timestamp` => TIMESTAMP '"
              + time
              + "')");
      expect(stream, "-D[4, d]");

      run("CALL sys.set_current_snapshot(`table` => 't', `ref` => 'side')");
      expect(stream, "-D[3, c]", "+I[4, d]");
      commit("t", writer -> writer.insert(Row.of(9, "end")));
      expect(stream, "+I[9, end]");
      assertThat(judged("t"))
          .containsExactlyInAnyOrder(Row.of(1, "a"), Row.of(4, "d"), Row.of(9, "end"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBranchHasItsOwnChangelogUntilMainIsForwardedToIt(boolean keyed) throws Exception {
    tables.getConfig().set("execution.checkpointing.interval", "50 ms");
    run(keyed ? TABLE : "CREATE TABLE t (id INT, v STRING)");
    long first = commit("t", writer -> writer.insert(Row.of(1, "a")));
    run("CALL sys.create_branch('t', 'side')");
    String follow =
        "SELECT '%1$s', * FROM t /*+ OPTIONS('streaming'='true', 'monitor-interval'='20 ms',"
            + " 'branch'='%1$s', 'consumer-id'='%1$s') */";

    try (CloseableIterator<org.apache.flink.types.Row> stream =
        tables
            .executeSql(follow.formatted("main") + " UNION ALL " + follow.formatted("side"))
            .collect()) {
      expect(stream, "+I[main, 1, a]", "+I[side, 1, a]");

      run("INSERT INTO t /*+ OPTIONS('branch'='side') */ VALUES (2, 'b')");
      expect(stream, "+I[side, 2, b]");
      assertThat(judged("t")).containsExactly(Row.of(1, "a"));
      assertThat(Judge.rows(table("t"), Judge.load(table("t")).snapshot("side").snapshotId()))
          .containsExactlyInAnyOrder(Row.of(1, "a"), Row.of(2, "b"));

      table("t").edit().onBranch("side").delete(Filter.equal("id", 1));
      expect(stream, "-D[side, 1, a]");
      long side = table("t").snapshot("side").id();
      run("CALL sys.fast_forward('t', 'main', 'side')");
      expect(stream, "-D[main, 1, a]", "+I[main, 2, b]");
      assertThat(judged("t")).containsExactly(Row.of(2, "b"));

      run("CALL sys.replace_branch('t', 'side', " + first + ")");
      expect(stream, "+I[side, 1, a]", "-D[side, 2, b]");
      long picked = writeToBranch(Row.of(3, "c"));
      expect(stream, "+I[side, 3, c]");
      run("CALL sys.cherrypick_snapshot('t', " + picked + ")");
      expect(stream, "+I[main, 3, c]");
      assertThat(judged("t")).containsExactlyInAnyOrder(Row.of(2, "b"), Row.of(3, "c"));

      run("CALL sys.rollback_to_snapshot('t', " + side + ")");
      expect(stream, "-D[main, 3, c]");
      assertThat(judged("t")).containsExactly(Row.of(2, "b"));
    }
  }

  @Test
  void oneConsumerTwiceInAQueryIsNamedAsACause() {
    tables.getConfig().set("execution.checkpointing.interval", "50 ms");
    run(TABLE, "CREATE TEMPORARY TABLE nowhere (id INT) WITH ('connector'='blackhole')");
    commit("t", writer -> writer.insert(Row.of(1, "a")));
    String read =
        "SELECT id FROM t /*+ OPTIONS('streaming'='true', 'consumer-id'='c', 'monitor-interval'='%d"
            + " ms') */";

    assertRefused("INSERT INTO nowhere " + read.formatted(20) + " UNION ALL " + read.formatted(30))
        .contains("consumer 'c'", "this job reads the table twice");
  }

  private long writeToBranch(Row... commits) {
    try (TableWriter writer = table("t").newWriter("side")) {
      Arrays.stream(commits).forEach(row -> writer.insert(row).commit());
    }
    return table("t").snapshot("side").id();
  }

  private static void expect(Iterator<org.apache.flink.types.Row> stream, String... changes) {
    assertThat(Stream.generate(stream::next).limit(changes.length).map(Object::toString))
        .containsExactlyInAnyOrder(changes);
  }
}
