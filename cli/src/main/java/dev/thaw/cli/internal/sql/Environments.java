package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.input.sql.FileTables;
import dev.thaw.cli.internal.input.sql.StatementPurpose;
import dev.thaw.cli.internal.resume.ResumableJob;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.ExplainFormat;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.catalog.CatalogDescriptor;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogStoreHolder;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalogStore;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.delegation.ExecutorFactory;
import org.apache.flink.table.delegation.InternalPlan;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.PlannerFactoryUtil;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.resource.ResourceManager;
import org.jspecify.annotations.Nullable;

/**
 * Creates table environments that share catalogs, temporary objects, modules and jars. An
 * environment's runtime mode is fixed at its creation, so each statement gets a new one.
 */
final class Environments implements AutoCloseable {
  private static final String CATALOG = "lake";
  private static final String IN_MEMORY = "default_catalog";

  private final TableConfig tableConfig = TableConfig.getDefault();
  private final FileTables files = new FileTables(this::catalogs);
  private final ModuleManager modules = files.modules();
  private final ResourceManager resources;
  private final CatalogManager catalogs;
  private final FunctionCatalog functions;
  private final TemporaryTables temporaryTables;

  Environments(Configuration config, List<URL> jars) {
    resources =
        ResourceManager.createResourceManager(
            jars.toArray(URL[]::new), Environments.class.getClassLoader(), config);
    CatalogStoreHolder store =
        CatalogStoreHolder.newBuilder()
            .catalogStore(new GenericInMemoryCatalogStore())
            .config(tableConfig)
            .classloader(classLoader())
            .build();
    catalogs =
        CatalogManager.newBuilder()
            .classLoader(classLoader())
            .config(tableConfig)
            .defaultCatalog(IN_MEMORY, new GenericInMemoryCatalog(IN_MEMORY, "default_database"))
            .catalogStoreHolder(store)
            .build();
    functions = new FunctionCatalog(tableConfig, resources, catalogs, modules);
    temporaryTables = new TemporaryTables(catalogs);
  }

  /** Makes a Thaw catalog with these options the current one. */
  void useLake(Map<String, String> options) {
    Configuration descriptor = Configuration.fromMap(options);
    descriptor.setString("type", "thaw");
    catalogs.createCatalog(CATALOG, CatalogDescriptor.of(CATALOG, descriptor));
    catalogs.setCurrentCatalog(CATALOG);
  }

  CatalogManager catalogs() {
    return catalogs;
  }

  ClassLoader classLoader() {
    return resources.getUserClassLoader();
  }

  /**
   * Creates an environment. Earlier ones must not plan any more statements.
   *
   * @param job the job that the environment's statement goes on with, if any
   */
  TableEnvironmentInternal create(Configuration config, @Nullable ResumableJob job) {
    Executor executor =
        FactoryUtil.discoverFactory(
                classLoader(), ExecutorFactory.class, ExecutorFactory.DEFAULT_IDENTIFIER)
            .create(config);
    Configuration current = tableConfig.getConfiguration();
    current.keySet().forEach(current::removeKey);
    current.addAll(config);
    tableConfig.setRootConfiguration(executor.getConfiguration());
    boolean isStreaming =
        config.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING;
    boolean showsLiveTables = Settings.showsLiveTables(config.toMap());
    // Flink does not tell a source how its rows are used, so these overrides pass that on.
    TableEnvironmentInternal environment =
        new TableEnvironmentImpl(
            catalogs,
            modules,
            resources,
            tableConfig,
            CancellingExecutor.around(job == null ? executor : new ResumingExecutor(executor, job)),
            functions,
            PlannerFactoryUtil.createPlanner(
                executor, tableConfig, classLoader(), modules, catalogs, functions),
            isStreaming) {
          @Override
          public TableResultInternal executeInternal(Operation operation) {
            temporaryTables.track(operation);
            return super.executeInternal(operation);
          }

          @Override
          protected List<Transformation<?>> translate(List<ModifyOperation> operations) {
            return files.planFor(
                StatementPurpose.of(operations, isStreaming, showsLiveTables),
                () -> super.translate(operations));
          }

          @Override
          public TableResultInternal executePlan(InternalPlan plan) {
            return files.planFor(
                StatementPurpose.of(plan, catalogs), () -> super.executePlan(plan));
          }

          @Override
          public String explainInternal(
              List<Operation> operations, ExplainFormat format, ExplainDetail... details) {
            return files.planFor(
                StatementPurpose.EXPLAIN, () -> super.explainInternal(operations, format, details));
          }
        };
    temporaryTables.adaptTo(isStreaming, environment.getParser());
    return environment;
  }

  @Override
  public void close() throws IOException {
    try (resources) {
      catalogs.close();
    }
  }
}
