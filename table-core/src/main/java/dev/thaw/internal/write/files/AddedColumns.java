package dev.thaw.internal.write.files;

import dev.thaw.internal.data.value.DefaultValues;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The columns and nested fields that were added to a table after a writer started. The writer's
 * files lack them, and an upsert replaces the whole row, so committing those files as they are
 * could erase values that others have stored, or ignore a default for new rows.
 */
final class AddedColumns {
  /** In a snapshot's summary: its parent's id, then the ids of fields that no row has set. */
  static final String UNSET = "thaw.unset-fields";

  private final Schema schema;
  private final List<Field> added = new ArrayList<>();

  /** The ids of the fields that have an added field somewhere inside. */
  private final Set<Integer> enclosing = new HashSet<>();

  AddedColumns(Schema written, Schema current) {
    this.schema = current;
    collect(idsIn(written.struct()), current.struct());
  }

  private static Set<Integer> idsIn(Type type) {
    Set<Integer> ids = new HashSet<>();
    for (Field field : type.fields()) {
      ids.add(field.id());
      ids.addAll(idsIn(field.type()));
    }
    return ids;
  }

  private void collect(Set<Integer> written, Type type) {
    for (Field field : type.fields()) {
      int before = added.size();
      if (!written.contains(field.id())) {
        added.add(field);
      } else {
        collect(written, field.type());
        if (added.size() > before) {
          enclosing.add(field.id());
        }
      }
    }
  }

  /** Whether a new row must get another value than the one that a missing column reads as. */
  boolean haveWriteDefaults() {
    return added.stream()
        .anyMatch(
            field ->
                field.writeDefault() != null
                    && !field.writeDefault().equals(field.initialDefault()));
  }

  /** Whether an upsert into this snapshot may erase a value. It reads only snapshot summaries. */
  boolean mayBeSetIn(TableMetadata metadata, @Nullable StoredSnapshot head) {
    if (added.isEmpty() || !schema.hasKey() || head == null) {
      return false;
    }
    List<Field> unproven = new ArrayList<>(added);
    for (StoredSnapshot snapshot : metadata.history().ancestry(head)) {
      List<String> mark = List.of(String.valueOf(snapshot.summary(UNSET)).split(",", -1));
      // A cherry-pick may copy a summary onto another parent, where it proves nothing.
      List<String> unset =
          mark.get(0).equals(String.valueOf(snapshot.parentId()))
              ? mark.subList(1, mark.size())
              : List.of();
      Set<Integer> existed = idsIn(metadata.layout().schemaOf(snapshot).struct());
      unproven.removeIf(
          field -> unset.contains(Integer.toString(field.id())) || !existed.contains(field.id()));
      if (unproven.isEmpty()) {
        return false;
      } else if (!Differ.keepsRows(snapshot) && !snapshot.operation().equals("delete")) {
        break;
      }
    }
    return true;
  }

  /** The summary entries that spare the next commit a search. */
  Map<String, String> unsetMark(@Nullable StoredSnapshot parent) {
    String ids = added.stream().map(field -> "," + field.id()).collect(Collectors.joining());
    return added.isEmpty() || !schema.hasKey()
        ? Map.of()
        : Map.of(UNSET, (parent == null ? "null" : Long.toString(parent.id())) + ids);
  }

  /** The top-level columns that are or hold an added field. */
  StructType affectedColumns() {
    return new StructType(
        schema.columns().stream()
            .filter(column -> added.contains(column) || enclosing.contains(column.id()))
            .toList());
  }

  /** The new row, with the added fields taken from the row that it replaces, or else defaulted. */
  Row fill(StructType type, @Nullable Row old, Row row) {
    @Nullable Object[] values = new Object[type.size()];
    for (int i = 0; i < values.length; i++) {
      Field field = type.field(i);
      if (!added.contains(field)) {
        values[i] = fillInside(field, old == null ? null : old.get(i), row.get(i));
      } else if (old != null) {
        values[i] = old.get(i);
      } else {
        values[i] = field.writeDefault() == null ? row.get(i) : DefaultValues.onWrite(field);
      }
    }
    return Row.of(values);
  }

  private @Nullable Object fillInside(Field field, @Nullable Object old, @Nullable Object value) {
    if (value == null || !enclosing.contains(field.id())) {
      return value;
    } else if (field.type() instanceof StructType struct) {
      return fill(struct, (Row) old, (Row) value);
    } else if (field.type() instanceof MapType map) {
      Map<?, ?> oldEntries = old == null ? Map.of() : (Map<?, ?>) old;
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      ((Map<?, ?>) value)
          .forEach(
              (key, each) -> entries.put(key, fillInside(map.value(), oldEntries.get(key), each)));
      return entries;
    }
    // A list's elements have no identity, so only the unchanged ones keep their added fields.
    Field element = ((ListType) field.type()).element();
    List<@Nullable Object> unmatched = new ArrayList<>(old == null ? List.of() : (List<?>) old);
    List<@Nullable Object> elements = new ArrayList<>();
    for (Object each : (List<?>) value) {
      int match = 0;
      while (match < unmatched.size()
          && !Objects.equals(
              unmatched.get(match), fillInside(element, unmatched.get(match), each))) {
        match++;
      }
      elements.add(
          match < unmatched.size() ? unmatched.remove(match) : fillInside(element, null, each));
    }
    return elements;
  }
}
