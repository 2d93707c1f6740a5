package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.SnapshotRef;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tags, branches, rollback and fast-forward, as Iceberg's library sees them. */
class RefsTest {
  @TempDir Path folder;
  private Table table;
  private long first;
  private long second;

  @BeforeEach
  void commitTwice() {
    table = newTable(folder, KEYED, "");
    first = insert(table, Row.of(1L, "a"));
    second = insert(table, Row.of(1L, "b"), Row.of(2L, "b"));
  }

  private long commitTo(String branch, Row row) {
    try (TableWriter writer = table.newWriter(branch)) {
      return writer.insert(row).commit().orElseThrow().id();
    }
  }

  @Test
  void refsCarryIcebergsRetentionAndKeepItWhenMoved() {
    table.refs().newTag("t").at(first).maxRefAge(Duration.ofDays(1)).create();
    table.refs().newBranch("b").minSnapshotsToKeep(3).maxSnapshotAge(Duration.ofHours(1)).create();
    table.refs().newTag("t").replace();
    table.refs().newBranch("b").at(first).minSnapshotsToKeep(4).createOrReplace();
    assertThat(table.refs().newBranch("b").createIfMissing().id()).isEqualTo(first);

    assertThat(Judge.load(table).refs())
        .containsEntry("t", SnapshotRef.tagBuilder(second).maxRefAgeMs(86_400_000L).build())
        .containsEntry(
            "b",
            SnapshotRef.branchBuilder(first)
                .minSnapshotsToKeep(4)
                .maxSnapshotAgeMs(3_600_000L)
                .build());

    assertThat(
            List.of(
                table.refs().dropTag("t"), table.refs().dropTag("t"), table.refs().dropBranch("b")))
        .containsExactly(true, false, true);
    assertThat(Judge.load(table).refs()).containsOnlyKeys("main");
  }

  @Test
  void mistakesChangeNothing() {
    Refs refs = table.refs();
    refs.newTag("t").create();
    Map<String, Runnable> mistakes =
        Map.ofEntries(
            Map.entry(
                "exists already, at snapshot " + second, () -> refs.newTag("t").at(first).create()),
            Map.entry("'t' is a tag, not a branch", () -> refs.newBranch("t").createOrReplace()),
            Map.entry("is a tag, not", () -> refs.dropBranch("t")),
            Map.entry("is a tag,", () -> refs.fastForward("t", "main")),
            Map.entry("There is no tag or branch 'u'", () -> refs.newTag("u").replace()),
            Map.entry("Snapshot 5 does not exist", () -> refs.rollBackTo(5)),
            Map.entry("cannot be empty", () -> refs.newTag(" ").create()),
            Map.entry("the table's own branch", () -> refs.newTag("main").create()),
            Map.entry("'main' cannot be dropped", () -> refs.dropBranch("main")),
            Map.entry("never expires", () -> refs.newBranch("main").maxRefAge(Duration.ofDays(1))),
            Map.entry("A tag keeps one snapshot", () -> refs.newTag("u").minSnapshotsToKeep(2)),
            Map.entry("must be above zero", () -> refs.newTag("u").maxRefAge(Duration.ZERO)),
            Map.entry(
                "hourly tags", () -> refs.newTag("thaw-hour-2025-01-15T11Z").createOrReplace()),
            Map.entry("running consumers", () -> refs.newTag("thaw-consumer-c-1").create()));
    Object before = TableAccess.handle(table).refresh();
    mistakes.forEach(
        (message, mistake) ->
            assertThatThrownBy(mistake::run)
                .isInstanceOf(ThawException.class)
                .hasMessageContainingAll(table.name(), message));
    assertThat(TableAccess.handle(table).refresh()).isEqualTo(before);
    assertThatThrownBy(() -> newTable(folder, KEYED, "").refs().newTag("t").create())
        .hasMessageContaining("no current snapshot");
  }

