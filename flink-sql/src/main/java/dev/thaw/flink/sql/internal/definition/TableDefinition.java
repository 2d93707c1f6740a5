package dev.thaw.flink.sql.internal.definition;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.sql.internal.option.ConnectorOptions;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableDistribution;
import org.jspecify.annotations.Nullable;

/** The Iceberg table that a {@code CREATE TABLE} describes. */
public record TableDefinition(Schema schema, PartitionSpec spec, Map<String, String> properties) {

  /** For a table in a Thaw catalog. */
  public static TableDefinition inCatalog(ResolvedCatalogTable table) {
    Map<String, String> options = new HashMap<>(table.getOptions());
    String connector = options.remove(ConnectorOptions.CONNECTOR);
    if (connector != null && !connector.equals("thaw")) {
      throw new InvalidInputException(
          "A Thaw catalog keeps only Iceberg tables, but this one has 'connector'='"
              + connector
              + "'. Use CREATE TEMPORARY TABLE for it. To copy another table's columns, use LIKE"
              + " with (EXCLUDING OPTIONS).");
    }
    options.keySet().forEach(TableOptions::checkKey);
    TableDefinition definition = of(table, options);
    TableOptions.checkDefaults(definition.schema(), definition.properties());
    return definition;
  }

  /** Takes the options from {@code options}, not from the table. */
  public static TableDefinition of(ResolvedCatalogTable table, Map<String, String> options) {

    Map<String, String> stored = new HashMap<>(options);
    String partitioning = stored.remove(TableOptions.PARTITIONING);
    Map<String, String> properties = TableOptions.toProperties(stored);
    if (table.getComment() != null && !table.getComment().isEmpty()) {
      properties.put(TableOptions.COMMENT, table.getComment());
    }
    Schema schema = schema(table.getResolvedSchema(), TableMetadata.formatVersionFor(properties));
    ExtrasEditor.of(table.getResolvedSchema(), schema)
        .toJson()
        .ifPresent(json -> properties.put(FlinkExtras.PROPERTY, json));
    String terms =
        Stream.concat(
                Stream.of(terms(table.getPartitionKeys(), partitioning)),
                table.getDistribution().map(buckets -> bucketTerm(buckets, schema)).stream())
            .filter(part -> !part.isBlank())
            .collect(Collectors.joining(", "));
    return new TableDefinition(schema, PartitionSpec.parse(schema, terms), properties);
  }

  public static Schema schema(ResolvedSchema declared, int formatVersion) {
    Schema.Builder schema = Schema.builder();
    for (Column column : declared.getColumns()) {
      if (column.isPhysical()) {
        schema.column(
            FlinkTypes.toThaw(
                    column.getName(), column.getDataType().getLogicalType(), formatVersion)
                .withDoc(column.getComment().orElse(null)));
      }
    }
    declared
        .getPrimaryKey()
        .ifPresent(key -> schema.primaryKey(key.getColumns().toArray(String[]::new)));
    return schema.build();
  }

  private static String terms(List<String> partitionKeys, @Nullable String partitioning) {
    if (partitionKeys.isEmpty()) {
      return partitioning == null ? "" : partitioning;
    } else if (partitioning != null) {
      throw new InvalidInputException(
          "It has both PARTITIONED BY and the option 'partitioning'. Keep the option, and list "
              + partitionKeys
              + " in it. With LIKE, add (EXCLUDING PARTITIONS).");
    }
    return partitionKeys.stream().map(Tokens::quotedName).collect(Collectors.joining(", "));
  }

  /**
   * Flink's {@code DISTRIBUTED BY} as a partition field. Without a column, the buckets are of the
   * primary key.
   */
  public static String bucketTerm(TableDistribution distribution, Schema schema) {
    List<String> columns =
        distribution.getBucketKeys().isEmpty()
            ? schema.keyIds().stream().map(schema::nameOf).toList()
            : distribution.getBucketKeys();
    if (distribution.getKind() == TableDistribution.Kind.RANGE
        || columns.size() != 1
        || distribution.getBucketCount().isEmpty()) {
      throw new InvalidInputException(
          "Iceberg's buckets are a fixed number of hashes of one column. Write DISTRIBUTED BY (id)"
              + " INTO 16 BUCKETS, or use an option such as 'partitioning'='bucket(4, a), bucket(4,"
              + " b)'.");
    }
    return "bucket("
        + distribution.getBucketCount().get()
        + ", "
        + Tokens.quotedName(columns.get(0))
        + ")";
  }
}
