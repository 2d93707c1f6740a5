package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DescribeTest {
  @TempDir Path folder;

  @Test
  void anEmptyTableHasNothingToWorryAbout() {
    Cli cli = new Cli(folder);
    cli.createKeyed().alter().addPartitionField("bucket(4, id)").commit();
    assertThat(cli.run("describe", "t").lines())
        .contains(
            "Snapshot          none",
            "Primary key       id",
            "Partitioning      bucket(4, id)",
            "Data              none",
            "Consumers         none")
        .anyMatch(line -> line.matches("id +int +no *"));
  }

  @Test
  void countsWhatIcebergCountsAndEachConsumersLag() throws IOException {
    Cli cli = new Cli(folder);
    Table table = cli.createKeyed();
    Cli.insert(table, Row.of(1, "a"), Row.of(2, "b"));
    addConsumer(table, "behind");
    IntStream.range(0, 4).forEach(i -> Cli.insert(table, Row.of(1, "v" + i)));
    addConsumer(table, "current");
    CommitLoop.commit(
        TableAccess.handle(table),
        base ->
            base.withProperties(
                base.properties().overriddenBy(Map.of("thaw.consumer.damaged", "{}")).values()));

    JsonNode json = Json.parse(cli.run("describe", "t", "--format", "json").lines().get(0));
    var judged = Judge.load(table);
    Map<String, String> summary = judged.currentSnapshot().summary();
    JsonNode health = json.path("health");
    assertThat(health.at("/data/files").asText()).isEqualTo(summary.get("total-data-files"));
    assertThat(health.at("/data/rows").asText()).isEqualTo(summary.get("total-records"));
    assertThat(health.at("/data/mergeable_files").asInt()).isEqualTo(5);
    assertThat(health.at("/equality_deletes/rows").asText())
        .isEqualTo(summary.get("total-equality-deletes"));
    assertThat(health.path("manifests").asInt())
        .isEqualTo(judged.currentSnapshot().allManifests(judged.io()).size());
    assertThat(health.path("metadata_file_bytes").asLong())
        .isEqualTo(Files.size(Path.of(TableAccess.handle(table).refreshVersion().file())));
    assertThat(json.path("consumers"))
        .map(consumer -> consumer.path("id").asText() + " " + consumer.path("lag_snapshots"))
        .containsExactly("behind 4", "current 0", "damaged null");
    assertThat(cli.run("describe", "t").lines())
        .contains("Small files       5 files; rewrite_data_files would merge 5")
        .anyMatch(line -> line.matches("behind +main .* 4 snapshots, .*"))
        .anyMatch(line -> line.matches("damaged .*cannot be read.*"));
  }

  @Test
  void statusSaysHowFarBackTimeTravelReaches() {
    Cli cli = new Cli(folder);
    Table table = cli.createKeyed();
    assertThat(cli.run("status", "t").lines())
        .contains("Last commit       none", "Time travel       none");
    TestClock clock = TestClock.of(table);
    for (int i = 0; i < 3; i++) {
      Cli.insert(table, Row.of(1, "v" + i));
      clock.advance(Duration.ofMinutes(10));
    }
    Instant first = table.snapshots().get(0).timestamp();
    Instant last = table.snapshots().get(2).timestamp();
    addConsumer(table, "reader");
    assertThat(completeSince(cli)).isEqualTo(first);

    table.alter().setProperty("history.expire.auto.max-snapshots", "1").commit();
    clock.advance(Duration.ofHours(2));
    assertThat(table.cleanup().applyRetention().snapshots()).isPositive();
    assertThat(completeSince(cli)).isEqualTo(first);
    assertThat(cli.run("scan", "t", "--at", first.toString()).lines())
        .anyMatch(line -> line.contains("v0"));
    assertThat(cli.run("status", "t").lines())
        .anyMatch(line -> line.matches("Last commit .* ago: overwrite at .*"))
        .anyMatch(line -> line.startsWith("Equality deletes  2 keys"))
        .anyMatch(line -> line.matches("reader +main .* none"));

    CommitLoop.commit(TableAccess.handle(table), base -> ArchiveRoot.cutAt(base, Long.MAX_VALUE));
    assertThat(completeSince(cli)).isEqualTo(last);
  }

  private static Instant completeSince(Cli cli) {
    JsonNode json = Json.parse(cli.run("status", "t", "--format", "json").lines().get(0));
    return Instant.parse(json.at("/time_travel/complete_since").asText());
  }

  /** One that has read the current snapshot. */
  private static void addConsumer(Table table, String id) {
    TableMetadata metadata = TableAccess.handle(table).refresh();
    LaneLayout layout =
        new LaneLayout(metadata.uuid(), "main", LaneLayout.Kind.APPENDS, 1, List.of(), "");
    Lane lane =
        ReadStart.withCurrentRows(metadata.history(), new StepPlanner("main", null))
            .lanes(layout)
            .get(0)
            .arrived();
    NamedConsumer.Entry entry =
        new NamedConsumer.Entry("test", System.currentTimeMillis(), 3_600_000, List.of(lane));
    CommitLoop.commit(
        TableAccess.handle(table), base -> new NamedConsumer(id).update(base, entry, Set.of()));
  }
}
