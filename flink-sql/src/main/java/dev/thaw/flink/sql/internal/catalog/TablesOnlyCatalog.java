package dev.thaw.flink.sql.internal.catalog;

import dev.thaw.error.ThawException;
import dev.thaw.error.UnsupportedFeatureException;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.AbstractCatalog;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;

/**
 * The methods of Flink's catalog for what Thaw does not store: views, functions, partition objects
 * and statistics.
 */
abstract class TablesOnlyCatalog extends AbstractCatalog {
  TablesOnlyCatalog(String name, String defaultDatabase) {
    super(name, defaultDatabase);
  }

  final void checkDatabase(String database) throws DatabaseNotExistException {
    if (!databaseExists(database)) {
      throw new DatabaseNotExistException(getName(), database);
    }
  }

  @Override
  public final List<String> listViews(String database) throws DatabaseNotExistException {
    checkDatabase(database);
    return List.of();
  }

  @Override
  public final List<String> listFunctions(String database) throws DatabaseNotExistException {
    checkDatabase(database);
    return List.of();
  }

  @Override
  public final CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
    throw new FunctionNotExistException(getName(), path);
  }

  @Override
  public final boolean functionExists(ObjectPath path) {
    return false;
  }

  @Override
  public final void createFunction(ObjectPath path, CatalogFunction function, boolean ifMissing) {
    throw new UnsupportedFeatureException(
        "Function %s cannot be kept in the Thaw catalog %s. Use CREATE TEMPORARY FUNCTION."
            .formatted(path, getName()));
  }

  @Override
  public final void alterFunction(ObjectPath path, CatalogFunction function, boolean ifExists)
      throws FunctionNotExistException {
    dropFunction(path, ifExists);
  }

  @Override
  public final void dropFunction(ObjectPath path, boolean ifExists)
      throws FunctionNotExistException {
    if (!ifExists) {
      throw new FunctionNotExistException(getName(), path);
    }
  }

  @Override
  public final List<CatalogPartitionSpec> listPartitions(
      ObjectPath path, CatalogPartitionSpec within)
      throws TableNotExistException, TableNotPartitionedException {
    return listPartitions(path).stream()
        .filter(
            partition ->
                partition
                    .getPartitionSpec()
                    .entrySet()
                    .containsAll(within.getPartitionSpec().entrySet()))
        .toList();
  }

  // The planner takes this exception to mean that it must filter the whole list itself.
  @Override
  public final List<CatalogPartitionSpec> listPartitionsByFilter(
      ObjectPath path, List<Expression> filters) {
    throw new UnsupportedOperationException(
        "Partitions of " + path + " cannot be listed by filter.");
  }

  @Override
  public final CatalogPartition getPartition(ObjectPath path, CatalogPartitionSpec spec)
      throws PartitionNotExistException {
    if (!partitionExists(path, spec)) {
      throw new PartitionNotExistException(getName(), path, spec);
    }
    return new org.apache.flink.table.catalog.CatalogPartitionImpl(Map.of(), null);
  }

  @Override
  public final boolean partitionExists(ObjectPath path, CatalogPartitionSpec spec) {
    try {
      return listPartitions(path).contains(spec);
    } catch (TableNotExistException | TableNotPartitionedException e) {
      return false;
    }
  }

  @Override
  public final void createPartition(
      ObjectPath path, CatalogPartitionSpec spec, CatalogPartition partition, boolean ifMissing) {
    throw noPartitionObjects(path);
  }

  @Override
  public final void dropPartition(ObjectPath path, CatalogPartitionSpec spec, boolean ifExists) {
    throw noPartitionObjects(path);
  }

  @Override
  public final void alterPartition(
      ObjectPath path, CatalogPartitionSpec spec, CatalogPartition partition, boolean ifExists) {
    throw noPartitionObjects(path);
  }

  // With statistics, a statement's plan could change as its table grows, and stop matching its
  // savepoint.
  @Override
  public final CatalogTableStatistics getTableStatistics(ObjectPath path) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public final CatalogColumnStatistics getTableColumnStatistics(ObjectPath path) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public final CatalogTableStatistics getPartitionStatistics(
      ObjectPath path, CatalogPartitionSpec spec) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public final CatalogColumnStatistics getPartitionColumnStatistics(
      ObjectPath path, CatalogPartitionSpec spec) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public final void alterTableStatistics(
      ObjectPath path, CatalogTableStatistics statistics, boolean ifExists) {
    throw noStatistics(path);
  }

  @Override
  public final void alterTableColumnStatistics(
      ObjectPath path, CatalogColumnStatistics statistics, boolean ifExists) {
    throw noStatistics(path);
  }

  @Override
  public final void alterPartitionStatistics(
      ObjectPath path,
      CatalogPartitionSpec spec,
      CatalogTableStatistics statistics,
      boolean ifExists) {
    throw noStatistics(path);
  }

  @Override
  public final void alterPartitionColumnStatistics(
      ObjectPath path,
      CatalogPartitionSpec spec,
      CatalogColumnStatistics statistics,
      boolean ifExists) {
    throw noStatistics(path);
  }

  private static ThawException noPartitionObjects(ObjectPath path) {
    return new UnsupportedFeatureException(
            "A partition exists as long as it has rows, and cannot be added, altered or dropped."
                + " Write or delete the rows instead.")
        .inTable(path);
  }

  private static ThawException noStatistics(ObjectPath path) {
    return new UnsupportedFeatureException(
            "The catalog keeps no statistics for the planner. Use a join hint instead.")
        .inTable(path);
  }
}
