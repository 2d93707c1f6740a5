package dev.thaw.flink.sql.internal.planner;

import static dev.thaw.flink.sql.internal.planner.Reflection.call;
import static dev.thaw.flink.sql.internal.planner.Reflection.callStatic;

import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.jspecify.annotations.Nullable;

/** Adds Thaw's checks and corrections of logical plans to a session's optimizer. */
public final class OptimizerStep implements PlannerConfig {
  private static final String PROGRAMS = Planner.PACKAGE + "plan.optimize.program.";

  private final TableConfig session;
  private final PlannerConfig original;
  // The declarations of the tables that the session has planned to read.
  private final Map<ObjectIdentifier, Schema> scans = new ConcurrentHashMap<>();
  private volatile @Nullable Object lastRun;
  private volatile @Nullable CatalogManager catalogs;

  private OptimizerStep(TableConfig session) {
    this.session = session;
    this.original = session.getPlannerConfig();
  }

  /** Does nothing if the session has the step already. */
  public static void addTo(ReadableConfig config) {
    if (config instanceof TableConfig session && of(session).isEmpty()) {
      session.setPlannerConfig(new OptimizerStep(session));
    }
  }

  /** Refuses a statement that was not checked. A compiled plan was checked when it was made. */
  public static void requireChecked(ReadableConfig config) {
    ParsedStatements.requireWatched();
    if (!Planner.runsCompiledPlan()) {
      requireRun(config);
    }
  }

  /**
   * Refuses a statement that was optimized without the step. Returns an object that stays the same
   * until the session optimizes its next statement.
   */
  static Object requireRun(ReadableConfig config) {
    Object run = of(config).map(step -> step.lastRun).orElse(null);
    if (run == null) {
      throw Planner.unknown("it optimized the plan without Thaw's checks");
    }
    return run;
  }

  /** The session's catalogs, which Flink shows to no connector. Known once a plan is optimized. */
  public static CatalogManager catalogsOf(ReadableConfig config) {
    requireRun(config);
    return of(config).map(step -> step.catalogs).orElseThrow();
  }

  static Map<ObjectIdentifier, Schema> scansOf(ReadableConfig config) {
    return of(config).map(step -> step.scans).orElse(Map.of());
  }

  private static Optional<OptimizerStep> of(ReadableConfig config) {
    return config instanceof TableConfig session
            && session.getPlannerConfig() instanceof OptimizerStep step
        ? Optional.of(step)
        : Optional.empty();
  }

  /** The planner asks for its CalciteConfig, a type that only its own class loader has. */
  @Override
  public <T extends PlannerConfig> Optional<T> unwrap(Class<T> type) {
    if (!type.getName().equals(Planner.PACKAGE + "calcite.CalciteConfig")) {
      return original.unwrap(type);
    }
    ClassLoader planner = type.getClassLoader();
    Object own =
        original
            .unwrap(type)
            .map(Object.class::cast)
            .orElseGet(() -> callStatic(planner, type.getName(), "DEFAULT"));
    return Optional.of(
        type.cast(
            Proxy.newProxyInstance(
                planner,
                new Class<?>[] {type},
                (proxy, method, arguments) -> {
                  Object result = method.invoke(own, arguments);
                  return switch (method.getName()) {
                    case "getStreamProgram" -> withStep(planner, result, "FlinkStreamProgram");
                    case "getBatchProgram" -> withStep(planner, result, "FlinkBatchProgram");
                    default -> result;
                  };
                })));
  }

  /** Takes and returns a scala.Option of the optimizer's chain of programs. */
  private Object withStep(ClassLoader planner, Object configured, String standard) {
    Object chain =
        (Boolean) call(configured, "isDefined")
            ? call(configured, "get")
            : callStatic(planner, PROGRAMS + standard, "buildProgram", session);
    call(chain, "addFirst", "thaw_decimal_casts", step(planner, DecimalCasts::check));
    call(chain, "addFirst", "thaw_time_constants", step(planner, TimeConstants::hide));
    Object textCheck = step(planner, root -> MissedStatement.checkWrite(root, session));
    call(chain, "addFirst", "thaw_missed_statement", textCheck);
    Object timeCheck =
        step(
            planner,
            root -> {
              Object context = call(call(call(root, "getCluster"), "getPlanner"), "getContext");
              catalogs = (CatalogManager) call(context, "getCatalogManager");
              lastRun = new Object();
              DroppedTime.check(
                  root,
                  read -> scans.put(read.getIdentifier(), read.getTable().getUnresolvedSchema()));
              return root;
            });
    call(chain, "addBefore", "logical", "thaw_dropped_time", timeCheck);
    Object watermarks = step(planner, LookupJoins::checkWatermarks);
    call(chain, "addBefore", "temporal_join_rewrite", "thaw_lookup_watermarks", watermarks);
    Object keys = step(planner, LookupJoins::checkKeys);
    call(chain, "addBefore", "physical_rewrite", "thaw_lookup_keys", keys);
    if (standard.equals("FlinkStreamProgram")) {
      Object filters = step(planner, root -> StatementFilters.addScans(root, session));
      call(chain, "addBefore", "physical_rewrite", "thaw_statement_filters", filters);
      Object deletes = step(planner, root -> KeyOnlyDeletes.allow(root, session));
      call(chain, "addLast", "thaw_key_only_deletes", deletes);
      Map<String, Object> programs = Reflection.read(chain, "programMap");
      programs.computeIfPresent(
          "physical_rewrite", (name, flink) -> withoutMaterializer(planner, flink));
    }
    return callStatic(planner, "scala.Option", "apply", chain);
  }

  /** Wraps the program that decides which changes each operator gets. */
  private Object withoutMaterializer(ClassLoader planner, Object flink) {
    return program(
        planner,
        (root, context) ->
            MergingInput.plan(
                root, session, () -> Reflection.delegate(flink, "optimize", root, context)));
  }

  private Object step(ClassLoader planner, UnaryOperator<Object> step) {
    return program(planner, (root, context) -> step.apply(root));
  }

  /** One of the optimizer's programs, which takes and returns the root of a plan. */
  private Object program(ClassLoader planner, BinaryOperator<Object> program) {
    return Proxy.newProxyInstance(
        planner,
        new Class<?>[] {Reflection.type(planner, PROGRAMS + "FlinkOptimizeProgram")},
        (proxy, method, arguments) ->
            method.getName().equals("optimize")
                ? program.apply(arguments[0], arguments[1])
                : method.invoke(this, arguments));
  }
}
