package dev.thaw.flink.sql.internal.planner;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.definition.MetadataKeys;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;

/**
 * The metadata columns that give a row's file and position. Flink adds such columns to an UPDATE or
 * DELETE itself, but then drops the projection of computed columns and reads the wrong fields. So a
 * table that has any must declare these too.
 */
public enum RowLocationColumns {
  FILE("$thaw_file", MetadataColumns.FILE.name()),
  POSITION("$thaw_position", MetadataColumns.POSITION.name());

  private static final Set<String> PLANNING_METHODS =
      Set.of("validateUpdate", "validateDelete", "convertUpdate", "convertDelete");

  private final String addedName;
  private final String key;

  RowLocationColumns(String addedName, String key) {
    this.addedName = addedName;
    this.key = key;
  }

  public static List<Column> of(ResolvedSchema declared, StatementKind kind) {
    if (declared.getColumns().stream().anyMatch(column -> !column.isPhysical())
        && !(FILE.isUsableIn(declared) && POSITION.isUsableIn(declared))) {
      throw new InvalidInputException(
          "With computed or metadata columns, "
              + kind
              + " needs two more. Declare `_file` STRING METADATA VIRTUAL and `_pos`"
              + " BIGINT METADATA VIRTUAL.");
    }
    return List.of(FILE.in(declared), POSITION.in(declared));
  }

  private boolean isUsableIn(ResolvedSchema declared) {
    Column column = in(declared);
    return declared.getColumns().contains(column)
        && column.getDataType().nullable().equals(MetadataKeys.typeOf(key));
  }

  /** The column as it is declared, or else as it is added. */
  public Column in(ResolvedSchema declared) {
    return declared.getColumns().stream()
        .filter(
            column ->
                column instanceof Column.MetadataColumn metadata
                    && metadata.getMetadataKey().orElse(column.getName()).equals(key))
        .findFirst()
        .orElseGet(() -> Column.metadata(addedName, MetadataKeys.typeOf(key), key, true));
  }

  /**
   * A catalog's table, with these columns if this statement needs them. Only the call stack tells
   * an UPDATE or DELETE from a query. If that is not recognised, {@link #of} refuses the statement.
   */
  public static CatalogTable addIfNeeded(CatalogTable table) {
    boolean needed =
        !table.getUnresolvedSchema().getColumns().stream()
                .allMatch(Schema.UnresolvedPhysicalColumn.class::isInstance)
            && CallStack.current().frames().stream().anyMatch(RowLocationColumns::plansRowChanges);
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
    for (RowLocationColumns added : values()) {
      if (schema.getColumns().stream()
          .noneMatch(
              column ->
                  column instanceof Schema.UnresolvedMetadataColumn metadata
                      && requireNonNullElse(metadata.getMetadataKey(), column.getName())
                          .equals(added.key))) {
        builder.columnByMetadata(added.addedName, MetadataKeys.typeOf(added.key), added.key, true);
      }
    }
    return builder.build();
  }
}
