package dev.thaw.internal.write.flush;

import dev.thaw.internal.data.value.DefaultValues;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns and nested fields that were added to a table after a writer started. The writer's
 * files lack them, and an upsert replaces the whole row, so committing those files as they are
 * could erase values that others have stored, or ignore a default for new rows.
 */
final class AddedColumns {
  /** In a snapshot's summary: its parent's id, then the ids of fields that no row has set. */
  static final String UNSET = "thaw.unset-fields";

  /** Stands for a row that does not exist. */
  static final int NONE = -1;

  private final Schema schema;
  private final List<Field> added = new ArrayList<>();

  /** The ids of the fields that have an added field somewhere inside. */
  private final Set<Integer> enclosing = new HashSet<>();

  /** For each added field, a one-row vector with its value in new rows. */
  private final Map<Field, Vector> defaults = new HashMap<>();

  AddedColumns(Schema written, Schema current) {
    this.schema = current;
    collect(idsIn(written.struct()), current.struct());
  }

  /** A field of type unknown holds no values, so it counts as added when it gets a real type. */
  private static Set<Integer> idsIn(Type type) {
    Set<Integer> ids = new HashSet<>();
    for (Field field : type.fields()) {
      if (!field.type().equals(Types.UNKNOWN)) {
        ids.add(field.id());
        ids.addAll(idsIn(field.type()));
      }
    }
    return ids;
  }

  private void collect(Set<Integer> written, Type type) {
    for (Field field : type.fields()) {
      int before = added.size();
      if (!written.contains(field.id()) && !field.type().equals(Types.UNKNOWN)) {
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
    return added.stream().anyMatch(AddedColumns::hasOwnWriteDefault);
  }

  /** An optional field without a write default is null in new rows, whatever old rows show. */
  private static boolean hasOwnWriteDefault(Field field) {
    return !Objects.equals(field.writeDefault(), field.initialDefault())
        && (field.writeDefault() != null || !field.required());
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

  /** The {@link #UNSET} entry, with which the next commit need not read any rows. */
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

  /**
   * Appends a new row, with its added fields taken from the row that it replaces.
   *
   * @param old the replaced row's position in the same batch, or {@link #NONE} to use the defaults
   */
  void fill(StructType columns, Batch rows, int old, int row, Batch out) {
    for (int i = 0; i < columns.size(); i++) {
      fill(columns.field(i), rows.column(i), old, row, out.column(i));
    }
    out.endRow();
  }

  private void fill(Field field, Vector values, int old, int row, Vector out) {
    if (added.contains(field) && old == NONE) {
      out.appendFrom(defaults.computeIfAbsent(field, AddedColumns::defaultOf), 0);
    } else if (added.contains(field)) {
      out.appendFrom(values, old);
    } else if (values.isNull(row) || !enclosing.contains(field.id())) {
      out.appendFrom(values, row);
    } else if (values instanceof ListVector lists) {
      fillElements(field.type(), lists, old, row, (ListVector) out);
    } else {
      fillParts(field.type(), values, old == NONE || values.isNull(old) ? NONE : old, row, out);
    }
  }

  private static Vector defaultOf(Field field) {
    Vector value = Vector.of(field.type(), 1);
    JavaValues.append(
        field,
        value,
        hasOwnWriteDefault(field) ? DefaultValues.onWrite(field) : DefaultValues.initial(field));
    return value;
  }

  /** Fills a struct, one entry of a map, or one element of a list. */
  private void fillParts(Type type, Vector values, int old, int row, Vector out) {
    if (type instanceof ListType list) {
      fill(list.element(), values, old, row, out);
      return;
    }
    StructVector struct = (StructVector) out;
    for (int i = 0; i < struct.fieldCount(); i++) {
      fill(type.fields().get(i), ((StructVector) values).field(i), old, row, struct.field(i));
    }
    struct.endStruct();
  }

  private void fillElements(Type type, ListVector lists, int old, int row, ListVector out) {
    Map<List<?>, Queue<Integer>> unmatched = new HashMap<>();
    if (old != NONE) {
      for (int i = lists.start(old); i < lists.end(old); i++) {
        unmatched.computeIfAbsent(identityOf(type, lists, i), key -> new ArrayDeque<>()).add(i);
      }
    }
    for (int i = lists.start(row); i < lists.end(row); i++) {
      Queue<Integer> same = unmatched.get(identityOf(type, lists, i));
      int match = same == null || same.isEmpty() ? NONE : same.remove();
      fillParts(type, lists.elements(), match, i, out.elements());
    }
    out.endList(lists.end(row) - lists.start(row));
  }

  /** A map entry's key. A list element has none, so it is known by all but its added fields. */
  private List<?> identityOf(Type type, ListVector lists, int element) {
    Vector values =
        type instanceof ListType ? lists.elements() : ((StructVector) lists.elements()).field(0);
    return Collections.singletonList(writtenPartOf(type.fields().get(0), values, element));
  }

  /**
   * A value without its added fields. Writers differ in how they order a map, so it becomes a set.
   */
  private @Nullable Object writtenPartOf(Field field, Vector values, int row) {
    if (added.contains(field) || values.isNull(row)) {
      return null;
    }
    Type type = field.type();
    if (values instanceof ListVector lists) {
      IntStream elements = IntStream.range(lists.start(row), lists.end(row));
      return type instanceof ListType list
          ? elements.mapToObj(i -> writtenPartOf(list.element(), lists.elements(), i)).toList()
          : elements
              .mapToObj(i -> writtenFieldsOf(type, lists.elements(), i))
              .collect(Collectors.toSet());
    }
    return type.isNested() ? writtenFieldsOf(type, values, row) : Scalars.get(type, values, row);
  }

  private List<?> writtenFieldsOf(Type type, Vector structs, int row) {
    return IntStream.range(0, type.fields().size())
        .mapToObj(i -> writtenPartOf(type.fields().get(i), ((StructVector) structs).field(i), row))
        .toList();
  }
}
