package dev.thaw.table;

import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.auto.AutoCompactor;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import dev.thaw.testing.WatchedStorage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random statements and steps of maintenance overtake each other at their swaps. Whatever commits
 * must give the rows of running those statements alone, in the order of their commits, and
 * maintenance alone never fails a statement.
 */
class SerialOrderTest {
  private static final int KEYS = 14;

  /** The model changes a list of rows, and answers false where the statement must be refused. */
  private record Step(
      String text, Consumer<Table> run, Predicate<List<Row>> model, boolean isStatement) {
    Step(String text, Consumer<Table> run, Predicate<List<Row>> model) {
      this(text, run, model, true);
    }

    static Step ofMaintenance(String text, Consumer<Table> run) {
      return new Step(text, run, rows -> true, false);
    }
  }

  @TempDir Path folder;
  private Random random;
  private Table table;
  private boolean keyed;
  private final List<Row> model = new ArrayList<>();
  private final List<String> log = new ArrayList<>();
  private int overtakenAndCommitted;
  private int committedStatements;

  static LongStream seeds() {
    return LongStream.range(0, Boolean.getBoolean("thaw.long") ? 400 : 16);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void concurrentStatementsHaveASerialOrder(long seed) {
    random = new Random(seed);
    keyed = seed % 2 == 0;
    Schema.Builder columns =
        Schema.builder()
            .required("id", Types.LONG)
            .required("part", Types.LONG)
            .required("n", Types.LONG);
    table =
        newTable(
            folder,
            (keyed ? columns.primaryKey("id") : columns).build(),
            seed / 2 % 2 == 0 ? "" : "part",
            "format-version",
            seed / 4 % 2 == 0 ? "2" : "3",
            "commit.retry.min-wait-ms",
            "0",
            TableProperty.FILES_PER_TIER.key(),
            "2");
    for (int step = 0; step < 25; step++) {
      run(0);
      assertThat(Replay.counts(rows(table)))
          .as("seed %d: %s", seed, log)
          .isEqualTo(Replay.counts(model));
    }
    assertThat(Replay.counts(Judge.rows(table)))
        .as("seed %d", seed)
        .isEqualTo(Replay.counts(model));
    assertThat(overtakenAndCommitted).isPositive();
  }

  private void run(int depth) {
    Step step = random.nextInt(3) == 0 ? nextMaintenance() : nextStatement();
    int statementsBefore = committedStatements;
    int[] overtaken = {0};
    Storage slow =
        new WatchedStorage() {
          @Override
          public boolean createIfAbsent(String location, byte[] content) {
            while (depth < 2 && overtaken[0] < 3 && random.nextInt(2 + depth) == 0) {
              overtaken[0]++;
              run(depth + 1);
            }
            return super.createIfAbsent(location, content);
          }
        };
    try {
      step.run().accept(reopen(table, slow));
      log.add(step.text());
      assertThat(step.model().test(model)).as("%s", log).isTrue();
      overtakenAndCommitted += overtaken[0];
      committedStatements += step.isStatement() ? 1 : 0;
    } catch (CommitConflictException e) {
      assertThat(step.isStatement() ? committedStatements - statementsBefore : overtaken[0])
          .as("%s conflicts with nothing, after %s: %s", step.text(), log, e)
          .isPositive();
    } catch (InvalidInputException e) {
      assertThat(
              step.isStatement()
                  && (committedStatements > statementsBefore
                      || !step.model().test(new ArrayList<>(model))))
          .as("%s: %s", step.text(), e)
          .isTrue();
    }
  }

  private Step nextMaintenance() {
    return switch (random.nextInt(6)) {
      case 0, 1 -> {
        String partial = Boolean.toString(random.nextBoolean());
        Filter where =
            random.nextBoolean() ? Filter.all() : Filter.equal("part", random.nextLong(3));
        yield Step.ofMaintenance(
            "compact " + where,
            opened ->
                opened
                    .compaction()
                    .newRewrite()
                    .where(where)
                    .option("rewrite-all", "true")
                    .option("partial-progress.enabled", partial)
                    .commit());
      }
      case 2, 3 ->
          Step.ofMaintenance("convert", opened -> opened.compaction().convertEqualityDeletes());
      case 4 ->
          Step.ofMaintenance("rewrite manifests", opened -> opened.cleanup().rewriteManifests());
      default -> {
        int subtask = random.nextInt(2);
        yield Step.ofMaintenance(
            "compact as subtask " + subtask,
            opened ->
                new AutoCompactor(
                        TableAccess.handle(opened),
                        new SinkJob(
                            TableAccess.handle(opened).metadata().uuid(),
                            History.MAIN,
                            Map.of(),
                            0),
                        subtask,
                        2,
                        Workspace.standard(),
                        outcome -> {})
                    .poll());
      }
    };
  }

  private Step nextStatement() {
    String mode = random.nextBoolean() ? "copy-on-write" : "merge-on-read";
    Function<Table, Edit> edit =
        opened ->
            opened
                .edit()
                .with("write.update.mode", mode)
                .with("write.delete.mode", mode)
                .with("write.merge.mode", mode);
    int column = random.nextInt(3);
    long value = random.nextInt(column == 0 ? KEYS : 3);
    Filter filter = Filter.equal(List.of("id", "part", "n").get(column), value);
    Predicate<Row> passes = row -> row.get(column).equals(value);
    List<Row> fresh =
        random
            .longs(0, KEYS)
            .distinct()
            .limit(1 + random.nextInt(5))
            .mapToObj(id -> Row.of(id, (long) random.nextInt(3), (long) random.nextInt(3)))
            .toList();
    String where = " where " + column + "=" + value + " " + mode;
    return switch (random.nextInt(10)) {
      case 0, 1, 2 ->
          new Step("insert " + fresh, opened -> insert(opened, fresh), rows -> upsert(rows, fresh));
      case 3 ->
          new Step(
              "delete" + where,
              opened -> edit.apply(opened).delete(filter),
              rows -> {
                rows.removeIf(passes);
                return true;
              });
      case 4, 5, 6 -> {
        int set = random.nextInt(3);
        UnaryOperator<Row> change =
            row ->
                Row.of(
                    IntStream.range(0, 3)
                        .mapToObj(
                            i ->
                                i == set
                                    ? ((Long) row.get(i) + 1) % (i == 0 ? KEYS : 3)
                                    : row.get(i))
                        .toArray());
        yield new Step(
            "update " + set + where,
            opened -> edit.apply(opened).update(filter, change),
            rows -> {
              rows.replaceAll(row -> passes.test(row) ? change.apply(row) : row);
              return !keyed
                  || rows.stream().map(row -> row.get(0)).distinct().count() == rows.size();
            });
      }
      case 7 -> merge(edit, fresh);
      case 8 ->
          new Step(
              "overwrite " + fresh + mode,
              opened -> edit.apply(opened).overwritePartitions(fresh),
              rows -> {
                rows.removeIf(
                    row ->
                        table.partitionSpec().isUnpartitioned()
                            || fresh.stream().anyMatch(other -> other.get(1).equals(row.get(1))));
                return upsert(rows, fresh);
              });
      // It moves every row to another file, and changes none.
      default ->
          new Step(
              "rewrite",
              opened -> edit.apply(opened).update(Filter.all(), row -> row),
              rows -> true);
    };
  }

  private Step merge(Function<Table, Edit> edit, List<Row> source) {
    BiFunction<Row, Row, Optional<Row>> matched =
        (target, row) ->
            row.get(2).equals(0L)
                ? Optional.empty()
                : Optional.of(Row.of(target.get(0), row.get(1), ((Long) target.get(2) + 1) % 3));
    return new Step(
        "merge " + source,
        opened -> edit.apply(opened).merge(source, List.of("id"), matched, Optional::of),
        rows -> {
          for (Row row : source) {
            List<Row> targets =
                rows.stream().filter(target -> target.get(0).equals(row.get(0))).toList();
            rows.removeAll(targets);
            rows.addAll(
                targets.isEmpty()
                    ? List.of(row)
                    : targets.stream()
                        .flatMap(target -> matched.apply(target, row).stream())
                        .toList());
          }
          return true;
        });
  }

  private boolean upsert(List<Row> rows, List<Row> fresh) {
    rows.removeIf(
        row -> keyed && fresh.stream().anyMatch(other -> other.get(0).equals(row.get(0))));
    return rows.addAll(fresh);
  }
}
