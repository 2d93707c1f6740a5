package dev.thaw.internal.write.merge;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a table merges the changes of a key, as its properties say. */
public final class MergeRules {
  /** A sequence and the columns that it orders, by name. */
  public record Ordering(List<String> sequence, List<String> columns) {}

  /**
   * Among the properties of one write, never a table's: the ids of the columns that its rows leave
   * out, joined by commas. A row keeps its values in them, and a new row gets their defaults.
   */
  public static final String OMITTED_FIELDS = "write.thaw.omitted-fields";

  private final Schema schema;
  private final DeclaredRules declared;
  private final Set<Integer> omitted;

  private MergeRules(Schema schema, DeclaredRules declared, Set<Integer> omitted) {
    this.schema = schema;
    this.declared = declared;
    this.omitted = omitted;
  }

  /**
   * Returns null for a table in which a key's last change simply wins, or that has no key.
   * Properties of columns that the schema lacks are ignored. Properties go by name, so if a column
   * may have been renamed since {@code schema}, use {@link #of(Schema, Schema, TableProperties)}.
   */
  public static @Nullable MergeRules of(Schema schema, TableProperties properties) {
    return of(schema, schema, properties);
  }

  /** The rules for rows in an older schema, from properties that go with the current one. */
  public static @Nullable MergeRules of(Schema rows, Schema current, TableProperties properties) {
    if (!rows.hasKey()) {
      return null;
    }
    DeclaredRules declared = new RuleParser(current, properties, false).parse();
    Set<Integer> omitted =
        Stream.of(properties.values().getOrDefault(OMITTED_FIELDS, "").split(",", -1))
            .filter(id -> !id.isEmpty())
            .map(Integer::valueOf)
            .collect(Collectors.toSet());
    return declared.keepsLastChange() ? null : new MergeRules(rows, declared, omitted);
  }

  /** Refuses properties that do not fit each other or the schema. */
  public static void check(Schema schema, TableProperties properties) {
    new RuleParser(schema, properties, true).parse();
  }

  /**
   * The rules for some columns of {@code current} as text, which is empty if there are none. It
   * stays the same when a column is renamed, widened or added. Flink state holds it.
   */
  public static String describe(
      Schema current, TableProperties properties, Collection<Integer> fieldIds) {
    return current.hasKey()
        ? new RuleParser(current, properties, false).parse().describe(Set.copyOf(fieldIds))
        : "";
  }

  /**
   * Whether what {@link #describe} once said of these columns is still true. Unlike a comparison of
   * the texts, this allows that a column has been dropped since.
   */
  public static boolean stillHold(
      String described, Schema current, TableProperties properties, Collection<Integer> fieldIds) {
    return withoutDropped(described, current).equals(describe(current, properties, fieldIds));
  }

  /** As {@link #stillHold}, but the table may have gained rules for deletes and retractions. */
  public static boolean stillHoldButForRetractions(
      String described, Schema current, TableProperties properties, Collection<Integer> fieldIds) {
    String before = withoutDropped(described, current);
    return before.equals(
        DeclaredRules.withoutNewRetractionRules(describe(current, properties, fieldIds), before));
  }

  private static String withoutDropped(String described, Schema current) {
    return DeclaredRules.narrow(
        described, current.columns().stream().map(Field::id).collect(Collectors.toSet()));
  }

  /**
   * The top-level fields, besides the key, that a deleted key must be remembered with. Empty if
   * deletes need not be remembered.
   */
  public List<Integer> rememberedIds() {
    return groups().stream().flatMap(group -> group.sequence().stream()).sorted().toList();
  }

  /**
   * The rules for a write that has only these columns. Refuses one whose values would be skipped
   * for lack of a sequence value.
   */
  public MergeRules writing(Collection<String> names) {
    Set<Integer> leftOut = new HashSet<>(omitted);
    schema.columns().stream()
        .filter(column -> !names.contains(column.name()))
        .forEach(column -> leftOut.add(column.id()));
    for (DeclaredRules.Group group : groups()) {
      if (leftOut.containsAll(group.sequence())
          && (declared.engine() != Engine.PARTIAL_UPDATE
              || !leftOut.containsAll(group.members()))) {
        throw new InvalidInputException(
            ("Column '%s' is left out, but it tells whether a change is newer than the row, so the"
                    + " other values would be skipped. Give it a value, or use UPDATE.")
                .formatted(schema.nameOf(group.sequence().get(0))));
      }
    }
    return new MergeRules(schema, declared, leftOut);
  }

  /** The properties that tell a writer which columns the write leaves out. */
  public Map<String, String> writeProperties() {
    return omitted.isEmpty() || !mergesColumns()
        ? Map.of()
        : Map.of(
            OMITTED_FIELDS,
            omitted.stream().sorted().map(String::valueOf).collect(Collectors.joining(",")));
  }

  /** Whether a row is put together from several changes, so that a change may lack columns. */
  public boolean mergesColumns() {
    return declared.engine().mergesColumns();
  }

