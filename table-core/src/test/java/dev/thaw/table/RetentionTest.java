package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TableFiles;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The expiry that a table's properties ask for, and time travel across the gaps that it leaves. */
class RetentionTest {
  private static final String NO_ARCHIVE = "history.expire.auto.archive-age-ms";

  @TempDir Path folder;

  private Table table;
  private TestClock clock;
  private Instant start;
  private final NavigableMap<Instant, Long> commits = new TreeMap<>();

  private void create(String... properties) {
    table = newTable(folder, KEYED, "", properties);
    clock = TestClock.of(table);
    start = clock.instant();
  }

  /** Commits the values 0, 1, 2 and so on for one key. The first is seven minutes past an hour. */
  private void commitEvery(Duration interval, int count) {
    Cleanup cleanup = table.cleanup();
    for (int i = 0; i < count; i++) {
      clock.advance(commits.isEmpty() ? Duration.ofMinutes(7) : interval);
      commits.put(clock.instant(), insert(table, Row.of(1L, "" + commits.size())));
      cleanup.applyRetention();
    }
  }

  private Instant hour(int number) {
    return start.plus(Duration.ofHours(number));
  }

  private long truthAt(Instant time) {
    return commits.floorEntry(time).getValue();
  }

  private NavigableMap<Long, Long> hourlyTags() {
    return HourlyTags.in(TableAccess.handle(table).refresh().history().refs());
  }

  @Test
  void newTablesShowTheirDefaultsAndRefuseBadValues() {
    create("history.expire.auto.max-snapshots", "9");

    assertThat(Judge.load(table).properties())
        .containsEntry("history.expire.auto.enabled", "true")
        .containsEntry("history.expire.max-snapshot-age-ms", "604800000")
        .containsEntry("history.expire.auto.max-snapshots", "9")
        .containsEntry("history.expire.auto.min-snapshot-age-ms", "3600000")
        .containsEntry("history.expire.auto.hourly-tags", "true")
        .containsEntry("write.metadata.delete-after-commit.enabled", "true");
    assertThatThrownBy(() -> table.updateProperties(Map.of("gc.enabled", "no"), Set.of()))
        .hasMessageContaining("'true' or 'false'");
    assertThatThrownBy(() -> newTable(folder, KEYED, "", "history.expire.auto.max-snapshots", "0"))
        .hasMessageContaining("at least 1");
  }

  @Test
  void deletesNothingUnlessThePropertiesAsk() {
    ForeignTable foreign =
        ForeignTable.create(
            folder.resolve("foreign"),
            KEYED,
            "",
            "history.expire.max-snapshot-age-ms",
            "1",
            "write.metadata.previous-versions-max",
            "1");
    Table shared = newTable(folder, KEYED, "", "gc.enabled", "false");
    for (Table untouched : List.of(foreign.thaw(), shared)) {
      TestClock time = TestClock.of(untouched);
      for (int i = 0; i < 8; i++) {
        insert(untouched, Row.of(1L, "" + i));
        time.advance(Duration.ofDays(30));
        untouched.cleanup().applyRetention();
      }
      assertThat(untouched.snapshots()).hasSize(8);
      assertThat(Path.of(untouched.location(), "metadata", "v1.metadata.json")).isNotEmptyFile();
    }
  }

  @Test
  void keepsEverySnapshotForSevenDaysWithinTheCount() {
    create();
    commitEvery(Duration.ofDays(1), 10);

    // The oldest was committed eight days ago, and was current until seven days ago.
    assertThat(table.snapshots()).hasSize(9);
    assertThat(hourlyTags()).isEmpty();
    Instant weekAgo = clock.instant().minus(Duration.ofDays(7)).plusSeconds(1);
    assertThat(table.snapshotAsOf(weekAgo).id()).isEqualTo(truthAt(weekAgo));
    TableFiles.assertExact(table);
  }

  @Test
  void keepsASnapshotForTheMinimumAgeAfterItWasSuperseded() {
    create("history.expire.auto.max-snapshots", "1", "history.expire.auto.hourly-tags", "false");
    commitEvery(Duration.ZERO, 1);
    Scan reader = table.newScan();
    clock.advance(Duration.ofDays(30));
    commitEvery(Duration.ofMinutes(10), 7);
    assertThat(table.snapshots()).hasSize(8);
    assertThat(reader.rows()).containsExactly(Row.of(1L, "0"));

    commitEvery(Duration.ofMinutes(10), 1);
    assertThat(table.snapshots()).hasSize(8).noneMatch(snapshot -> snapshot.parentId() == null);
    assertThat(hourlyTags()).isEmpty();
  }

