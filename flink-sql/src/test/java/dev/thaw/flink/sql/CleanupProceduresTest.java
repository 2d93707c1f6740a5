package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CleanupProceduresTest extends SqlTestBase {
  private static final String LATER = "TIMESTAMP '2999-01-01 00:00:00'";

  private final List<Long> snapshots = new ArrayList<>();

  @BeforeEach
  void createTable() {
    batchSession();
    run("CREATE DATABASE db", "CREATE TABLE db.t (id INT PRIMARY KEY NOT ENFORCED, v INT)");
    for (int v : List.of(1, 2, 3)) {
      snapshots.add(commit("db.t", writer -> writer.insert(Row.of(1, v))));
    }
  }

  @Test
  void aNewTableShowsHowItIsLookedAfter() {
    assertThat(showCreate("db.t"))
        .contains(
            "'compaction.auto.enabled' = 'true'",
            "'history.expire.auto.enabled' = 'true'",
            "'history.expire.max-snapshot-age-ms' = '604800000'");
  }

  @Test
  void aStatementTakesItsTurnToCompactAndExpire() {
    run(
        "ALTER TABLE db.t SET ('compaction.auto.files-per-tier'='2',"
            + " 'write.update.mode'='merge-on-read', 'history.expire.auto.max-snapshots'='1',"
            + " 'history.expire.auto.min-snapshot-age-ms'='0')",
        "UPDATE db.t SET v = 4");

    assertThat(table("db.t").snapshots())
        .extracting(Snapshot::operation)
        .containsExactly("replace");
    assertThat(judged("db.t")).containsExactly(Row.of(1, 4));
  }

  @Test
  void expiresSnapshotsAndCountsTheFilesThatWent() {
    assertThat(query("CALL sys.expire_snapshots('db.t')")).containsExactly("+I[0, 0, 0, 0, 0, 0]");
    assertThat(
            query(
                "CALL sys.expire_snapshots(`table` => 'db.t', snapshot_ids => '"
                    + snapshots.get(0)
                    + "')"))
        .containsExactly("+I[0, 0, 0, 0, 1, 0]");
    table("db.t").compaction().newRewrite().option("rewrite-all", "true").commit();

    run("CALL sys.expire_snapshots('db.t', " + LATER + ", 2)");
    assertThat(table("db.t").snapshots())
        .extracting(Snapshot::id)
        .hasSize(2)
        .contains(snapshots.get(2));

    assertThat(query("CALL sys.expire_snapshots('db.t', " + LATER + ")"))
        .containsExactly("+I[3, 0, 2, 5, 1, 0]");
    assertThat(judged("db.t")).containsExactly(Row.of(1, 3));
  }

  @Test
  void rewritesManifests() {
    assertThat(query("CALL sys.rewrite_manifests('db.t')")).containsExactly("+I[5, 2]");
    assertThat(query("CALL sys.rewrite_manifests(`table` => 'db.t', spec_id => 0)"))
        .containsExactly("+I[0, 0]");
    assertThat(judged("db.t")).containsExactly(Row.of(1, 3));
  }

  @Test
  void listsOrphansInADryRunAndThenRemovesThem() throws IOException {
    Path folder = Path.of(table("db.t").location());
    Path old = Files.createFile(folder.resolve("data/old.parquet"));
    for (Path file : Warehouse.files(folder)) {
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    }
    Path young = Files.createFile(folder.resolve("data/young.parquet"));

    assertThat(query("CALL sys.remove_orphan_files(`table` => 'db.t', dry_run => true)"))
        .containsExactly("+I[" + old + "]");
    assertThat(old).exists();
    assertThat(query("CALL sys.remove_orphan_files('db.t')")).containsExactly("+I[" + old + "]");
    assertThat(query("CALL sys.remove_orphan_files('db.t')")).isEmpty();

    assertThat(old).doesNotExist();
    assertThat(young).exists();
    assertThat(judged("db.t")).containsExactly(Row.of(1, 3));
  }

  @Test
  void saysWhatIsWrong() {
    assertRefused("CALL sys.remove_orphan_files('db.t', " + LATER + ")")
        .contains("db.t", "may belong to a write that is still running");
    assertRefused("CALL sys.expire_snapshots(`table` => 'db.t', retain_last => 0)")
        .contains("db.t", "retain_last");
    assertRefused("CALL sys.expire_snapshots(`table` => 'db.t', snapshot_ids => '1;2')")
        .contains("'snapshot_ids' is '1;2'");
    assertRefused("CALL sys.rewrite_manifests(`table` => 'db.t', spec_id => 7)")
        .contains("db.t", "7");
    run("ALTER TABLE db.t SET ('gc.enabled'='false')");
    assertRefused("CALL sys.expire_snapshots('db.t', " + LATER + ")")
        .contains("db.t", "gc.enabled");
    assertThat(table("db.t").snapshots()).hasSize(3);
  }
}
