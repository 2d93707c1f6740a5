package dev.thaw.internal.operation.count;

import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.MissingFileException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowCounterTest {
  private static final Schema SCHEMA =
      Schema.builder().required("id", Types.LONG).optional("v", Types.INT).primaryKey("id").build();

  @TempDir Path folder;
  private final RowCounter tally = new RowCounter(Workspace.standard());

  @ParameterizedTest
  @CsvSource({
    "equality, 2, deduplicate",
    "position, 2, deduplicate",
    "position, 3, aggregation",
    "equality, 2, aggregation"
  })
  void countsItsOwnCommitsAmongThoseOfOtherWritersAndCompactions(
      String deletes, String version, String engine) {
    Table table =
        newTable(
            folder,
            SCHEMA,
            "",
            "write.upsert.deletes",
            deletes,
            "format-version",
            version,
            "merge-engine",
            engine);
    Random random = new Random(7);
    Set<Long> live = new HashSet<>();
    long added = 0;
    long removed = 0;
    for (int commit = 0; commit < 40; commit++) {
      boolean own = random.nextInt(3) > 0;
      long snapshotId;
      try (TableWriter writer = table.newWriter()) {
        for (long id : random.longs(0, 20).distinct().limit(6).toArray()) {
          boolean replaces = live.remove(id);
          removed += own && replaces ? 1 : 0;
          if (commit > 0 && engine.equals("deduplicate") && random.nextInt(4) == 0) {
            writer.delete(Row.of(id, null));
          } else {
            writer.insert(Row.of(id, random.nextInt(2)));
            live.add(id);
            added += own ? 1 : 0;
          }
        }
        snapshotId = writer.commit().orElseThrow().id();
      }
      if (own) {
        tally.add(commitOf(table, snapshotId));
      }
      if (random.nextInt(6) == 0) {
        Compactions.rewrite(table).commit();
      } else if (random.nextInt(6) == 0) {
        assertThat(tally.countRemoved()).isEqualTo(removed);
      }
    }
    assertThat(tally.added()).isEqualTo(added);
    assertThat(tally.countRemoved()).isEqualTo(removed).isPositive();
  }

  @Test
  void aTruncateIsCountedWithoutItsDataFilesAndOnlyOnce() {
    Table table = newTable(folder, SCHEMA, "");
    Warehouse.insert(table, Row.of(1L, 1), Row.of(2L, 2));
    RowCommit truncate = commitOf(table, table.edit().truncate().orElseThrow().id());
    Warehouse.files(Path.of(table.location(), "data")).forEach(file -> file.toFile().delete());
    tally.add(truncate);
    tally.add(truncate);
    assertThat(tally.countRemoved()).isEqualTo(2);
  }

  @Test
  void givesNoNumberOnceExpiryHasRemovedWhatItMustRead() {
    Table table = newTable(folder, SCHEMA, "");
    Warehouse.insert(table, Row.of(1L, 1), Row.of(3L, 1));
    tally.add(commitOf(table, Warehouse.insert(table, Row.of(2L, 2))));
    table.edit().delete(Filter.all());
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
    assertThatThrownBy(tally::countRemoved).isInstanceOf(MissingFileException.class);
    assertThatThrownBy(tally::countRemoved).isInstanceOf(MissingFileException.class);
  }

  private static RowCommit commitOf(Table table, long snapshotId) {
    TableMetadata metadata = TableAccess.handle(table).refresh();
    StoredSnapshot snapshot = metadata.history().snapshot(snapshotId);
    return RowCommit.of(TableAccess.handle(table), CommitTarget.MAIN, snapshot);
  }
}
