package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TableFiles;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RewriteManifestsTest {
  @TempDir Path folder;

  private Table upserted(String... properties) {
    Table table = newTable(folder, KEYED, "v", properties);
    LongStream.range(0, 6)
        .forEach(i -> insert(table, Row.of(i % 4, "p" + i % 3), Row.of(10 + i, "q")));
    return table;
  }

  /** Each live data file with all that decides which deletes reach it and which row ids it has. */
  private static List<String> files(Table table) {
    return Judge.tasks(Judge.load(table).newScan()).stream()
        .map(
            task ->
                Arrays.asList(
                        task.file().location(),
                        task.file().dataSequenceNumber(),
                        task.file().fileSequenceNumber(),
                        task.file().firstRowId(),
                        task.deletes().size())
                    .toString())
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void changesNeitherFilesNorRowsNorTheChangelog(String formatVersion) {
    Table table = upserted("format-version", formatVersion);
    long before = table.currentSnapshot().orElseThrow().id();
    List<String> files = files(table);

    assertThat(table.cleanup().rewriteManifests()).isEqualTo(new Cleanup.RewrittenManifests(11, 2));

    Snapshot after = table.currentSnapshot().orElseThrow();
    assertThat(after.operation()).isEqualTo("replace");
    // The marker beside the global deletes is one more file, in a manifest of its own.
    assertThat(after.summary()).containsEntry("total-data-files", "13");
    assertThat(Edits.manifests(table)).hasSize(3);
    assertThat(files(table)).isEqualTo(files);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(Judge.rows(table, before));
    assertThat(Warehouse.changes(table, before, after.id())).isEmpty();
    assertThat(table.cleanup().rewriteManifests()).isEqualTo(new Cleanup.RewrittenManifests(0, 0));
    assertThat(table.currentSnapshot()).contains(after);
    TableFiles.assertExact(table);
  }

  @Test
  void givesEachManifestARangeOfPartitions() {
    Table table = newTable(folder, KEYLESS, "v");
    LongStream.range(0, 4).forEach(id -> insert(table, Row.of(id, "a"), Row.of(id, null)));
    long bytes = Edits.manifests(table).stream().mapToLong(file -> file.toFile().length()).sum();
    table.updateProperties(
        Map.of("commit.manifest.target-size-bytes", "" + (bytes / 2 + 1)), Set.of());

    assertThat(table.cleanup().rewriteManifests()).isEqualTo(new Cleanup.RewrittenManifests(4, 2));
    org.apache.iceberg.Table judged = Judge.load(table);
    assertThat(judged.currentSnapshot().allManifests(judged.io()))
        .extracting(manifest -> manifest.partitions().get(0).containsNull())
        .containsExactly(true, false);
  }

  @Test
  void takesOneSpecWhenAsked() {
    Table table = upserted();

    assertThat(table.cleanup().rewriteManifests(1)).isEqualTo(new Cleanup.RewrittenManifests(5, 1));
    assertThatThrownBy(() -> table.cleanup().rewriteManifests(7))
        .hasMessageContainingAll("db.t0", "no partition spec 7", "[0, 1]");
    assertThat(newTable(folder, KEYED, "").cleanup().rewriteManifests().added()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keepsWhatAnotherCommitDidMeanwhile(boolean removesFiles) {
    Table table = upserted("format-version", "3");
    List<String> files = new ArrayList<>();
    Interleaved.overtakenBy(
            table,
            () -> {
              if (removesFiles) {
                deleteWhere(table, Filter.equal("v", "q"));
              }
              insert(table, Row.of(1L, "new"));
              files.addAll(files(table));
            })
        .cleanup()
        .rewriteManifests();

    assertThat(table.currentSnapshot().orElseThrow().operation()).isEqualTo("replace");
    assertThat(files(table)).isEqualTo(files);
    assertThat(Judge.rows(table)).hasSize(removesFiles ? 4 : 10).contains(Row.of(1L, "new"));
    TableFiles.assertExact(table);
  }

  @Test
  void commitsOnceWhenTheReplyIsLost() {
    Table table = upserted();

    assertThat(Interleaved.losingReply(table).cleanup().rewriteManifests().added()).isEqualTo(2);
    assertThat(table.snapshots()).hasSize(7);
    TableFiles.assertExact(table);
  }

  @Test
  void keepsItsManifestsWhenMemoryRunsOutJustAfterTheCommit() {
    Table table = upserted();
    Table failing =
        Interleaved.followedBy(
            table,
            () -> {
              throw new OutOfMemoryError();
            });

    assertThatThrownBy(failing.cleanup()::rewriteManifests).isInstanceOf(OutOfMemoryError.class);
    TableFiles.assertExact(table);
  }
}
