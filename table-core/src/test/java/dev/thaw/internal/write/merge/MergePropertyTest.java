package dev.thaw.internal.write.merge;

import static dev.thaw.row.ChangeKind.DELETE;
import static dev.thaw.row.ChangeKind.INSERT;
import static dev.thaw.row.ChangeKind.UPDATE_AFTER;
import static dev.thaw.row.ChangeKind.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random changes of a row (id, s, t, a, b, c), cut into flushes at random, against plain models.
 */
class MergePropertyTest {
  private static final int ROUNDS = 400;
  private static final String GROUPS =
      "merge-engine=partial-update; fields.s.sequence-group=a; fields.t.sequence-group=b,c";
  private static final String SUMS = "merge-engine=aggregation; fields.a.aggregate-function=sum";
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.INT)
          .optional("s", Types.INT)
          .optional("t", Types.INT)
          .optional("a", Types.INT)
          .optional("b", Types.INT)
          .optional("c", Types.INT)
          .primaryKey("id")
          .build();
  private static final Comparator<Integer> NULL_FIRST =
      Comparator.nullsFirst(Comparator.naturalOrder());

  private final Random random = new Random(14);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sequence.field=s",
        "sequence.field=s,t",
        "sequence.field=s; ignore-delete=true",
        "ignore-delete=true",
        "merge-engine=first-row; ignore-delete=true",
        "merge-engine=partial-update; ignore-delete=true",
        "merge-engine=partial-update; partial-update.remove-record-on-delete=true",
        GROUPS,
        GROUPS + "; fields.b.aggregate-function=sum",
        GROUPS + "; fields.b.aggregate-function=sum; ignore-delete=true",
        GROUPS + "; fields.b.aggregate-function=max; fields.b.ignore-retract=true",
        GROUPS + "; partial-update.remove-record-on-sequence-group=s",
        GROUPS
            + "; partial-update.remove-record-on-sequence-group=s; fields.b.aggregate-function=sum",
        "merge-engine=partial-update; fields.s,t.sequence-group=a",
        SUMS + "; fields.b.aggregate-function=last_value",
        SUMS + "; fields.b.aggregate-function=first_value; fields.b.ignore-retract=true",
        SUMS + "; fields.b.aggregate-function=first_non_null_value; ignore-delete=true",
        SUMS + "; sequence.field=s; fields.default-aggregate-function=last_value"
      })
  void whereFlushesEndDoesNotMatter(String properties) {
    for (int round = 0; round < ROUNDS; round++) {
      List<Change> changes = new ArrayList<>();
      for (int i = random.nextInt(8); i >= 0; i--) {
        int choice = random.nextInt(5);
        if (choice == 0 || choice == 1) {
          changes.add(new Change(choice == 0 ? DELETE : UPDATE_BEFORE, rowWithSequence()));
        }
        if (choice != 0) {
          changes.add(new Change(choice == 1 ? UPDATE_AFTER : INSERT, anyRow()));
        }
      }
      OneKey whole = key(properties);
      whole.flush(changes);
      assertThat(inFlushes(properties, changes)).as("%s", changes).isEqualTo(whole.row);
    }
  }

  @Test
  void theNewestChangeWinsAndTheLastOfEquals() {
    for (int round = 0; round < ROUNDS; round++) {
      List<Change> changes =
          some(() -> random.nextInt(3) == 0 ? new Change(DELETE, rowWithSequence()) : insert());
      List<Change> sorted = new ArrayList<>(changes);
      sorted.sort(by(1).thenComparing(by(2)));
      Change newest = sorted.get(sorted.size() - 1);
      assertThat(inFlushes("sequence.field=s,t", changes))
          .as("%s", changes)
          .isEqualTo(newest.kind() == DELETE ? null : newest.row());
    }
  }

  @Test
  void aPartialUpdateKeepsEachColumnsLastValueAndFirstRowItsFirst() {
    for (int round = 0; round < ROUNDS; round++) {
      List<Change> changes = some(this::insert);
      Object[] expected =
          IntStream.range(0, 6)
              .mapToObj(i -> values(changes, i).reduce((first, next) -> next).orElse(null))
              .toArray();
      assertThat(inFlushes("merge-engine=partial-update", changes)).isEqualTo(Row.of(expected));
      assertThat(inFlushes("merge-engine=first-row", changes)).isEqualTo(changes.get(0).row());
    }
  }

  @Test
  void eachGroupHasItsNewestValuesAndTheSumOfAll() {
    for (int round = 0; round < ROUNDS; round++) {
      List<Change> changes = some(this::insert);
      List<Change> ofS =
          changes.stream().filter(c -> c.row().get(1) != null).sorted(by(1)).toList();
      List<Change> ofT =
          changes.stream().filter(c -> c.row().get(2) != null).sorted(by(2)).toList();
      assertThat(inFlushes(GROUPS + "; fields.c.aggregate-function=sum", changes))
          .as("%s", changes)
          .isEqualTo(
              Row.of(1, last(ofS, 1), last(ofT, 2), last(ofS, 3), last(ofT, 4), sum(ofT, 5)));
    }
  }

  @Test
  void anAggregationBySequenceGivesTheRowOfTheSortedChanges() {
    String properties =
        SUMS
            + "; sequence.field=s; fields.b.aggregate-function=min;"
            + " fields.default-aggregate-function=last_value";
    for (int round = 0; round < ROUNDS; round++) {
      List<Change> changes = some(this::insert);
      List<Change> sorted = changes.stream().sorted(by(1)).toList();
      Integer least = values(changes, 4).min(NULL_FIRST).orElse(null);
      assertThat(inFlushes(properties, changes))
          .as("%s", changes)
          .isEqualTo(
              Row.of(1, last(sorted, 1), last(sorted, 2), sum(changes, 3), least, last(sorted, 5)));
    }
  }

  @Test
  void aSumTakesRetractionsInAnyOrder() {
    for (int round = 0; round < ROUNDS; round++) {
      List<Change> changes =
          some(() -> new Change(List.of(ChangeKind.values()).get(random.nextInt(4)), anyRow()));
      OneKey key = key(SUMS);
      changes.forEach(change -> key.flush(List.of(change)));
      assertThat(key.row == null ? null : key.row.get(3))
          .as("%s", changes)
          .isEqualTo(sum(changes, 3));
    }
  }

  private Row inFlushes(String properties, List<Change> changes) {
    OneKey key = key(properties);
    for (int start = 0, end = 1; end <= changes.size(); end++) {
      if (end == changes.size()
          || (changes.get(end - 1).kind() != UPDATE_BEFORE && random.nextBoolean())) {
        key.flush(changes.subList(start, end));
        start = end;
      }
    }
    return key.row;
  }

  private static OneKey key(String properties) {
    return new OneKey(SCHEMA, OneKey.rules(SCHEMA, properties));
  }

  private List<Change> some(Supplier<Change> change) {
    return Stream.generate(change).limit(1 + random.nextInt(8)).toList();
  }

  private Change insert() {
    return new Change(INSERT, anyRow());
  }

  private Row anyRow() {
    return Row.of(1, value(), value(), value(), value(), value());
  }

  private Row rowWithSequence() {
    return Stream.generate(this::anyRow)
        .filter(row -> row.get(1) != null || row.get(2) != null)
        .findFirst()
        .orElseThrow();
  }

  /** Never zero, by which a late delete is refused. */
  private Integer value() {
    return random.nextInt(3) == 0 ? null : 2 * random.nextInt(5) - 1;
  }

  private static Comparator<Change> by(int column) {
    return Comparator.comparing(change -> (Integer) change.row().get(column), NULL_FIRST);
  }

  private static Stream<Integer> values(List<Change> changes, int column) {
    return changes.stream()
        .map(change -> (Integer) change.row().get(column))
        .filter(Objects::nonNull);
  }

  private static Object last(List<Change> changes, int column) {
    return changes.isEmpty() ? null : changes.get(changes.size() - 1).row().get(column);
  }

  private static Integer sum(List<Change> changes, int column) {
    return changes.stream()
        .filter(change -> change.row().get(column) != null)
        .map(change -> (Integer) change.row().get(column) * (change.kind().adds() ? 1 : -1))
        .reduce(Integer::sum)
        .orElse(null);
  }
}
