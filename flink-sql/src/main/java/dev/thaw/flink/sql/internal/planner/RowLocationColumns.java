package dev.thaw.flink.sql.internal.planner;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.definition.MetadataKeys;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.schema.Field;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;

/**
 * The metadata columns that give a row's file and position. Flink adds such columns to an UPDATE or
 * DELETE itself, but then drops the projection of computed columns and reads the wrong fields. So a
 * table that has any must declare these too.
 */
public final class RowLocationColumns {
  public static final String FILE = "$thaw_file";
  public static final String POSITION = "$thaw_position";

  private static final Set<String> PLANNING_METHODS =
      Set.of("validateUpdate", "validateDelete", "convertUpdate", "convertDelete");

  private RowLocationColumns() {}

  public static List<Column> of(ResolvedSchema declared, StatementKind kind) {
    return List.of(
        find(declared, kind, FILE, MetadataColumns.FILE),
        find(declared, kind, POSITION, MetadataColumns.POSITION));
  }

  private static Column find(
      ResolvedSchema declared, StatementKind kind, String name, Field origin) {
    if (declared.getColumns().stream().allMatch(Column::isPhysical)) {
      return Column.metadata(
          name, requireNonNull(MetadataKeys.types().get(origin.name())), origin.name(), true);
    }
    return declaredName(declared, origin)
        .flatMap(declared::getColumn)
        .filter(
            column ->
                column.getDataType().nullable().equals(MetadataKeys.types().get(origin.name())))
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "With computed or metadata columns, "
                        + kind
                        + " needs two more. Declare `_file` STRING METADATA VIRTUAL and `_pos`"
                        + " BIGINT METADATA VIRTUAL."));
  }

  public static Optional<String> declaredName(ResolvedSchema declared, Field origin) {
    return declared.getColumns().stream()
        .filter(
            column ->
                column instanceof Column.MetadataColumn metadata
                    && metadata.getMetadataKey().orElse(column.getName()).equals(origin.name()))
        .map(Column::getName)
        .findFirst();
  }

  /**
   * A catalog's table, with these columns if this statement needs them. Only the call stack tells
   * an UPDATE or DELETE from a query. If that is not recognised, {@link #of} refuses the statement.
   */
  public static CatalogTable addIfNeeded(CatalogTable table, Supplier<CallStack> callers) {
    boolean needed =
        !table.getUnresolvedSchema().getColumns().stream()
                .allMatch(Schema.UnresolvedPhysicalColumn.class::isInstance)
            && callers.get().frames().stream().anyMatch(RowLocationColumns::plansRowChanges);
    return needed
        ? CatalogTable.newBuilder()
            .schema(added(table.getUnresolvedSchema()))
            .comment(table.getComment())
            .partitionKeys(table.getPartitionKeys())
            .options(table.getOptions())
            .build()
        : table;
  }

  private static boolean plansRowChanges(CallStack.Method frame) {
    return frame.type().startsWith("org.apache.")
        && (PLANNING_METHODS.contains(frame.name())
            || frame.type().matches(".*\\.Sql(Update|Delete)Converter"));
  }

  /** Adds those that are not declared. Flink allows only one column for each metadata key. */
  public static Schema added(Schema schema) {
    Schema.Builder builder = Schema.newBuilder().fromSchema(schema);
    add(builder, schema, FILE, MetadataColumns.FILE);
    add(builder, schema, POSITION, MetadataColumns.POSITION);
    return builder.build();
  }

  private static void add(Schema.Builder builder, Schema schema, String name, Field origin) {
    if (schema.getColumns().stream()
        .noneMatch(
            column ->
                column instanceof Schema.UnresolvedMetadataColumn metadata
                    && requireNonNullElse(metadata.getMetadataKey(), column.getName())
                        .equals(origin.name()))) {
      builder.columnByMetadata(
          name, requireNonNull(MetadataKeys.types().get(origin.name())), origin.name(), true);
    }
  }
}
