package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.order.ReadRules;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.catalog.CatalogBaseTable.TableKind;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.delegation.InternalPlan;
import org.apache.flink.table.operations.CollectModifyOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.jspecify.annotations.Nullable;

/**
 * What a statement does with the rows that it reads, which decides how its files are checked.
 *
 * @param mayCommitPartly whether a failure may leave some of the rows committed
 */
public record StatementPurpose(
    boolean reads, List<Write> inserts, List<NeededOldValues> oldValues, boolean mayCommitPartly) {
  public static final StatementPurpose EXPLAIN =
      new StatementPurpose(false, List.of(), List.of(), false);

  /** The strictest purpose: it may commit at any time, and to a table with any key. */
  static final StatementPurpose UNKNOWN =
      new StatementPurpose(true, List.of(Write.UNKNOWN), List.of(NeededOldValues.ALL), true);

  /**
   * One INSERT.
   *
   * @param source if given, the only table whose rows go straight to the target
   * @param key the source's columns that become the target's key, with "" for one that is computed
   *     or unknown. Empty if a later row never replaces an earlier one
   */
  record Write(@Nullable ObjectIdentifier source, List<String> key, boolean filters) {
    static final Write UNKNOWN = new Write(null, List.of(""), true);

    boolean mayRead(FileTable table) {
      return source == null || source.equals(table.name());
    }
  }

  /**
   * The purpose of the job that runs these operations.
   *
   * @param showsLiveTables whether a query's changes are applied to the rows on the screen
   */
  public static StatementPurpose of(
      List<ModifyOperation> operations,
      boolean isStreaming,
      boolean showsLiveTables,
      CatalogManager catalogs) {
    // Only a streaming job can read changes.
    List<NeededOldValues> oldValues =
        operations.stream()
            .filter(unused -> isStreaming)
            .map(operation -> oldValues(operation, showsLiveTables, catalogs))
            .toList();
    if (operations.stream().allMatch(CollectModifyOperation.class::isInstance)) {
      return new StatementPurpose(true, List.of(), oldValues, false);
    }
    // A batch job commits to a Thaw table only at its end, so its files need no check in advance.
    boolean isAtomic =
        !isStreaming
            && operations.size() == 1
            && operations.get(0) instanceof SinkModifyOperation insert
            && isThaw(insert.getContextResolvedTable());
    List<Write> inserts = operations.stream().map(operation -> write(operation, catalogs)).toList();
    return new StatementPurpose(true, inserts, oldValues, !isAtomic);
  }

  /** A compiled plan exposes its targets, but not its queries. */
  public static StatementPurpose of(InternalPlan plan, CatalogManager catalogs) {
    for (String name : plan.getSinkIdentifiers()) {
      String[] parts = name.split("\\.", -1);
      if (parts.length != 3
          || catalogs
              .getTable(ObjectIdentifier.of(parts[0], parts[1], parts[2]))
              .filter(table -> table.getResolvedSchema().getPrimaryKey().isEmpty())
              .isEmpty()) {
        return UNKNOWN;
      }
    }
    Write keyless = new Write(null, List.of(), true);
    return new StatementPurpose(true, List.of(keyless), UNKNOWN.oldValues, true);
  }

  private static boolean isThaw(ContextResolvedTable table) {
    return table.getResolvedTable().getOptions().getOrDefault("connector", "thaw").equals("thaw");
  }

  private static Write write(ModifyOperation operation, CatalogManager catalogs) {
    if (!(operation instanceof SinkModifyOperation insert)) {
      return Write.UNKNOWN;
    }
    QueryShape shape = shapeOf(insert);
    ResolvedSchema target = insert.getContextResolvedTable().getResolvedSchema();
    List<String> written = writtenColumns(target);
    boolean isCopy =
        shape.table() != null
            && shape.columns().size() == written.size()
            && catalogs
                .getTable(shape.table())
                .filter(table -> table.getResolvedTable().getTableKind() == TableKind.TABLE)
                .isPresent();
    List<String> key =
        target.getPrimaryKey().stream()
            .filter(unused -> !shape.combinesRows())
            .flatMap(primary -> primary.getColumns().stream())
            .map(column -> isCopy ? shape.columns().get(written.indexOf(column)) : "")
            .toList();
    return new Write(isCopy ? shape.table() : null, key, shape.filters());
  }

  private static NeededOldValues oldValues(
      ModifyOperation operation, boolean showsLiveTables, CatalogManager catalogs) {
    if (operation instanceof SinkModifyOperation insert) {
      ResolvedSchema target = insert.getContextResolvedTable().getResolvedSchema();
      List<String> key = target.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
      return NeededOldValues.of(shapeOf(insert), writtenColumns(target), Set.copyOf(key), catalogs);
    } else if (operation instanceof CollectModifyOperation query && !showsLiveTables) {
      List<String> fields = query.getChild().getResolvedSchema().getColumnNames();
      return NeededOldValues.of(shapeOf(query), fields, Set.of(), catalogs);
    }
    return NeededOldValues.ALL;
  }

  private static List<String> writtenColumns(ResolvedSchema target) {
    return target.getColumns().stream().filter(Column::isPersisted).map(Column::getName).toList();
  }

  private static QueryShape shapeOf(ModifyOperation operation) {
    try {
      return QueryShape.of(operation.getChild().asSerializableString());
    } catch (TableException | UnsupportedOperationException e) {
      return QueryShape.UNKNOWN;
    }
  }

  boolean writes() {
    return !inserts.isEmpty();
  }

  /**
   * @param selected the columns that the statement reads from the table's files
   */
  ReadRules rulesFor(FileTable table, List<String> selected) {
    List<String> needed =
        selected.stream()
            .filter(column -> oldValues.stream().anyMatch(old -> old.includes(table, column)))
            .toList();
    return new ReadRules(mayCommitPartly, keyOf(table), needed, table.declaredOrder());
  }

  private @Nullable List<String> keyOf(FileTable table) {
    List<List<String>> keys =
        inserts.stream()
            .filter(write -> write.mayRead(table) && !write.key().isEmpty())
            .map(Write::key)
            .toList();
    if (table.format().hasChanges() && !table.format().key().isEmpty()) {
      return table.format().key();
    } else if (keys.isEmpty()) {
      return table.format().hasChanges() ? List.of() : null;
    }
    // Two rows cannot replace each other if they differ in a column that is part of every key.
    return table.columns().getFieldNames().stream()
        .filter(column -> keys.stream().allMatch(key -> key.contains(column)))
        .toList();
  }

  /** False if the table's changes only go, unfiltered, to tables with the same key. */
  boolean needsOldRows(FileTable table) {
    Set<String> key = Set.copyOf(table.format().key());
    return key.isEmpty()
        || inserts.isEmpty()
        || inserts.stream()
            .anyMatch(
                write ->
                    write.filters()
                        || (write.mayRead(table) && !Set.copyOf(write.key()).equals(key)));
  }
}
