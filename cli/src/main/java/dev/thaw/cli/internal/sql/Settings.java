package dev.thaw.cli.internal.sql;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.flink.sql.internal.option.TableOptions;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;

/** The settings that the user has SET, and defaults that suit embedded Flink. */
public final class Settings {
  /** Flink's SQL client has a setting of this name and meaning. */
  private static final String RESULT_MODE = "sql-client.execution.result-mode";

  /** Flink's main settings. Flink accepts any key, and ignores a misspelt one. */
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
          .flatMap(holder -> ConfigUtils.getAllConfigOptions(holder).stream())
          .toList();

  /** Other systems' names for the time zone. Ignoring one would change what timestamps mean. */
  private static final Pattern TIME_ZONE =
      Pattern.compile("(?i)time[-_]?zone|local-time-zone|table\\.time-?zone");

  /** Bound to loopback, so that the network cannot reach any of Flink's sockets. */
  private static final List<String> ADDRESSES =
      List.of(
          "jobmanager.bind-host",
          "jobmanager.rpc.address",
          "taskmanager.bind-host",
          "taskmanager.host",
          "rest.bind-address",
          "rest.address");

  private final Path scratch;
  private final List<URL> jars;
  private final Map<String, String> values = new TreeMap<>();

  Settings(Path scratch, List<URL> jars) {
    this.scratch = scratch;
    this.jars = jars;
  }

  Map<String, String> values() {
    return Collections.unmodifiableMap(values);
  }

  void set(String key, String value) {
    if (key.equals(TableConfigOptions.TABLE_DML_SYNC.key())) {
      // Scripts for Flink's SQL client set this. The session always waits, so it is ignored.
      return;
    } else if (ADDRESSES.contains(key) || key.equals(DeploymentOptions.TARGET.key())) {
      throw new InvalidInputException(
          "'%s' cannot be set: thaw sql runs Flink in its own process, on loopback only."
                  .formatted(key)
              + " For a cluster, use Flink's SQL client with Thaw's connector jar.");
    }
    if (key.equals(RESULT_MODE) && !value.matches("(?i)table|changelog|tableau")) {
      throw new InvalidInputException(
          "'" + key + "' is '" + value + "'. Use 'table' or 'changelog'.");
    }
    checkKey(key);
    values.put(key, value);
  }

  static boolean showsLiveTables(Map<String, String> settings) {
    return "table".equalsIgnoreCase(settings.get(RESULT_MODE));
  }

  public static List<String> knownKeys() {
    return Stream.concat(OPTIONS.stream().map(ConfigOption::key), Stream.of(RESULT_MODE)).toList();
  }

  /**
   * Refuses a key that is clearly a mistake. Other unknown keys pass, because connectors and
   * functions read their own.
   */
  private static void checkKey(String key) {
    List<String> known = knownKeys();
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

  void reset(String key) {
    values.remove(key);
  }

  void resetAll() {
    values.clear();
  }

  RuntimeExecutionMode mode() {
    return Configuration.fromMap(values)
        .getOptional(ExecutionOptions.RUNTIME_MODE)
        .orElse(RuntimeExecutionMode.AUTOMATIC);
  }

  Configuration configuration(RuntimeExecutionMode mode) {
    Configuration config = Configuration.fromMap(values);
    // Changes keep their order only while one task reads them.
    setDefault(config, CoreOptions.DEFAULT_PARALLELISM, 1);
    setDefault(config, BatchExecutionOptions.ADAPTIVE_AUTO_PARALLELISM_ENABLED, false);
    setDefault(config, RestartStrategyOptions.RESTART_STRATEGY, "none");
    setDefault(config, CoreOptions.TMP_DIRS, scratch.toString());
    setDefault(config, TableConfigOptions.RESOURCES_DOWNLOAD_DIR, scratch.toString());
    setDefault(config, TableConfigOptions.TABLE_RTAS_CTAS_ATOMICITY_ENABLED, true);
    setDefault(config, CoreOptions.CHECK_LEAKED_CLASSLOADER, false);
    setDefault(config, TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(512));
    if (mode == RuntimeExecutionMode.STREAMING) {
      setDefault(config, CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(1));
      // Without a folder, state above 5 MB fails the checkpoint.
      String folder = "file:" + scratch.resolve("checkpoints");
      setDefault(config, CheckpointingOptions.CHECKPOINTS_DIRECTORY, folder);
    }
    // Unlike pipeline.jars, this list reaches the tasks in order.
    List<String> classpath = new ArrayList<>(jars.stream().map(URL::toString).toList());
    config.getOptional(PipelineOptions.CLASSPATHS).ifPresent(classpath::addAll);
    config.set(PipelineOptions.CLASSPATHS, classpath);
    config.set(ExecutionOptions.RUNTIME_MODE, mode);
    if (!config.containsKey("rest.port") && !config.containsKey("rest.bind-port")) {
      config.setString("rest.bind-port", "0");
    }
    config.setString("web.tmpdir", scratch.toString());
    ADDRESSES.forEach(key -> config.setString(key, "127.0.0.1"));
    config.set(DeploymentOptions.TARGET, "local");
    // The session waits for the job itself, so that it can cancel it.
    config.set(TableConfigOptions.TABLE_DML_SYNC, false);
    return config;
  }

  /** Checks the option and not its key, because the user may have set it under an older name. */
  private static <T> void setDefault(Configuration config, ConfigOption<T> option, T value) {
    if (!config.contains(option)) {
      config.set(option, value);
    }
  }
}
