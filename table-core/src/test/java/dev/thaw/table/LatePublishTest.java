package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TableFiles;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A staged write that is published a day later, when the commits since have expired. */
class LatePublishTest {
  @TempDir Path folder;
  private Table table;
  private final TestClock clock = new TestClock();
  private long nextId = 100;

  /** A low count of snapshots makes a few commits as busy as a sink's thousands. */
  private void create(Schema schema, String... more) {
    String[] properties =
        Stream.concat(Stream.of("history.expire.auto.max-snapshots", "2"), Stream.of(more))
            .toArray(String[]::new);
    table = Warehouse.newTable(folder, schema, "", properties);
    insert(table, Row.of(1L, "a"), Row.of(2L, "b"), Row.of(3L, "c"));
  }

  private long stage(Consumer<TableWriter> changes) {
    try (TableWriter writer = table.newStagedWriter("w")) {
      changes.accept(writer);
      return writer.commit().orElseThrow().id();
    }
  }

  /** Commits, compacts and expires, by a new process each time. */
  private void runFor(int hours) {
    TableAccess.handle(table).useClock(clock);
    for (int i = 0; i < hours / 3; i++) {
      clock.advance(Duration.ofMinutes(170));
      insert(table, Row.of(nextId++, "sink"));
      clock.advance(Duration.ofMinutes(5));
      insert(table, Row.of(nextId++, "sink"));
      table.compaction().newRewrite().option("rewrite-all", "true").commit();
      clock.advance(Duration.ofMinutes(5));
      table.cleanup().applyRetention();
    }
  }