  @Test
  void withoutTheArchiveTravelsExactlyToFullHoursAndRefusesTimesInGaps() {
    create("history.expire.auto.max-snapshots", "4", NO_ARCHIVE, "0");
    commitEvery(Duration.ofMinutes(20), 18);
    History history = TableAccess.handle(table).refresh().history();

    for (int number = 1; number <= 5; number++) {
      assertThat(table.snapshotAsOf(hour(number)).id()).isEqualTo(truthAt(hour(number)));
    }
    Instant inGap = hour(2).plusSeconds(1800);
    assertThatThrownBy(() -> table.snapshotAsOf(inGap))
        .hasMessageContainingAll(
            "db.t0",
            "around " + inGap,
            truthAt(hour(2)) + ", current at " + hour(2),
            truthAt(hour(3)) + ", current at " + hour(3),
            "'as-of-or-earlier'");
    assertThat(history.asOf(inGap.toEpochMilli(), true, ZoneOffset.UTC).id())
        .isEqualTo(truthAt(hour(2)));
    assertThatThrownBy(() -> history.asOf(hour(1).toEpochMilli() - 1, true, ZoneOffset.ofHours(8)))
        .hasMessageContaining(
            "oldest time available is "
                + hour(1).plusSeconds(8 * 3600).toString().replace("Z", "+08:00"));
    assertThat(history.wasCurrent(truthAt(hour(1)))).isTrue();

    // Other engines get there by tag, and by time get nothing wrong.
    org.apache.iceberg.Table judged = Judge.load(table);
    long tagged = judged.snapshot(HourlyTags.nameOf(hour(2).toEpochMilli())).snapshotId();
    assertThat(Judge.rows(table, tagged)).containsExactly(Row.of(1L, "5"));
    assertThat(SnapshotUtil.nullableSnapshotIdAsOfTime(judged, inGap.toEpochMilli())).isNull();
    TableFiles.assertExact(table);
  }

  @Test
  void hourlyTagsLastSevenDaysFromTheirHourForEveryEngine() {
    create("history.expire.auto.max-snapshots", "1", NO_ARCHIVE, "0");
    commitEvery(Duration.ofHours(50), 7);

    Instant weekAgo = clock.instant().minus(Duration.ofDays(7));
    assertThat(hourlyTags()).hasSize(168 - 50);
    assertThat(Instant.ofEpochMilli(hourlyTags().firstKey()))
        .isBetween(weekAgo, weekAgo.plusSeconds(3600));
    org.apache.iceberg.Table judged = Judge.load(table);
    hourlyTags()
        .forEach(
            (hour, id) -> {
              assertThat(id).isEqualTo(truthAt(Instant.ofEpochMilli(hour)));
              long lifetime = judged.refs().get(HourlyTags.nameOf(hour)).maxRefAgeMs();
              assertThat(judged.snapshot(id).timestampMillis() + lifetime)
                  .isEqualTo(hour + Duration.ofDays(7).toMillis());
            });

    // With nothing due, it commits nothing, whoever asks.
    Path version = Edits.metadataFile(table);
    Table other = Warehouse.reopen(table, Storage.local());
    TableAccess.handle(other).useClock(clock);
    other.cleanup().applyRetention();
    assertThat(Edits.metadataFile(table)).isEqualTo(version);

    table.updateProperties(Map.of("history.expire.max-snapshot-age-ms", "60000"), Set.of());
    table.cleanup().applyRetention();
    assertThat(hourlyTags()).isEmpty();
    assertThat(table.snapshots()).hasSize(2);
  }

  @Test
  void anExpiryThatIsAskedForTakesOlderHourlyTagsAlong() {
    create("history.expire.auto.max-snapshots", "1");
    commitEvery(Duration.ofMinutes(30), 12);
    table.refs().newTag("mine").at(truthAt(hour(1))).create();

    table.cleanup().newExpiry().olderThan(hour(2)).snapshot(truthAt(hour(4))).commit();

    assertThat(hourlyTags()).containsOnlyKeys(hour(3).toEpochMilli());
    assertThat(table.snapshot("mine").id()).isEqualTo(truthAt(hour(1)));
    TableFiles.assertExact(table);
  }

