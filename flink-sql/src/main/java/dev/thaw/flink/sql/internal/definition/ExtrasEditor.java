package dev.thaw.flink.sql.internal.definition;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.definition.FlinkExtras.Rowtime;
import dev.thaw.flink.sql.internal.definition.FlinkExtras.VirtualColumn;
import dev.thaw.internal.operation.alter.ColumnPath;
import dev.thaw.internal.operation.alter.TableDraft;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Changes a table's {@link FlinkExtras}, and refuses to leave an expression without its columns.
 */
final class ExtrasEditor {
  private final FlinkExtras before;
  private final Map<String, VirtualColumn> columns = new LinkedHashMap<>();
  private final Map<Integer, Integer> precisions;
  private @Nullable Rowtime rowtime;

  // New expressions are read last, since they may use a column that the statement adds later.
  private final Map<String, Column> declared = new LinkedHashMap<>();
  private @Nullable WatermarkSpec declaredWatermark;

  ExtrasEditor(FlinkExtras before) {
    this.before = before;
    this.precisions = new HashMap<>(before.precisions());
    this.rowtime = before.rowtime();
    before.columns().forEach(column -> columns.put(column.name(), column));
  }

  /** The extras of a new table. */
  static FlinkExtras of(ResolvedSchema table, Schema schema) {
    ExtrasEditor extras = new ExtrasEditor(FlinkExtras.NONE);
    for (Column column : table.getColumns()) {
      LogicalType type = column.getDataType().getLogicalType();
      if (!column.isPhysical()) {
        extras.declare(column);
      } else if (type.is(LogicalTypeFamily.TIMESTAMP)) {
        extras.setPrecision(
            schema.field(column.getName()).id(), LogicalTypeChecks.getPrecision(type));
      }
    }
    table.getWatermarkSpecs().forEach(extras::setWatermark);
    return extras.result(schema, schema, table.getColumnNames());
  }

  boolean has(String name) {
    return columns.containsKey(name) || declared.containsKey(name);
  }

  void declare(Column column) {
    declared.put(column.getName(), column);
  }

  void drop(String name) {
    columns.remove(name);
  }

  void rename(String name, String newName) {
    VirtualColumn old = requireNonNull(columns.remove(name));
    columns.put(newName, old.with(newName, old.after(), old.expression(), old.comment()));
    columns.replaceAll(
        (key, column) ->
            column.expression() == null
                ? column
                : column.with(
                    key,
                    column.after(),
                    column.expression().renaming(name, newName),
                    column.comment()));
    if (rowtime != null) {
      rowtime =
          new Rowtime(
              rowtime.column().renaming(name, newName),
              rowtime.watermark().renaming(name, newName));
    }
  }

  void setComment(String name, @Nullable String comment) {
    columns.computeIfPresent(
        name, (key, column) -> column.with(key, column.after(), column.expression(), comment));
  }

  void setWatermark(@Nullable WatermarkSpec watermark) {
    rowtime = null;
    declaredWatermark = watermark;
  }

  void setPrecision(int fieldId, int precision) {
    precisions.put(fieldId, precision);
  }

  /** Refuses to change a nested field that an expression refers to by name rather than by id. */
  void checkNotUsedByName(ColumnPath field, String change) {
    refuseUse(
        change,
        expression -> Optional.of(field.name()).filter(name -> expression.usesByName(field)));
  }

  void storeIn(TableDraft draft, List<String> order) {
    FlinkExtras extras = result(draft.base().schema(), draft.columns().schema(), order);
    if (!extras.equals(before)) {
      extras
          .toJson()
          .ifPresentOrElse(
              json -> draft.setProperty(FlinkExtras.PROPERTY, json),
              () -> draft.removeProperty(FlinkExtras.PROPERTY));
    }
  }

  private FlinkExtras result(Schema old, Schema schema, List<String> order) {
    Set<String> names = order.stream().filter(this::has).collect(Collectors.toSet());
    declared.forEach(
        (name, column) -> columns.put(name, VirtualColumn.of(column, 0, schema, names)));
    if (declaredWatermark != null) {
      rowtime = Rowtime.of(declaredWatermark, schema, names);
    }
    refuseUse("dropped", expression -> expression.firstMissing(old, schema, names));

    List<VirtualColumn> placed = new ArrayList<>();
    int after = 0;
    for (String name : order) {
      VirtualColumn column = columns.get(name);
      if (column == null) {
        after = schema.field(name).id();
      } else {
        placed.add(column.with(name, after, column.expression(), column.comment()));
      }
    }
    // Precisions are kept when the watermark is dropped, so that another can be added.
    precisions
        .keySet()
        .removeIf(
            id ->
                schema.findField(id).isEmpty()
                    || (rowtime == null && before.precisions().isEmpty()));
    return new FlinkExtras(placed, rowtime, precisions);
  }

  /** Fails if {@code usedColumn} finds a column in any of the expressions. */
  private void refuseUse(String change, Function<StoredExpression, Optional<String>> usedColumn) {
    BiConsumer<String, @Nullable StoredExpression> check =
        (user, expression) -> {
          String used = Optional.ofNullable(expression).flatMap(usedColumn).orElse(null);
          if (used != null) {
            throw new InvalidInputException(
                "Column '%s' cannot be %s, since %s uses it. Drop that first."
                    .formatted(used, change, user));
          }
        };
    columns.forEach(
        (name, column) -> check.accept("the computed column '" + name + "'", column.expression()));
    if (rowtime != null) {
      check.accept("the watermark", rowtime.column());
      check.accept("the watermark", rowtime.watermark());
    }
  }
}
