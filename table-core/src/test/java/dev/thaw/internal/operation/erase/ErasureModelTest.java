package dev.thaw.internal.operation.erase;

import static dev.thaw.internal.operation.erase.People.BY_EMAIL;
import static dev.thaw.internal.operation.erase.People.BY_ID;
import static dev.thaw.internal.operation.erase.People.KEYED;
import static dev.thaw.internal.operation.erase.People.KEYLESS;
import static dev.thaw.internal.operation.erase.People.earlier;
import static dev.thaw.internal.operation.erase.People.erase;
import static dev.thaw.internal.operation.erase.People.last;
import static dev.thaw.internal.operation.erase.People.other;
import static dev.thaw.internal.operation.erase.People.residue;
import static dev.thaw.internal.operation.erase.People.without;
import static dev.thaw.testing.Warehouse.insert;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.error.NotFoundException;
import dev.thaw.filter.Filter;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Erases from random histories, across crashes, and beside running writers. */
class ErasureModelTest {
  private static final List<String> PARTITIONINGS = List.of("", "email", "id", "bucket(2, id)");

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("thaw.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noFileHoldsTheRowsAndNoOtherRowChanges(int seed) {
    Random random = new Random(seed * 7919L);
    boolean keyed = random.nextInt(5) > 0;
    Table table =
        Warehouse.newTable(
            folder,
            keyed ? KEYED : KEYLESS,
            anyOf(PARTITIONINGS, random),
            "history.expire.auto.max-snapshots",
            "2",
            "format-version",
            anyOf(List.of("2", "3"), random),
            "write.format.default",
            anyOf(List.of("parquet", "parquet", "avro"), random),
            "commit.manifest.min-count-to-merge",
            anyOf(List.of("2", "100"), random));
    if (keyed && random.nextInt(3) == 0) {
      table.updateProperties(Map.of("sequence.field", "version"), Set.of());
    }
    TestClock clock = TestClock.of(table);
    insert(table, other(0, 0));
    NavigableMap<Instant, List<Row>> past = new TreeMap<>();
    for (int version = 1; version < 15; version++) {
      clock.advance(Duration.ofMinutes(10));
      change(table, keyed, version, clock.instant(), random);
      past.put(clock.advance(Duration.ofMinutes(10)), Warehouse.rows(table));
      if (seed % 2 == 0) {
        table.cleanup().applyRetention();
      }
    }
    clock.advance(Duration.ofMinutes(1));
    boolean byEmail = keyed && random.nextBoolean();
    if (byEmail) {
      insert(table, last(99), other(1, 99));
    }
    Map<Long, List<Row>> before = new HashMap<>();
    table.snapshots().forEach(old -> before.put(old.id(), table.newScan(old.id()).rows().toList()));
    List<Row> current = Judge.rows(table);

    erase(table, byEmail ? BY_EMAIL : BY_ID);
    assertThat(residue(table)).isEmpty();
    assertThat(Warehouse.files(folder)).noneMatch(file -> file.toString().contains("_history"));
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(without(current));
    past.forEach(
        (time, rows) -> {
          try {
            assertThat(table.newScan(table.snapshotAsOf(time).id()).rows())
                .containsExactlyInAnyOrderElementsOf(rows);
          } catch (NotFoundException refused) {
            assertThat(refused).hasMessageContaining("db.t0");
          }
        });
    for (Snapshot kept : table.snapshots()) {
      List<Row> rows = Judge.rows(table, kept.id());
      assertThat(rows)
          .containsExactlyInAnyOrderElementsOf(before.getOrDefault(kept.id(), without(rows)));
    }
  }

