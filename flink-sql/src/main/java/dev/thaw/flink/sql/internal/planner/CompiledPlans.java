package dev.thaw.flink.sql.internal.planner;

import java.util.List;

/** A compiled plan becomes a job without being optimized again, perhaps in another session. */
final class CompiledPlans {
  private static final String PLANNER = "org.apache.flink.table.planner.delegation.PlannerBase";

  private CompiledPlans() {}

  static boolean isBeingTranslated() {
    CallStack callers = CallStack.current();
    callers.requireMethods(PLANNER, List.of("translatePlan"), "whether it runs a compiled plan");
    return callers.has(PLANNER, "translatePlan");
  }
}
