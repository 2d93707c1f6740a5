package dev.thaw.cli.internal.sql;

import dev.thaw.flink.sql.internal.option.Spelling;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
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

  private SettingNames() {}

  public static List<String> all() {
    return Stream.concat(OPTIONS.stream().map(ConfigOption::key), Stream.of(RESULT_MODE)).toList();
  }

  /** The setting that a key may be a misspelling of. */
  static Optional<String> meantBy(String key) {
    boolean isOlderName =
        OPTIONS.stream()
            .flatMap(option -> StreamSupport.stream(option.fallbackKeys().spliterator(), false))
            .anyMatch(older -> older.getKey().equals(key));
    return Spelling.likely(key, all()).filter(known -> !known.equals(key) && !isOlderName);
  }

  private static ConfigOption<?> optionIn(Field field) {
    try {
      return (ConfigOption<?>) field.get(null);
    } catch (IllegalAccessException e) {
      throw new LinkageError("The field is public", e);
    }
  }
}
