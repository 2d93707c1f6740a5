package dev.thaw.internal.operation.stream;

import static dev.thaw.testing.Warehouse.delete;
import static dev.thaw.testing.Warehouse.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.row.Row;
import dev.thaw.table.Changes;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** History after expiry has removed the snapshots between a tag and the current one. */
class DetachedSnapshotsTest {
  private Table table;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReadWithoutAStartBeginsAtTheTag(boolean icebergExpires) {
    long tagged = tag("first", insert(table, Row.of(1L, "a"), Row.of(2L, "b")));
    insert(table, Row.of(1L, "c"));
    delete(table, Row.of(2L, null));
    if (icebergExpires) {
      expire();
    } else {
      table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).retainLast(1).commit();
    }

    assertThat(table.snapshots()).hasSize(2);
    assertThat(texts(table.inspect().changes()))
        .containsExactly("+I[1, a]", "+I[2, b]", "-U[1, a]", "+U[1, c]", "-D[2, b]");
    assertThat(earliest()).isEqualTo(tagged);
  }

  @Test
  void aRangePassesThroughEveryTagOnTheWay() {
    tag("first", insert(table, Row.of(1L, "a")));
    insert(table, Row.of(1L, "expired"));
    tag("second", insert(table, Row.of(1L, "b")));
    insert(table, Row.of(1L, "expired"));
    insert(table, Row.of(1L, "a"));
    expire();

    assertThat(texts(table.inspect().changes().after("first")))
        .containsExactly("-U[1, a]", "+U[1, b]", "-U[1, b]", "+U[1, a]");
    assertThat(texts(table.inspect().changes().through("second")))
        .containsExactly("+I[1, a]", "-U[1, a]", "+U[1, b]");
    assertThat(texts(table.inspect().changes().net())).containsExactly("+I[1, a]");
  }

  @Test
  void snapshotsOfOtherBranchesAndStagedOnesAreNoStatesOfMain() {
    insert(table, Row.of(1L, "a"));
    tag("staged", commit(table.newStagedWriter("audit"), Row.of(7L, "staged")));
    tag("tried", commit(table.newWriter("trial"), Row.of(8L, "trial")));
    commit(table.newWriter("trial"), Row.of(8L, "expired"));
    commit(table.newWriter("trial"), Row.of(9L, "trial"));
    insert(table, Row.of(1L, "expired"));
    long current = insert(table, Row.of(1L, "c"));
    expire();

    assertThat(texts(table.inspect().changes())).containsExactly("+I[1, c]");
    assertThat(earliest()).isEqualTo(current);
  }

  @Test
  void aTagOnADroppedBranchIsNoStateOfMain() {
    tag("first", insert(table, Row.of(1L, "a")));
    tag("tried", commit(table.newWriter("trial"), Row.of(8L, "trial")));
    table.refs().dropBranch("trial");
    insert(table, Row.of(1L, "expired"));
    insert(table, Row.of(1L, "c"));
    expire();

    assertThat(texts(table.inspect().changes().after("first")))
        .containsExactly("-U[1, a]", "+U[1, c]");
  }

  @Test
  void norIsOneThatAnotherEngineWrote() {
    tag("first", insert(table, Row.of(1L, "a")));
    ForeignTable foreign = ForeignTable.of(table);
    org.apache.iceberg.Table iceberg = foreign.iceberg();
    var files = foreign.dataFiles(List.of(Row.of(8L, "trial")));
    iceberg.newAppend().appendFile(files.get(0)).toBranch("trial").commit();
    tag("tried", iceberg.snapshot("trial").snapshotId());
    iceberg.manageSnapshots().removeBranch("trial").commit();
    insert(table, Row.of(1L, "expired"));
    insert(table, Row.of(1L, "c"));
    expire();

    assertThat(texts(table.inspect().changes()))
        .containsExactly("+I[1, a]", "-U[1, a]", "+U[1, c]");
    assertThat(texts(table.inspect().changes().after("first")))
        .containsExactly("-U[1, a]", "+U[1, c]");
  }

  private long tag(String name, long snapshotId) {
    Judge.load(table).manageSnapshots().createTag(name, snapshotId).commit();
    return snapshotId;
  }

  private static long commit(TableWriter writer, Row row) {
    try (writer) {
      return writer.insert(row).commit().orElseThrow().id();
    }
  }

  private void expire() {
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
  }

  private Long earliest() {
    return ReadStart.withEarliestRows(
            TableAccess.handle(table).refresh().history(), new StepPlanner(History.MAIN, null))
        .firstTarget()
        .snapshotId();
  }

  private static List<String> texts(Changes changes) {
    return changes.stream().map(committed -> committed.change().toString()).toList();
  }
}
