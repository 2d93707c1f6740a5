package dev.thaw.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.auto.AutoCompactor;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Prints what the archive takes for upserts of UUID keys at one-second checkpoints, beside what the
 * files that it replaces took.
 */
@EnabledIfSystemProperty(named = "thaw.long", matches = "true")
class ArchiveCostTest {
  private static final int CHECKPOINTS = 60;
  private static final int KEYS = 200_000;
  private static final Schema ORDERS =
      Schema.builder()
          .required("id", Types.STRING)
          .required("day", Types.INT)
          .optional("amount", Types.LONG)
          .primaryKey("id")
          .build();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"100,1", "6000,1", "6000,365"})
  void aMinuteOfCheckpointsTakesOneFile(int changes, int partitions) {
    Table table = Warehouse.newTable(folder, ORDERS, partitions == 1 ? "" : "day");
    TestClock clock = TestClock.of(table);
    Random random = new Random(1);
    IntFunction<Row> order =
        key ->
            Row.of(
                UUID.nameUUIDFromBytes(Integer.toString(key).getBytes(UTF_8)).toString(),
                key % partitions,
                random.nextLong(1_000_000));
    clock.advance(Duration.ofMinutes(59));
    Warehouse.insert(table, IntStream.range(0, KEYS).mapToObj(order).toList());
    clock.advance(Duration.ofMinutes(2));
    TableHandle handle = TableAccess.handle(table);
    SinkJob job = new SinkJob(handle.metadata().uuid(), History.MAIN, Map.of(), 0);
    AutoCompactor compactor =
        new AutoCompactor(handle, job, 0, 1, Workspace.standard(), done -> {});
    Set<Path> compacted = new HashSet<>();
    for (int i = 0; i < CHECKPOINTS; i++) {
      clock.advance(Duration.ofSeconds(1));
      Warehouse.insert(table, random.ints(changes, 0, KEYS).mapToObj(order).toList());
      Set<Path> before = Set.copyOf(Warehouse.files(folder));
      compactor.poll();
      Warehouse.files(folder).stream()
          .filter(file -> !before.contains(file))
          .forEach(compacted::add);
    }
    Instant middle = clock.instant().minusSeconds(CHECKPOINTS / 2);
    List<Row> rows = table.newScan(table.snapshotAsOf(middle).id()).rows().toList();
    table.updateProperties(Map.of(TableProperty.MAX_SNAPSHOTS.key(), "1"), Set.of());
    Map<Path, Long> gone = sizes(Path.of(table.location()));
    clock.advance(Duration.ofHours(2));

    table.cleanup().applyRetention();

    gone.keySet().removeIf(file -> Files.exists(file) || file.toString().endsWith(".json"));
    Map<Path, Long> packs = sizes(Path.of(table.location(), "_history"));
    long byCompaction = compacted.stream().mapToLong(file -> gone.getOrDefault(file, 0L)).sum();
    System.out.printf(
        "%,d changes in %d partitions: %,d files of %,d kB, of which compaction wrote %,d kB,"
            + " became packs of %,d kB%n",
        changes, partitions, gone.size(), kilobytes(gone), byCompaction / 1000, kilobytes(packs));
    // The other is for the minute of the first load.
    assertThat(packs).hasSize(2);
    assertThat(kilobytes(packs)).isLessThan(kilobytes(gone));
    assertThat(table.newScan(table.snapshotAsOf(middle).id()).rows().toList().equals(rows))
        .isTrue();
  }

  private static Map<Path, Long> sizes(Path under) {
    return Warehouse.files(under).stream()
        .collect(Collectors.toMap(file -> file, file -> file.toFile().length()));
  }

  private static long kilobytes(Map<Path, Long> sizes) {
    return sizes.values().stream().mapToLong(Long::longValue).sum() / 1000;
  }
}
