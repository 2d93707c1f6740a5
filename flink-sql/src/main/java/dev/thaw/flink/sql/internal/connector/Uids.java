package dev.thaw.flink.sql.internal.connector;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ProviderContext;

/**
 * Operator uids that are the same whenever a statement is submitted, so that its savepoints fit:
 * the table's name, and a count of its uses in the job. Flink gives a uid only to compiled plans.
 */
final class Uids {
  // The planner sets this anew for each statement or statement set that it translates.
  private static final ConfigOption<Long> TRANSLATION =
      ConfigOptions.key("__table.query-start.epoch-time__").longType().defaultValue(0L);

  private static final Map<StreamExecutionEnvironment, Job> JOBS = new WeakHashMap<>();

  private record Job(long translation, Set<String> uids) {}

  private Uids() {}

  static String next(
      ProviderContext context,
      StreamExecutionEnvironment env,
      ReadableConfig config,
      String role,
      String table) {
    return context
        .generateUid(role)
        .orElseGet(() -> next(env, config.get(TRANSLATION), role + ":" + table + ":"));
  }

  private static synchronized String next(
      StreamExecutionEnvironment env, long translation, String prefix) {
    Job job = JOBS.get(env);
    if (job == null || job.translation() != translation) {
      job = new Job(translation, usedByDataStreams(env));
      JOBS.put(env, job);
    }
    int use = 1;
    while (!job.uids().add(prefix + use)) {
      use++;
    }
    return prefix + use;
  }

  /** Tables that were turned into DataStreams are translated one by one, but run as one job. */
  private static Set<String> usedByDataStreams(StreamExecutionEnvironment env) {
    return env.getTransformations().stream()
        .filter(transformation -> transformation.getName().contains("TableToDataStream"))
        .flatMap(transformation -> transformation.getTransitivePredecessors().stream())
        .map(Transformation::getUid)
        .collect(Collectors.toCollection(HashSet::new));
  }
}
