package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.NotFoundException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.CommittedChange;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Transaction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranges of changes across another engine's REPLACE TABLE, whose snapshot has no parent. */
class ReplacedTableTest {
  @TempDir Path folder;
  private ForeignTable foreign;

  private static Row row(long id) {
    return Row.of(id, "v");
  }

  /** A time after all commits so far, and before any later one. */
  private static Instant between() {
    long time = System.currentTimeMillis() + 1;
    while (System.currentTimeMillis() <= time) {
      Thread.onSpinWait();
    }
    return Instant.ofEpochMilli(time);
  }

  private void create(String version) {
    foreign = ForeignTable.create(folder, Warehouse.KEYLESS, "", "format-version", version);
  }

  private void replace(Row... rows) {
    org.apache.iceberg.Table iceberg = foreign.iceberg();
    Transaction replace =
        Judge.tables().buildTable(iceberg.location(), iceberg.schema()).replaceTransaction();
    foreign.dataFiles(List.of(rows)).forEach(file -> replace.newAppend().appendFile(file).commit());
    replace.commitTransaction();
    iceberg.refresh();
  }

  private void expire(long id) {
    foreign.iceberg().expireSnapshots().expireSnapshotId(id).commit();
  }

  private List<String> changesSince(Instant time) {
    return texts(foreign.thaw().inspect().changes().since(time).stream());
  }

  private static List<String> texts(Stream<CommittedChange> changes) {
    return changes.map(change -> change.change().toString()).toList();
  }

  private ReadStart includingCurrent() {
    TableMetadata metadata = TableAccess.handle(foreign.thaw()).metadata();
    return ReadStart.including(
        metadata, new StepPlanner(History.MAIN, null), metadata.history().current());
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2"})
  void aRangeThatBeginsOrEndsBeforeItNeedsTheEarlierSnapshot(String version) {
    Instant empty = between();
    create(version);
    long first = foreign.append(row(1));
    Instant filled = between();
    replace(row(2));
    assertThat(changesSince(filled)).containsExactlyInAnyOrder("-D[1, v]", "+I[2, v]");
    assertThat(changesSince(empty)).containsExactlyInAnyOrder("+I[1, v]", "-D[1, v]", "+I[2, v]");

    expire(first);

    assertThatThrownBy(() -> changesSince(filled))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContainingAll("cannot be known", "INCREMENTAL_FROM_EARLIEST_SNAPSHOT");
    assertThatThrownBy(() -> texts(foreign.thaw().inspect().changes().through(filled).stream()))
        .isInstanceOf(NotFoundException.class);
    assertThat(changesSince(empty)).containsExactly("+I[2, v]");
  }

  @Test
  void aReplacementWithoutRowsDeletesThem() {
    create("2");
    foreign.append(row(1));
    Instant filled = between();
    long last = foreign.append(row(2));
    replace();
    assertThat(changesSince(filled)).containsExactly("-D[1, v]");
    Instant emptied = between();
    assertThat(texts(foreign.thaw().inspect().changes().since(filled).through(emptied).stream()))
        .containsExactly("-D[1, v]");
    assertThat(changesSince(emptied)).isEmpty();
    assertThatThrownBy(() -> foreign.thaw().snapshotAsOf(emptied))
        .isInstanceOf(NotFoundException.class);

    foreign.iceberg().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(foreign.iceberg().snapshot(last)).isNull();
    assertThatThrownBy(() -> changesSince(filled)).isInstanceOf(NotFoundException.class);
    assertThat(changesSince(between())).isEmpty();
  }

  @Test
  void aStreamThatIncludesItBeginsAtTheSnapshotBefore() {
    create("2");
    long first = foreign.append(row(1));
    assertThat(includingCurrent().position()).isEqualTo(Position.EMPTY);
    between();
    replace(row(2));
    assertThat(includingCurrent().position().snapshotId()).isEqualTo(first);

    expire(first);

    assertThatThrownBy(this::includingCurrent).isInstanceOf(NotFoundException.class);
  }

  @Test
  void aTimeBeforeItIsRefusedIfItsEntryHasLeftTheMiddleOfTheLog() throws IOException {
    create("2");
    foreign.append(row(1));
    foreign.append(row(2));
    Instant lost = between();
    replace(row(3));

    Table table =
        Edits.metadata(
            foreign.thaw(),
            json -> {
              json.withArrayProperty("snapshots").remove(1);
              json.withArrayProperty("snapshot-log").remove(1);
            });

    assertThatThrownBy(() -> table.snapshotAsOf(lost)).isInstanceOf(NotFoundException.class);
  }
}
