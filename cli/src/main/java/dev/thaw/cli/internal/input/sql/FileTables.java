package dev.thaw.cli.internal.input.sql;

import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.module.ModuleManager;
import org.jspecify.annotations.Nullable;

/**
 * Takes over the reading of a session's {@code filesystem} tables in CSV and the JSON formats.
 * Every other table, and all writing, goes to the factory that Flink would have used.
 */
public final class FileTables {
  private final Supplier<CatalogManager> catalogs;
  private StatementPurpose purpose = StatementPurpose.UNKNOWN;

  public FileTables(Supplier<CatalogManager> catalogs) {
    this.catalogs = catalogs;
  }

  /** Creates a module manager that serves these tables even after USE MODULES or UNLOAD MODULE. */
  public ModuleManager modules() {
    Tables tables = new Tables();
    return new ModuleManager() {
      @Override
      public <T extends Factory> Optional<T> getFactory(Function<Module, Optional<T>> selector) {
        return super.getFactory(selector).or(() -> selector.apply(tables));
      }
    };
  }

  /** Runs Flink's planning of a job, during which its files are listed and checked. */
  public <T> T planFor(StatementPurpose next, Supplier<T> planning) {
    StatementPurpose outer = purpose;
    purpose = next;
    try {
      return planning.get();
    } finally {
      purpose = outer;
    }
  }

  private final class Tables implements Module, DynamicTableSourceFactory, DynamicTableSinkFactory {
    @Override
    public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
      return Optional.of(this);
    }

    @Override
    public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
      return Optional.of(this);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
      if (FileTable.isReadHere(context.getCatalogTable().getOptions())) {
        return FileTableSource.of(FileTable.of(context), () -> purpose);
      }
      return FactoryUtil.createDynamicTableSource(
          catalogFactory(context, DynamicTableSourceFactory.class),
          context.getObjectIdentifier(),
          context.getCatalogTable(),
          context.getEnrichmentOptions(),
          context.getConfiguration(),
          context.getClassLoader(),
          context.isTemporary());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
      boolean isReadHere = FileTable.isReadHere(context.getCatalogTable().getOptions());
      return FactoryUtil.createDynamicTableSink(
          catalogFactory(context, DynamicTableSinkFactory.class),
          context.getObjectIdentifier(),
          isReadHere ? FileTable.forWriting(context) : context.getCatalogTable(),
          context.getEnrichmentOptions(),
          context.getConfiguration(),
          context.getClassLoader(),
          context.isTemporary());
    }

    /** For a compiled plan, Flink asks the modules before the table's catalog. */
    private <T> @Nullable T catalogFactory(DynamicTableFactory.Context context, Class<T> kind) {
      if (context.isTemporary()) {
        return null;
      }
      return catalogs
          .get()
          .getCatalog(context.getObjectIdentifier().getCatalogName())
          .flatMap(Catalog::getFactory)
          .filter(kind::isInstance)
          .map(kind::cast)
          .orElse(null);
    }

    @Override
    public String factoryIdentifier() {
      return "thaw-files";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
      return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
      return Set.of();
    }
  }
}
