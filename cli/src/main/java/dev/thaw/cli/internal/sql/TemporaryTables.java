package dev.thaw.cli.internal.sql;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.delegation.Parser;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.slf4j.LoggerFactory;

/**
 * Keeps the time attributes of temporary tables and views right when the runtime mode changes.
 * Flink resolves their schemas only once, in the mode of their CREATE, and a WATERMARK column is a
 * time attribute only in streaming mode.
 */
final class TemporaryTables {
  private final CatalogManager catalogs;
  private final Set<ObjectIdentifier> tables = new LinkedHashSet<>();
  private final Set<ObjectIdentifier> views = new LinkedHashSet<>();
  private boolean wasStreaming;

  TemporaryTables(CatalogManager catalogs) {
    this.catalogs = catalogs;
  }

  /** Records the table or view that an operation creates. */
  void track(Operation operation) {
    if (operation instanceof CreateTableOperation create) {
      tables.add(create.getTableIdentifier());
    } else if (operation instanceof CreateViewOperation create) {
      views.add(create.getViewIdentifier());
    }
  }

  /** Resolves them again if the newest environment, whose parser this is, changed the mode. */
  void adaptTo(boolean isStreaming, Parser parser) {
    tables.removeIf(name -> !catalogs.isTemporaryTable(name));
    views.removeIf(name -> !catalogs.isTemporaryTable(name));
    if (isStreaming == wasStreaming) {
      return;
    }
    wasStreaming = isStreaming;
    for (ObjectIdentifier name : Stream.concat(tables.stream(), views.stream()).toList()) {
      try {
        resolveAgain(catalogs.getTableOrError(name), parser);
      } catch (RuntimeException e) {
        // It cannot be read in this mode. Only a statement that reads it should fail.
        LoggerFactory.getLogger(TemporaryTables.class).debug("{} keeps its schema", name);
      }
    }
  }

  private void resolveAgain(ContextResolvedTable table, Parser parser) {
    ObjectIdentifier name = table.getIdentifier();
    ResolvedSchema old = table.getResolvedSchema();
    if (!old.getWatermarkSpecs().isEmpty()) {
      CatalogBaseTable resolved = catalogs.resolveCatalogBaseTable(table.getTable());
      catalogs.dropTemporaryTable(name, false);
      catalogs.createTemporaryTable(resolved, name, false);
    } else if (table.getTable() instanceof CatalogView view
        && old.getColumnDataTypes().stream()
            .anyMatch(type -> type.getLogicalType().is(LogicalTypeFamily.TIMESTAMP))) {
      QueryOperation query = (QueryOperation) parser.parse(view.getExpandedQuery()).get(0);
      List<DataType> types = query.getResolvedSchema().getColumnDataTypes();
      // Types that differ only in being time attributes are equal.
      if (types.equals(old.getColumnDataTypes())) {
        ResolvedSchema schema = ResolvedSchema.physical(old.getColumnNames(), types);
        catalogs.dropTemporaryView(name, false);
        catalogs.createTemporaryTable(new ResolvedCatalogView(view, schema), name, false);
      }
    }
  }
}
