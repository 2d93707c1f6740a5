package dev.thaw.table;

import static dev.thaw.testing.Warehouse.deleteWhere;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.WriteCommit;
import dev.thaw.io.Storage;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random changes and statements against a map, through several writers and readers at any memory
 * budget, with every kind of maintenance in between.
 */
class ModelTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("region", Types.STRING)
          .optional("score", Types.DOUBLE)
          .optional("tags", Types.list(Types.STRING))
          .primaryKey("id")
          .build();
  private static final List<String> PARTITIONINGS =
      List.of("", "region", "bucket(3, id)", "truncate(25, id)", "region, bucket(2, id)");

  @TempDir Path folder;
  private final Map<Long, List<Row>> models = new LinkedHashMap<>();
  private Random random;
  private Table table;
  private Long consumed;

  static IntStream seeds() {
    return IntStream.range(0, Boolean.getBoolean("thaw.long") ? 40 : 5);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void snapshotsAndDiffsEqualTheModel(int seed) {
    random = new Random(seed * 7919L);
    table =
        Warehouse.newTable(
            folder,
            SCHEMA,
            PARTITIONINGS.get(seed % 5),
            "format-version",
            seed % 2 == 0 ? "2" : "3",
            "write.format.default",
            seed % 4 == 2 ? "avro" : "parquet",
            "commit.manifest.min-count-to-merge",
            "3");
    Map<Long, Row> model = new HashMap<>();
    RandomMaintenance maintenance = new RandomMaintenance(table, random, PARTITIONINGS, tiny());
    Runnable maintain =
        () -> {
          for (int steps = random.nextInt(4); steps > 0; steps--) {
            maintenance.step();
            checkHead(model);
          }
        };
    RandomStatements statements = new RandomStatements(table, random, this::randomRow);
    for (int commit = 0; commit < 2 * RandomStatements.KINDS + 2; commit++) {
      if (commit > 0 && commit % 2 == 0) {
        statements.runNext(model);
      } else {
        commitChanges(model, models.isEmpty() ? () -> {} : maintain);
      }
      checkHead(model);
      maintain.run();
    }
    while (!maintenance.hasTakenEveryStep()) {
      maintain.run();
    }
    maintenance.finish();
    checkHead(model);
    List<Long> ids =
        table.snapshots().stream().map(Snapshot::id).filter(models::containsKey).toList();
    for (int i = 0; i < ids.size(); i++) {
      long id = ids.get(i);
      assertThat(Replay.counts(table.newScan(id).rows().toList()))
          .isEqualTo(Replay.counts(models.get(id)));
      checkDiff(i == 0 ? id : ids.get(i - 1), id);
      checkDiff(ids.get(random.nextInt(ids.size())), id);
    }
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(Replay.counts(model.values()));
  }

  /** A consumer follows the table, and a tag keeps its place through any expiry. */
  private void checkHead(Map<Long, Row> model) {
    long head = table.currentSnapshot().orElseThrow().id();
    models.putIfAbsent(head, List.copyOf(model.values()));
    assertThat(Replay.counts(Warehouse.rows(table))).isEqualTo(Replay.counts(model.values()));
    if (consumed != null && consumed != head) {
      Diffs.assertMinimal(
          table.newDiff(consumed, head).changes().toList(), models.get(consumed), model.values());
    }
    if (consumed == null || consumed != head) {
      table.refs().newTag("consumed").createOrReplace();
      consumed = head;
    }
  }

  /** {@code beforeCommit} runs while the files are written and not yet committed. */
  private void commitChanges(Map<Long, Row> committed, Runnable beforeCommit) {
    Map<Long, Row> model = new HashMap<>(committed);
    WritePlan plan =
        WritePlan.of(TableAccess.handle(table), TableAccess.handle(table).refresh(), Map.of());
    Workspace workspace = random.nextBoolean() ? tiny() : Workspace.standard();
    List<ChangeWriter> writers =
        Stream.generate(() -> new ChangeWriter(Storage.local(), plan, workspace))
            .limit(1 + random.nextInt(3))
            .toList();
    for (int left = 1 + random.nextInt(random.nextBoolean() ? 10 : 3000); left > 0; left--) {
      ChangeKind kind = (ChangeKind) oneOf((Object[]) ChangeKind.values());
      Row row = randomRow();
      model.compute((Long) row.get(0), (key, old) -> kind.adds() ? row : null);
      writers
          .get(writerOf(row, writers.size()))
          .write(kind, row, (given, batch) -> JavaValues.appendRow(SCHEMA.struct(), batch, given));
    }
    WriteCommit commit =
        new WriteCommit(
            new CommitContext(TableAccess.handle(table)),
            CommitTarget.MAIN,
            WrittenFiles.join(writers.stream().map(ChangeWriter::flush).toList()),
            Map.of());
    beforeCommit.run();
    commit.complete(CommitLoop.commit(TableAccess.handle(table), commit));
    committed.clear();
    committed.putAll(model);
    writers.forEach(ChangeWriter::close);
  }

  private Row randomRow() {
    return Row.of(
        random.nextInt(600) - 100L,
        oneOf("eu", "us", null),
        oneOf(0.0, -0.0, 1.0, 2.0, 3.0, Double.NaN, null),
        oneOf(List.of(), List.of("x", "y"), null));
  }

  private static int writerOf(Row row, int writers) {
    ByteBuilder key = new ByteBuilder();
    new KeyCodec(SCHEMA.struct(), SCHEMA.keyIds())
        .over(Batches.of(SCHEMA.struct(), List.of(row)))
        .encode(0, key);
    return KeyHash.slice(key) * writers / KeyHash.SLICES;
  }

  private void checkDiff(long from, long to) {
    Query query = Diffs.everything(table, true);
    List<Change> changes = table.newDiff(from, to).changes().toList();
    Diffs.assertMinimal(changes, models.get(from), models.get(to));
    Diffs.assertPaired(changes, row -> row.get(0));
    assertThat(
            Replay.counts(
                Replay.byFirstColumn().starting(models.get(from)).applyAll(changes).rows()))
        .isEqualTo(Replay.counts(models.get(to)));
    assertThat(Diffs.read(table, from, to, query, ReaderPartition.whole(), tiny()))
        .as("the order with little memory")
        .isEqualTo(changes);

    int lanes = 1 + random.nextInt(5);
    List<Change> union = new ArrayList<>();
    Map<Object, Row> upserted =
        models.get(from).stream().collect(Collectors.toMap(row -> row.get(0), row -> row));
    List<Change> scanned = new ArrayList<>();
    for (int lane = 0; lane < lanes; lane++) {
      ReaderPartition share = new ReaderPartition.ByHash(lane, lanes, SCHEMA.keyIds());
      union.addAll(Diffs.read(table, from, to, query, share, Workspace.standard()));
      scanned.addAll(
          Diffs.read(
              table,
              null,
              to,
              query,
              new ReaderPartition.ByPosition(lane, lanes),
              Workspace.standard()));
      for (Change change :
          Diffs.read(
              table,
              from,
              to,
              Diffs.everything(table, false),
              share,
              lane == 0 ? tiny() : Workspace.standard())) {
        assertThat(change.kind()).isNotEqualTo(ChangeKind.UPDATE_BEFORE);
        Row old =
            change.kind().adds()
                ? upserted.put(change.row().get(0), change.row())
                : upserted.remove(change.row().get(0));
        if (change.kind() != ChangeKind.UPDATE_AFTER) {
          assertThat(old).isEqualTo(change.kind() == ChangeKind.DELETE ? change.row() : null);
        }
      }
    }
    assertThat(union).hasSameSizeAs(changes);
    assertThat(Set.copyOf(union)).isEqualTo(Set.copyOf(changes));
    Diffs.assertMinimal(scanned, List.of(), models.get(to));
    assertThat(Replay.counts(upserted.values())).isEqualTo(Replay.counts(models.get(to)));
  }

  @Test
  void withoutBeforeImagesAnUpsertReadsNoOldFile() {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "v");
    long first = Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "a"));
    List<String> old = Warehouse.files(folder).stream().map(Path::toString).toList();
    long second = Warehouse.insert(table, Row.of(1L, "b"), Row.of(3L, "a"));
    WatchedStorage storage = new WatchedStorage();
    List<Change> changes =
        Diffs.read(
            Warehouse.reopen(table, storage),
            first,
            second,
            Diffs.everything(table, false),
            ReaderPartition.whole(),
            tiny());
    assertThat(changes.stream().map(Change::toString))
        .containsExactlyInAnyOrder("+U[1, b]", "+U[3, a]");
    assertThat(storage.takeOpenedRowFiles()).isNotEmpty().doesNotContainAnyElementsOf(old);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "avro"})
  void readersShareALargeFileByPosition(String format) {
    table = Warehouse.newTable(folder, Warehouse.KEYLESS, "", "write.format.default", format);
    Warehouse.insert(table, LongStream.range(0, 270_001).mapToObj(id -> Row.of(id, null)).toList());
    long snapshot =
        deleteWhere(table, Filter.in("id", List.of(0L, 135_000L, 270_000L))).orElseThrow().id();
    List<List<Change>> parts =
        IntStream.range(0, 3)
            .mapToObj(
                part ->
                    Diffs.read(
                        table,
                        null,
                        snapshot,
                        Diffs.everything(table, true),
                        new ReaderPartition.ByPosition(part, 3),
                        tiny()))
            .toList();
    assertThat(parts.stream().filter(part -> !part.isEmpty()).count()).isEqualTo(2);
    long[] ids =
        parts.stream()
            .flatMap(List::stream)
            .mapToLong(change -> (Long) change.row().get(0))
            .sorted()
            .toArray();
    assertThat(ids)
        .isEqualTo(LongStream.range(0, 270_001).filter(id -> id % 135_000 != 0).toArray());
  }

  private Workspace tiny() {
    return new Workspace(7000, folder);
  }

  private Object oneOf(Object... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
