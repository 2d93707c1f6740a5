package dev.thaw.cli.internal.sql;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.option.Spelling;
import dev.thaw.flink.sql.internal.option.TableOptions;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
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

/** The settings that matter most in SQL. Flink takes any key, and ignores one that is misspelt. */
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

  /**
   * Other systems' names for the time zone, which decides what a timestamp in a statement means.
   */
  private static final Map<String, String> SYNONYMS =
      Stream.of(
              "timezone",
              "time_zone",
              "time-zone",
              "local-time-zone",
              "table.timezone",
              "table.time-zone")
          .collect(
              Collectors.toMap(name -> name, name -> TableConfigOptions.LOCAL_TIME_ZONE.key()));

  private SettingNames() {}

  static boolean showsLiveTables(Map<String, String> settings) {
    return "table".equalsIgnoreCase(settings.get(RESULT_MODE));
  }

  public static List<String> all() {
    return Stream.concat(OPTIONS.stream().map(ConfigOption::key), Stream.of(RESULT_MODE)).toList();
  }

  /**
   * Refuses a key that was plainly meant to have an effect, and would have none. Other unknown keys
   * pass, since connectors and functions read their own.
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
          "'"
              + key
              + "' is not a setting of the session. Give a table's options after its name, as in"
              + " INSERT INTO t /*+ OPTIONS('branch'='audit') */.");
    }
    Optional<String> meant =
        Spelling.likely(key, known)
            .or(() -> Optional.ofNullable(SYNONYMS.get(key.toLowerCase(Locale.ROOT))));
    if (meant.isPresent()) {
      throw new InvalidInputException(
          "Flink has no setting '"
              + key
              + "', and would ignore it. Did you mean '"
              + meant.get()
              + "'?");
    }
  }

  private static ConfigOption<?> optionIn(Field field) {
    try {
      return (ConfigOption<?>) field.get(null);
    } catch (IllegalAccessException e) {
      throw new LinkageError("The field is public", e);
    }
  }
}
