package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.CorruptFileException;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An Avro file that is cut between two blocks is valid, so only the table's counts can tell. */
class CutManifestsTest {
  private static final Row A = Row.of(1L, "a");
  private static final Row B = Row.of(2L, "b");
  private static final Row C = Row.of(3L, "c");

  @TempDir Path folder;

  /** Three appends by Iceberg, each with its own manifest. */
  private ForeignTable foreign(String formatVersion) {
    ForeignTable table = ForeignTable.create(folder, KEYLESS, "v", "format-version", formatVersion);
    Stream.of(A, B, C).forEach(table::append);
    return table;
  }

  /** Leaves the first records, as a cut after their block would. */
  private static void keep(Path file, int records, Consumer<GenericRecord> edit)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var in = Edits.open(file);
        DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      out.setCodec(org.apache.avro.file.CodecFactory.deflateCodec(9)).create(in.getSchema(), bytes);
      for (int i = 0; i < records; i++) {
        GenericRecord record = in.next();
        edit.accept(record);
        out.append(record);
      }
    }
    Edits.overwrite(file, bytes.toByteArray());
  }

  private static Table withSummaries(Table table, Consumer<ObjectNode> edit) throws IOException {
    return Edits.metadata(
        table,
        json ->
            json.get("snapshots")
                .forEach(snapshot -> edit.accept((ObjectNode) snapshot.get("summary"))));
  }

  /** As Iceberg wrote them before it counted manifests. */
  private static Table withOldSummaries(Table table) throws IOException {
    return withSummaries(
        table, summary -> summary.remove(List.of("manifests-created", "manifests-kept")));
  }

  private static Table withInheritedMiscount(Table table) throws IOException {
    return withSummaries(
        withOldSummaries(table),
        summary ->
            Stream.of("total-data-files", "total-records")
                .forEach(key -> summary.put(key, "" + (summary.get(key).asLong() + 5))));
  }

  private static void expireAll(Table table) {
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
  }

  private void assertRefused(Table damaged, Path file, boolean appendsToo) {
    Table table = reopen(damaged, Storage.local());
    TestClock.of(table).advance(Duration.ofDays(100));
    List<Path> before = files(folder);
    List<Runnable> uses = new ArrayList<>();
    uses.add(() -> rows(table));
    uses.add(() -> table.cleanup().newOrphanSearch().remove());
    List<Snapshot> snapshots = table.snapshots();
    if (snapshots.size() > 1) {
      uses.add(() -> expireAll(table));
      uses.add(
          () ->
              Warehouse.changes(
                  table, snapshots.get(0).id(), snapshots.get(snapshots.size() - 1).id()));
    }
    if (appendsToo) {
      uses.add(() -> insert(table, A));
    }
    for (Runnable use : uses) {
      assertThatThrownBy(use::run)
          .isInstanceOf(CorruptFileException.class)
          .hasMessageContaining(file.toString());
    }
    assertThat(files(folder)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"new", "old", "no totals", "miscounted", "parent expired"})
  void aCutListIsRefusedAndAWholeOneRead(String summaries) throws IOException {
    Table table = foreign("2").thaw();
    switch (summaries) {
      case "old" -> table = withOldSummaries(table);
      case "no totals" -> table = withSummaries(table, summary -> summary.retain("operation"));
      case "miscounted" -> table = withInheritedMiscount(table);
      case "parent expired" -> expireAll(table);
      default -> {}
    }
    assertThat(rows(table)).containsExactlyInAnyOrder(A, B, C);
    Path list = Edits.manifestList(table);
    keep(list, 2, record -> {});

    assertRefused(table, list, true);
  }

  @Test
  void aListThatLostItsDeletesIsRefused() throws IOException {
    ForeignTable foreign = foreign("2");
    foreign.addDeletes(
        foreign.equalityDeletes(foreign.iceberg().spec(), List.of("id"), false, List.of(A)));
    Path list = Edits.manifestList(foreign.thaw());
    keep(list, 3, record -> {});

    assertRefused(foreign.thaw(), list, true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCutManifestIsRefused(boolean listHasCounts) throws IOException {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "v", "format-version", "1");
    foreign.append(A);
    foreign.append(B, C);
    Table table = foreign.thaw();
    Path manifest = Edits.manifests(table).get(0);
    if (!listHasCounts) {
      keep(Edits.manifestList(table), 2, record -> record.put("added_files_count", null));
      table = withOldSummaries(table);
      assertThat(rows(table)).hasSize(3);
    }
    keep(manifest, 1, record -> {});

    assertRefused(table, manifest, false);
  }

  @Test
  void aMiscountDoesNotStopTheHistoryFromBeingReadOrCleanedUp() throws IOException {
    Table table = withInheritedMiscount(foreign("2").thaw());
    assertThat(table.cleanup().newOrphanSearch().find()).isEmpty();
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).retainLast(2).commit();

    assertThat(reopen(table, Storage.local()).cleanup().newOrphanSearch().find()).isEmpty();
    insert(table, A);
    assertThat(rows(reopen(table, Storage.local()))).containsExactlyInAnyOrder(A, A, B, C);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "99", "-1", "many"})
  void oneWrongTotalIsNoCut(String total) throws IOException {
    Table table = foreign("2").thaw();
    expireAll(table);
    table =
        withSummaries(withOldSummaries(table), summary -> summary.put("total-data-files", total));

    assertThat(rows(table)).containsExactlyInAnyOrder(A, B, C);
  }
}
