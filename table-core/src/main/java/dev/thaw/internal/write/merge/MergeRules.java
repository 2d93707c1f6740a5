package dev.thaw.internal.write.merge;

import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a table merges the changes of a key, as its properties say. */
public final class MergeRules {
  /**
   * Among the properties of one write, never a table's: the ids of the columns that its rows leave
   * out, joined by commas. A row keeps its values in them, and a new row gets their defaults.
   */
  public static final String OMITTED_FIELDS = "thaw.merge.omitted-fields";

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
    Set<Integer> remaining = current.columns().stream().map(Field::id).collect(Collectors.toSet());
    return DeclaredRules.narrow(described, remaining)
        .equals(describe(current, properties, fieldIds));
  }

  /**
   * The top-level fields, besides the key, that a deleted key must be remembered with. Empty if
   * deletes need not be remembered.
   */
  public List<Integer> rememberedIds() {
    return groups().stream().flatMap(group -> group.sequence().stream()).sorted().toList();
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
              declared.removesOnDelete());
      case AGGREGATION ->
          new Aggregation(new MergedRow(schema, declared, groups(), omitted), ignoresDeletes);
    };
  }

  private List<DeclaredRules.Group> groups() {
    return declared.groups().stream()
        .filter(group -> group.sequence().stream().allMatch(id -> schema.findField(id).isPresent()))
        .toList();
  }
}
