package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.flink.sql.internal.planner.DroppedHint;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;

/**
 * Times in the part of history of which expiry has left the hourly tags, and perhaps an archive.
 */
class HistoryGapsTest extends SqlTestBase {
  // Its full hours are not those of UTC.
  private static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");

  private Instant start = Instant.EPOCH;

  /** The row holds the minute of its commit. Those of 40, 110 and 160 are kept. */
  private void commitForHoursAndExpire(boolean archive) {
    batchSession();
    tables.getConfig().setLocalTimeZone(ZONE);
    run("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, n INT)");
    Table table = table("t");
    TestClock clock = TestClock.of(table);
    start = clock.instant();
    for (int minute : List.of(20, 40, 80, 110, 140, 160)) {
      clock.advance(Duration.between(clock.instant(), at(minute)));
      Warehouse.insert(table, Row.of(1, minute));
    }
    if (!archive) {
      table.alter().setProperty(TableProperty.ARCHIVE_AGE.key(), "0").commit();
    }
    table.updateProperties(
        Map.of(TableProperty.MAX_SNAPSHOTS.key(), "1", TableProperty.MIN_SNAPSHOT_AGE.key(), "0"),
        Set.of());
    clock.advance(Duration.ofMinutes(1));
    table.cleanup().applyRetention();
    assertThat(table.snapshots()).hasSize(3);
  }

  private Instant at(int minute) {
    return start.plus(Duration.ofMinutes(minute));
  }

