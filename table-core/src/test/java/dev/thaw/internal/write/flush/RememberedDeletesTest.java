package dev.thaw.internal.write.flush;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A late change does not revive a deleted key, whatever happens to the table in between. */
class RememberedDeletesTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("version", Types.LONG)
          .primaryKey("id")
          .build();
  private static final Row OTHER = Row.of(0L, 0L);
  private static final Row DELETE = Row.of(1L, 10L);
  private static final Row LATE = Row.of(1L, 5L);

  @TempDir Path folder;
  private Table table;
  private long first;

  @BeforeEach
  void createTable() {
    table =
        Warehouse.newTable(
            folder, SCHEMA, "", "sequence.field", "version", "gc.orphan-files.min-age-ms", "0");
    first = Warehouse.insert(table, OTHER);
  }

  @Test
  void expiryAndOrphanRemovalLeaveOnlyTheFileInUse() {
    Warehouse.delete(table, DELETE);
    Warehouse.delete(table, Row.of(2L, 10L));
    assertThat(sideFiles()).hasSize(2);

    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
    Instant now = TestClock.of(table).advance(Duration.ofMinutes(1));
    table.cleanup().newOrphanSearch().olderThan(now).pendingOlderThan(now).remove();

    assertThat(sideFiles()).hasSize(1);
    assertThat(takesLateRow()).isFalse();
  }

  @Test
  void droppingTheTableDeletesTheirFiles() {
    Warehouse.delete(table, DELETE);
    Warehouse.delete(table, Row.of(2L, 10L));
    try (Catalog catalog = Catalog.open(folder)) {
      catalog.dropTable(new TableName("db", "t0"));
    }
    assertThat(sideFiles()).isEmpty();
  }

  @Test
  void truncateForgetsThem() {
    Warehouse.delete(table, DELETE);
    table.edit().truncate();
    assertThat(takesLateRow()).isTrue();
  }

  @Test
  void aStagedTruncateForgetsThemOnABranchThatHasMoved() {
    Warehouse.delete(table, DELETE);
    table.edit().staged("audit").truncate();
    Warehouse.insert(table, Row.of(7L, 0L));
    table.refs().publish("audit");
    assertThat(takesLateRow()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTruncateConflictsWithTheOtherSidesDeletes(boolean truncateIsStaged) {
    Warehouse.delete(table, DELETE);
    if (truncateIsStaged) {
      table.edit().staged("audit").truncate();
      Warehouse.delete(table, Row.of(2L, 10L));
    } else {
      commit(table.newStagedWriter("audit").delete(Row.of(2L, 10L)));
      table.edit().truncate();
    }
    assertThatThrownBy(() -> table.refs().publish("audit"))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("empti");
  }

  @Test
  void theKeyCannotGainAColumnWhileTheyCount() {
    Schema schema =
        Schema.builder()
            .required("id", Types.LONG)
            .required("region", Types.LONG)
            .optional("version", Types.LONG)
            .primaryKey("id")
            .build();
    Table regions = Warehouse.newTable(folder, schema, "", "sequence.field", "version");
    Warehouse.delete(regions, Row.of(1L, 1L, 10L));
    assertThatThrownBy(() -> regions.alter().setPrimaryKey("id", "region").commit())
        .hasMessageContaining("sequence.deleted-keys.retention-ms");
    TestClock.of(regions).advance(Duration.ofHours(25));
    regions.alter().setPrimaryKey("id", "region").commit();
    assertThat(regions.schema().keyIds()).hasSize(2);
  }

  @Test
  void theyOutliveThawsSnapshots() {
    Warehouse.delete(table, DELETE);
    commitAndExpireWithIceberg("main");
    assertThat(takesLateRow()).isFalse();
  }

  @Test
  void publishedOnesOutliveThawsSnapshots() {
    commit(table.newStagedWriter("audit").delete(DELETE));
    table.refs().publish("audit");
    commitAndExpireWithIceberg("main");
    assertThat(takesLateRow()).isFalse();
  }

  @Test
  void thoseThatAnotherEngineFastForwardsOutliveThawsExpiry() {
    commit(table.newWriter("work").delete(DELETE));
    ForeignTable foreign = ForeignTable.of(table);
    foreign.iceberg().manageSnapshots().fastForwardBranch("main", "work").commit();
    foreign.iceberg().manageSnapshots().removeBranch("work").commit();
    foreign.append(Row.of(7L, 0L));
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
    assertThat(takesLateRow()).isFalse();
  }

  @Test
  void thoseThatWereRolledBackStayForgotten() {
    Warehouse.delete(table, DELETE);
    table.refs().rollBackTo(first);
    commitAndExpireWithIceberg("main");
    assertThat(takesLateRow()).isTrue();
  }

  @Test
  void aBranchDoesNotTakeOnTheLaterOnesOfMain() {
    table.refs().newBranch("work").create();
    Warehouse.delete(table, DELETE);
    commitAndExpireWithIceberg("work");
    long id = commit(table.newWriter("work").insert(LATE));
    assertThat(Judge.rows(table, id)).contains(LATE);
  }

  @Test
  void publishingKeepsThoseOfBothSides() {
    // The staged row is newer than this delete, which main's next file takes in.
    Warehouse.delete(table, Row.of(3L, 10L));
    commit(table.newStagedWriter("audit").delete(DELETE).insert(Row.of(3L, 11L)));
    Warehouse.delete(table, Row.of(2L, 10L));
    table.refs().publish("audit");
    Warehouse.insert(table, LATE, Row.of(2L, 5L));
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(OTHER, Row.of(3L, 11L));
  }

  @Test
  void publishingDoesNotReviveAKeyThatTheBranchHasDeleted() {
    commit(table.newStagedWriter("audit").insert(LATE));
    Warehouse.delete(table, DELETE);
    assertPublishingIsRefused();
  }

  @Test
  void publishingDoesNotDropTheDeleteOfAKeyThatTheBranchHasAdded() {
    commit(table.newStagedWriter("audit").delete(DELETE));
    Warehouse.insert(table, LATE);
    assertPublishingIsRefused();
  }

  @Test
  void aMissingFileIsRefusedUntilItsDeletesAreTooOld() throws IOException {
    Warehouse.delete(table, DELETE);
    Path lost = sideFiles().get(0);
    Files.delete(lost);
    assertThatThrownBy(this::takesLateRow)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(lost.toString(), "sequence.deleted-keys.retention-ms");

    TestClock.of(table).advance(Duration.ofHours(25));
    assertThat(takesLateRow()).isTrue();
  }

  private void assertPublishingIsRefused() {
    assertThatThrownBy(() -> table.refs().publish("audit"))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("both have changed the row");
  }

  private boolean takesLateRow() {
    Warehouse.insert(table, LATE);
    return Judge.rows(table).contains(LATE);
  }

  private static long commit(TableWriter writer) {
    try (writer) {
      return writer.commit().orElseThrow().id();
    }
  }

  private void commitAndExpireWithIceberg(String branch) {
    ForeignTable foreign = ForeignTable.of(table);
    var append = foreign.iceberg().newAppend().toBranch(branch);
    foreign.dataFiles(List.of(Row.of(7L, 0L))).forEach(append::appendFile);
    append.commit();
    foreign.iceberg().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
  }

  private List<Path> sideFiles() {
    return Warehouse.files(folder).stream()
        .filter(file -> file.toString().endsWith("-deleted-keys.parquet"))
        .toList();
  }
}
