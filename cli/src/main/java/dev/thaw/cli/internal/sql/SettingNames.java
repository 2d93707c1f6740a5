package dev.thaw.cli.internal.sql;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.flink.sql.internal.option.TableOptions;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;

/** The keys of Flink's main settings. Flink accepts any key, and ignores a misspelt one. */
public final class SettingNames {
  /** Flink's SQL client has a setting of this name and meaning. */
  public static final String RESULT_MODE = "sql-client.execution.result-mode";

  private static final List<ConfigOption<?>> OPTIONS =
      Stream.of(
              BatchExecutionOptions.class,
              CheckpointingOptions.class,
              CoreOptions.class,
              ExecutionConfigOptions.class,
              ExecutionOptions.class,
              OptimizerConfigOptions.class,
              PipelineOptions.class,
              RestartStrategyOptions.class,
              StateBackendOptions.class,
              StateRecoveryOptions.class,
              TableConfigOptions.class,
              TaskManagerOptions.class)
          .flatMap(holder -> Stream.of(holder.getFields()))
          .filter(field -> field.getType() == ConfigOption.class)
          .<ConfigOption<?>>map(SettingNames::optionIn)
          .toList();

  /** Other systems' names for the time zone. Ignoring one would change what timestamps mean. */
  private static final Pattern TIME_ZONE =
      Pattern.compile("(?i)time[-_]?zone|local-time-zone|table\\.time-?zone");

  private SettingNames() {}

  static boolean showsLiveTables(Map<String, String> settings) {
    return "table".equalsIgnoreCase(settings.get(RESULT_MODE));
  }

  public static List<String> all() {
    return Stream.concat(OPTIONS.stream().map(ConfigOption::key), Stream.of(RESULT_MODE)).toList();
  }

  /**
   * Refuses a key that is clearly a mistake. Other unknown keys pass, because connectors and
   * functions read their own.
   */
  static void check(String key) {
    List<String> known = all();
    boolean isOlderName =
        OPTIONS.stream()
            .flatMap(option -> StreamSupport.stream(option.fallbackKeys().spliterator(), false))
            .anyMatch(older -> older.getKey().equals(key));
    if (known.contains(key) || isOlderName) {
      return;
    } else if (key.startsWith("spark.")
        || TableOptions.READ_AND_WRITE.stream().anyMatch(option -> option.key().equals(key))) {
      throw new InvalidInputException(
          "'%s' is not a setting of the session. Give a table's options after its name, as in"
                  .formatted(key)
              + " INSERT INTO t /*+ OPTIONS('branch'='audit') */.");
    }
    String zone =
        TIME_ZONE.matcher(key).matches() ? TableConfigOptions.LOCAL_TIME_ZONE.key() : null;
    String meant = Spelling.likely(key, known).orElse(zone);
    if (meant != null) {
      throw new InvalidInputException(
          "Flink has no setting '%s', and would ignore it. Did you mean '%s'?"
              .formatted(key, meant));
    }
  }

  private static ConfigOption<?> optionIn(Field field) {
    try {
      return (ConfigOption<?>) field.get(null);
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot read the public field " + field, e);
    }
  }
}