  /** Whether changes replace whole rows in order of arrival, as in a table without rules. */
  public boolean replacesRows() {
    return declared.engine() == Engine.DEDUPLICATE && !isOrdered();
  }

  /** Whether a sequence decides which change is newest, for any column. */
  public boolean isOrdered() {
    return !groups().isEmpty();
  }

  public boolean ignoresDeletes() {
    return declared.ignoresDeletes();
  }

  /** Whether an update must come with its whole old row, since it would otherwise count twice. */
  public boolean needsOldRows() {
    return declared.engine() == Engine.AGGREGATION
        || written().anyMatch(id -> ruleOf(id).function() == Aggregate.SUM);
  }

  /** Whether a delete needs no more than its key. */
  public boolean takesKeyOnlyDeletes() {
    return !needsOldRows()
        && (!mergesColumns()
            || !isOrdered()
            || ignoresDeletes()
            || (soleGroup() != null && orderingOfDeletes() != null));
  }

  /**
   * What a delete without a sequence value acts on, as if it were as new as the row. Null unless
   * the write has exactly one sequence, whose columns need nothing else from a delete.
   */
  public @Nullable Ordering orderingOfDeletes() {
    List<DeclaredRules.Group> given = writtenGroups();
    if (given.size() != 1 || needsOldRows()) {
      return null;
    }
    DeclaredRules.Group group = given.get(0);
    List<Integer> members = written().filter(group.members()::contains).toList();
    return group.removesRow()
            || members.stream()
                .map(this::ruleOf)
                .allMatch(rule -> rule.ignoresRetractions() || rule.function().isLastValue())
        ? new Ordering(
            group.sequence().stream().map(schema::nameOf).toList(),
            members.stream().map(schema::nameOf).toList())
        : null;
  }

  /** The names of the columns of each sequence that the write has. */
  public List<List<String>> sequences() {
    return writtenGroups().stream()
        .map(group -> group.sequence().stream().map(schema::nameOf).toList())
        .toList();
  }

  /** Whether a change without a sequence value is late. A partial update then skips the group. */
  public boolean takesNullAsOldest() {
    return declared.engine() != Engine.PARTIAL_UPDATE;
  }

  /** Whether the write has one sequence, and a change that is late by it has no effect. */
  public boolean skipsLateChanges() {
    return writtenGroups().size() == 1
        && (!mergesColumns()
            || (soleGroup() != null
                && written().allMatch(id -> ruleOf(id).function() == Aggregate.LAST_VALUE)));
  }

  /** Whether an update's {@code -U} and {@code +U} must be in one flush. */
  public boolean needsWholeUpdates() {
    return !ignoresDeletes() && (isOrdered() || declared.engine() == Engine.PARTIAL_UPDATE);
  }

  /** Refuses a sequence value that no merge would take. */
  public void checkSequences(Batch changes) {
    Sequence all = new Sequence(schema, rememberedIds());
    for (int row = 0; row < changes.size(); row++) {
      all.check(changes, row);
    }
  }

  /** Whether changes give the same row in any order, unless their sequence values tie. */
  public boolean ignoresArrival() {
    return mergesColumns()
        ? written()
            .allMatch(
                id ->
                    ruleOf(id).function().ignoresOrder()
                        || groups().stream().anyMatch(group -> group.members().contains(id)))
        : isOrdered();
  }

  public MergeFunction newFunction() {
    boolean ignoresDeletes = declared.ignoresDeletes();
    return switch (declared.engine()) {
      case DEDUPLICATE -> new Deduplicate(new Sequence(schema, rememberedIds()), ignoresDeletes);
      case FIRST_ROW -> new FirstRow(schema, ignoresDeletes);
      case PARTIAL_UPDATE ->
          new PartialUpdate(
              new MergedRow(schema, declared, groups(), omitted),
              ignoresDeletes,
              declared.removesOnDelete(),
              soleGroup());
      case AGGREGATION ->
          new Aggregation(new MergedRow(schema, declared, groups(), omitted), ignoresDeletes);
    };
  }

  /** The ids of the columns that the write has, apart from key and sequences. */
  private Stream<Integer> written() {
    return declared.columns().keySet().stream()
        .filter(id -> !omitted.contains(id) && schema.findField(id).isPresent());
  }

  private DeclaredRules.Column ruleOf(int id) {
    return requireNonNull(declared.columns().get(id));
  }

  private List<DeclaredRules.Group> writtenGroups() {
    return groups().stream().filter(group -> !omitted.containsAll(group.sequence())).toList();
  }

  /** The position of the group that has all the columns of the write, if there is one. */
  private @Nullable Integer soleGroup() {
    List<DeclaredRules.Group> given = writtenGroups();
    return given.size() == 1 && written().allMatch(given.get(0).members()::contains)
        ? groups().indexOf(given.get(0))
        : null;
  }

  private List<DeclaredRules.Group> groups() {
    return declared.groups().stream()
        .filter(group -> group.sequence().stream().allMatch(id -> schema.findField(id).isPresent()))
        .toList();
  }
}
