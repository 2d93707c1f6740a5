package dev.thaw.internal.data.condition;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.schema.StructType;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A conjunction ({@code all}) or disjunction of conditions. */
record AndOr(boolean all, List<Condition> parts) implements Condition {
  @Override
  public boolean holds(Predicate<ColumnPredicate> answer) {
    for (Condition part : parts) {
      if (part.holds(answer) != all) {
        return !all;
      }
    }
    return all;
  }

  @Override
  public List<ColumnPredicate> requiredEqualities() {
    return all
        ? parts.stream().flatMap(part -> part.requiredEqualities().stream()).toList()
        : List.of();
  }

  @Override
  public Stream<ColumnPredicate> tests() {
    return parts.stream().flatMap(Condition::tests);
  }

  @Override
  public Condition restrictedTo(List<Integer> fieldIds) {
    return new AndOr(all, parts.stream().map(part -> part.restrictedTo(fieldIds)).toList());
  }

  @Override
  public List<Integer> fieldIds() {
    return parts.stream().flatMap(part -> part.fieldIds().stream()).distinct().toList();
  }

  @Override
  public String describe() {
    return parts.stream()
        .map(Condition::describe)
        .collect(Collectors.joining(",", all ? "and(" : "or(", ")"));
  }

  @Override
  public IntPredicate over(StructType columns, Batch batch) {
    IntPredicate[] tests =
        parts.stream().map(part -> part.over(columns, batch)).toArray(IntPredicate[]::new);
    return row -> {
      for (IntPredicate test : tests) {
        if (test.test(row) != all) {
          return !all;
        }
      }
      return all;
    };
  }
}
