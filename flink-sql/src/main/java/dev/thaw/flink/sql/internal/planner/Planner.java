package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.planner.loader.PlannerModule;

/** Where Flink's planner is, and the refusal for a planner that works differently. */
public final class Planner {
  static final String PACKAGE = "org.apache.flink.table.planner.";
  static final String BASE = PACKAGE + "delegation.PlannerBase";

  private Planner() {}

  /** Flink keeps the planner in a class loader of its own, unless its jar is on the class path. */
  static ClassLoader classLoader() {
    try {
      return Class.forName(BASE, false, Planner.class.getClassLoader()).getClassLoader();
    } catch (ClassNotFoundException e) {
      return (ClassLoader) Reflection.call(PlannerModule.getInstance(), "getSubmoduleClassLoader");
    }
  }

  /** A compiled plan becomes a job without being optimized again, perhaps in another session. */
  static boolean runsCompiledPlan() {
    CallStack callers = CallStack.current();
    callers.requireMethods(BASE, List.of("translatePlan"), "whether it runs a compiled plan");
    return callers.has(BASE, "translatePlan");
  }

  /** The user's environment, which the planner hands to connectors in a wrapper with no getter. */
  static Optional<StreamExecutionEnvironment> unwrap(StreamExecutionEnvironment wrapper) {
    return FieldUtils.getAllFieldsList(wrapper.getClass()).stream()
        .filter(field -> field.getType() == StreamExecutionEnvironment.class)
        .findFirst()
        .map(field -> Reflection.<StreamExecutionEnvironment>read(wrapper, field.getName()));
  }

  /**
   * The refusal of a statement that Thaw cannot check.
   *
   * @param question completes "Thaw cannot tell"
   * @param difference what is not as in the supported versions
   */
  public static UnsupportedFeatureException unknown(String question, String difference) {
    return new UnsupportedFeatureException(
        ("Thaw cannot tell %s, because it does not recognise how Flink %s works: %s. Nothing was"
             + " changed. Use Flink 2.1 to 2.3, or a release of Thaw that supports this version.")
            .formatted(question, EnvironmentInformation.getVersion(), difference));
  }

  static UnsupportedFeatureException unknown(Object difference) {
    return unknown("whether this statement gives the right rows", difference.toString());
  }
}
