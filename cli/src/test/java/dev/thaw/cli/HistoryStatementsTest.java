package dev.thaw.cli;

import static dev.thaw.testing.Warehouse.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.internal.TableAccess;
import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HistoryStatementsTest extends SpellingTestBase {
  private Table table;
  private Snapshot first;
  private Snapshot second;

  private void createTwoSnapshots() throws Exception {
    run("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)");
    table = table("t");
    first = table.snapshot(insert(table, Row.of(1, "a"), Row.of(2, "b")));
    second = table.snapshot(insert(table, Row.of(2, "c")));
  }

  @ParameterizedTest
  @EnumSource
  void readsOfThePast(Spelling spelling) throws Exception {
    open(spelling);
    createTwoSnapshots();
    Judge.load(table)
        .manageSnapshots()
        .createTag("v1", first.id())
        .createBranch("side", first.id())
        .commit();
    List<String> then = text(Judge.rows(table, first.id()));
    assertThat(
            either(
                """
                SELECT t.* FROM db.t FOR SYSTEM_VERSION AS OF %1$d
                UNION ALL SELECT * FROM t FOR SYSTEM_VERSION AS OF 'v1'
                UNION ALL SELECT * FROM t FOR SYSTEM_VERSION AS OF `side`
                UNION ALL SELECT * FROM t FOR SYSTEM_TIME AS OF '%2$s'
                UNION ALL SELECT * FROM t FOR SYSTEM_TIME AS OF '%3$s+08:00'
                """,
                """
                SELECT * FROM t /*+ OPTIONS('snapshot-id'='%1$d') */
                UNION ALL SELECT * FROM t /*+ OPTIONS('tag'='v1') */
                UNION ALL SELECT * FROM t /*+ OPTIONS('branch'='side') */
                UNION ALL SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '%2$s'
                UNION ALL SELECT * FROM t /*+ OPTIONS('as-of-timestamp'='%4$d') */
                """,
                first.id(),
                clock(first.timestamp(), 2),
                clock(first.timestamp(), 8),
                first.timestamp().toEpochMilli()))
        .containsExactlyInAnyOrderElementsOf(
            Collections.nCopies(5, then).stream().flatMap(List::stream).toList());

    assertThat(
            either(
                """
                SELECT id, v, _change_type FROM t FOR STREAM BETWEEN 'v1' AND '%1$d'
                UNION ALL SELECT id, v, _change_type FROM t FOR STREAM BETWEEN TIMESTAMP '%2$s' AND TIMESTAMP '%3$sZ'
                """,
                """
                SELECT id, v, _change_type FROM `t$changes` /*+ OPTIONS('start-tag'='v1', 'end-snapshot-id'='%1$d') */
                UNION ALL SELECT id, v, _change_type FROM `t$changes` /*+ OPTIONS('start-snapshot-timestamp'='%2$s', 'end-snapshot-timestamp'='%3$sZ') */
                """,
                second.id(),
                clock(second.timestamp(), 2),
                clock(second.timestamp(), 0)))
        .containsExactlyInAnyOrder(
            "[2, b, UPDATE_BEFORE]",
            "[2, c, UPDATE_AFTER]",
            "[2, b, UPDATE_BEFORE]",
            "[2, c, UPDATE_AFTER]");

    List<String> queries = new ArrayList<>();
    List<String> counts = new ArrayList<>();
    for (String name :
        List.of("snapshots", "history", "refs", "files", "manifests", "partitions")) {
      queries.add(
          "SELECT '"
              + name
              + "', COUNT(*) FROM "
              + (spelling == Spelling.FAMILIAR ? "db.t." + name : "db.`t$" + name + "`"));
      counts.add("[" + name + ", " + icebergsRowCount(name) + "]");
    }
    queries.add(
        "SELECT 'current', current_snapshot_id FROM "
            + (spelling == Spelling.FAMILIAR ? "lake.db.t.metadata" : "`t$metadata`"));
    counts.add("[current, " + second.id() + "]");
    assertThat(
            run(String.join(" UNION ALL ", queries)).stream()
                .map(row -> row.replaceAll(" +,", ",")))
        .containsExactlyInAnyOrderElementsOf(counts);
  }

  private long icebergsRowCount(String name) throws IOException {
    long count = 0;
    for (var task : Judge.tasks(Judge.tables().load(table.location() + "#" + name).newScan())) {
      try (var rows = task.asDataTask().rows()) {
        count += StreamSupport.stream(rows.spliterator(), false).count();
      }
    }
    return count;
  }

  @ParameterizedTest
  @EnumSource
  void refsAndRollback(Spelling spelling) throws Exception {
    open(spelling);
    createTwoSnapshots();
    either(
        "ALTER TABLE t CREATE TAG v1 AS OF VERSION %d RETAIN 7 DAYS",
        "CALL sys.create_tag('db.t', 'v1', %d, '7 d')", first.id());
    either(
        "ALTER TABLE db.t CREATE BRANCH side WITH SNAPSHOT RETENTION 3 SNAPSHOTS",
        "CALL sys.create_branch(`table` => 'db.t', branch => 'side', min_snapshots_to_keep => 3)");
    var refs = Judge.load(table).refs();
    assertThat(refs.get("v1"))
        .isEqualTo(
            org.apache.iceberg.SnapshotRef.tagBuilder(first.id())
                .maxRefAgeMs(Duration.ofDays(7).toMillis())
                .build());
    assertThat(refs.get("side"))
        .isEqualTo(
            org.apache.iceberg.SnapshotRef.branchBuilder(second.id())
                .minSnapshotsToKeep(3)
                .build());

    either(
        "CALL rollback_to_snapshot('t', %d)",
        "CALL sys.rollback_to_snapshot('db.t', %d)", first.id());
    assertThat(Judge.rows(table)).contains(Row.of(2, "b"));
    either(
        "CALL system.fast_forward(table => 'db.t', branch => 'main', to => 'side')",
        "CALL sys.fast_forward('db.t', 'main', 'side')");
    assertThat(Judge.rows(table)).contains(Row.of(2, "c"));
    either(
        "CALL rollback_to_timestamp('db.t', TIMESTAMP '%2$s+08:00')",
        "CALL sys.rollback_to_timestamp('db.t', TIMESTAMP '%1$s')",
        clock(first.timestamp(), 2),
        clock(first.timestamp(), 8));
    assertThat(Judge.load(table).currentSnapshot().snapshotId()).isEqualTo(first.id());

    either(
        "INSERT INTO db.t.branch_side VALUES (1, 'aside')",
        "INSERT INTO t /*+ OPTIONS('branch'='side') */ VALUES (1, 'aside')");
    assertThat(Judge.rows(table, Judge.load(table).snapshot("side").snapshotId()))
        .containsExactlyInAnyOrder(Row.of(1, "aside"), Row.of(2, "c"));

    either("ALTER TABLE t DROP TAG v1", "CALL sys.drop_tag('db.t', 'v1')");
    either("ALTER TABLE t DROP BRANCH side", "CALL sys.drop_branch('db.t', 'side')");
    assertThat(Judge.load(table).refs()).doesNotContainKeys("v1", "side");

    run("INSERT INTO t /*+ OPTIONS('wap.id'='audit') */ VALUES (3, 'published')");
    assertThat(Judge.rows(table)).hasSize(2);
    either(
        "CALL publish_changes(table => 'db.t', wap_id => 'audit')",
        "CALL sys.publish_changes('db.t', 'audit')");
    either(
        "CALL cherrypick_snapshot('db.t', %d)",
        "CALL sys.cherrypick_snapshot('db.t', %d)", stage("other", Row.of(4, "picked")));
    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(
            Row.of(1, "a"), Row.of(2, "b"), Row.of(3, "published"), Row.of(4, "picked"));
  }

  @ParameterizedTest
  @EnumSource
  void registration(Spelling spelling) throws Exception {
    open(spelling);
    createTwoSnapshots();
    String uri = "jdbc:sqlite:" + folder.resolve("catalog.db");
    run(
        "CREATE CATALOG shared WITH ('type'='thaw', 'catalog-type'='jdbc', 'uri'='%s', 'warehouse'='%s')"
            .formatted(uri, folder.resolve("shared")));
    assertThat(
            either(
                "CALL shared.system.register_table(table => 'default.u', metadata_file => '%s')",
                "CALL shared.sys.register_table('default.u', '%s')",
                TableAccess.handle(table).refreshVersion().file()))
        .containsExactly("[" + second.id() + ", 3, 2]");
    try (var judge = new org.apache.iceberg.jdbc.JdbcCatalog()) {
      judge.setConf(new org.apache.hadoop.conf.Configuration());
      judge.initialize("shared", Map.of("uri", uri, "warehouse", folder.toString()));
      var registered =
          judge.loadTable(org.apache.iceberg.catalog.TableIdentifier.of("default", "u"));
      assertThat(
              Judge.rows(
                  registered.schema(),
                  org.apache.iceberg.data.IcebergGenerics.read(registered).build()))
          .containsExactlyInAnyOrder(Row.of(1, "a"), Row.of(2, "c"));
    }
  }

  private long stage(String wapId, Row row) {
    try (TableWriter writer = table.newStagedWriter(wapId)) {
      return writer.insert(row).commit().orElseThrow().id();
    }
  }

  @ParameterizedTest
  @EnumSource
  void maintenance(Spelling spelling) throws Exception {
    open(spelling);
    createTwoSnapshots();
    List<Row> rows = Judge.rows(table);
    either("CALL convert_equality_deletes('t')", "CALL sys.convert_equality_deletes('db.t')");
    assertThat(Judge.tasks(Judge.load(table).newScan()))
        .flatMap(task -> task.deletes())
        .isNotEmpty()
        .allMatch(file -> file.content() == org.apache.iceberg.FileContent.POSITION_DELETES);
    either(
        "CALL lake.system.rewrite_manifests(table => 'db.t')",
        "CALL lake.sys.rewrite_manifests(`table` => 'db.t')");
    assertThat(Judge.load(table).currentSnapshot().dataManifests(Judge.load(table).io()))
        .hasSize(1);
    either(
        "CALL rewrite_data_files(table => 'db.t', options => map('rewrite-all', 'true'))",
        "CALL sys.rewrite_data_files(`table` => 'db.t', options => 'rewrite-all=true')");
    assertThat(Judge.tasks(Judge.load(table).newScan())).hasSize(1);
    either(
        "CALL lake.system.expire_snapshots(table => 'db.t', older_than => current_timestamp() +"
            + " INTERVAL '1' MINUTE, retain_last => 1)",
        "CALL sys.expire_snapshots(`table` => 'db.t', older_than => TIMESTAMP '%s', retain_last =>"
            + " 1)",
        clock(Instant.now().plusSeconds(60), 2));
    assertThat(Judge.load(table).snapshot(second.id())).isNull();

    Path orphan = Files.writeString(folder.resolve("lake/db/t/data/orphan.parquet"), "");
    Files.setLastModifiedTime(orphan, FileTime.from(Instant.now().minus(Duration.ofDays(30))));
    assertThat(
            either(
                "CALL remove_orphan_files(table => 'db.t')",
                "CALL sys.remove_orphan_files('db.t')"))
        .singleElement()
        .asString()
        .contains("orphan.parquet");
    assertThat(orphan).doesNotExist();
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(rows);
  }
}
