package dev.thaw.internal.operation.erase;

import static dev.thaw.internal.operation.erase.People.BY_ID;
import static dev.thaw.internal.operation.erase.People.KEYED;
import static dev.thaw.internal.operation.erase.People.MARK;
import static dev.thaw.internal.operation.erase.People.erase;
import static dev.thaw.internal.operation.erase.People.last;
import static dev.thaw.internal.operation.erase.People.other;
import static dev.thaw.testing.Warehouse.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.Storage;
import dev.thaw.servers.RestServer;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Residue;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Erasure after another engine has given the table a new location. */
class RelocatedErasureTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void failsUntilThePacksOrExpiredFilesInTheEarlierLocationAreGone(boolean archived)
      throws IOException {
    Table created =
        Warehouse.newTable(
            folder.resolve("old"),
            KEYED,
            "",
            "history.expire.auto.max-snapshots",
            "1",
            "history.expire.auto.min-snapshot-age-ms",
            "0");
    Path old = Locations.toPath(created.location());
    String uri = "jdbc:sqlite:" + folder.resolve("catalog.db");
    String warehouse = folder.resolve("warehouse").toString();
    Catalog catalog =
        Catalog.open(
            Map.of(
                "catalog-type", "jdbc", "catalog-name", "lake", "uri", uri, "warehouse", warehouse),
            Storage.local());
    catalog.createDatabase("db", Map.of());
    Table table =
        catalog.registerTable(TableName.parse("db.t"), Edits.metadataFile(created).toString());
    insert(table, other(1, 3));
    insert(table, last(1));
    table.edit().truncate();
    insert(table, other(2, 2));
    insert(table, other(3, 2));
    if (archived) {
      table.cleanup().applyRetention();
    }
    try (JdbcCatalog iceberg = new JdbcCatalog()) {
      iceberg.initialize(
          "lake", Map.of("uri", uri, "warehouse", warehouse, "io-impl", RestServer.LOCAL_FILES));
      iceberg
          .loadTable(TableIdentifier.of("db", "t"))
          .updateLocation()
          .setLocation(folder.resolve("new").toString())
          .commit();
    }

    // Old files cannot be a running job's, so the erasure does not wait for them.
    Instant later = TestClock.of(table).advance(Duration.ofHours(1));
    if (!archived) {
      table.cleanup().newExpiry().olderThan(later).retainLast(1).commit();
    }
    List<Path> before = Warehouse.files(old);

    assertThatThrownBy(() -> erase(table, BY_ID))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(
            old.resolve(archived ? "_history" : "data").toString(), "delete them");
    assertThat(before).allMatch(Files::exists);

    // The files, their manifests and the old metadata are named in turn.
    for (int run = 0; run < 5; run++) {
      String message = String.valueOf(catchThrowable(() -> erase(table, BY_ID)));
      for (Path file : before) {
        if (message.contains(file.toString())) {
          Files.delete(file);
        }
      }
    }
    erase(table, BY_ID);
    assertThat(Warehouse.files(old)).noneMatch(file -> file.toString().contains("_history"));
    assertThat(Residue.of(MARK, folder)).isEmpty();
    assertThat(Warehouse.rows(table)).containsExactlyInAnyOrder(other(2, 2), other(3, 2));
  }
}
