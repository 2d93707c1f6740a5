package dev.thaw.flink.sql.internal.planner;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ProviderContext;
import org.jspecify.annotations.Nullable;

/**
 * Operator uids that are the same whenever a statement is submitted, so that its savepoints fit:
 * the table's name, and a count of its uses in the job. Flink itself gives uids only to compiled
 * plans.
 */
public final class Uids {
  // The planner makes a new wrapper of the user's environment for each statement or statement set.
  private static final Map<StreamExecutionEnvironment, Set<String>> USED = new WeakHashMap<>();

  private Uids() {}

  public static String next(
      ProviderContext context, StreamExecutionEnvironment env, String role, String table) {
    return context.generateUid(role).orElseGet(() -> next(env, role + ":" + table + ":"));
  }

  /**
   * Null in batch mode. That has no savepoints, and its planner translates some scans ahead of the
   * rest, in another environment, where they would be counted apart.
   */
  public static @Nullable String nextOfSource(
      ProviderContext context, StreamExecutionEnvironment env, String role, String table) {
    return env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH
        ? null
        : next(context, env, role, table);
  }

  private static synchronized String next(StreamExecutionEnvironment env, String prefix) {
    Set<String> used = USED.computeIfAbsent(env, Uids::usedByDataStreams);
    int use = 1;
    while (!used.add(prefix + use)) {
      use++;
    }
    return prefix + use;
  }

  /** Tables that are turned into DataStreams are translated one by one, but run as one job. */
  private static Set<String> usedByDataStreams(StreamExecutionEnvironment env) {
    // If this ever misses one, Flink refuses the job for a uid that is used twice.
    return Planner.unwrap(env).orElse(env).getTransformations().stream()
        .flatMap(transformation -> transformation.getTransitivePredecessors().stream())
        .map(Transformation::getUid)
        .collect(Collectors.toCollection(HashSet::new));
  }
}
