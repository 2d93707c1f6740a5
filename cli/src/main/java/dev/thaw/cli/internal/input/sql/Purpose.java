package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.order.ReadRules;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.delegation.InternalPlan;
import org.apache.flink.table.operations.CollectModifyOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.jspecify.annotations.Nullable;

/** What a statement does with the rows that it reads, which decides how its files are checked. */
public final class Purpose {
  /** Nothing is read. */
  public static final Purpose EXPLAIN = new Purpose(List.of(), false);

  /** The strictest: it may commit at any time, and to a table with any key. */
  static final Purpose UNKNOWN = new Purpose(List.of(Write.UNKNOWN), true);

  /**
   * One INSERT.
   *
   * @param source if given, the only table whose rows go straight to the target
   * @param key the source's columns that become the target's key, with "" for one that is computed
   *     or not known. Empty if no row replaces another by coming later
   */
  private record Write(@Nullable ObjectIdentifier source, List<String> key, boolean filters) {
    static final Write UNKNOWN = new Write(null, List.of(""), true);

    boolean mayRead(FileTable table) {
      return source == null || source.equals(table.name());
    }
  }

  private final List<Write> writes;
  private final boolean mayCommitAPart;

  private Purpose(List<Write> writes, boolean mayCommitAPart) {
    this.writes = writes;
    this.mayCommitAPart = mayCommitAPart;
  }

  public static Purpose of(
      List<ModifyOperation> operations, boolean isStreaming, CatalogManager catalogs) {
    if (operations.stream().allMatch(CollectModifyOperation.class::isInstance)) {
      return new Purpose(List.of(), false);
    }
    // A batch job commits to a Thaw table once, at its end, so its files need no second reading.
    boolean isAtomic =
        !isStreaming
            && operations.size() == 1
            && operations.get(0) instanceof SinkModifyOperation insert
            && isThaw(insert.getContextResolvedTable());
    return new Purpose(
        operations.stream()
            .map(
                operation ->
                    operation instanceof SinkModifyOperation insert
                        ? write(insert, catalogs)
                        : Write.UNKNOWN)
            .toList(),
        !isAtomic);
  }

  /** A compiled plan names its targets, but does not show its queries. */
  public static Purpose of(InternalPlan plan, CatalogManager catalogs) {
    boolean hasNoKeys =
        plan.getSinkIdentifiers().stream()
            .map(name -> name.split("\\.", -1))
            .map(
                parts ->
                    parts.length == 3
                        ? catalogs.getTable(ObjectIdentifier.of(parts[0], parts[1], parts[2]))
                        : Optional.<ContextResolvedTable>empty())
            .allMatch(
                table ->
                    table.isPresent() && table.get().getResolvedSchema().getPrimaryKey().isEmpty());
    return hasNoKeys ? new Purpose(List.of(new Write(null, List.of(), true)), true) : UNKNOWN;
  }

  private static boolean isThaw(ContextResolvedTable table) {
    return table.getResolvedTable().getOptions().getOrDefault("connector", "thaw").equals("thaw");
  }

  private static Write write(SinkModifyOperation insert, CatalogManager catalogs) {
    QueryShape shape = shapeOf(insert);
    ResolvedSchema target = insert.getContextResolvedTable().getResolvedSchema();
    List<String> written =
        target.getColumns().stream().filter(Column::isPersisted).map(Column::getName).toList();
    boolean isCopy =
        shape.table() != null
            && shape.columns().size() == written.size()
            && catalogs
                .getTable(shape.table())
                .filter(
                    table ->
                        table.getResolvedTable().getTableKind() == CatalogBaseTable.TableKind.TABLE)
                .isPresent();
    List<String> key =
        target.getPrimaryKey().stream()
            .filter(unused -> !shape.combinesRows())
            .flatMap(primary -> primary.getColumns().stream())
            .map(column -> isCopy ? shape.columns().get(written.indexOf(column)) : "")
            .toList();
    return new Write(isCopy ? shape.table() : null, key, shape.filters());
  }

  private static QueryShape shapeOf(SinkModifyOperation insert) {
    try {
      return QueryShape.of(insert.getChild().asSerializableString());
    } catch (TableException | UnsupportedOperationException e) {
      return QueryShape.UNKNOWN;
    }
  }

  boolean reads() {
    return this != EXPLAIN;
  }

  boolean writes() {
    return !writes.isEmpty();
  }

  ReadRules rulesFor(FileTable table) {
    return new ReadRules(mayCommitAPart, keyOf(table), table.declaredOrder());
  }

  private @Nullable List<String> keyOf(FileTable table) {
    List<List<String>> keys =
        writes.stream()
            .filter(write -> write.mayRead(table) && !write.key().isEmpty())
            .map(Write::key)
            .toList();
    if (table.format().hasChanges() && !table.format().key().isEmpty()) {
      return table.format().key();
    } else if (keys.isEmpty()) {
      return table.format().hasChanges() ? List.of() : null;
    }
    // Rows that differ in a column which all keys copy cannot replace each other.
    return table.columns().getFieldNames().stream()
        .filter(column -> keys.stream().allMatch(key -> key.contains(column)))
        .toList();
  }

  /** False if the table's changes only go, unfiltered, to tables with the same key. */
  boolean needsOldRows(FileTable table) {
    Set<String> key = Set.copyOf(table.format().key());
    return key.isEmpty()
        || writes.isEmpty()
        || writes.stream()
            .anyMatch(
                write ->
                    write.filters()
                        || (write.mayRead(table) && !Set.copyOf(write.key()).equals(key)));
  }
}
