package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.resume.ResumableJob;
import dev.thaw.cli.internal.rewrite.LongLists;
import dev.thaw.cli.internal.rewrite.RewriteContext;
import dev.thaw.cli.internal.rewrite.Rewriter;
import dev.thaw.cli.internal.rewrite.Rewritten;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.sql.function.InList;
import dev.thaw.flink.sql.internal.list.LiteralList;
import dev.thaw.flink.sql.internal.merge.MergeStatement;
import dev.thaw.flink.sql.internal.option.SessionZone;
import dev.thaw.internal.base.option.Secrets;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.jar.JarFile;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.api.internal.TableResultImpl;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.delegation.Parser;
import org.apache.flink.table.operations.CallProcedureOperation;
import org.apache.flink.table.operations.CompileAndExecutePlanOperation;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.command.ClearOperation;
import org.apache.flink.table.operations.command.DescribeJobOperation;
import org.apache.flink.table.operations.command.ExecutePlanOperation;
import org.apache.flink.table.operations.command.HelpOperation;
import org.apache.flink.table.operations.command.RemoveJarOperation;
import org.apache.flink.table.operations.command.ResetOperation;
import org.apache.flink.table.operations.command.SetOperation;
import org.apache.flink.table.operations.command.ShowJobsOperation;
import org.apache.flink.table.operations.command.StopJobOperation;
import org.apache.flink.table.operations.ddl.CompilePlanOperation;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs statements on embedded Flink, each in the runtime mode that it needs. For one thread. */
public final class SqlSession implements AutoCloseable {
  private record Parsed(
      TableEnvironmentInternal environment, RuntimeExecutionMode mode, Operation operation) {}

  private static final Set<Class<?>> CLIENT_COMMANDS =
      Set.of(
          HelpOperation.class,
          ClearOperation.class,
          ShowJobsOperation.class,
          DescribeJobOperation.class,
          StopJobOperation.class,
          RemoveJarOperation.class);

  private static final Logger LOG = LoggerFactory.getLogger(SqlSession.class);
  private static final int LONG_LIST = 100;
  private static final int TOO_LONG_FOR_FLINK = 300;

  private final ScratchFolder scratch;
  private final Settings settings;
  private final Environments environments;
  private final JobCounts counts = new JobCounts();
  private @Nullable Parser nameParser;

  // Set only while resume() starts a statement.
  private @Nullable ResumableJob resumed;
  private boolean fillsExistingTable;

  /** A session whose current catalog, {@code lake}, is the Thaw catalog with these options. */
  public SqlSession(Map<String, String> catalogOptions, List<Path> jars) throws IOException {
    List<URL> urls = jars.stream().map(SqlSession::checkedJar).toList();
    this.scratch = new ScratchFolder("thaw-flink-");
    this.settings = new Settings(scratch.folder(), urls);
    this.environments = new Environments(settings.configuration(RuntimeExecutionMode.BATCH), urls);
    environments.useLake(catalogOptions);
  }

  /** Starts a statement. Its job, if it has one, runs until it ends or the execution is closed. */
  public synchronized Execution start(ScriptStatement statement) {
    counts.reset();
    try (TemporaryClassLoaderContext ignored =
        TemporaryClassLoaderContext.of(environments.classLoader())) {
      // The catalogs cannot resolve a table's schema until an environment has been created.
      names();
      ZoneId zone = SessionZone.of(Configuration.fromMap(settings.values()));
      Rewritten rewritten =
          Rewriter.rewrite(
              statement.positioned(),
              new RewriteContext(environments.catalogs(), zone, Instant.now()));
      try {
        return start(rewritten.kind(), withLongLists(rewritten.sql(), LONG_LIST));
      } catch (RuntimeException e) {
        if (ExceptionUtils.findThrowableWithMessage(e, LiteralList.MISMATCH).isEmpty()) {
          throw e;
        }
        // This failed during planning. Flink's own IN compares more types, so leave it every list
        // that it can plan in time.
        return start(rewritten.kind(), withLongLists(rewritten.sql(), TOO_LONG_FOR_FLINK));
      }
    }
  }

