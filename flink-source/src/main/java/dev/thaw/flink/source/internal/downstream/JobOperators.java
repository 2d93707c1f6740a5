package dev.thaw.flink.source.internal.downstream;

import dev.thaw.flink.common.internal.TableWritingSink;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.api.dag.Transformation;
import org.jspecify.annotations.Nullable;

/** Walks a job's graph from a source to its sinks, and sums it up as a {@link Downstream}. */
public final class JobOperators {
  private final IdentityHashMap<Transformation<?>, List<JobOperator>> readers =
      new IdentityHashMap<>();

  public JobOperators(List<Transformation<?>> transformations) {
    Set<Transformation<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Transformation<?>> due = new ArrayDeque<>(transformations);
    while (!due.isEmpty()) {
      Transformation<?> next = due.pop();
      if (seen.add(next)) {
        for (Transformation<?> input : next.getInputs()) {
          readers.computeIfAbsent(input, none -> new ArrayList<>()).add(new JobOperator(next));
          due.add(input);
        }
      }
    }
  }

  public Downstream after(Transformation<?> source) {
    JobOperator start = new JobOperator(source);
    List<JobOperator> all = reach(start, operator -> true);
    List<JobOperator> upToSqlState = reach(start, operator -> !operator.hasSqlState());
    List<JobOperator> withSqlState =
        upToSqlState.stream().filter(JobOperator::hasSqlState).toList();
    List<TableWritingSink.Destination> tables =
        all.stream().map(JobOperator::destination).filter(Objects::nonNull).toList();
    return new Downstream(
        nameOfFirst(withSqlState),
        nameOfFirst(upToSqlState.stream().filter(JobOperator::mayHaveOtherState).toList()),
        upToSqlState.stream().anyMatch(operator -> isLast(operator) && !operator.hasSqlState()),
        withSqlState.stream().allMatch(this::canRebuild)
            && tables.stream().noneMatch(TableWritingSink.Destination::aggregates),
        all.stream()
            .filter(this::isLast)
            .anyMatch(last -> !last.isThaws() && !last.onlyShowsRows()),
        tables,
        nameOfFirst(all.stream().filter(JobOperator::mayCommitLater).toList()),
        nameOfFirst(all.stream().filter(JobOperator::mayHoldRows).toList()));
  }

  /**
   * A sink that holds the earlier job's output ends up right only if the rebuild writes or deletes
   * each of its keys again. A join, a rank or a filter on an aggregate may not, since their
   * intermediate rows depend on the order of arrival.
   */
  private boolean canRebuild(JobOperator stateful) {
    List<JobOperator> later = reach(stateful, operator -> true);
    return stateful.isUpsertMaterializer()
        || later.stream().filter(this::isLast).allMatch(JobOperator::onlyShowsRows)
        || (stateful.isGroupAggregate() && endByReplacingRows(later, JobOperator::keepsEveryRow))
        || (stateful.isWrappedNormalizer()
            && endByReplacingRows(later, next -> !next.hasSqlState() && !next.mayHaveOtherState()));
  }

  private boolean endByReplacingRows(List<JobOperator> operators, Predicate<JobOperator> onTheWay) {
    return operators.stream()
        .allMatch(next -> isLast(next) ? next.replacesRows() : onTheWay.test(next));
  }

  /**
   * The operators after this one. One that fails the test is included, but not followed further.
   */
  private List<JobOperator> reach(JobOperator start, Predicate<JobOperator> follow) {
    Set<Transformation<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<JobOperator> found = new ArrayList<>();
    Deque<JobOperator> due = new ArrayDeque<>(readersOf(start));
    while (!due.isEmpty()) {
      JobOperator next = due.pop();
      if (seen.add(next.transformation())) {
        found.add(next);
        if (follow.test(next)) {
          due.addAll(readersOf(next));
        }
      }
    }
    return found;
  }

  private List<JobOperator> readersOf(JobOperator operator) {
    return readers.getOrDefault(operator.transformation(), List.of());
  }

  private boolean isLast(JobOperator operator) {
    return readersOf(operator).isEmpty();
  }

  private static @Nullable String nameOfFirst(List<JobOperator> operators) {
    return operators.isEmpty()
        ? null
        : "the operator '" + operators.get(0).transformation().getName() + "'";
  }
}