  @Test
  void honoursABranchsOwnRetentionAndStagedWritesBeyondTheCount() {
    create("history.expire.auto.max-snapshots", "1", "history.expire.auto.hourly-tags", "false");
    commitEvery(Duration.ZERO, 1);
    table.refs().newBranch("side").maxSnapshotAge(Duration.ofDays(30)).create();
    List<Long> side = new ArrayList<>();
    List<Long> staged = new ArrayList<>();
    for (long id = 0; id < 3; id++) {
      try (TableWriter branch = table.newWriter("side");
          TableWriter audit = table.newStagedWriter("audit")) {
        side.add(branch.insert(Row.of(id, "side")).commit().orElseThrow().id());
        staged.add(audit.insert(Row.of(id, "staged")).commit().orElseThrow().id());
      }
    }

    commitEvery(Duration.ofDays(2), 3);
    assertThat(table.snapshots()).extracting(Snapshot::id).containsAll(side).containsAll(staged);
    commitEvery(Duration.ofDays(2), 1);
    assertThat(table.snapshots())
        .extracting(Snapshot::id)
        .containsAll(side)
        .doesNotContainAnyElementsOf(staged);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noticesAGapThatAnotherEngineLeftInTheLog(boolean entryRemoved) throws IOException {
    create();
    commitEvery(Duration.ofHours(1), 3);
    Table edited =
        Edits.metadata(
            table,
            json -> {
              json.withArrayProperty("snapshots").remove(1);
              if (entryRemoved) {
                json.withArrayProperty("snapshot-log").remove(1);
              }
            });

    assertThatThrownBy(() -> edited.snapshotAsOf(hour(2)))
        .hasMessageContainingAll("has expired", "" + truthAt(hour(1)), "" + truthAt(hour(3)));
    assertThat(edited.snapshotAsOf(commits.firstKey()).id()).isEqualTo(truthAt(hour(1)));
    assertThat(edited.snapshotAsOf(hour(3)).id()).isEqualTo(truthAt(hour(3)));
  }

  @Test
  void goesByTheLogWhereClocksWereSkewed() throws IOException {
    create();
    commitEvery(Duration.ofSeconds(10), 3);
    long behind = commits.firstKey().toEpochMilli() + 5_000;
    Table edited =
        Edits.metadata(
            table,
            json -> ((ObjectNode) json.get("snapshot-log").get(2)).put("timestamp-ms", behind));

    assertThat(edited.snapshotAsOf(Instant.ofEpochMilli(behind + 6_000)).id())
        .isEqualTo(commits.lastEntry().getValue());
    assertThat(edited.snapshotAsOf(Instant.ofEpochMilli(behind - 1)).id())
        .isEqualTo(commits.firstEntry().getValue());
  }

  @Test
  void readsOnlyWhatCameAndWentSinceTheLastTime() {
    List<String> opened = new ArrayList<>();
    Storage counting =
        new WatchedStorage() {
          @Override
          public dev.thaw.io.InputFile open(String location) {
            opened.add(location);
            return super.open(location);
          }
        };
    table =
        Warehouse.reopen(
            newTable(
                folder, KEYLESS, "", "history.expire.auto.max-snapshots", "40", NO_ARCHIVE, "0"),
            counting);
    clock = TestClock.of(table);
    Cleanup cleanup = table.cleanup();
    for (long i = 0; i < 45; i++) {
      clock.advance(Duration.ofMinutes(6));
      insert(table, Row.of(i, "x"));
      opened.clear();
      cleanup.applyRetention();
    }

    assertThat(table.snapshots()).hasSize(40);
    assertThat(opened).filteredOn(file -> file.endsWith(".avro")).hasSizeBetween(1, 4);
  }

  @Test
  void gathersExpiriesThatFollowEachOtherClosely() {
    create(
        "history.expire.auto.max-snapshots", "60", "history.expire.auto.min-snapshot-age-ms", "0");
    Cleanup cleanup = table.cleanup();
    List<Integer> expired = new ArrayList<>();
    for (int i = 0; i < 70; i++) {
      clock.advance(Duration.ofSeconds(1));
      insert(table, Row.of(1L, "" + i));
      expired.add(cleanup.applyRetention().snapshots());
    }

    assertThat(expired).filteredOn(count -> count > 0).hasSizeBetween(3, 4);
    assertThat(table.snapshots()).hasSizeBetween(60, 63);
  }
}
