package dev.thaw.table;

import dev.thaw.internal.operation.alter.TableDraft;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Changes to a table's schema, partitioning and properties, made in one commit with no data
 * rewritten. Changes apply in order, and {@link #commit} checks them all.
 *
 * <p>A nested field is named with dots, as in {@code address.zip}. The parts of a list or map are
 * {@code element} and {@code value}, which may be left out before a struct's field.
 */
public final class Alteration {
  private final TableHandle table;
  private final List<Consumer<TableDraft>> steps = new ArrayList<>();

  Alteration(TableHandle table) {
    this.table = table;
  }

  /**
   * Adds a column at the end. If the table has rows, a required column needs {@link
   * Field#withDefault}.
   */
  public Alteration addColumn(Field column) {
    return then(draft -> draft.columns().add(null, column));
  }

  /** Adds a field at the end of a struct, which may be inside a list or map. */
  public Alteration addColumn(String parent, Field field) {
    return then(draft -> draft.columns().add(parent, field));
  }

  /** Drops a column. A column that is added later with the same name does not get its values. */
  public Alteration dropColumn(String name) {
    return then(draft -> draft.columns().drop(name));
  }

  /** Renames a column. {@code newName} is the field's own name, without those of its parents. */
  public Alteration renameColumn(String name, String newName) {
    return then(draft -> draft.columns().rename(name, newName));
  }

  public Alteration moveFirst(String name) {
    return then(draft -> draft.columns().move(name, null));
  }

  public Alteration moveAfter(String name, String sibling) {
    return then(draft -> draft.columns().move(name, sibling));
  }

  /**
   * Widens a type: from int to long, from float to double, or to a decimal of the same scale and
   * more digits.
   */
  public Alteration widenColumn(String name, Type type) {
    return then(draft -> draft.columns().widen(name, type));
  }

  public Alteration makeOptional(String name) {
    return then(draft -> draft.columns().setRequired(name, false));
  }

  /** Makes a column required. This is allowed only before the table's first snapshot. */
  public Alteration makeRequired(String name) {
    return then(draft -> draft.columns().setRequired(name, true));
  }

  public Alteration setComment(String name, @Nullable String comment) {
    return then(draft -> draft.columns().setDoc(name, comment));
  }

  /**
   * Sets the primary key, or drops it if no names are given. Once the table has rows, a key can
   * only gain columns.
   */
  public Alteration setPrimaryKey(String... names) {
    List<String> key = List.of(names);
    return then(draft -> draft.columns().setKey(key));
  }

  /**
   * Sets the partitioning of new rows, in the syntax of {@link PartitionSpec#parse}. An empty text
   * removes it.
   */
  public Alteration setPartitioning(String partitioning) {
    return then(draft -> draft.partitioning().set(partitioning));
  }

  /** Adds a field such as {@code hours(ts)}. */
  public Alteration addPartitionField(String term) {
    return then(draft -> draft.partitioning().add(term, null));
  }

  public Alteration addPartitionField(String term, String name) {
    return then(draft -> draft.partitioning().add(term, name));
  }

  /** Drops a field by its name, or by a term such as {@code days(ts)}. */
  public Alteration dropPartitionField(String nameOrTerm) {
    return then(draft -> draft.partitioning().drop(nameOrTerm));
  }

  public Alteration replacePartitionField(String nameOrTerm, String newTerm) {
    return dropPartitionField(nameOrTerm).addPartitionField(newTerm);
  }

  /** Setting {@code format-version} upgrades the table. */
  public Alteration setProperty(String key, String value) {
    return then(draft -> draft.setProperty(key, value));
  }

  public Alteration removeProperty(String key) {
    return then(draft -> draft.removeProperty(key));
  }

  /** Applies all of the changes to the table's latest version, or none if one is invalid. */
  public void commit() {
    TableDraft.commit(table, draft -> steps.forEach(step -> step.accept(draft)));
  }

  private Alteration then(Consumer<TableDraft> step) {
    steps.add(step);
    return this;
  }
}