  /**
   * Starts a statement whose job, if it has one, goes on from its earlier runs.
   *
   * @param tableExists whether it is a CREATE TABLE … AS that has created its table already
   */
  public synchronized Execution resume(
      ScriptStatement statement, ResumableJob job, boolean tableExists) {
    resumed = job;
    fillsExistingTable = tableExists;
    try {
      return start(statement);
    } catch (RuntimeException e) {
      if (ExceptionUtils.findThrowable(e, ResumingExecutor.AlreadyCommitted.class).isEmpty()) {
        throw e;
      }
      return new Execution(TableResultInternal.TABLE_RESULT_OK);
    } finally {
      resumed = null;
      fillsExistingTable = false;
    }
  }

  private String withLongLists(String sql, int minLiterals) {
    String rewritten = LongLists.rewrite(sql, minLiterals);
    if (!rewritten.equals(sql)) {
      TableEnvironmentInternal environment = environment(RuntimeExecutionMode.BATCH);
      environment.dropTemporarySystemFunction(LongLists.FUNCTION);
      environment.createTemporarySystemFunction(LongLists.FUNCTION, InList.class);
    }
    return rewritten;
  }

  private Execution start(Rewritten.Kind kind, String sql) {
    if (kind == Rewritten.Kind.NOTHING) {
      return new Execution(TableResultInternal.TABLE_RESULT_OK);
    } else if (kind == Rewritten.Kind.MERGE) {
      return new Execution(
          MergeStatement.parse(sql).start(environment(RuntimeExecutionMode.BATCH)));
    }
    Parsed parsed =
        kind == Rewritten.Kind.PLAIN ? parse(sql) : parse(sql, RuntimeExecutionMode.BATCH);
    FlinkValues values = valuesOf(parsed.operation(), sql);
    TableResult result = execute(parsed);
    return kind == Rewritten.Kind.PLAIN
        ? new Execution(
            result, Execution.outputKindOf(parsed.operation(), parsed.mode(), result), values)
        : new Execution(result);
  }

  private FlinkValues valuesOf(Operation operation, String sql) {
    return operation instanceof QueryOperation query
            && LogicalTypeChecks.hasNested(
                query.getResolvedSchema().toSourceRowDataType().getLogicalType(),
                type -> type.is(LogicalTypeRoot.BINARY))
        ? new FlinkValues(names().schemas(query), sql)
        : FlinkValues.PLAIN;
  }

  public CatalogManager catalogs() {
    return environments.catalogs();
  }

  public JobCounts counts() {
    return counts;
  }

  /** Whether a changelog is shown as a live table of its current rows. */
  public boolean showsLiveTables() {
    return Settings.showsLiveTables(settings.values());
  }

  /**
   * The first call loads Flink's planner, which takes seconds. Another thread may make it early.
   */
  public synchronized SessionNames names() {
    Parser parser = nameParser != null ? nameParser : parse("SET").environment().getParser();
    nameParser = parser;
    return new SessionNames(environments.catalogs(), parser);
  }

  /** Suggests a correction for a misspelt name in a statement that failed with this message. */
  public synchronized Optional<String> meant(String message, ScriptStatement statement) {
    try {
      return new Suggestions(names()).meant(message, statement.sql());
    } catch (RuntimeException e) {
      LOG.debug("Cannot suggest a name", e);
      return Optional.empty();
    }
  }

  private TableEnvironmentInternal environment(RuntimeExecutionMode mode) {
    Configuration config = settings.configuration(mode);
    counts.settings().forEach(config::setString);
    return environments.create(config, resumed);
  }

