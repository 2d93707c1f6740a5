package dev.thaw.internal.write.flush;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Alteration;
import dev.thaw.table.Table;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever is committed between a flush and its commit, Iceberg reads the rows of a plain model.
 */
class FlushModelTest {
  private static final int KEYS = 40;
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("region", Types.STRING)
          .optional("n", Types.LONG)
          .primaryKey("id")
          .build();

  private enum Engine {
    LAST(Map.of()),
    SUM(Map.of("merge-engine", "aggregation", "fields.n.aggregate-function", "sum")),
    NEWEST(Map.of("sequence.field", "n"));

    @SuppressWarnings("ImmutableEnumChecker")
    final Map<String, String> properties;

    Engine(Map<String, String> properties) {
      this.properties = properties;
    }
  }

  /** The rows by key, and the sequence values of deleted keys. */
  private record Rows(Map<Long, Row> live, Map<Long, Long> deleted) {
    Rows copy() {
      return new Rows(new HashMap<>(live), new HashMap<>(deleted));
    }
  }

  @TempDir Path folder;
  @TempDir Path disk;

  private final Map<Long, Rows> bySnapshot = new LinkedHashMap<>();
  private final List<Deque<List<Change>>> pending = List.of(new ArrayDeque<>(), new ArrayDeque<>());
  private Rows rows = new Rows(Map.of(), Map.of());
  private Random random;
  private Engine engine;
  private Table table;
  private Compactions.Pending compaction;
  private long clock;

  static Stream<Arguments> seeds() {
    return IntStream.range(0, Boolean.getBoolean("thaw.long") ? 300 : 6)
        .mapToObj(seed -> Arguments.of(seed, Engine.values()[seed % 3]));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everySnapshotHasTheModelsRows(int seed, Engine chosen) {
    random = new Random(new SplittableRandom(seed).nextLong());
    engine = chosen;
    boolean switches = seed / 3 % 2 == 1;
    table =
        Warehouse.newTable(
            folder,
            SCHEMA,
            List.of("", "region", "bucket(2, id)").get(random.nextInt(3)),
            "format-version",
            seed % 2 == 0 ? "2" : "3");
    Alteration setup = table.alter().setProperty("write.upsert.deletes", "position");
    engine.properties.forEach(setup::setProperty);
    setup.commit();
    Workspace workspace =
        new Workspace(seed % 4 == 0 ? 2_000 : 1 << 20, disk, seed % 5 == 0 ? 0 : 1 << 30);
    try (TestSink first = new TestSink(table, 2, workspace);
        TestSink second = new TestSink(table, 1, workspace)) {
      List<TestSink> sinks = List.of(first, second);
      for (int step = 0; step < (Boolean.getBoolean("thaw.long") ? 60 : 40); step++) {
        int sink = random.nextInt(4) / 3;
        act(sinks.get(sink), pending.get(sink), switches);
      }
      for (int sink = 0; sink < 2; sink++) {
        while (!pending.get(sink).isEmpty()) {
          commit(sinks.get(sink), pending.get(sink));
        }
      }
    }
    finishCompaction();
    bySnapshot.forEach(
        (id, expected) ->
            assertThat(Judge.rows(table, id))
                .containsExactlyInAnyOrderElementsOf(expected.live().values()));
    if (!switches) {
      assertThat(table.snapshots())
          .allMatch(snapshot -> snapshot.summary().get("total-equality-deletes").equals("0"));
    }
    table.alter().setProperty("gc.orphan-files.min-age-ms", "0").commit();
    Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
    assertThat(table.cleanup().newOrphanSearch().olderThan(now).pendingOlderThan(now).find())
        .isEmpty();
  }

  private void act(TestSink sink, Deque<List<Change>> flushes, boolean switches) {
    int action = random.nextInt(20);
    if (action < 6) {
      flushes.add(Stream.generate(this::anyChange).limit(1 + random.nextInt(15)).toList());
      sink.flush(flushes.getLast());
    } else if (action < 13 && !flushes.isEmpty()) {
      commit(sink, flushes);
    } else if (action == 13) {
      sink.restart(1 + random.nextInt(3));
    } else if (!bySnapshot.isEmpty()) {
      interfere(action, switches);
      note();
    }
  }

  private void interfere(int action, boolean switches) {
    switch (action) {
      case 14, 15 -> {
        finishCompaction();
        compaction =
            Compactions.rewrite(
                table,
                Filter.all(),
                null,
                Map.of("rewrite-all", "true"),
                new Workspace(1 << 20, disk),
                false);
      }
      case 16 -> finishCompaction();
      case 17 -> {
        List<Long> ids = List.copyOf(bySnapshot.keySet());
        long id = ids.get(Math.max(0, ids.size() - 1 - random.nextInt(4)));
        table.refs().rollBackTo(id);
        rows = bySnapshot.get(id);
      }
      case 18 -> {
        long id = random.nextInt(KEYS);
        Warehouse.deleteWhere(table, Filter.in("id", List.of(id, id + 1)));
        rows = rows.copy();
        rows.live().keySet().removeAll(List.of(id, id + 1));
      }
      case 19 -> {
        if (switches) {
          table
              .alter()
              .setProperty("write.upsert.deletes", random.nextInt(3) > 0 ? "equality" : "position")
              .commit();
        } else {
          rewriteWithIceberg();
        }
      }
      default -> {}
    }
  }

  private void finishCompaction() {
    if (compaction != null) {
      compaction.commit();
      compaction = null;
      note();
    }
  }

  private void rewriteWithIceberg() {
    ForeignTable foreign = ForeignTable.of(table);
    var rewrite =
        foreign
            .iceberg()
            .newRewrite()
            .validateFromSnapshot(foreign.iceberg().currentSnapshot().snapshotId());
    if (!foreign.tasks().isEmpty()) {
      foreign.tasks().forEach(task -> rewrite.deleteFile(task.file()));
      foreign.dataFiles(Judge.rows(table)).forEach(rewrite::addFile);
      foreign.commit(rewrite);
    }
  }

  private Change anyChange() {
    boolean deletes = engine != Engine.SUM && random.nextInt(4) == 0;
    // Sequence values never tie, and often arrive late.
    long n = 1000L * (++clock - random.nextInt(100)) + clock % 1000;
    Row row = Row.of((long) random.nextInt(KEYS), random.nextBoolean() ? "eu" : "us", n);
    return new Change(deletes ? ChangeKind.DELETE : ChangeKind.INSERT, row);
  }

  private void commit(TestSink sink, Deque<List<Change>> flushes) {
    sink.commit();
    rows = rows.copy();
    flushes.remove().forEach(this::apply);
    note();
  }

  private void apply(Change change) {
    Row row = change.row();
    long id = (long) row.get(0);
    long n = (long) row.get(2);
    Row old = rows.live().get(id);
    long newest = old != null ? (long) old.get(2) : rows.deleted().getOrDefault(id, Long.MIN_VALUE);
    if (engine == Engine.SUM) {
      rows.live().put(id, Row.of(id, row.get(1), n + (old == null ? 0 : newest)));
    } else if (engine == Engine.LAST || n > newest) {
      rows.live().compute(id, (key, replaced) -> change.kind().adds() ? row : null);
      if (!change.kind().adds()) {
        rows.deleted().merge(id, n, Math::max);
      }
    }
  }

  private void note() {
    StoredSnapshot head = TableAccess.handle(table).refresh().history().current();
    if (head != null) {
      assertThat(Warehouse.rows(table)).containsExactlyInAnyOrderElementsOf(rows.live().values());
      bySnapshot.putIfAbsent(head.id(), rows);
    }
  }
}
