package dev.thaw.cli.internal.sql;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.delegation.Executor;

/** Opens parts of a session to the tests that run Flink jobs, which are in another package. */
public final class SessionParts implements AutoCloseable {
  private final Settings settings;
  private final Environments environments;

  public SessionParts(Path folder, Map<String, String> set) {
    settings = new Settings(folder, List.of());
    set.forEach(settings::set);
    environments = new Environments(configuration(RuntimeExecutionMode.BATCH), List.of());
  }

  public Configuration configuration(RuntimeExecutionMode mode) {
    return settings.configuration(mode);
  }

  /** A batch environment on a Thaw catalog, without the rewriter. */
  public TableEnvironment plainFlink(Map<String, String> catalog) {
    environments.useLake(catalog);
    return environments.create(configuration(RuntimeExecutionMode.BATCH), null);
  }

  /** A session's catalogs, without the planner. The current one is a Thaw catalog. */
  public static CatalogManager catalogs(Map<String, String> catalog) {
    Environments environments = new Environments(new Configuration(), List.of());
    environments.useLake(catalog);
    CatalogManager catalogs = environments.catalogs();
    // Only a schema with expressions needs the planner.
    catalogs.initSchemaResolver(false, null, null);
    return catalogs;
  }

  public static Executor cancelling(Executor flink) {
    return CancellingExecutor.around(flink);
  }

  @Override
  public void close() throws IOException {
    environments.close();
  }
}
