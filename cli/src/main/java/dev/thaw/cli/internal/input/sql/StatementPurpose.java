package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.order.ReadRules;
import dev.thaw.flink.sql.internal.connector.MergedTargets;
import dev.thaw.flink.sql.internal.planner.TableUse;
import dev.thaw.flink.sql.internal.planner.TableUse.Path;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.delegation.InternalPlan;
import org.apache.flink.table.operations.CollectModifyOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;

/**
 * What a statement does with the rows that it reads, which decides how its files are checked.
 *
 * @param mayCommitPartly whether a failure may leave some of the rows committed
 */
public record StatementPurpose(
    boolean reads, boolean writes, List<TableUse> uses, boolean mayCommitPartly) {
  public static final StatementPurpose EXPLAIN =
      new StatementPurpose(false, false, List.of(), false);

  /** It may commit at any time, and to a table with any key. */
  static final StatementPurpose UNKNOWN =
      new StatementPurpose(true, true, List.of(TableUse.UNKNOWN), true);

  /**
   * The purpose of the job that runs these operations.
   *
   * @param showsLiveTables whether a query's changes are applied to the rows on the screen
   */
  public static StatementPurpose of(
      List<ModifyOperation> operations, boolean isStreaming, boolean showsLiveTables) {
    boolean writes = !operations.stream().allMatch(CollectModifyOperation.class::isInstance);
    // A batch job commits to a Thaw table only at its end, so its files need no check in advance.
    boolean isAtomic =
        !isStreaming
            && operations.size() == 1
            && operations.get(0) instanceof SinkModifyOperation insert
            && isThaw(insert.getContextResolvedTable());
    List<TableUse> uses =
        operations.stream().flatMap(each -> usesBy(each, showsLiveTables).stream()).toList();
    return new StatementPurpose(true, writes, uses, writes && !isAtomic);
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
    TableUse keyless = new TableUse(null, null, null, Path.ORDERED);
    return new StatementPurpose(true, true, List.of(keyless), true);
  }

  private static boolean isThaw(ContextResolvedTable table) {
    return table.getResolvedTable().getOptions().getOrDefault("connector", "thaw").equals("thaw");
  }

  private static List<TableUse> usesBy(ModifyOperation operation, boolean showsLiveTables) {
    QueryOperation query = operation.getChild();
    if (!(operation instanceof SinkModifyOperation insert)) {
      return TableUse.of(query, null, showsLiveTables ? null : List.of());
    }
    ResolvedSchema target = insert.getContextResolvedTable().getResolvedSchema();
    List<String> written =
        target.getColumns().stream().filter(Column::isPersisted).map(Column::getName).toList();
    if (target.getPrimaryKey().isEmpty()) {
      return TableUse.of(query, null, List.of());
    } else if (written.size() != query.getResolvedSchema().getColumnCount()) {
      return TableUse.of(query, List.of(), null);
    }
    List<Integer> key =
        target.getPrimaryKey().get().getColumns().stream().map(written::indexOf).toList();
    MergeRules rules = MergedTargets.rulesOf(insert);
    return rules == null
        ? TableUse.of(query, key, key)
        : TableUse.of(
            query,
            rules.ignoresArrival() ? null : key,
            rules.needsOldRows() || rules.isOrdered() ? null : key);
  }

  private List<TableUse> usesOf(FileTable table) {
    List<TableUse> own =
        uses.stream()
            .filter(use -> use.table() == null || use.table().equals(table.name()))
            .toList();
    return own.isEmpty() ? UNKNOWN.uses : own;
  }

  /**
   * @param selected the columns that the statement reads from the table's files
   */
  ReadRules rulesFor(FileTable table, List<String> selected) {
    Set<String> oldValues = new HashSet<>();
    List<String> key = null;
    boolean losesOrder = false;
    for (TableUse use : usesOf(table)) {
      oldValues.addAll(Objects.requireNonNullElse(use.oldValues(), selected));
      List<String> own = use.key();
      if (own != null) {
        // Two rows cannot replace each other if they differ in a column that is part of every key.
        List<String> before = Objects.requireNonNullElse(key, table.columns().getFieldNames());
        key = before.stream().filter(own::contains).toList();
        losesOrder |= use.path() == Path.SHUFFLED;
      }
    }
    if (table.format().hasChanges()) {
      // Changes retract their old rows, so a join of them ends up right.
      losesOrder = false;
      key = key == null || !table.format().key().isEmpty() ? table.format().key() : key;
    }
    List<String> needed = selected.stream().filter(oldValues::contains).toList();
    return new ReadRules(mayCommitPartly, key, losesOrder, needed, table.declaredOrder());
  }

  /** False if the table's changes only go, unfiltered, to tables with the same key. */
  boolean needsOldRows(FileTable table) {
    Set<String> key = Set.copyOf(table.format().key());
    return key.isEmpty()
        || usesOf(table).stream()
            .anyMatch(
                use ->
                    use.path() != Path.COPIED
                        || use.key() == null
                        || use.oldValues() == null
                        || !key.equals(Set.copyOf(use.key())));
  }
}
