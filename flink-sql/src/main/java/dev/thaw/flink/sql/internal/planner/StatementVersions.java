package dev.thaw.flink.sql.internal.planner;

import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.TableConfig;

/**
 * Lets all bounded reads of one statement see one version of each table, as a self-join or an
 * UPDATE with a subquery must.
 */
final class StatementVersions {
  // The planner sets it in the session's configuration while it translates a statement.
  private static final ConfigOption<Long> QUERY_START =
      ConfigOptions.key("__table.query-start.epoch-time__").longType().noDefaultValue();

  private record Seen(Object statement, Map<String, TableMetadata> byTable) {}

  private static final Map<ReadableConfig, Seen> BY_SESSION = new WeakHashMap<>();

  private StatementVersions() {}

  /** A registered copy of a table has the same UUID. */
  static String identity(TableMetadata metadata) {
    return metadata.uuid() + metadata.location();
  }

  /** The version of this table that the statement saw first. */
  static synchronized TableMetadata first(
      ReadableConfig session, boolean compiled, TableMetadata newest) {
    Long start = session.getOptional(QUERY_START).orElse(null);
    if (start == null || !(session instanceof TableConfig)) {
      throw Planner.unknown(
          "which reads belong to one statement", "its session has no " + QUERY_START.key());
    }
    // The batch planner translates some scans early, and then sets the start time again.
    Object statement = compiled ? start : OptimizerStep.requireRun(session);
    Seen seen = BY_SESSION.get(session);
    if (seen == null || !seen.statement().equals(statement)) {
      seen = new Seen(statement, new HashMap<>());
      BY_SESSION.put(session, seen);
    }
    return seen.byTable().computeIfAbsent(identity(newest), table -> newest);
  }
}
