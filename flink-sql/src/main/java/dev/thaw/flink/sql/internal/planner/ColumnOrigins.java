package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.retraction.InputOrder;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Which columns of an earlier operator each column of a sink is computed from. Only the operators'
 * descriptions tell that, since their code is generated.
 */
public final class ColumnOrigins {
  private static final String TYPE = "(?:[^()]|\\([^()]*\\))*";
  // An aggregate whose result does not follow the order of its column, such as a count or a sum.
  private static final Pattern UNORDERED_AGGREGATE = Pattern.compile("(?!MAX|LAST_VALUE)\\w+\\(");
  // Expressions whose value does not fall when that of their first argument rises.
  private static final List<Pattern> RISING_AROUND =
      Stream.of(
              "CAST\\((.+) AS (?:INTEGER|BIGINT|DECIMAL|DOUBLE|DATE|TIMESTAMP)" + TYPE + "\\)",
              "\\((.+) [-+*/] \\d[\\d.]*(?::[A-Z]" + TYPE + ")?\\)",
              "TO_TIMESTAMP_LTZ\\((.+), \\d\\)",
              "(?:TO_TIMESTAMP|(?:MAX|LAST_VALUE)(?:_RETRACT)?)\\((.+)\\)")
          .map(Pattern::compile)
          .toList();

  private enum Kind {
    /** One column, perhaps with a cast that keeps different values apart and in order. */
    COPY,
    /** One column as text, which sorts differently. */
    TEXT,
    /** Computed from one column, in a way that keeps the order but may make values equal. */
    RISING,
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
    return beforeSelect(calc, listIn(calc, "select"));
  }

  ColumnOrigins beforeAggregate(Transformation<?> aggregate) {
    return beforeSelect(
        aggregate,
        listIn(aggregate, "select").stream()
            .map(item -> UNORDERED_AGGREGATE.matcher(item).lookingAt() ? "" : item)
            .toList());
  }

  private ColumnOrigins beforeSelect(Transformation<?> step, List<String> select) {
    List<RowType.RowField> outputs = Operators.columnsOf(step);
    List<RowType.RowField> inputs = Operators.columnsOf(step.getInputs().get(0));
    if (select.size() != outputs.size() || inputs.isEmpty()) {
      return beforeUnknown();
    }
    return map(
        origin -> {
          List<Origin> parts =
              origin.columns.stream()
                  .map(i -> originOf(select.get(i), outputs.get(i), inputs))
                  .toList();
          return new Origin(
              origin.kind == Kind.COMPUTED ? origin.kind : composed(origin.kind, parts.get(0).kind),
              columnsIn(parts.stream()));
        });
  }

  private static Kind composed(Kind outer, Kind inner) {
    if (outer == Kind.COPY) {
      return inner;
    }
    return inner == Kind.COPY || inner == outer ? outer : Kind.COMPUTED;
  }

