package dev.thaw.flink.sql.internal.definition;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.alter.ColumnPath;
import dev.thaw.internal.operation.alter.TableDraft;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to alter a table as Flink sees it: stored columns, and between them the computed and
 * metadata columns that only {@link FlinkExtras} knows. A nested column is given by its dotted
 * name.
 */
public final class TableEdit {
  private final TableDraft draft;
  private final ExtrasEditor extras;

  /** The top-level columns of every kind. */
  private final List<String> order;

  private TableEdit(String table, TableDraft draft) {
    this.draft = draft;
    Schema schema = draft.base().schema();
    FlinkExtras usable = FlinkExtras.usableIn(table, schema, draft.base().properties().values());
    this.order = usable.order(schema.columns());
    this.extras = new ExtrasEditor(usable);
  }

  public static TableMetadata commit(Table table, Consumer<TableEdit> edits) {
    return TableDraft.commit(
        TableAccess.handle(table),
        draft -> {
          TableEdit edit = new TableEdit(table.name(), draft);
          edits.accept(edit);
          edit.finish();
        });
  }

  /** For changes that do not add, drop, rename or move a column. */
  public TableDraft draft() {
    return draft;
  }

  public Schema schema() {
    return draft.columns().schema();
  }

  public boolean has(String name) {
    return order.contains(name) || ColumnPath.find(schema(), name).isPresent();
  }

  /** Adds a stored field at the end of its parent. Returns its dotted name. */
  public String add(@Nullable String parent, Field field) {
    if (parent == null) {
      checkFree(field.name());
      order.add(field.name());
    }
    return draft.columns().add(parent, field);
  }

  /** Adds a computed or metadata column at the end, or redefines one in its place. */
  public void declare(Column column) {
    if (!extras.has(column.getName())) {
      checkFree(column.getName());
      order.add(column.getName());
    }
    extras.declare(column);
  }

  public void drop(String name) {
    if (extras.has(name)) {
      extras.drop(name);
    } else {
      extras.checkNotUsedByName(ColumnPath.of(schema(), name), "dropped");
      draft.columns().drop(name);
    }
    order.remove(name);
  }

  public void rename(String name, String newName) {
    if (order.contains(name) && !name.equals(newName)) {
      checkFree(newName);
      order.set(order.indexOf(name), newName);
    }
    if (extras.has(name)) {
      extras.rename(name, newName);
    } else {
      extras.checkNotUsedByName(ColumnPath.of(schema(), name), "renamed");
      draft.columns().rename(name, newName);
    }
  }

  /** Puts a column after another, or first if {@code after} is null. */
  public void move(String name, @Nullable String after) {
    if (!order.contains(name)) {
      draft.columns().move(name, after);
    } else if (after != null && (!order.contains(after) || after.equals(name))) {
      throw new InvalidInputException(
          "Column '" + name + "' cannot go after '" + after + "'. Name another of " + order + ".");
    } else {
      order.remove(name);
      order.add(after == null ? 0 : order.indexOf(after) + 1, name);
    }
  }

  public void setComment(String name, @Nullable String comment) {
    if (extras.has(name)) {
      extras.setComment(name, comment);
    } else {
      draft.columns().setDoc(name, comment);
    }
  }

  public void setWatermark(@Nullable WatermarkSpec watermark) {
    extras.setWatermark(watermark);
  }

  /** Notes the digits that a stored timestamp column shows, which matter only with a watermark. */
  public void setPrecision(String name, int precision) {
    extras.setPrecision(schema().field(name).id(), precision);
  }

  private void checkFree(String name) {
    if (name.isEmpty() || order.contains(name)) {
      throw new InvalidInputException(
          "Column '" + name + "' exists already, or has no name. Choose another name.");
    }
  }

  private void finish() {
    String previous = null;
    for (String name : order.stream().filter(column -> !extras.has(column)).toList()) {
      if (schema().struct().indexOf(name)
          != (previous == null ? 0 : schema().struct().indexOf(previous) + 1)) {
        draft.columns().move(name, previous);
      }
      previous = name;
    }
    extras.storeIn(draft, order);
    renameKeyColumns();
  }

  /** Keeps a stored {@code key-columns} option in step with the columns' names. */
  private void renameKeyColumns() {
    String key = ReadOptions.KEY_COLUMNS.key();
    String stored = draft.base().properties().get(key);
    if (stored != null && !draft.base().schema().equals(schema())) {
      draft.setProperty(
          key,
          Arrays.stream(stored.split(",", -1))
              .map(name -> newKeyName(name.strip()))
              .collect(Collectors.joining(",")));
    }
  }

  private String newKeyName(String name) {
    Optional<Integer> id = ColumnPath.find(draft.base().schema(), name).map(ColumnPath::id);
    if (id.isPresent() && schema().findField(id.get()).isEmpty()) {
      throw new InvalidInputException(
          "Column '"
              + name
              + "' cannot be dropped, since the option 'key-columns' names it. RESET that first.");
    }
    return id.map(schema()::nameOf).orElse(name);
  }
}