  @Test
  void aConsumersTagCannotBeDropped() {
    NamedConsumer.Entry entry =
        new NamedConsumer.Entry("owner", System.currentTimeMillis(), Long.MAX_VALUE, List.of());
    CommitLoop.commit(
        TableAccess.handle(table),
        base -> new NamedConsumer("c").update(base, entry, Set.of(first)));
    assertThatThrownBy(() -> table.refs().dropTag("thaw-consumer-c-" + first))
        .hasMessageContainingAll("consumer 'c'", "thaw.consumer.c");
  }

  @Test
  void rollbackReachesAnyRetainedSnapshotAndIsLogged() {
    long side = commitTo("side", Row.of(3L, "c"));
    assertThat(table.refs().rollBackTo(first).previousSnapshotId()).isEqualTo(second);
    assertThat(Judge.rows(table)).containsExactly(Row.of(1L, "a"));
    table.refs().rollBackTo(first);
    table.refs().rollBackTo("side");
    long next = insert(table, Row.of(1L, "d"));

    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(Row.of(1L, "d"), Row.of(2L, "b"), Row.of(3L, "c"));
    assertThat(Judge.load(table).history())
        .extracting(turn -> turn.snapshotId())
        .containsExactly(first, second, first, side, next);
  }

  @Test
  void rollbackByTimeGoesByWhatWasCurrentThen() {
    TestClock clock = TestClock.of(table);
    table.refs().rollBackTo(first);
    Instant rolledBack = clock.advance(Duration.ofSeconds(1));
    clock.advance(Duration.ofSeconds(1));
    table.refs().rollBackTo(second);

    assertThat(table.refs().rollBackTo(rolledBack).snapshot().id()).isEqualTo(first);
    assertThatThrownBy(
            () -> table.refs().rollBackTo(ZonedDateTime.parse("2001-02-03T04:05:06+08:00"), false))
        .hasMessageContaining("2001-02-03T04:05:06+08:00")
        .hasMessageMatching(".*oldest time available is \\S+\\+08:00.*");
  }

  @Test
  void fastForwardLosesNoCommit() {
    commitTo("side", Row.of(3L, "c"));
    long tip = commitTo("side", Row.of(1L, "c"));
    assertThat(table.refs().fastForward("new", "side").previousSnapshotId()).isNull();
    assertThat(table.refs().fastForward("main", "side").snapshot().id()).isEqualTo(tip);
    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(Row.of(1L, "c"), Row.of(2L, "b"), Row.of(3L, "c"));

    long moved = insert(table, Row.of(4L, "d"));
    commitTo("side", Row.of(5L, "e"));
    assertThatThrownBy(() -> table.refs().fastForward("main", "side"))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining(moved + " is not an ancestor");
  }

  @Test
  void aRollbackWhoseReplyIsLostDoesNotUndoTheNextCommit() {
    Table losing = reopen(table, LostReply.after(() -> insert(table, Row.of(9L, "later"))));
    assertThat(losing.refs().rollBackTo(first).previousSnapshotId()).isEqualTo(second);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1L, "a"), Row.of(9L, "later"));
  }

  @Test
  void refChangesWhoseReplyIsLostSucceedOnce() {
    assertThat(reopen(table, LostReply.after(() -> {})).refs().newTag("t").create().id())
        .isEqualTo(second);
    assertThat(reopen(table, LostReply.after(() -> {})).refs().dropTag("t")).isTrue();
    reopen(table, LostReply.after(() -> commitTo("b", Row.of(3L, "c"))))
        .refs()
        .newBranch("b")
        .create();
    reopen(table, LostReply.after(() -> insert(table, Row.of(4L, "d"))))
        .refs()
        .fastForward("main", "b");
    assertThat(Judge.rows(table)).hasSize(4);
    assertThat(reopen(table, LostReply.ofARejection()).refs().rollBackTo(first).snapshot().id())
        .isEqualTo(first);
    assertThat(Judge.rows(table)).hasSize(1);
  }
}
