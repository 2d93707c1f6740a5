package dev.thaw.internal.operation.compact.auto;

import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.DATA;
import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.EQUALITY_DELETES;
import static dev.thaw.testing.Compactions.files;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AutoCompactorTest {
  @TempDir Path folder;
  private CompactionResult done = CompactionResult.NOTHING;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rewritesARowALogarithmicNumberOfTimes(boolean keyed) {
    Table table = withTiersOfThree(keyed);
    List<AutoCompactor> subtasks = subtasks(table, 1);
    int commits = 81;
    for (long commit = 0; commit < commits; commit++) {
      Warehouse.insert(
          table,
          LongStream.range(0, 600)
              .map(id -> id * commits)
              .map(offsetBy(commit))
              .mapToObj(id -> Row.of(id, "v"))
              .toList());
      subtasks.forEach(AutoCompactor::poll);
      assertThat(files(table, DATA)).hasSizeLessThanOrEqualTo(2 * 5);
    }
    assertThat(done.addedRows())
        .as("four tiers of three make 81")
        .isBetween(600L * commits, 4 * 600L * commits);
    assertThat(Warehouse.rows(table)).hasSize(600 * commits);
  }

  private Table withTiersOfThree(boolean keyed) {
    return Warehouse.newTable(
        folder,
        keyed ? Warehouse.KEYED : Warehouse.KEYLESS,
        "",
        TableProperty.FILES_PER_TIER.key(),
        "3");
  }

  private static LongUnaryOperator offsetBy(long offset) {
    return id -> id + offset;
  }

  @Test
  void convertsGlobalDeletesThatAColdPartitionWouldKeep() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "v");
    Warehouse.insert(table, LongStream.range(0, 1000).mapToObj(id -> Row.of(id, "cold")).toList());
    String cold = files(table, DATA).get(0).location();
    List<AutoCompactor> subtasks = subtasks(table, 1);
    for (long id = 0; id < 8; id++) {
      assertThat(done).isEqualTo(CompactionResult.NOTHING);
      Warehouse.insert(table, Row.of(id, "hot"), Row.of(999L, "hot"));
      subtasks.forEach(AutoCompactor::poll);
    }
    assertThat(files(table, EQUALITY_DELETES)).isEmpty();
    assertThat(files(table, DATA)).extracting(ContentFile::location).hasSize(2).contains(cold);
    assertThat(Judge.rows(table))
        .hasSize(1000)
        .filteredOn(row -> row.get(1).equals("hot"))
        .hasSize(9);
  }

  @Test
  void tidiesUpOnceWritesHaveSettled() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "v");
    TestClock clock = TestClock.of(table);
    List<AutoCompactor> subtasks = subtasks(table, 1);
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "b"), Row.of(3L, "b"), Row.of(4L, "b"));
    Warehouse.insert(table, Row.of(2L, "a"));
    clock.advance(Duration.ofMinutes(59));
    subtasks.forEach(AutoCompactor::poll);
    assertThat(done).isEqualTo(CompactionResult.NOTHING);

    clock.advance(Duration.ofMinutes(15));
    subtasks.forEach(AutoCompactor::poll);
    assertThat(files(table, DATA)).hasSize(2);
    assertThat(files(table, EQUALITY_DELETES)).isEmpty();
    int snapshots = table.snapshots().size();
    clock.advance(Duration.ofDays(1));
    subtasks.forEach(AutoCompactor::poll);
    assertThat(table.snapshots()).hasSize(snapshots);
    assertThat(Judge.rows(table)).hasSize(4).contains(Row.of(2L, "a"));
  }

  @Test
  void splitsAnotherWritersFilesIntoTheSinksShards() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    List<AutoCompactor> subtasks = subtasks(table, 3);
    for (int commit = 0; commit < 8; commit++) {
      Warehouse.insert(table, LongStream.range(0, 2000).mapToObj(id -> Row.of(id, "v")).toList());
    }
    subtasks.forEach(AutoCompactor::poll);
    assertThat(files(table, DATA))
        .extracting(file -> file.location().replaceFirst(".*-h1_", ""))
        .containsExactlyInAnyOrder("1_0_42.parquet", "1_43_85.parquet", "1_86_127.parquet");
    assertThat(Judge.rows(table)).hasSize(2000);
  }

  @Test
  void dealsThePartitionsOfATableWithoutAKeyOutToSubtasks() {
    Table table =
        Warehouse.newTable(
            folder, Warehouse.KEYLESS, "id", TableProperty.FILES_PER_TIER.key(), "4");
    List<AutoCompactor> subtasks = subtasks(table, 2);
    for (int commit = 0; commit < 4; commit++) {
      Warehouse.insert(table, LongStream.range(0, 32).mapToObj(id -> Row.of(id, "v")).toList());
    }
    subtasks.get(0).poll();
    assertThat(done.addedDataFiles()).isBetween(1, 31);
    subtasks.get(1).poll();
    assertThat(files(table, DATA)).hasSize(32);
    assertThat(Warehouse.rows(table)).hasSize(4 * 32);
  }

  @Test
  void aDamagedFileHoldsUpNoOtherPartition() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "v");
    AutoCompactor compactor = subtasks(table, 1).get(0);
    for (long id = 0; id < 8; id++) {
      Warehouse.insert(table, Row.of(id, "a"), Row.of(id, "b"));
    }
    Edits.overwrite(Path.of(files(table, DATA).get(0).location()), new byte[100]);
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(compactor::poll).isInstanceOf(CorruptFileException.class);
    }
    assertThat(files(table, DATA)).hasSize(8 + 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void shortJobsTakeTurnsAndRewriteARowALogarithmicNumberOfTimes(boolean keyed) {
    Table table = withTiersOfThree(keyed);
    int jobs = 27;

    for (long job = 0; job < jobs; job++) {
      shortJob(table, rows(600 * job, 600, "v"));
      // Expiry keeps a job from seeing how many came before it.
      table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
      assertThat(files(table, DATA)).hasSizeLessThanOrEqualTo(3 * 3);
      assertThat(files(table, EQUALITY_DELETES)).hasSizeLessThan(2 * 3);
    }

    assertThat(done.addedRows()).isBetween(600L * jobs / 2, 3 * 600L * jobs);
    assertThat(Judge.rows(table)).hasSize(600 * jobs);
  }

  @Test
  void aShortJobPaysForOnlyAPartOfABacklog() {
    Table table =
        Warehouse.newTable(
            folder, Warehouse.KEYLESS, "id", TableProperty.FILES_PER_TIER.key(), "2");
    Warehouse.insert(table, rows(0, 400, "v"));
    Warehouse.insert(table, rows(0, 400, "v"));
    LongStream.range(0, 3).forEach(id -> Warehouse.insert(table, Row.of(-1L, "v")));

    shortJob(table, rows(-1, 1, "v"));
    int first = done.removedDataFiles();
    shortJob(table, rows(-1, 1, "v"));
    assertThat(done.removedDataFiles()).as("it is not the second's turn").isEqualTo(first);
    shortJob(table, rows(-1, 1, "v"));

    assertThat(first).isBetween(100, 600);
    assertThat(files(table, DATA)).hasSize(401);
  }

  @Test
  void aShortJobDoesNotReadALargeTableToConvertAFewOldDeletes() {
    Table table =
        Warehouse.newTable(folder, Warehouse.KEYED, "v", TableProperty.FILES_PER_TIER.key(), "2");
    TestClock clock = TestClock.of(table);
    Warehouse.insert(
        table, LongStream.range(0, 400).mapToObj(id -> Row.of(id, "v" + id % 200)).toList());

    for (int job = 0; job < 3; job++) {
      clock.advance(Duration.ofHours(2));
      shortJob(table, List.of(Row.of(0L, "new"), Row.of(399L, "new")));
    }

    assertThat(done.removedDataFiles()).isPositive();
    assertThat(files(table, EQUALITY_DELETES)).hasSize(3);
  }

  @Test
  void aShortStreamCatchesUpWhileItRunsSinceItMayBeCancelled() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "");
    for (long job = 0; job < 4; job++) {
      AutoCompactor compactor = subtasks(table, 1).get(0);
      Warehouse.insert(table, Row.of(job, "a"));
      Warehouse.insert(table, Row.of(job, "b"));
      compactor.poll();
    }

    assertThat(files(table, DATA)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4})
  void aShortJobGetsATurnAmongWritersThatDoNoMaintenance(int commitsPerCycle) {
    Table table =
        Warehouse.newTable(folder, Warehouse.KEYLESS, "", TableProperty.FILES_PER_TIER.key(), "4");

    for (int commit = 0; commit < 12; commit++) {
      if (commit % commitsPerCycle == 0) {
        shortJob(table, rows(commit, 1, "v"));
      } else {
        Warehouse.insert(table, rows(commit, 1, "v"));
      }
    }

    assertThat(done.removedDataFiles()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLongJobLeavesNoTinyFilesOrEqualityDeletesOnceItsInputHasEnded(boolean keyed) {
    Table table = Warehouse.newTable(folder, keyed ? Warehouse.KEYED : Warehouse.KEYLESS, "v");
    AutoCompactor compactor = subtasks(table, 1).get(0);
    Warehouse.insert(table, rows(0, 10_000, "large"));
    for (long commit = 0; commit < 10; commit++) {
      Warehouse.insert(table, Row.of(commit, "a"), Row.of(100 + commit, "b"));
      compactor.poll();
    }
    List<Row> before = Judge.rows(table);

    compactor.finish(false);
    assertThat(files(table, DATA)).as("after a stop").hasSizeGreaterThan(3);
    compactor.finish(true);

    assertThat(files(table, DATA)).hasSize(3);
    assertThat(files(table, EQUALITY_DELETES)).isEmpty();
    assertThat(done.addedRows()).as("the large file stays").isLessThan(100);
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(Replay.counts(before));
  }

  private void shortJob(Table table, List<Row> rows) {
    AutoCompactor compactor = subtasks(table, 1).get(0);
    Warehouse.insert(table, rows);
    compactor.finish(true);
  }

  private static List<Row> rows(long from, int count, String value) {
    return LongStream.range(from, from + count).mapToObj(id -> Row.of(id, value)).toList();
  }

  @Test
  void aMergeThatLosesRacesRewritesEachManifestOnce() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "v");
    Racing storage = new Racing();
    AutoCompactor compactor = subtasks(Warehouse.reopen(table, storage), 1).get(0);
    for (long id = 0; id < 8; id++) {
      Warehouse.insert(table, Row.of(id, "hot"), Row.of(100 + id, "cold " + id));
    }
    for (long id = 0; id < 4; id++) {
      Row row = Row.of(id, "newer");
      storage.rivals.add(() -> Warehouse.insert(table, row));
    }

    compactor.poll();

    assertThat(storage.manifestsByAttempt.get(0)).isGreaterThan(8);
    assertThat(storage.manifestsByAttempt.subList(1, 5)).allMatch(written -> written <= 2);
    assertThat(done.removedDataFiles()).isGreaterThanOrEqualTo(8);
    assertThat(Judge.rows(table)).hasSize(16).contains(Row.of(3L, "newer"), Row.of(4L, "hot"));
    TestClock.of(table).advance(Duration.ofDays(31));
    assertThat(table.cleanup().newOrphanSearch().find()).noneMatch(file -> file.endsWith(".avro"));
  }

  /** Lets a rival commit before each swap, and counts the manifests written for that swap. */
  @SuppressWarnings("serial")
  private static final class Racing extends WatchedStorage {
    final Queue<Runnable> rivals = new ArrayDeque<>();
    final List<Integer> manifestsByAttempt = new ArrayList<>();
    private int manifests;

    @Override
    public OutputStream create(String location) {
      manifests += location.matches(".*-m\\d+\\.avro") ? 1 : 0;
      return super.create(location);
    }

    @Override
    public boolean createIfAbsent(String location, byte[] content) {
      manifestsByAttempt.add(manifests);
      manifests = 0;
      if (!rivals.isEmpty()) {
        rivals.remove().run();
      }
      return super.createIfAbsent(location, content);
    }
  }

  @Test
  void manyPartitionsWithTinyCommitsReachASteadyCountOfFiles() {
    int partitions = 12;
    Table table =
        Warehouse.newTable(folder, Warehouse.KEYED, "v", TableProperty.FILES_PER_TIER.key(), "4");
    AutoCompactor compactor = subtasks(table, 1).get(0);
    Random random = new Random(1);

    for (int commit = 0; commit < 24; commit++) {
      Warehouse.insert(
          table,
          random.longs(60, 0, 1000).mapToObj(id -> Row.of(id, "p" + id % partitions)).toList());
      compactor.poll();
      assertThat(files(table, DATA)).hasSizeLessThanOrEqualTo(4 * partitions);
    }

    assertThat(table.snapshots()).as("one commit a round").hasSize(24 + 6);
    assertThat(Judge.rows(table)).extracting(row -> row.get(0)).doesNotHaveDuplicates();
  }

  @Test
  void leavesAnotherEnginesTableAloneUntilAsked() {
    Table table = ForeignTable.create(folder, Warehouse.KEYLESS, "").thaw();
    List<AutoCompactor> subtasks = subtasks(table, 1);
    LongStream.range(0, 8).forEach(id -> Warehouse.insert(table, Row.of(id, "v")));
    subtasks.forEach(AutoCompactor::poll);
    assertThat(table.snapshots()).hasSize(8);

    assertThatThrownBy(
            () -> table.updateProperties(Map.of(TableProperty.FILES_PER_TIER.key(), "1"), Set.of()))
        .hasMessageContaining("at least 2");
    table.updateProperties(Map.of(TableProperty.AUTO_COMPACTION.key(), "true"), Set.of());
    subtasks.forEach(AutoCompactor::poll);
    assertThat(files(table, DATA)).hasSize(1);
  }

  private List<AutoCompactor> subtasks(Table table, int parallelism) {
    TableMetadata metadata = TableAccess.handle(table).refresh();
    SinkJob job =
        new SinkJob(metadata.uuid(), History.MAIN, Map.of(), metadata.lastSequenceNumber());
    return IntStream.range(0, parallelism)
        .mapToObj(
            subtask ->
                new AutoCompactor(
                    TableAccess.handle(table),
                    job,
                    subtask,
                    parallelism,
                    Workspace.standard(),
                    outcome -> done = done.plus(outcome)))
        .toList();
  }
}
