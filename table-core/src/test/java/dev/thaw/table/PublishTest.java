package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CommitConflictException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.row.Row;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.WatchedStorage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Publishing and cherry-picking keep keys unique and lose or resurrect nothing, or are refused. */
class PublishTest {
  @TempDir Path folder;

  private static long commit(TableWriter opened, Consumer<TableWriter> changes) {
    try (TableWriter writer = opened) {
      changes.accept(writer);
      return writer.commit().orElseThrow().id();
    }
  }

  private static long stage(Table table, long id, String value) {
    return commit(table.newStagedWriter("w"), writer -> writer.insert(Row.of(id, value)));
  }

  private static List<String> judged(Table table) {
    assertThat(rows(table)).containsExactlyInAnyOrderElementsOf(Judge.rows(table));
    return Judge.rows(table).stream().map(row -> row.get(0) + "" + row.get(1)).sorted().toList();
  }

  @ParameterizedTest
  @CsvSource({"true,true", "true,false", "false,true", "false,false"})
  void aChainIsPublishedInOneStepAndOnce(boolean keyed, boolean mainMoves) {
    Table table = newTable(folder, keyed ? KEYED : KEYLESS, "v");
    stage(table, 1, "a");
    long tip = stage(table, 2, "b");
    if (mainMoves) {
      insert(table, Row.of(3L, "c"));
    }
    assertThat(judged(table)).hasSize(mainMoves ? 1 : 0);
    assertThatThrownBy(() -> table.refs().cherryPick(tip))
        .hasMessageContaining("Publish them together");

    Refs.Applied applied =
        reopen(table, LostReply.after(() -> insert(table, Row.of(4L, "d")))).refs().publish("w");

    assertThat(applied.sourceSnapshotId()).isEqualTo(tip);
    assertThat(applied.snapshot().id() == tip).isEqualTo(!mainMoves);
    assertThat(Judge.load(table).history()).hasSize(mainMoves ? 3 : 2);
    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("in 'main' already");
    assertThatThrownBy(() -> stage(table, 5, "e")).hasMessageContaining("have been published");
    assertThatThrownBy(() -> Judge.load(table).manageSnapshots().cherrypick(tip).commit())
        .isInstanceOf(org.apache.iceberg.exceptions.ValidationException.class);
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(judged(table))
        .isEqualTo(mainMoves ? List.of("1a", "2b", "3c", "4d") : List.of("1a", "2b", "4d"));
  }