  /**
   * Parses in batch mode, and falls back to streaming mode. Parsing has no side effects, and in
   * batch mode it fails on an input that is unbounded or has updates.
   */
  private Parsed parse(String sql) {
    RuntimeExecutionMode mode = settings.mode();
    if (mode != RuntimeExecutionMode.AUTOMATIC) {
      return parse(sql, mode);
    }
    try {
      Parsed batch = parse(sql, RuntimeExecutionMode.BATCH);
      // A compiled plan does not expose its inputs, and exists to restore streaming jobs.
      Operation operation = batch.operation();
      if (!(operation instanceof CompilePlanOperation
          || operation instanceof CompileAndExecutePlanOperation
          || operation instanceof ExecutePlanOperation)) {
        return batch;
      }
    } catch (RuntimeException e) {
      String cause = Secrets.hide(String.valueOf(e.getMessage()));
      LOG.info("Trying streaming mode, because batch mode failed: {}", cause);
    }
    return parse(sql, RuntimeExecutionMode.STREAMING);
  }

  private Parsed parse(String sql, RuntimeExecutionMode mode) {
    TableEnvironmentInternal environment = environment(mode);
    Operation operation = environment.getParser().parse(sql).get(0);
    if (fillsExistingTable && operation instanceof CreateTableASOperation create) {
      operation = create.toSinkModifyOperation(catalogs());
    } else if (fillsExistingTable && operation instanceof ReplaceTableAsOperation replace) {
      operation = replace.toSinkModifyOperation(catalogs());
    }
    return new Parsed(environment, mode, operation);
  }

  private TableResult execute(Parsed parsed) {
    if (parsed.operation() instanceof SetOperation set) {
      if (set.getKey().isEmpty()) {
        return listSettings();
      }
      set(set.getKey().get().strip(), set.getValue().orElseThrow());
    } else if (parsed.operation() instanceof ResetOperation reset) {
      reset.getKey().map(String::strip).ifPresentOrElse(settings::reset, settings::resetAll);
    } else if (CLIENT_COMMANDS.contains(parsed.operation().getClass())) {
      throw new UnsupportedFeatureException(
          "That is a command of Flink's SQL client, which thaw sql does not have. Statements end"
              + " with ';', Ctrl-C cancels the running one, and EXIT; or Ctrl-D leaves.");
    } else {
      if (parsed.operation() instanceof CallProcedureOperation) {
        List<String> listeners = List.of(ProcedureJobs.class.getName());
        parsed.environment().getConfig().set(DeploymentOptions.JOB_LISTENERS, listeners);
      }
      return SecretMasker.withoutSecrets(
          parsed.operation(), parsed.environment().executeInternal(parsed.operation()));
    }
    return TableResultInternal.TABLE_RESULT_OK;
  }

  /** Refuses a value that Flink cannot start with, since even a later RESET would fail on it. */
  private void set(String key, String value) {
    Map<String, String> old = Map.copyOf(settings.values());
    settings.set(key, value);
    try {
      parse("SET").environment().getConfig().getLocalTimeZone();
    } catch (RuntimeException e) {
      settings.resetAll();
      old.forEach(settings::set);
      throw e;
    }
  }

  private TableResult listSettings() {
    List<Row> rows = new ArrayList<>();
    settings.values().forEach((key, value) -> rows.add(Row.of(key, Secrets.hide(key, value))));
    ResolvedSchema schema =
        ResolvedSchema.physical(
            List.of("key", "value"), List.of(DataTypes.STRING(), DataTypes.STRING()));
    return TableResultImpl.builder()
        .resultKind(ResultKind.SUCCESS_WITH_CONTENT)
        .schema(schema)
        .data(rows)
        .build();
  }

  private static URL checkedJar(Path jar) {
    try (JarFile ignored = new JarFile(jar.toFile())) {
      return jar.toAbsolutePath().toUri().toURL();
    } catch (IOException e) {
      String cause = Files.exists(jar) ? "it is not a jar file." : "it does not exist.";
      throw new InvalidInputException("Cannot use --jar " + jar + ": " + cause, e);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try (scratch;
        counts) {
      environments.close();
    }
  }
}
