package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.NotFoundException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.archive.Recall;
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
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.util.SnapshotUtil;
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
    replace(foreign.formatVersion(), rows);
  }

  private void replace(int version, Row... rows) {
    org.apache.iceberg.Table iceberg = foreign.iceberg();
    Transaction replace =
        Judge.tables()
            .buildTable(iceberg.location(), iceberg.schema())
            .withProperty("format-version", Integer.toString(version))
            .replaceTransaction();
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
    TableMetadata metadata = Recall.NOTHING.addTo(TableAccess.handle(foreign.thaw()));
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

  @ParameterizedTest
  @ValueSource(strings = {"1", "2"})
  void aStreamThatIncludesItBeginsAtTheSnapshotBefore(String version) {
    create(version);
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

  @Test
  void theTimeAfterAReplacementWithoutRowsHasNoneOnceTheNextCommitExists() {
    create("2");
    long first = foreign.append(row(1));
    foreign.iceberg().updateProperties().set("owner", "me").commit();
    Instant filled = between();
    replace();
    Instant emptied = between();
    foreign.append(row(2));
    Table table = foreign.thaw();

    assertThat(SnapshotUtil.snapshotIdAsOfTime(foreign.iceberg(), emptied.toEpochMilli()))
        .as("the snapshot log alone gives the old rows")
        .isEqualTo(first);
    assertThat(table.snapshotAsOf(filled).id()).isEqualTo(first);
    assertThatThrownBy(() -> table.snapshotAsOf(emptied))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContainingAll("had no rows", "Ask for");
    assertThatThrownBy(() -> table.refs().rollBackTo(emptied)).hasMessageContaining("had no rows");
    assertThat(changesSince(emptied)).containsExactly("+I[2, v]");
    assertThat(texts(table.inspect().changes().since(filled).through(emptied).stream()))
        .containsExactly("-D[1, v]");
    assertThat(table.inspect().changes().since(emptied).through(emptied).stream()).isEmpty();
  }

  private Path metadataFile() {
    return Edits.metadataFile(foreign.thaw());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aTimeThatMayFollowAReplacementWithoutRowsIsRefusedOnceItsMetadataIsGone(int appends)
      throws IOException {
    create("2");
    long first = foreign.append(row(1));
    Instant ordinary = between();
    Path ofOrdinary = metadataFile();
    long second = foreign.append(row(2));
    Instant filled = between();
    replace();
    Instant emptied = between();
    Path ofEmptied = metadataFile();
    Transaction next = foreign.iceberg().newTransaction();
    for (int i = 0; i < appends; i++) {
      next.newAppend().appendFile(foreign.dataFiles(List.of(row(3))).get(0)).commit();
    }
    next.commitTransaction();
    Instant refilled = Instant.ofEpochMilli(foreign.iceberg().currentSnapshot().timestampMillis());
    Files.delete(ofOrdinary);
    Files.delete(ofEmptied);
    Table table = foreign.thaw();

    assertThatThrownBy(() -> table.snapshotAsOf(emptied))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContainingAll("may have had no rows", Long.toString(second));
    assertThatThrownBy(() -> table.refs().rollBackTo(emptied)).hasMessageContaining("no rows");
    assertThatThrownBy(() -> changesSince(emptied)).hasMessageContaining("cannot be known");
    assertThatThrownBy(() -> changesSince(refilled)).hasMessageContaining("cannot be known");
    assertThatThrownBy(() -> texts(table.inspect().changes().through(emptied).stream()))
        .hasMessageContaining("no rows");
    assertThat(table.snapshotAsOf(ordinary).id()).isEqualTo(first);
    assertThat(table.snapshotAsOf(filled).id()).isEqualTo(second);
    assertThat(table.refs().rollBackTo(filled).snapshot().id()).isEqualTo(second);
  }

  @Test
  void aTimeBeforeARollbackToTheFirstCommitNeedsNoEarlierMetadata() throws IOException {
    create("2");
    long first = foreign.append(row(1));
    long second = foreign.append(row(2));
    Instant time = between();
    Path then = metadataFile();
    foreign.iceberg().manageSnapshots().rollbackTo(first).commit();
    foreign.iceberg().refresh();
    Files.delete(then);

    assertThat(foreign.thaw().snapshotAsOf(time).id()).isEqualTo(second);
  }

  @Test
  void aBranchThatIsPublishedAfterAReplacementWithoutRowsDoesNotHideIt() {
    create("2");
    foreign.append(row(1));
    var file = foreign.dataFiles(List.of(row(2))).get(0);
    foreign.iceberg().newAppend().appendFile(file).toBranch("trial").commit();
    between();
    replace();
    Instant emptied = between();
    long head = foreign.iceberg().snapshot("trial").snapshotId();
    foreign.iceberg().manageSnapshots().setCurrentSnapshot(head).commit();

    assertThatThrownBy(() -> foreign.thaw().snapshotAsOf(emptied))
        .hasMessageContaining("had no rows");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anyLaterMetadataFileCanShowThatFormatOneWasReplaced(boolean withRows) throws IOException {
    create("1");
    long first = foreign.append(row(1));
    Instant filled = between();
    Path then = metadataFile();
    replace(2, withRows ? new Row[] {row(2)} : new Row[0]);
    expire(first);
    Files.delete(then);

    assertThatThrownBy(() -> changesSince(filled)).isInstanceOf(NotFoundException.class);
  }

  @Test
  void formatTwoStartsFromEmptyWithoutAnyEarlierMetadataFile() throws IOException {
    create("2");
    Instant empty = between();
    Path then = metadataFile();
    foreign.append(row(1));
    Files.delete(then);

    assertThat(changesSince(empty)).containsExactly("+I[1, v]");
  }

  @Test
  void aReplacementThatUpgradesFormatOneIsNoFirstCommit() {
    create("1");
    long first = foreign.append(row(1));
    Instant filled = between();
    replace(2, row(2));
    expire(first);

    assertThat(foreign.iceberg().currentSnapshot().sequenceNumber()).isEqualTo(1);
    assertThatThrownBy(() -> changesSince(filled))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("INCREMENTAL_FROM_EARLIEST_SNAPSHOT");
    assertThatThrownBy(this::includingCurrent).isInstanceOf(NotFoundException.class);
  }

  @Test
  void formatOneStartsFromEmptyWhileItsEarlierMetadataFilesShowThat() throws IOException {
    Instant absent = between();
    create("1");
    foreign.iceberg().updateProperties().set("write.metadata.previous-versions-max", "1").commit();
    Instant empty = between();
    foreign.append(row(1));
    foreign.append(row(2));

    assertThat(changesSince(empty)).containsExactly("+I[1, v]", "+I[2, v]");
    assertThat(changesSince(absent)).containsExactly("+I[1, v]", "+I[2, v]");

    Files.delete(folder.resolve("metadata/v2.metadata.json"));

    assertThatThrownBy(() -> changesSince(empty)).isInstanceOf(NotFoundException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStagedOrBranchCommitLeavesMainEmpty(boolean staged) {
    create("2");
    var other = foreign.iceberg().newAppend().appendFile(foreign.dataFiles(List.of(row(7))).get(0));
    (staged ? other.stageOnly() : other.toBranch("trial")).commit();
    Instant empty = between();
    foreign.append(row(1));

    assertThat(changesSince(empty)).containsExactly("+I[1, v]");
    assertThat(includingCurrent().position()).isEqualTo(Position.EMPTY);
  }
}