  @Test
  void aKeyThatBothChangedIsNamedAndNothingIsLeftBehind() {
    Table table = newTable(folder, KEYED, "");
    stage(table, 1, "staged");
    insert(table, Row.of(1L, "main"));
    List<Path> before = files(folder);
    assertThatThrownBy(() -> table.refs().publish("w"))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContainingAll(table.name(), "'w'", "(id=1)");
    assertThatThrownBy(() -> table.refs().publish("other"))
        .hasMessageContaining("Nothing is staged");
    assertThat(files(folder)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 3})
  void aCommitThatWinsTheRaceIsCheckedToo(long racingKey) {
    Table table = newTable(folder, KEYED, "");
    stage(table, 1, "a");
    insert(table, Row.of(2L, "b"));
    Table slow =
        reopen(
            table,
            new WatchedStorage() {
              private boolean raced;

              @Override
              public boolean createIfAbsent(String location, byte[] content) {
                if (!raced) {
                  raced = true;
                  insert(table, Row.of(racingKey, "c"));
                }
                return super.createIfAbsent(location, content);
              }
            });
    if (racingKey == 1) {
      assertThatThrownBy(() -> slow.refs().publish("w")).hasMessageContaining("(id=1)");
      assertThat(judged(table)).containsExactly("1c", "2b");
    } else {
      slow.refs().publish("w");
      assertThat(judged(table)).containsExactly("1a", "2b", "3c");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void randomChangesOnBothSidesMergeByKeyOrAreRefused(int seed) {
    Random random = new Random(seed);
    Table table =
        newTable(folder, KEYED, "bucket(2, id)", "format-version", Integer.toString(2 + seed % 2));
    Map<Long, String> main = new HashMap<>();
    int refusals = 0;
    for (int round = 0; round < 10; round++) {
      Map<Long, String> base = new HashMap<>(main);
      Map<Long, String> staged = new HashMap<>(main);
      for (int i = 0; i < 2; i++) {
        commit(table.newStagedWriter("w" + round), writer -> change(random, writer, staged));
      }
      table
          .alter()
          .setPartitioning(List.of("v", "", "bucket(3, id)").get(random.nextInt(3)))
          .commit();
      commit(table.newWriter(), writer -> change(random, writer, main));
      List<Long> ours =
          LongStream.range(0, 14)
              .boxed()
              .filter(id -> !Objects.equals(base.get(id), staged.get(id)))
              .toList();
      String wapId = "w" + round;
      if (ours.stream().allMatch(id -> Objects.equals(base.get(id), main.get(id)))) {
        table.refs().publish(wapId);
        ours.forEach(id -> main.compute(id, (key, old) -> staged.get(key)));
      } else {
        assertThatThrownBy(() -> table.refs().publish(wapId))
            .isInstanceOf(CommitConflictException.class);
        refusals++;
      }
      assertThat(judged(table))
          .isEqualTo(
              main.entrySet().stream().map(row -> row.getKey() + row.getValue()).sorted().toList());
    }
    assertThat(refusals).isBetween(1, 9);
  }

  private static void change(Random random, TableWriter writer, Map<Long, String> rows) {
    for (int i = 0; i < 2; i++) {
      long id = random.nextInt(14);
      if (i == 1 && random.nextBoolean()) {
        writer.delete(Row.of(id, null));
        rows.remove(id);
      } else {
        rows.put(id, "v" + random.nextInt(3));
        writer.insert(Row.of(id, rows.get(id)));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void withoutAKeyDeletesApplyUnlessMainChangedTheirFile(String version) {
    Table table = newTable(folder, KEYLESS, "", "format-version", version);
    insert(table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "a"), Row.of(4L, "a"));
    insert(table, Row.of(5L, "b"), Row.of(6L, "b"));
    long base = deleteWhere(table, Filter.equal("id", 4L)).orElseThrow().id();
    long withoutOne = deleteWhere(table, Filter.equal("id", 1L)).orElseThrow().id();
    table.refs().rollBackTo(base);
    deleteWhere(table, Filter.equal("id", 2L));
    assertThatThrownBy(() -> table.refs().cherryPick(withoutOne))
        .hasMessageContaining("both have removed or rewritten rows of");

    table.refs().rollBackTo(base);
    deleteWhere(table, Filter.equal("id", 5L));
    table.refs().cherryPick(withoutOne);
    assertThat(judged(table)).containsExactly("2a", "3a", "6b");
    assertThatThrownBy(() -> table.refs().cherryPick(withoutOne)).hasMessageContaining("already");
  }

  @ParameterizedTest
  @CsvSource({"true,false", "true,true", "false,false", "false,true"})
  void twoOverwritesOfOnePartitionAreNeverAddedUp(boolean keyed, boolean underAnotherSpec) {
    Table table = newTable(folder, keyed ? KEYED : KEYLESS, "v");
    table.edit().staged("dynamic").overwritePartitions(List.of(Row.of(1L, "a")));
    table.edit().staged("static").overwrite(Filter.equal("v", "a"), List.of(Row.of(2L, "a")));
    table.edit().staged("whole").overwrite(Filter.all(), List.of(Row.of(3L, "b")));
    table.edit().staged("elsewhere").overwritePartitions(List.of(Row.of(4L, "c")));
    if (underAnotherSpec) {
      table.alter().setPartitioning("bucket(2, id), v").commit();
    }
    table.edit().overwritePartitions(List.of(Row.of(5L, "a")));

    for (String wapId : List.of("dynamic", "static", "whole")) {
      assertThatThrownBy(() -> table.refs().publish(wapId))
          .isInstanceOf(CommitConflictException.class)
          .hasMessageContaining("it overwrites a partition");
    }
    table.refs().publish("elsewhere");
    assertThat(judged(table)).containsExactly("4c", "5a");
  }

  @Test
  void anotherEnginesRewriteResurrectsNoRow() {
    Table table = newTable(folder, KEYLESS, "");
    long base = insert(table, Row.of(1L, "a"), Row.of(2L, "a"));
    ForeignTable foreign = ForeignTable.of(table);
    org.apache.iceberg.OverwriteFiles update =
        foreign
            .iceberg()
            .newOverwrite()
            .deleteFile(foreign.tasks().get(0).file())
            .addFile(foreign.dataFiles(List.of(Row.of(1L, "b"), Row.of(2L, "a"))).get(0));
    update.set("wap.id", "w").stageOnly().commit();
    deleteWhere(table, Filter.equal("id", 2L));
    assertThatThrownBy(() -> table.refs().publish("w")).isInstanceOf(CommitConflictException.class);

    table.refs().rollBackTo(base);
    foreign.iceberg().refresh();
    foreign.addDeletes(
        foreign.equalityDeletes(
            foreign.iceberg().spec(), List.of("id"), false, List.of(Row.of(2L, "a"))));
    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("deletes by value");

    table.refs().rollBackTo(base);
    insert(table, Row.of(3L, "c"));
    table.refs().publish("w");
    assertThat(judged(table)).containsExactly("1b", "2a", "3c");
  }

  @Test
  void aChainThatPartlyExpiredIsRefusedAndAWholeOneNeedsNoParent() {
    Table table = newTable(folder, KEYLESS, "");
    long base = insert(table, Row.of(1L, "a"));
    long lost = stage(table, 2, "b");
    stage(table, 3, "c");
    commit(table.newStagedWriter("whole"), writer -> writer.insert(Row.of(4L, "d")));
    insert(table, Row.of(5L, "e"));
    Judge.load(table).expireSnapshots().expireSnapshotId(lost).commit();

    assertThatThrownBy(() -> table.refs().publish("w"))
        .hasMessageContaining(lost + ", has expired");
    Judge.load(table).expireSnapshots().expireSnapshotId(base).commit();
    table.refs().publish("whole");
    assertThat(judged(table)).containsExactly("1a", "4d", "5e");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriteAfterEverythingStagedHasExpiredIsRefused(boolean byIceberg) {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, Row.of(1L, "a"));
    stage(table, 2, "b");
    if (byIceberg) {
      Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    } else {
      expireAll(table);
    }

    assertThatThrownBy(() -> stage(table, 3, "c")).hasMessageContainingAll("'w'", "expired");
    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("expired");
    assertThat(judged(table)).containsExactly("1a");
  }

  @Test
  void aWriteAfterThawHasExpiredWhatAnotherEngineStagedIsRefused() {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, Row.of(1L, "a"));
    ForeignTable foreign = ForeignTable.of(table);
    AppendFiles append = foreign.iceberg().newAppend().set("wap.id", "w").stageOnly();
    foreign.dataFiles(List.of(Row.of(2L, "b"))).forEach(append::appendFile);
    append.commit();
    expireAll(table);

    assertThatThrownBy(() -> stage(table, 3, "c")).hasMessageContainingAll("'w'", "expired");
  }

  @Test
  void aChainWhoseLastWriteExpiredIsRefused() {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, Row.of(1L, "a"));
    long first = stage(table, 2, "b");
    Judge.load(table).expireSnapshots().expireSnapshotId(stage(table, 3, "c")).commit();

    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("expired");
    assertThatThrownBy(() -> table.refs().cherryPick(first)).hasMessageContaining("expired");
    assertThatThrownBy(() -> stage(table, 4, "d")).hasMessageContaining("expired");
    assertThat(judged(table)).containsExactly("1a");
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void aPublishedIdLeavesNoRecord(boolean byIceberg, boolean mainMoves) {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, Row.of(1L, "a"));
    long staged = stage(table, 2, "b");
    if (mainMoves) {
      insert(table, Row.of(3L, "c"));
    }

    if (byIceberg) {
      Judge.load(table).manageSnapshots().cherrypick(staged).commit();
      expireAll(table);
    } else {
      table.refs().publish("w");
    }

    assertThat(table.properties().keySet()).noneMatch(key -> key.startsWith("thaw."));
  }

  private static void expireAll(Table table) {
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
  }

  @Test
  void aPublishedCopyThatExpiredIsNotMadeAgain() {
    Table table = newTable(folder, KEYLESS, "");
    table.refs().newTag("audited").at(stage(table, 1, "a")).create();
    insert(table, Row.of(2L, "b"));
    table.refs().publish("w");
    insert(table, Row.of(3L, "c"));
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThatThrownBy(() -> table.refs().publish("w"))
        .hasMessageContaining("may have published it");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAppendThatCompactionAndExpiryHideIsNotPickedAgain(boolean fromBranch) {
    Table table = newTable(folder, KEYLESS, "");
    insert(table, Row.of(1L, "a"));
    long append =
        commit(table.newWriter(fromBranch ? "side" : "main"), rows -> rows.insert(Row.of(2L, "b")));
    table.refs().newTag("kept").at(append).create();
    insert(table, Row.of(3L, "c"));
    if (fromBranch) {
      table.refs().cherryPick(append);
    }
    Compactions.rewrite(table).commit();
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();

    assertThatThrownBy(() -> table.refs().cherryPick(append))
        .hasMessageContaining("may have applied it");
    assertThat(judged(table)).containsExactly("1a", "2b", "3c");
  }

  @Test
  void anAuditIdServesOneBranch() {
    Table table = newTable(folder, KEYED, "");
    stage(table, 1, "a");

    assertThatThrownBy(() -> table.edit().onBranch("side").staged("w").truncate())
        .hasMessageContainingAll("'w'", "'main'", "'side'");
    table.refs().publish("w");
    assertThat(judged(table)).containsExactly("1a");
  }

  @Test
  void whatWasStagedForABranchIsPublishedThere() {
    Table table = newTable(folder, KEYED, "");
    insert(table, Row.of(1L, "a"));
    commit(
        new TableWriter(TableAccess.handle(table), new CommitTarget("side", "w")),
        writer -> writer.insert(Row.of(2L, "b")));
    table.refs().publish("w");
    assertThat(judged(table)).containsExactly("1a");
    assertThat(Judge.rows(table, table.snapshot("side").id())).hasSize(2);
  }
}
