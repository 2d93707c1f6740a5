package dev.thaw.internal.write.merge;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that one sequence orders, or those that arrival orders. */
final class ColumnGroup {
  private record Member(
      int column, Aggregate function, boolean ignoresRetractions, Accumulator value) {}

  private final Schema schema;
  private final Sequence sequence;
  private final Member[] members;
  private final boolean isOrdered;
  private final boolean removesRow;
  private final boolean needsSequence;
  private final boolean onlySumsRetract;

  /** Also stores each new accumulator in {@code accumulators}, at its column's position. */
  ColumnGroup(
      Schema schema,
      DeclaredRules rules,
      DeclaredRules.Group group,
      Set<Integer> omitted,
      @Nullable Accumulator[] accumulators) {
    boolean isPartial = rules.engine() == Engine.PARTIAL_UPDATE;
    this.schema = schema;
    this.sequence = new Sequence(schema, group.sequence());
    this.isOrdered = !group.sequence().isEmpty();
    this.removesRow = group.removesRow();
    this.needsSequence = isPartial && isOrdered;
    this.onlySumsRetract = rules.ignoresDeletes() || (isPartial && !isOrdered);
    List<Member> all = new ArrayList<>();
    for (int i = 0; i < accumulators.length; i++) {
      Field field = schema.columns().get(i);
      DeclaredRules.Column rule = rules.columns().get(field.id());
      if (rule != null && group.members().contains(field.id()) && !omitted.contains(field.id())) {
        Accumulator value = Accumulator.of(rule, field.type());
        accumulators[i] = value;
        all.add(new Member(i, rule.function(), rule.ignoresRetractions(), value));
      }
    }
    this.members = all.toArray(Member[]::new);
  }

  Sequence sequence() {
    return sequence;
  }

  boolean isOrdered() {
    return isOrdered;
  }

  boolean removesRow() {
    return removesRow;
  }

  /** False for a partial update that has no value for this group's sequence. */
  boolean takes(Batch changes, int row) {
    return !needsSequence || sequence.isGiven(changes, row);
  }

  boolean hasValues(Batch changes, int row) {
    return Stream.of(members).anyMatch(member -> !changes.column(member.column).isNull(row));
  }

  /** Whether a delete only has to remove the row, or clear last values. */
  boolean takesDeletesWithoutSequence() {
    return removesRow
        || Stream.of(members)
            .allMatch(member -> member.ignoresRetractions || member.function.isLastValue());
  }

  /** Takes the change's sequence value if it is newer, and returns whether it is. */
  boolean advance(Batch changes, int row) {
    boolean isNewer = sequence.compare(changes, row) > 0;
    if (isNewer) {
      sequence.set(changes, row);
    }
    return isNewer;
  }

  /** Returns whether anything was taken from the change. */
  boolean add(Batch changes, int row, boolean isFirst) {
    if (!takes(changes, row)) {
      return false;
    }
    boolean isLate = isOrdered && sequence.compare(changes, row) < 0;
    boolean taken = isOrdered && !isLate;
    if (taken) {
      sequence.set(changes, row);
    }
    for (Member member : members) {
      Vector values = changes.column(member.column);
      if ((isLate && member.function == Aggregate.LAST_VALUE)
          || (!isFirst && member.function == Aggregate.FIRST_VALUE)) {
        continue;
      }
      if (!values.isNull(row)) {
        try {
          taken |= member.value.add(values, row);
        } catch (ArithmeticException e) {
          throw overflow(member, changes, row);
        }
      } else if (member.function == Aggregate.LAST_VALUE) {
        member.value.clear();
        taken = true;
      }
    }
    return taken;
  }

  /**
   * Takes a retraction's values out of the sums, and returns whether there were any. Refuses a
   * value that its function cannot take back.
   */
  boolean subtract(Batch changes, int row) {
    if (!takes(changes, row)) {
      return false;
    }
    boolean subtracted = false;
    for (Member member : members) {
      Vector values = changes.column(member.column);
      if (member.ignoresRetractions || values.isNull(row)) {
        continue;
      }
      if (member.value instanceof Sum sum) {
        if (!sum.isFinite(values, row)) {
          throw refusal(
              member,
              changes,
              row,
              "NaN or infinity cannot be taken out of the sum in column '%s'. Filter such values"
                  + " out.");
        }
        try {
          sum.subtract(values, row);
        } catch (ArithmeticException e) {
          throw overflow(member, changes, row);
        }
        subtracted = true;
      } else if (!member.function.isLastValue() && !onlySumsRetract) {
        throw refusal(
            member,
            changes,
            row,
            "it retracts a value of column '%1$s', which '"
                + member.function
                + "' cannot take back. Write inserts only, or set the table's"
                + " 'fields.%1$s.ignore-retract' to 'true' to keep retracted values.");
      }
    }
    return subtracted;
  }

  /** Clears the last values that a retraction takes back. Returns whether that is a change. */
  boolean retract(Batch changes, int row, boolean rowExists) {
    if (onlySumsRetract || !takes(changes, row) || sequence.isLateRetraction(changes, row)) {
      return false;
    }
    boolean advanced = advance(changes, row);
    return (clearLastValues(changes, row) && rowExists) || advanced;
  }

  /**
   * Returns whether it cleared any. Without a sequence, a value goes only if the retraction has it.
   */
  boolean clearLastValues(Batch changes, int row) {
    boolean changed = false;
    for (Member member : members) {
      if (member.function.isLastValue()
          && !member.ignoresRetractions
          && member.value instanceof PickedValue last
          && (isOrdered || last.is(changes.column(member.column), row))) {
        last.clear();
        changed = true;
      }
    }
    return changed;
  }

  private InvalidInputException overflow(Member member, Batch changes, int row) {
    return refusal(
        member,
        changes,
        row,
        "the sum in column '%s' would not fit its type "
            + schema.columns().get(member.column).type()
            + ". Widen the column, change the row with UPDATE, or filter the change out.");
  }

  private InvalidInputException refusal(Member member, Batch changes, int row, String reason) {
    return Refusal.of(
        schema, changes, row, reason.formatted(schema.columns().get(member.column).name()));
  }
}