  private String local(int minute) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss").format(at(minute).atZone(ZONE));
  }

  private String shown(int minute) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(at(minute).atZone(ZONE));
  }

  private String asOf(int minute) {
    return "SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '" + local(minute) + "'";
  }

  private long taggedAt(int minute) {
    return Judge.load(table("t"))
        .snapshot(HourlyTags.nameOf(at(minute).toEpochMilli()))
        .snapshotId();
  }

  @Test
  void aReadIsExactOnTheHourAndElsewhereTakesTheSnapshotBeforeOnlyIfAsked() {
    commitForHoursAndExpire(false);
    String hinted = "SELECT * FROM t /*+ OPTIONS('as-of-timestamp'='" + local(90) + "'%s) */";

    assertThat(
            query(
                String.join(
                    " UNION ALL ",
                    asOf(60),
                    asOf(120),
                    hinted.formatted(", 'as-of-or-earlier'='true'"))))
        .containsExactlyInAnyOrder("+I[1, 40]", "+I[1, 110]", "+I[1, 40]");
    assertThat(Judge.rows(table("t"), taggedAt(60))).containsExactly(Row.of(1, 40));
    assertThat(Judge.rows(table("t"), taggedAt(120))).containsExactly(Row.of(1, 110));
    for (String read : List.of(asOf(90), hinted.formatted(""))) {
      assertRefused(read)
          .contains(
              "around " + shown(90),
              taggedAt(60) + ", current at " + shown(60),
              taggedAt(120) + ", current at " + shown(120),
              "as-of-or-earlier");
    }

    run("ALTER TABLE t SET ('as-of-or-earlier'='true')");
    assertThat(query(asOf(150))).containsExactly("+I[1, 110]");
    assertRefused(asOf(30)).contains(shown(30), "oldest time available is " + shown(60));
  }

  @Test
  void theArchiveAnswersEveryKindOfRead() throws Exception {
    commitForHoursAndExpire(true);
    long id = table("t").snapshotAsOf(at(150)).id();
    assertThat(
            query(
                String.join(
                    " UNION ALL ",
                    asOf(30),
                    "SELECT * FROM t /*+ OPTIONS('as-of-timestamp'='" + local(90) + "') */",
                    "SELECT * FROM `t$snapshot_id_" + id + "`",
                    "SELECT 0, CAST(MAX(record_count) AS INT) FROM `t$files` /*+ OPTIONS("
                        + ("'as-of-timestamp'='" + local(30) + "') */"),
                    "SELECT 3, t.n FROM (SELECT id, PROCTIME() AS pt FROM t) o JOIN"
                        + (" `t$snapshot_id_"
                            + id
                            + "` FOR SYSTEM_TIME AS OF o.pt t ON o.id = t.id"),
                    "SELECT 2, n FROM `t$changes` /*+ OPTIONS('start-snapshot-timestamp'='"
                        + (local(80) + "', 'end-snapshot-timestamp'='" + local(90) + "') */"))))
        .containsExactlyInAnyOrder(
            "+I[1, 20]",
            "+I[1, 80]",
            "+I[1, 140]",
            "+I[0, 1]",
            "+I[3, 140]",
            "+I[2, 40]",
            "+I[2, 80]");
    assertRefused(asOf(10)).contains("oldest time available is " + shown(20));

    session(SharedCluster.configuration());
    tables.getConfig().setLocalTimeZone(ZONE);
    tables.getConfig().set("execution.checkpointing.interval", "50 ms");
    String follow =
        "SELECT * FROM t /*+ OPTIONS('streaming'='true', 'monitor-interval'='20 ms',"
            + " 'start-snapshot-timestamp'='%s') */";
    try (CloseableIterator<org.apache.flink.types.Row> stream =
        tables.executeSql(follow.formatted(local(150))).collect()) {
      assertThat(Stream.generate(stream::next).limit(2).map(Object::toString))
          .containsExactly("-U[1, 140]", "+U[1, 160]");
      run("CALL sys.rollback_to_timestamp('t', TIMESTAMP '" + local(90) + "')");
      assertThat(judged("t")).containsExactly(Row.of(1, 80));
      assertThat(Stream.generate(stream::next).limit(2).map(Object::toString))
          .containsExactly("-U[1, 160]", "+U[1, 80]");
    }
  }

  @Test
  void aDroppedHintIsSuspectedWhereTheBranchesPastsHaveExpired() {
    commitForHoursAndExpire(true);
    Table table = table("t");
    Runnable check =
        () ->
            DroppedHint.checkBranches(
                TableAccess.handle(table).refresh().history(), at(90).toEpochMilli());
    table.refs().newBranch("same").create();
    check.run();

    table.refs().newBranch("other").at(taggedAt(120)).create();
    assertThatThrownBy(check::run).hasMessageContaining("branch 'other'");
  }

  @Test
  void aRangeOfChangesCrossesAGapInOneStep() {
    commitForHoursAndExpire(false);
    String range =
        "SELECT n, _change_type FROM `t$changes` /*+ OPTIONS('start-snapshot-timestamp'='%s',"
            + " 'end-snapshot-timestamp'='%s'%s) */";

    assertThat(query(range.formatted(local(60), local(120), "")))
        .containsExactly("+I[40, UPDATE_BEFORE]", "+I[110, UPDATE_AFTER]");
    assertThat(query(range.formatted(local(130), local(160), ", 'as-of-or-earlier'='true'")))
        .containsExactly("+I[110, UPDATE_BEFORE]", "+I[160, UPDATE_AFTER]");
    assertRefused(range.formatted(local(90), local(160), "")).contains("around " + shown(90));
    assertRefused(range.formatted(local(60), local(130), "")).contains("around " + shown(130));
  }

  @Test
  void aRollbackCrossesAGapAndAStreamFollowsIt() throws Exception {
    commitForHoursAndExpire(false);
    session(SharedCluster.configuration());
    tables.getConfig().setLocalTimeZone(ZONE);
    tables.getConfig().set("execution.checkpointing.interval", "50 ms");
    String rollback = "CALL sys.rollback_to_timestamp('t', TIMESTAMP '%s', %s)";

    try (CloseableIterator<org.apache.flink.types.Row> stream =
        tables
            .executeSql(
                "SELECT * FROM t /*+ OPTIONS('streaming'='true', 'monitor-interval'='20 ms') */")
            .collect()) {
      assertThat(stream.next()).hasToString("+I[1, 160]");
      assertRefused(rollback.formatted(local(90), false))
          .contains("around " + shown(90), "or_earlier");

      run(rollback.formatted(local(120), false));
      assertThat(judged("t")).containsExactly(Row.of(1, 110));
      run(rollback.formatted(local(90), true));
      assertThat(judged("t")).containsExactly(Row.of(1, 40));

      assertThat(Stream.generate(stream::next).limit(4).map(Object::toString))
          .containsExactly("-U[1, 160]", "+U[1, 110]", "-U[1, 110]", "+U[1, 40]");
    }
  }
}
