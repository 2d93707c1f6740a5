package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.retraction.MergedDeletes;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/**
 * Which columns of an earlier operator each column of a sink is computed from. Only the operators'
 * descriptions tell that, since their code is generated.
 */
public final class ColumnOrigins {
  private enum Kind {
    /** One column, perhaps with a cast that keeps different values apart. */
    COPY,
    NULL,
    COMPUTED
  }

  private record Origin(Kind kind, Set<Integer> columns) {}

  // By the name of the sink's column.
  private final Map<String, Origin> origins;
  private final List<String> key;

  private ColumnOrigins(Map<String, Origin> origins, List<String> key) {
    this.origins = origins;
    this.key = key;
  }

  /** For the rows that the sink itself gets. */
  public static ColumnOrigins ofSink(List<String> columns, List<String> key) {
    Map<String, Origin> origins = new HashMap<>();
    columns.forEach(
        name -> origins.put(name, new Origin(Kind.COPY, Set.of(columns.indexOf(name)))));
    return new ColumnOrigins(origins, key);
  }

  /** For the input of an operator that may change its columns in any way. */
  ColumnOrigins beforeUnknown() {
    return map(origin -> new Origin(Kind.COMPUTED, Set.of()));
  }

  ColumnOrigins beforeCalc(Transformation<?> calc) {
    List<RowType.RowField> outputs = columnsOf(calc);
    List<RowType.RowField> inputs = columnsOf(calc.getInputs().get(0));
    List<String> select = listIn(calc, "select");
    if (select.size() != outputs.size() || inputs.isEmpty()) {
      return beforeUnknown();
    }
    return map(
        origin -> {
          List<Origin> parts =
              origin.columns.stream()
                  .map(i -> originOf(select.get(i), outputs.get(i), inputs))
                  .toList();
          return origin.kind == Kind.COPY
              ? parts.get(0)
              : new Origin(Kind.COMPUTED, columnsIn(parts.stream()));
        });
  }

  private ColumnOrigins map(UnaryOperator<Origin> change) {
    Map<String, Origin> changed = new HashMap<>(origins);
    changed.replaceAll((name, origin) -> origin.kind == Kind.NULL ? origin : change.apply(origin));
    return new ColumnOrigins(changed, key);
  }

  private static Origin originOf(
      String item, RowType.RowField output, List<RowType.RowField> inputs) {
    String expression = item.replaceFirst(Pattern.quote(" AS " + output.getName()) + "$", "");
    if (expression.startsWith("null:")) {
      return new Origin(Kind.NULL, Set.of());
    }
    Set<Integer> named = new HashSet<>();
    for (int i = 0; i < inputs.size(); i++) {
      String name = inputs.get(i).getName();
      if (expression.equals(name)
          || (expression.startsWith("CAST(" + name + " AS ")
              && keepsValuesApart(inputs.get(i).getType(), output.getType()))) {
        return new Origin(Kind.COPY, Set.of(i));
      } else if (Pattern.compile("(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])")
          .matcher(expression)
          .find()) {
        named.add(i);
      }
    }
    return new Origin(Kind.COMPUTED, named);
  }

  private static boolean keepsValuesApart(LogicalType from, LogicalType to) {
    return from.copy(true).equals(to.copy(true))
        || to.is(LogicalTypeFamily.CHARACTER_STRING)
        || (from.is(LogicalTypeFamily.INTEGER_NUMERIC) && to.is(LogicalTypeFamily.EXACT_NUMERIC));
  }

  /** The rules without the columns that are always null here, as in one branch of a UNION ALL. */
  MergeRules narrow(MergeRules rules) {
    try {
      return rules.writing(
          origins.keySet().stream().filter(name -> originOf(name).kind != Kind.NULL).toList());
    } catch (InvalidInputException valuesWithoutSequence) {
      return rules;
    }
  }

  /** Call it on the origins in the rows of this ChangelogNormalize. */
  MergedDeletes deletesOf(Transformation<?> normalize, MergeRules rules) {
    List<String> names = columnsOf(normalize).stream().map(RowType.RowField::getName).toList();
    // A name that is not found gives -1, which no origin has.
    Set<Integer> inputKey =
        listIn(normalize, "key").stream().map(names::indexOf).collect(Collectors.toSet());
    Set<Integer> tableKey = columnsIn(key.stream().map(this::originOf));
    MergeRules.Ordering ordering = narrow(rules).orderingOfDeletes();
    Set<Integer> sequence = new HashSet<>();
    if (ordering != null) {
      sequence.addAll(columnsIn(ordering.sequence().stream().map(this::originOf)));
      sequence.removeAll(inputKey);
    }
    Set<Integer> groupColumns = ordering == null ? new HashSet<>() : copiedTo(ordering.columns());
    groupColumns.removeAll(sequence);
    return new MergedDeletes(
        sequence.stream().anyMatch(tableKey::contains) ? Set.of() : sequence,
        rules.takesKeyOnlyDeletes() ? null : groupColumns,
        !inputKey.isEmpty() && copiedTo(key).containsAll(inputKey),
        !inputKey.isEmpty() && tableKey.equals(inputKey),
        rules.takesKeyOnlyDeletes());
  }

  /** A column that the sink's declaration lacks is null. */
  private Origin originOf(String name) {
    return origins.getOrDefault(name, new Origin(Kind.NULL, Set.of()));
  }

  private Set<Integer> copiedTo(Collection<String> names) {
    return columnsIn(names.stream().map(this::originOf).filter(origin -> origin.kind == Kind.COPY));
  }

  private static Set<Integer> columnsIn(Stream<Origin> origins) {
    return origins
        .flatMap(origin -> origin.columns.stream())
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static List<RowType.RowField> columnsOf(Transformation<?> step) {
    return step.getOutputType() instanceof InternalTypeInfo<?> type
        ? type.toRowType().getFields()
        : List.of();
  }

  /** The items of a list such as {@code select=[a, f(b, ',') AS c]}. Empty if there is none. */
  private static List<String> listIn(Transformation<?> step, String label) {
    String text = Objects.requireNonNullElse(step.getDescription(), step.getName());
    int found = text.indexOf("(" + label + "=[");
    List<String> items = new ArrayList<>();
    int start = found + label.length() + "(=[".length();
    int depth = 0;
    boolean quoted = false;
    for (int at = start; found >= 0 && at < text.length(); at++) {
      char next = text.charAt(at);
      if (quoted || next == '\'') {
        quoted ^= next == '\'';
      } else if (depth == 0 && (next == ',' || next == ']')) {
        items.add(text.substring(start, at).strip());
        start = at + 1;
        if (next == ']') {
          return items;
        }
      } else if (next == '(' || next == '[') {
        depth++;
      } else if (next == ')' || next == ']') {
        depth--;
      }
    }
    return List.of();
  }
}