  private List<String> rowsBesideTheSinks() {
    List<Row> rows = Judge.rows(table);
    assertThat(rows).filteredOn(row -> "sink".equals(row.get(1))).hasSize((int) nextId - 100);
    return rows.stream()
        .filter(row -> !"sink".equals(row.get(1)))
        .map(row -> row.get(0) + "" + row.get(1))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"2,equality", "2,position", "3,position"})
  void upsertsAndDeletesArePublishedOnce(String version, String deletes) {
    create(KEYED, "format-version", version, "write.upsert.deletes", deletes);
    stage(writer -> writer.insert(Row.of(1L, "new")).delete(Row.of(2L, "b")));
    runFor(3);
    stage(writer -> writer.insert(Row.of(4L, "d")));
    runFor(24);

    table.refs().publish("w");

    assertThat(rowsBesideTheSinks()).containsExactly("1new", "3c", "4d");
    assertThat(table.properties().keySet()).noneMatch(key -> key.endsWith(".w"));
    runFor(6);
    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("expired");
  }

  @Test
  void anAppendIsPublishedOnceEvenIfATagKeepsIt() {
    create(KEYLESS);
    table.refs().newTag("audit").at(stage(writer -> writer.insert(Row.of(4L, "d")))).create();
    runFor(24);

    table.refs().publish("w");
    runFor(12);

    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("may have published");
    assertThat(rowsBesideTheSinks()).containsExactly("1a", "2b", "3c", "4d");
  }

  @ParameterizedTest
  @CsvSource({"2,copy-on-write", "2,merge-on-read", "3,copy-on-write", "3,merge-on-read"})
  void withoutAKeyRowsThatWereCompactedAreFoundAgain(String version, String mode) {
    create(
        KEYLESS, "format-version", version, "write.delete.mode", mode, "write.update.mode", mode);
    insert(table, Row.of(3L, "c"), Row.of(7L, "g"));
    Edit staged = table.edit().staged("w");
    staged.update(Filter.equal("id", 1L), row -> Row.of(1L, "new"));
    stage(writer -> writer.insert(Row.of(4L, "d")).insert(Row.of(5L, "e")));
    staged.delete(Filter.equal("id", 3L).or(Filter.equal("id", 5L)));
    insert(table, Row.of(3L, "c"));
    runFor(24);

    Table overtaken = Interleaved.overtakenBy(table, () -> runFor(3));
    TableAccess.handle(overtaken).useClock(clock);
    overtaken.refs().publish("w");

    assertThat(rowsBesideTheSinks()).containsExactly("1new", "2b", "3c", "4d", "7g");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withoutAKeyAnOverwriteIsPublishedUnlessItsRowsHaveChanged(boolean changed) {
    create(KEYLESS, "write.delete.mode", "copy-on-write");
    table.edit().staged("w").overwrite(Filter.less("id", 3L), List.of(Row.of(0L, "z")));
    runFor(12);
    if (changed) {
      table.edit().delete(Filter.equal("id", 3L));
      // The overwrite has copied that row, and would bring it back.
      assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("both have");
      assertThat(rowsBesideTheSinks()).containsExactly("1a", "2b");
      TableFiles.assertExact(table);
    } else {
      table.refs().publish("w");
      assertThat(rowsBesideTheSinks()).containsExactly("0z", "3c");
    }
  }

  @Test
  void aKeyThatTheSinkChangedLongAgoStillConflicts() {
    create(KEYED);
    stage(writer -> writer.insert(Row.of(1L, "staged")));
    insert(table, Row.of(1L, "other"));
    runFor(24);

    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("both have changed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatAnotherEnginePublishedIsNotPublishedAgain(boolean itExpiresTheEvidence) {
    create(KEYLESS);
    long staged = stage(writer -> writer.insert(Row.of(4L, "d")));
    table.refs().newTag("audit").at(staged).create();
    insert(table, Row.of(nextId++, "sink"));
    long seen = insert(table, Row.of(nextId++, "sink"));
    insert(table, Row.of(nextId++, "sink"));
    table.cleanup().newExpiry().snapshot(seen).commit();
    Judge.load(table).manageSnapshots().cherrypick(staged).commit();
    long copy = table.currentSnapshot().orElseThrow().id();
    insert(table, Row.of(nextId++, "sink"));
    if (itExpiresTheEvidence) {
      Judge.load(table).expireSnapshots().expireOlderThan(0).expireSnapshotId(copy).commit();
    }
    runFor(12);

    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("may have published");
    assertThat(rowsBesideTheSinks()).containsExactly("1a", "2b", "3c", "4d");
  }

  @Test
  void aTruncateThatHasExpiredStillConflictsWithRememberedDeletes() {
    create(KEYED, "sequence.field", "v");
    Warehouse.delete(table, Row.of(1L, "x"));
    stage(writer -> writer.delete(Row.of(9L, "x")));
    table.edit().truncate();
    Warehouse.delete(table, Row.of(8L, "x"));
    runFor(6);

    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("has been emptied");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRollbackToTheArchiveDoesNotHideAPublication(boolean expiresAgain) {
    create(KEYLESS, "history.expire.auto.min-snapshot-age-ms", "0");
    TableAccess.handle(table).useClock(clock);
    clock.advance(Duration.ofMinutes(1));
    table.refs().newTag("audit").at(stage(writer -> writer.insert(Row.of(4L, "d")))).create();
    insert(table, Row.of(nextId++, "sink"));
    long published = table.refs().publish("w").snapshot().id();
    for (long id = 5; id < 8; id++) {
      table.edit().overwrite(Filter.all(), List.of(Row.of(id, "mistake")));
    }
    clock.advance(Duration.ofMinutes(1));
    table.cleanup().applyRetention();
    table.refs().rollBackTo(published);
    if (expiresAgain) {
      table.updateProperties(Map.of("history.expire.auto.max-snapshots", "1"), Set.of());
      clock.advance(Duration.ofMinutes(10));
      table.cleanup().applyRetention();
    }

    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("may have published");
    assertThat(rowsBesideTheSinks()).containsExactly("1a", "2b", "3c", "4d");
  }

  @Test
  void aWriteThatWaitsIsPublishedAfterARollbackToTheArchive() {
    create(KEYLESS);
    stage(writer -> writer.insert(Row.of(4L, "d")));
    runFor(3);
    long archived = insert(table, Row.of(nextId++, "sink"));
    long sinkRows = nextId;
    runFor(6);
    table.refs().rollBackTo(archived);
    nextId = sinkRows;

    table.refs().publish("w");

    assertThat(rowsBesideTheSinks()).containsExactly("1a", "2b", "3c", "4d");
  }

  @Test
  void aLaterPublicationOfSeveralCommitsDoesNotHideAnExpiredOne() {
    create(KEYLESS);
    table.refs().newTag("audit").at(stage(writer -> writer.insert(Row.of(4L, "d")))).create();
    insert(table, Row.of(nextId++, "sink"));
    table.refs().publish("w");
    table.compaction().newRewrite().option("rewrite-all", "true").commit();
    for (int i = 0; i < 2; i++) {
      try (TableWriter other = table.newStagedWriter("other")) {
        other.insert(Row.of(nextId++, "sink")).commit();
      }
    }
    table.refs().publish("other");
    SnapshotExpiry expiry = table.cleanup().newExpiry().olderThan(clock.instant());
    expiry.commit();
    insert(table, Row.of(nextId++, "sink"));
    expiry.commit();

    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("may have published");
    assertThat(rowsBesideTheSinks()).containsExactly("1a", "2b", "3c", "4d");
  }
}