  /** For the input whose columns are those from {@code first} to before {@code end} of a join. */
  ColumnOrigins beforeJoin(int first, int end) {
    return map(
        origin -> {
          Set<Integer> own =
              origin.columns.stream()
                  .filter(column -> column >= first && column < end)
                  .map(column -> column - first)
                  .collect(Collectors.toSet());
          return new Origin(own.isEmpty() ? Kind.COMPUTED : origin.kind, own);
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
      if (expression.equals(name)) {
        return new Origin(Kind.COPY, Set.of(i));
      } else if (expression.matches(Pattern.quote("CAST(" + name + " AS ") + TYPE + "\\)")) {
        Kind cast = kindOfCast(inputs.get(i).getType(), output.getType());
        return new Origin(
            cast == Kind.COMPUTED && risesWith(name, expression) ? Kind.RISING : cast, Set.of(i));
      } else if (risesWith(name, expression)) {
        return new Origin(Kind.RISING, Set.of(i));
      } else if (Pattern.compile("(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])")
          .matcher(expression)
          .find()) {
        named.add(i);
      }
    }
    return new Origin(Kind.COMPUTED, named);
  }

  private static boolean risesWith(String column, String expression) {
    return expression.equals(column)
        || RISING_AROUND.stream()
            .map(pattern -> pattern.matcher(expression))
            .anyMatch(match -> match.matches() && risesWith(column, match.group(1)));
  }

  private static Kind kindOfCast(LogicalType from, LogicalType to) {
    if (to.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return from.is(LogicalTypeFamily.CHARACTER_STRING) ? Kind.COPY : Kind.TEXT;
    }
    return from.copy(true).equals(to.copy(true))
            || (from.is(LogicalTypeFamily.INTEGER_NUMERIC)
                && to.is(LogicalTypeFamily.EXACT_NUMERIC))
            || (from.is(LogicalTypeFamily.TIMESTAMP)
                && from.is(to.getTypeRoot())
                && LogicalTypeChecks.getPrecision(from) <= LogicalTypeChecks.getPrecision(to))
        ? Kind.COPY
        : Kind.COMPUTED;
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
    Set<Integer> inputKey = keyOf(normalize);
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

  /** Each sequence of the table that comes from these rows. */
  List<InputOrder.Sequence> sequencesOf(MergeRules rules) {
    return narrow(rules).sequences().stream()
        .map(names -> names.stream().map(this::originOf).toList())
        .map(
            parts ->
                new InputOrder.Sequence(
                    parts.stream().flatMap(part -> part.columns.stream().sorted()).toList(),
                    parts.stream().anyMatch(part -> part.kind != Kind.COPY),
                    followsColumns(parts),
                    rules.takesNullAsOldest()))
        .filter(sequence -> !sequence.columns().isEmpty())
        .toList();
  }

  /** Only the last part may make values equal, or a later part would decide unseen. */
  private static boolean followsColumns(List<Origin> sequence) {
    List<Kind> kinds =
        sequence.stream().filter(part -> !part.columns.isEmpty()).map(Origin::kind).toList();
    return IntStream.range(0, kinds.size())
        .allMatch(
            i ->
                kinds.get(i) == Kind.COPY
                    || (kinds.get(i) == Kind.RISING && i == kinds.size() - 1));
  }

  /** The columns that the table's key comes from, apart from this ChangelogNormalize's key. */
  List<Integer> keyBeyond(Transformation<?> normalize) {
    Set<Integer> columns = columnsIn(key.stream().map(this::originOf));
    columns.removeAll(keyOf(normalize));
    return columns.stream().sorted().toList();
  }

  /** A name that is not found gives -1, which no origin has. */
  private static Set<Integer> keyOf(Transformation<?> normalize) {
    List<String> names =
        Operators.columnsOf(normalize).stream().map(RowType.RowField::getName).toList();
    return listIn(normalize, "key").stream().map(names::indexOf).collect(Collectors.toSet());
  }

  /** A column that the sink's declaration lacks is null. */
  private Origin originOf(String name) {
    return origins.getOrDefault(name, new Origin(Kind.NULL, Set.of()));
  }

  private Set<Integer> copiedTo(Collection<String> names) {
    return columnsIn(
        names.stream()
            .map(this::originOf)
            .filter(origin -> origin.kind == Kind.COPY || origin.kind == Kind.TEXT));
  }

  private static Set<Integer> columnsIn(Stream<Origin> origins) {
    return origins
        .flatMap(origin -> origin.columns.stream())
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** The items of a list such as {@code select=[a, f(b, ',') AS c]}. Empty if there is none. */
  private static List<String> listIn(Transformation<?> step, String label) {
    String text = Objects.requireNonNullElse(step.getDescription(), step.getName());
    Matcher opening = Pattern.compile("[( ]" + label + "=\\[").matcher(text);
    List<String> items = new ArrayList<>();
    int start = opening.find() ? opening.end() : text.length();
    int depth = 0;
    boolean quoted = false;
    for (int at = start; at < text.length(); at++) {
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
