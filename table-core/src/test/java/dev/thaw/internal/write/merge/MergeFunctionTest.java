package dev.thaw.internal.write.merge;

import static dev.thaw.row.ChangeKind.DELETE;
import static dev.thaw.row.ChangeKind.INSERT;
import static dev.thaw.row.ChangeKind.UPDATE_AFTER;
import static dev.thaw.row.ChangeKind.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.internal.write.merge.MergeFunction.Result;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MergeFunctionTest {
  private static final String PARTIAL = "merge-engine=partial-update";
  private static final String GROUPS =
      PARTIAL + "; fields.s.sequence-group=a; fields.t.sequence-group=b";
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.INT)
          .optional("s", Types.INT)
          .optional("a", Types.STRING)
          .optional("t", Types.INT)
          .column(Field.optional("b", Types.STRING).withDefault("\"none\""))
          .primaryKey("id")
          .build();

  private OneKey key;

  @Test
  void aLateChangeNeitherOverwritesNorRevives() {
    use("sequence.field=s");
    assertThat(flush(change(INSERT, 5, "new"))).isEqualTo(Result.ROW);
    assertThat(flush(change(INSERT, 4, "old"), change(DELETE, 4, "old"), change(INSERT, null, "?")))
        .isEqualTo(Result.UNCHANGED);
    assertThat(flush(change(UPDATE_BEFORE, 5, "new"), change(UPDATE_AFTER, 3, "older")))
        .isEqualTo(Result.UNCHANGED);
    assertThat(flush(change(DELETE, 7, "new"))).isEqualTo(Result.DELETED);
    assertThat(flush(change(INSERT, 6, "late"), change(DELETE, 7, "again")))
        .isEqualTo(Result.UNCHANGED);
    flush(change(INSERT, 7, "tie"));
    assertThat(key.row).isEqualTo(row(7, "tie"));
    assertThat(flush(change(UPDATE_BEFORE, 7, "tie"))).isEqualTo(Result.DELETED);
  }

  @Test
  void aDeleteWithOnlyItsKeyIsAsNewAsItsRow() {
    use("sequence.field=s");
    assertThat(flush(change(DELETE))).isEqualTo(Result.UNCHANGED);
    assertThat(flush(change(INSERT, 5, "a"), change(DELETE))).isEqualTo(Result.DELETED);
    assertThat(flush(change(INSERT, 4, "late"))).isEqualTo(Result.UNCHANGED);
  }

  @Test
  void aDeleteThatIsLateOnlyByAZeroIsRefused() {
    for (String rules : List.of("sequence.field=s", "sequence.field=a", GROUPS)) {
      use(rules);
      flush(change(INSERT, 5, "new"));
      assertThatThrownBy(() -> flush(change(DELETE, 0, "")))
          .hasMessageContainingAll("(id=1)", "REPLICA IDENTITY FULL");
      assertThat(flush(change(DELETE, 4, "late"))).isEqualTo(Result.UNCHANGED);
    }
    use("sequence.field=s");
    assertThat(flush(change(INSERT, 0, "first"), change(DELETE, 0, "first")))
        .isNotEqualTo(Result.ROW);
  }

  @Test
  void aGroupRetractsOnlyItsOwnColumns() {
    use(GROUPS);
    flush(change(INSERT, 1, "a"), change(INSERT, null, null, 5, "b"));
    flush(change(UPDATE_BEFORE, null, null, 5, "b"), change(UPDATE_AFTER, 2, "a2"));
    flush(change(INSERT, null, null, 4, "late"));
    assertThat(key.row).isEqualTo(row(2, "a2", 5, null));
    assertThatThrownBy(() -> flush(change(DELETE)))
        .hasMessageContaining("(id=1)")
        .hasMessageContaining("'ignore-delete'");
  }

  @Test
  void anotherStreamMayComeBetweenTheHalvesOfALateUpdate() {
    use(GROUPS);
    flush(change(INSERT, 5, "a", 5, "b"));
    flush(
        change(UPDATE_BEFORE, 5, "a"),
        change(INSERT, null, null, 6, "b6"),
        change(UPDATE_AFTER, 3, "late"));
    flush(
        change(UPDATE_BEFORE, 5, "a"),
        change(UPDATE_BEFORE, null, null, 6, "b6"),
        change(UPDATE_AFTER, 3, "late"),
        change(UPDATE_AFTER, null, null, 3, "late"));
    assertThat(key.row).isEqualTo(row(5, "a", 6, "b6"));
    flush(
        change(UPDATE_BEFORE, 5, "a"),
        change(UPDATE_BEFORE, null, null, 6, "b6"),
        change(UPDATE_AFTER, null, null, 7, "b7"));
    assertThat(key.row).isEqualTo(row(5, null, 7, "b7"));

    use("sequence.field=s");
    flush(change(INSERT, 5, "a"));
    flush(
        change(UPDATE_BEFORE, 5, "a"), change(INSERT, 2, "other"), change(UPDATE_AFTER, 3, "late"));
    flush(
        change(UPDATE_BEFORE, 5, "a"),
        change(UPDATE_BEFORE, 2, "other"),
        change(UPDATE_AFTER, 4, "other"),
        change(UPDATE_AFTER, 3, "late"));
    assertThat(key.row).isEqualTo(row(5, "a"));
    flush(
        change(UPDATE_BEFORE, 5, "a"),
        change(UPDATE_BEFORE, 2, "other"),
        change(UPDATE_AFTER, 4, "other"));
    assertThat(key.row).isNull();
  }

  @Test
  void aDeleteWithoutASequenceValueClearsTheOneGroupThatItHasValuesOf() {
    use(GROUPS);
    flush(change(INSERT, 5, "a", 5, "b"));
    assertThatThrownBy(() -> flush(change(DELETE, null, "a", null, "b")))
        .hasMessageContaining("cannot tell");
    flush(change(DELETE, null, "late"));
    assertThat(key.row).isEqualTo(row(5, null, 5, "b"));
  }

  @Test
  void aDeleteWithOnlyItsKeyDoesNotSilentlyKeepAMaximum() {
    MergeRules rules =
        OneKey.rules(SCHEMA, GROUPS + "; fields.a.aggregate-function=max")
            .writing(List.of("id", "s", "a"));
    key = new OneKey(SCHEMA, rules);
    flush(change(INSERT, 5, "a"));
    assertThatThrownBy(() -> flush(change(DELETE))).hasMessageContaining("cannot be merged");
    assertThat(rules.takesKeyOnlyDeletes()).isFalse();
  }

  @Test
  void aGroupsDeleteMakesNoRowAndIsRemembered() {
    use(GROUPS);
    assertThat(flush(change(DELETE, 5, "a"))).isEqualTo(Result.DELETED);
    assertThat(flush(change(INSERT, 4, "late"))).isEqualTo(Result.UNCHANGED);
    flush(change(INSERT, null, null, 1, "b"), change(INSERT, 4, "late"));
    assertThat(key.row).isEqualTo(row(5, null, 1, "b"));
  }

  @Test
  void aRemovingGroupTakesTheWholeRow() {
    use(GROUPS + "; partial-update.remove-record-on-sequence-group=s");
    flush(change(INSERT, 5, "a", 5, "b"), change(DELETE, 4, "late"));
    assertThat(key.row).isEqualTo(row(5, "a", 5, "b"));
    assertThat(flush(change(DELETE, 5, "a"))).isEqualTo(Result.DELETED);
    assertThat(flush(change(INSERT, 4, "late"), change(INSERT, null, null, 4, "late")))
        .isEqualTo(Result.UNCHANGED);
  }

  @Test
  void aWriteOfOneGroupTakesDeletesWithOnlyTheirKey() {
    MergeRules rules = OneKey.rules(SCHEMA, GROUPS);
    assertThat(rules.takesKeyOnlyDeletes()).isFalse();
    assertThat(rules.writing(List.of("id", "s", "a")).takesKeyOnlyDeletes()).isTrue();
    key = new OneKey(SCHEMA, rules.writing(List.of("id", "s", "a")));
    key.row = row(5, "a", 1, "b");
    flush(change(DELETE), change(INSERT, 4, "late"));
    assertThat(key.row).isEqualTo(row(5, null, 1, "b"));
  }

  @Test
  void retractionsThatCannotBeMergedAreRefused() {
    use(PARTIAL);
    flush(change(INSERT, 1, "a"), change(UPDATE_BEFORE, 1, "a"), change(UPDATE_AFTER, 2));
    assertThat(key.row).isEqualTo(row(2, "a"));
    assertThatThrownBy(() -> flush(change(DELETE, 2, "a")))
        .hasMessageContaining("remove-record-on-delete");
    assertThatThrownBy(() -> flush(change(UPDATE_BEFORE, 2, "a")))
        .hasMessageContaining("-U without its +U");
    use("merge-engine=first-row");
    assertThatThrownBy(() -> flush(change(DELETE))).hasMessageContaining("'ignore-delete'");
    use("merge-engine=aggregation; fields.s.aggregate-function=max");
    assertThat(flush(change(DELETE, null, "a"))).isEqualTo(Result.UNCHANGED);
    assertThatThrownBy(() -> flush(change(DELETE, 1)))
        .hasMessageContaining("'fields.s.ignore-retract'");
  }

  @Test
  void ignoringDeletesDoesNotCountAnUpdateTwice() {
    use("merge-engine=aggregation; fields.s.aggregate-function=sum; ignore-delete=true");
    flush(
        change(INSERT, 5, "a"),
        change(UPDATE_BEFORE, 5, "a"),
        change(UPDATE_AFTER, 7),
        change(DELETE, 7));
    assertThat(key.row).isEqualTo(row(7, "a"));
  }

  @Test
  void aRetractionClearsALastValueOnlyIfItIsStillThere() {
    use("merge-engine=aggregation");
    flush(change(INSERT, 1, "a"), change(INSERT, 2, "a"), change(DELETE, 1, "a"));
    assertThat(key.row).isEqualTo(row(2, null));
    Type lists = Types.list(Types.INT);
    assertThat(merged("last_value", lists, List.of(1, 2), new Minus(List.of(1))))
        .isEqualTo(List.of(1, 2));
    assertThat(merged("last_value", lists, List.of(1, 2), new Minus(List.of(1, 2)))).isNull();
  }

  @Test
  void omittedColumnsStayAndANewRowGetsTheirDefaults() {
    String properties = "merge-engine=aggregation; fields.default-aggregate-function=last_value";
    Map<String, String> ofWrite =
        OneKey.rules(SCHEMA, properties).writing(List.of("id", "a")).writeProperties();
    key =
        new OneKey(
            SCHEMA, MergeRules.of(SCHEMA, OneKey.properties(properties).overriddenBy(ofWrite)));
    flush(change(INSERT, null, "a"));
    assertThat(key.row).isEqualTo(row(null, "a", null, "none"));
    key.row = row(1, "a", 2, null);
    flush(change(INSERT));
    assertThat(key.row).isEqualTo(row(1, null, 2, null));
  }

  @Test
  void eachFunctionGivesItsValue() {
    assertThat(merged("sum", Types.LONG, 1L, null, 5L, new Minus(2L))).isEqualTo(4L);
    assertThat(merged("sum", Types.LONG, null, null)).isNull();
    assertThat(merged("sum", Types.FLOAT, 0.1f, 0.2f, new Minus(0.7f)))
        .isEqualTo(0.1f + 0.2f - 0.7f);
    assertThat(merged("sum", Types.DOUBLE, 1.0, Double.NaN)).isEqualTo(Double.NaN);
    assertThat(merged("max", Types.DOUBLE, 1.0, Double.NaN, 2.0)).isEqualTo(Double.NaN);
    assertThat(merged("min", Types.FLOAT, -1f, Float.NaN, -2f)).isEqualTo(-2f);
    assertThat(merged("max", Types.STRING, "z", "é", null, "a")).isEqualTo("é");
    assertThat(
            merged(
                "min",
                Types.decimal(30, 0),
                BigDecimal.ONE,
                BigDecimal.valueOf(-3),
                BigDecimal.valueOf(-2)))
        .isEqualTo(BigDecimal.valueOf(-3));
    assertThat(merged("first_value", Types.INT, null, 1)).isNull();
    assertThat(merged("first_non_null_value", Types.INT, null, 1, 2)).isEqualTo(1);
    assertThat(merged("last_value", Types.INT, 1, null)).isNull();
    assertThat(merged("last_non_null_value", Types.INT, 1, 2, null)).isEqualTo(2);
    assertThat(merged("bool_and", Types.BOOLEAN, true, false, null, true)).isEqualTo(false);
    assertThat(merged("bool_or", Types.BOOLEAN, false, true, null, false)).isEqualTo(true);
    assertThat(merged("listagg", Types.STRING, "", null, "a", "b")).isEqualTo(",a,b");
    assertThat(merged("listagg; fields.v.list-agg-delimiter= | ", Types.STRING, "a", "b"))
        .isEqualTo("a | b");
  }

  @Test
  void aSumThatDoesNotFitIsRefused() {
    BigDecimal most = new BigDecimal("9".repeat(38));
    List<Runnable> overflows =
        List.of(
            () -> merged("sum", Types.INT, Integer.MAX_VALUE, 1),
            () -> merged("sum", Types.LONG, 0L, new Minus(Long.MIN_VALUE)),
            () -> merged("sum", Types.FLOAT, Float.MAX_VALUE, Float.MAX_VALUE),
            () -> merged("sum", Types.decimal(3, 1), new BigDecimal("99.9"), new BigDecimal("0.1")),
            () -> merged("sum", Types.decimal(38, 0), most, most),
            () -> merged("sum", Types.decimal(38, 0), most.negate(), new Minus(most)),
            () -> merged("sum", Types.decimal(38, 0), most.negate(), new Minus(BigDecimal.ONE)));
    overflows.forEach(
        sum -> assertThatThrownBy(sum::run).hasMessageContaining("column 'v' would not fit"));
    assertThatThrownBy(() -> merged("sum", Types.DOUBLE, new Minus(Double.NaN)))
        .hasMessageContaining("NaN or infinity");
  }

  @Test
  void wideDecimalsAddExactly() {
    Random random = new Random(3);
    for (int round = 0; round < 300; round++) {
      BigDecimal[] values = new BigDecimal[3];
      Arrays.setAll(
          values,
          i ->
              new BigDecimal(
                  new BigInteger(random.nextInt(60), random)
                      .shiftLeft(random.nextInt(3) * 32)
                      .multiply(BigInteger.valueOf(random.nextBoolean() ? 1 : -1)),
                  2));
      assertThat(merged("sum", Types.decimal(38, 2), values[0], new Minus(values[1]), values[2]))
          .isEqualTo(values[0].subtract(values[1]).add(values[2]));
    }
  }

  @Test
  void aSequenceValueOfNaNIsRefused() {
    Schema schema =
        Schema.builder()
            .required("id", Types.INT)
            .optional("s", Types.DOUBLE)
            .primaryKey("id")
            .build();
    key = new OneKey(schema, OneKey.rules(schema, "sequence.field=s"));
    assertThatThrownBy(() -> flush(new Change(INSERT, Row.of(1, Double.NaN))))
        .hasMessageContaining("'s' is NaN");
  }

  private record Minus(Object value) {}

  /** The value that both one flush and a flush per value give. */
  private static Object merged(String function, Type type, Object... values) {
    Schema schema =
        Schema.builder().required("id", Types.INT).optional("v", type).primaryKey("id").build();
    MergeRules rules =
        OneKey.rules(schema, "merge-engine=aggregation; fields.v.aggregate-function=" + function);
    List<Change> changes =
        Arrays.stream(values)
            .map(
                value ->
                    value instanceof Minus minus
                        ? new Change(DELETE, Row.of(1, minus.value()))
                        : new Change(INSERT, Row.of(1, value)))
            .toList();
    OneKey whole = new OneKey(schema, rules);
    OneKey cut = new OneKey(schema, rules);
    whole.flush(changes);
    changes.forEach(change -> cut.flush(List.of(change)));
    assertThat(cut.row).isEqualTo(whole.row);
    return whole.row.get(1);
  }

  private void use(String properties) {
    key = new OneKey(SCHEMA, OneKey.rules(SCHEMA, properties));
  }

  private Result flush(Change... changes) {
    return key.flush(List.of(changes));
  }

  private static Change change(ChangeKind kind, Object... values) {
    return new Change(kind, row(values));
  }

  /** A row of key 1, with nulls after the given values. */
  private static Row row(Object... values) {
    Object[] all = {1, null, null, null, null};
    System.arraycopy(values, 0, all, 1, values.length);
    return Row.of(all);
  }
}