  private static void change(Table table, boolean keyed, long version, Instant now, Random random) {
    Row other = other(random.nextInt(6), version);
    switch (random.nextInt(keyed ? 14 : 11)) {
      case 0, 1, 2 -> insert(table, other, earlier(version), other(random.nextInt(6), version));
      case 3 -> insert(table, other);
      case 4 -> Warehouse.deleteWhere(table, BY_ID.or(Filter.equal("id", other.get(0))));
      case 5 -> table.edit().overwrite(BY_ID, List.of(earlier(version)));
      case 6 -> Compactions.rewrite(table).commit();
      case 7 -> table.cleanup().newExpiry().olderThan(now).commit();
      case 8 -> table.alter().setPartitioning(anyOf(PARTITIONINGS, random)).commit();
      case 9 ->
          (random.nextBoolean()
                  ? table.refs().newTag("t" + version)
                  : table.refs().newBranch("b" + version))
              .create();
      case 10 -> table.refs().rollBackTo(anyOf(table.snapshots(), random).id());
      case 11 -> Warehouse.delete(table, earlier(version), other);
      case 12 -> table.compaction().convertEqualityDeletes();
      default -> table.updateProperties(Map.of("write.upsert.deletes", "position"), Set.of());
    }
  }

  private static <T> T anyOf(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Stands for a process that is killed at one of its changes to the disk. */
  private static final class Dying extends WatchedStorage {
    private static final long serialVersionUID = 1L;
    private int changesLeft;

    Dying(int changes) {
      this.changesLeft = changes;
    }

    private void change() {
      if (--changesLeft < 0) {
        throw new VirtualMachineError("killed") {
          private static final long serialVersionUID = 1L;
        };
      }
    }

    @Override
    public OutputStream create(String location) {
      if (changesLeft == 0 && location.contains("/rewritten/")) {
        Storage.local().write(location, "PAR1, and then half a page".getBytes(UTF_8));
      }
      change();
      return super.create(location);
    }

    @Override
    public void delete(String location) {
      change();
      super.delete(location);
    }

    @Override
    public boolean createIfAbsent(String location, byte[] content) {
      change();
      return super.createIfAbsent(location, content);
    }

    @Override
    public void replace(String location, byte[] content) {
      change();
      super.replace(location, content);
    }
  }

  @Test
  void aKilledErasureIsFinishedByTheNext() {
    int stride = Boolean.getBoolean("thaw.long") ? 1 : 19;
    boolean finished = false;
    for (int changes = 0; !finished; changes += stride) {
      Table table =
          Warehouse.newTable(
              folder, KEYED, "email", "sequence.field", "version", "format-version", "3");
      insert(table, other(1, 1), earlier(1));
      insert(table, other(2, 2), Row.of(People.ID, "mail2", 2L));
      Warehouse.delete(table, earlier(3), other(1, 3));
      insert(table, other(4, 4), last(4));
      try {
        erase(Warehouse.reopen(table, new Dying(changes)), BY_EMAIL);
        finished = true;
      } catch (VirtualMachineError killed) {
        assertThat(without(Judge.rows(table))).containsExactlyInAnyOrder(other(2, 2), other(4, 4));
        // Files that have just been written would be watched for some seconds first.
        TestClock.of(table).advance(Duration.ofHours(1));
        erase(table, BY_EMAIL);
      }
      assertThat(residue(table)).as("after %s changes", changes).isEmpty();
      assertThat(Judge.rows(table)).containsExactlyInAnyOrder(other(2, 2), other(4, 4));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "write.upsert.deletes, equality",
    "write.upsert.deletes, position",
    "sequence.field, version"
  })
  void aRunningWriterLosesNothing(String property, String value) throws Exception {
    Table table = Warehouse.newTable(folder, KEYED, "email", property, value);
    insert(table, other(1, 1), earlier(1), Row.of("p7", "mail7", 1L));
    insert(table, other(2, 2), Row.of(People.ID, "mail1", 2L));
    insert(table, last(3));
    Map<Object, Row> expected = new HashMap<>();
    without(Judge.rows(table)).forEach(row -> expected.put(row.get(0), row));
    CompletableFuture<?> erasure =
        CompletableFuture.runAsync(() -> erase(Warehouse.reopen(table, Storage.local()), BY_EMAIL));
    try (TableWriter writer = table.newWriter()) {
      for (int version = 4, after = 2; after > 0; version++) {
        after -= erasure.isDone() ? 1 : 0;
        Row row = other(version % 5, version);
        expected.put(row.get(0), row);
        writer.insert(row).commit();
        Thread.sleep(20);
      }
    }
    erasure.get();
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(expected.values());
    assertThat(residue(table)).isEmpty();
  }
}
