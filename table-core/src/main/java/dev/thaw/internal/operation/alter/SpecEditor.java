package dev.thaw.internal.operation.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes the partitioning step by step. A field that the table once had gets its id and name back.
 */
public final class SpecEditor {
  private final Supplier<Schema> schema;
  private final List<PartitionField> original;
  private final List<PartitionField> fields;

  /** The fields of all specs, those of the current one first. */
  private final List<PartitionField> known = new ArrayList<>();

  private int lastFieldId;

  SpecEditor(Layout layout, Supplier<Schema> schema) {
    this.schema = schema;
    this.original = layout.spec().fields();
    this.fields = new ArrayList<>(withoutVoid(original));
    this.lastFieldId = layout.lastPartitionId();
    known.addAll(original);
    layout.specs().forEach(spec -> known.addAll(spec.fields()));
  }

  /** Format 1 keeps a dropped field as a void one, for which later formats have no need. */
  private static List<PartitionField> withoutVoid(List<PartitionField> fields) {
    return fields.stream()
        .filter(field -> field.transform().kind() != Transform.Kind.VOID)
        .toList();
  }

  /** As edited so far. */
  public List<PartitionField> fields() {
    return fields.equals(withoutVoid(original)) ? original : List.copyOf(fields);
  }

  public void set(String partitioning) {
    fields.clear();
    PartitionSpec.parse(schema.get(), partitioning).fields().forEach(term -> add(term, null));
  }

  public void add(String term, @Nullable String name) {
    add(parse(term), name);
  }

  /** By the field's name, or by a term such as {@code days(ts)}. */
  public void drop(String nameOrTerm) {
    fields.remove(
        fields.stream()
            .filter(
                field ->
                    field.name().equals(nameOrTerm)
                        || ("`" + field.name() + "`").equals(nameOrTerm))
            .findFirst()
            .or(() -> present(nameOrTerm))
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "There is no partition field '" + nameOrTerm + "'. " + describe())));
  }

  private Optional<PartitionField> present(String term) {
    boolean isUnknownName =
        !term.contains("(") && ColumnPath.find(schema.get(), term.replace("`", "")).isEmpty();
    return isUnknownName ? Optional.empty() : like(parse(term), fields).findFirst();
  }

  private PartitionField parse(String term) {
    List<PartitionField> parsed = PartitionSpec.parse(schema.get(), term).fields();
    if (parsed.size() != 1) {
      throw new InvalidInputException(
          "'" + term + "' is not one partition field. Give one, such as days(ts).");
    }
    return parsed.get(0);
  }

  private void add(PartitionField term, @Nullable String name) {
    if (like(term, fields).findAny().isPresent()) {
      throw new InvalidInputException("It has that partition field already. " + describe());
    }
    PartitionField field =
        like(term, known)
            .filter(old -> name == null || old.name().equals(name))
            .filter(old -> fields.stream().noneMatch(other -> other.name().equals(old.name())))
            .findFirst()
            .orElseGet(() -> create(term, name));
    fields.add(field);
  }

  private PartitionField create(PartitionField term, @Nullable String name) {
    if (name != null && (name.isEmpty() || isTaken(name, term))) {
      throw new InvalidInputException(
          "A partition field cannot be named '"
              + name
              + "', since a column has that name, or a partition field has or had it. Choose"
              + " another.");
    }
    int id = ++lastFieldId;
    String chosen = name != null ? name : usualName(term);
    while (isTaken(chosen, term)) {
      chosen += "_" + id;
    }
    PartitionField field = new PartitionField(id, chosen, term.sourceId(), term.transform());
    known.add(field);
    return field;
  }

  /** As Iceberg names a field that is added later. */
  private String usualName(PartitionField term) {
    String column = schema.get().nameOf(term.sourceId());
    Transform transform = term.transform();
    return switch (transform.kind()) {
      case IDENTITY -> column;
      case BUCKET -> column + "_bucket_" + transform.parameter();
      case TRUNCATE -> column + "_trunc_" + transform.parameter();
      default -> column + "_" + transform.name();
    };
  }

  // Metadata tables show the fields of all specs in one struct.
  private boolean isTaken(String name, PartitionField term) {
    return known.stream().anyMatch(field -> field.name().equals(name))
        || ColumnPath.find(schema.get(), name)
            .filter(
                column ->
                    column.id() != term.sourceId()
                        || term.transform().kind() != Transform.Kind.IDENTITY)
            .isPresent();
  }

  private static Stream<PartitionField> like(PartitionField term, List<PartitionField> among) {
    return among.stream()
        .filter(
            field ->
                field.sourceId() == term.sourceId() && field.transform().equals(term.transform()));
  }

  private String describe() {
    return fields.isEmpty()
        ? "The table is not partitioned."
        : "The table is partitioned by "
            + new PartitionSpec(0, fields).describe(schema.get())
            + ".";
  }
}
