package dev.thaw.flink.source.internal.downstream;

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

/** A job's transformations, linked from each to those that read it. */
public final class JobOperators {
  private final IdentityHashMap<Transformation<?>, List<Operator>> readers =
      new IdentityHashMap<>();

  public JobOperators(List<Transformation<?>> transformations) {
    Set<Transformation<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Transformation<?>> due = new ArrayDeque<>(transformations);
    while (!due.isEmpty()) {
      Transformation<?> next = due.pop();
      if (seen.add(next)) {
        for (Transformation<?> input : next.getInputs()) {
          readers.computeIfAbsent(input, none -> new ArrayList<>()).add(new Operator(next));
          due.add(input);
        }
      }
    }
  }

  public Downstream after(Transformation<?> source) {
    Operator start = new Operator(source);
    List<Operator> all = reach(start, operator -> true);
    List<Operator> upToSqlState = reach(start, operator -> !operator.hasSqlState());
    List<Operator> withSqlState = upToSqlState.stream().filter(Operator::hasSqlState).toList();
    return new Downstream(
        nameOfFirst(withSqlState),
        nameOfFirst(upToSqlState.stream().filter(Operator::mayHaveOtherState).toList()),
        upToSqlState.stream().anyMatch(operator -> isLast(operator) && !operator.hasSqlState()),
        withSqlState.stream().allMatch(this::canRebuild),
        all.stream()
            .filter(this::isLast)
            .anyMatch(last -> !last.isThaws() && !last.onlyShowsRows()),
        all.stream().map(Operator::destination).filter(Objects::nonNull).toList(),
        nameOfFirst(all.stream().filter(Operator::mayCommitLater).toList()),
        nameOfFirst(all.stream().filter(Operator::mayHoldRows).toList()));
  }

  /**
   * A sink that holds the earlier output ends right only if the rebuilt state writes or deletes
   * each of its keys again. A join, a rank or a filter on an aggregate may not: what they emit on
   * the way depends on the order of arrival.
   */
  private boolean canRebuild(Operator stateful) {
    List<Operator> later = reach(stateful, operator -> true);
    return stateful.isUpsertMaterializer()
        || later.stream().filter(this::isLast).allMatch(Operator::onlyShowsRows)
        || (stateful.isGroupAggregate() && endInKeyedTables(later, Operator::keepsEveryRow))
        || (stateful.isWrappedNormalizer()
            && endInKeyedTables(later, next -> !next.hasSqlState() && !next.mayHaveOtherState()));
  }

  private boolean endInKeyedTables(List<Operator> operators, Predicate<Operator> onTheWay) {
    return operators.stream()
        .allMatch(next -> isLast(next) ? next.writesKeyedTable() : onTheWay.test(next));
  }

  /** The operators after one, without looking past those that fail the test. */
  private List<Operator> reach(Operator start, Predicate<Operator> goesOn) {
    Set<Transformation<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Operator> found = new ArrayList<>();
    Deque<Operator> due = new ArrayDeque<>(readersOf(start));
    while (!due.isEmpty()) {
      Operator next = due.pop();
      if (seen.add(next.transformation())) {
        found.add(next);
        if (goesOn.test(next)) {
          due.addAll(readersOf(next));
        }
      }
    }
    return found;
  }

  private List<Operator> readersOf(Operator operator) {
    return readers.getOrDefault(operator.transformation(), List.of());
  }

  private boolean isLast(Operator operator) {
    return readersOf(operator).isEmpty();
  }

  private static @Nullable String nameOfFirst(List<Operator> operators) {
    return operators.isEmpty()
        ? null
        : "the operator '" + operators.get(0).transformation().getName() + "'";
  }
}
