package dev.thaw.flink.sql.internal.option;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.flink.sink.internal.setup.WriteOptions;
import dev.thaw.flink.sink.internal.setup.WriteSettings;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.write.merge.MergeProperties;
import dev.thaw.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Which keys a table takes. Besides the known ones, a key with a dot is a free-form property,
 * unless it looks like a typo or like an option of Flink's. Any other property is written {@code
 * property.NAME}.
 */
public final class TableOptions {
  public static final String PARTITIONING = "partitioning";
  public static final String FORMAT_VERSION = TableProperty.FORMAT_VERSION.key();
  public static final String COMMENT = "comment";

  public static final List<ConfigOption<?>> READ_AND_WRITE =
      Stream.of(ReadOptions.ALL, WriteOptions.ALL)
          .flatMap(options -> keys(options).stream())
          .<ConfigOption<?>>map(key -> ConfigOptions.key(key).stringType().noDefaultValue())
          .toList();

  private static final String ESCAPE = "property.";
  private static final String BOOKKEEPING = "thaw.";
  private static final Pattern RESERVED =
      Pattern.compile("(?s)(thaw|sink|scan|source|lookup|connector)\\..*");
  private static final int TYPO_DISTANCE = 2;

  private static final Set<String> READ = keys(ReadOptions.ALL);
  private static final Set<String> WRITE = keys(WriteOptions.ALL);
  private static final Set<String> OF_OVERWRITE =
      keys(List.of(WriteOptions.OVERWRITE_MODE, WriteOptions.OVERWRITE_FILTER));
  // The planner acts on these itself when it pushes a watermark down.
  private static final Set<String> WATERMARK =
      Stream.of(
              FactoryUtil.WATERMARK_EMIT_STRATEGY,
              FactoryUtil.WATERMARK_ALIGNMENT_GROUP,
              FactoryUtil.WATERMARK_ALIGNMENT_MAX_DRIFT,
              FactoryUtil.WATERMARK_ALIGNMENT_UPDATE_INTERVAL,
              FactoryUtil.SOURCE_IDLE_TIMEOUT)
          .map(ConfigOption::key)
          .collect(Collectors.toUnmodifiableSet());

  /**
   * Iceberg's properties that Thaw stores but does not act on. Their names tell a misspelt key from
   * an unknown one.
   */
  private static final String WITHOUT_EFFECT =
      """
      comment owner commit.retry.total-timeout-ms commit.status-check.num-retries
      commit.status-check.min-wait-ms commit.status-check.max-wait-ms
      commit.status-check.total-timeout-ms read.split.target-size read.split.metadata-target-size
      read.split.planning-lookback read.split.open-file-cost read.parquet.vectorization.enabled
      read.parquet.vectorization.batch-size write.delete.format.default
      write.delete.target-file-size-bytes write.parquet.page-version write.object-storage.enabled
      write.summary.partition-limit write.wap.enabled write.upsert.enabled write.delete.granularity
      write.delete.distribution-mode write.update.distribution-mode write.merge.distribution-mode
      """;

  private static final Set<String> OF_JOB = union(READ, WRITE, WATERMARK);
  private static final Set<String> KNOWN =
      union(
          OF_JOB,
          Set.of(PARTITIONING),
          Set.of(WITHOUT_EFFECT.strip().split("\\s+", -1)),
          keys(TableProperty.ALL).stream()
              .filter(name -> !name.contains("*"))
              .collect(Collectors.toSet()));

  private TableOptions() {}

  /** Refuses properties that, as defaults, would make every read or write fail. */
  public static void checkDefaults(Schema schema, Map<String, String> properties) {
    if (properties.containsKey(WriteOptions.OVERWRITE_FILTER.key())) {
      throw storedOverwriteFilter();
    }
    ReadSettings.of(forReading(properties));
    new WriteSettings(forWriting(properties)).checkForNewTable(schema, properties);
  }

  /** As a default, the filter would delete rows that no statement names. */
  public static InvalidInputException storedOverwriteFilter() {
    return new InvalidInputException(
        "'overwrite-filter' belongs to one INSERT OVERWRITE and cannot be a property of the table."
            + " Give it in an OPTIONS hint after the table's name. If it is stored already, remove"
            + " it with ALTER TABLE … RESET.");
  }

  /** Checks a key of a table in a Thaw catalog. */
  public static void checkKey(String key) {
    if (ConnectorOptions.has(key)) {
      throw refusal(
          key,
          "belongs to a table with 'connector'='thaw', but this table's catalog says where it is."
              + " Leave the option out, or use CREATE TEMPORARY TABLE.");
    }
    checkKey(key, KNOWN);
  }

  /**
   * Checks the keys of a table with {@code 'connector'='thaw'}, and returns those that are not its
   * address.
   */
  public static Map<String, String> ofConnector(Map<String, String> options) {
    Set<String> known = union(KNOWN, ConnectorOptions.ALL);
    Map<String, String> rest = select(options, key -> !ConnectorOptions.has(key));
    rest.keySet().forEach(key -> checkKey(key, known));
    return rest;
  }

  /** Refuses a hint that would have no effect. */
  public static void checkHint(String key, boolean writes) {
    if (writes && READ.contains(key) && !WRITE.contains(key)) {
      throw refusal(key, "is a read option and has no effect on a write. Leave it out.");
    } else if (!writes && OF_OVERWRITE.contains(key)) {
      throw refusal(
          key,
          "has no effect on a table that is read. Put the hint right after the name of the table"
              + " that INSERT OVERWRITE writes to.");
    } else if (OF_JOB.contains(key) || key.startsWith("write.") || key.startsWith("read.")) {
      checkKey(key, KNOWN);
    } else if (KNOWN.contains(key) || MergeProperties.keysLike(key).contains(key)) {
      throw refusal(
          key,
          "belongs to the table and has no effect in a hint. Give it in CREATE TABLE or ALTER"
              + " TABLE.");
    } else {
      throw refusal(
          key,
          "is not a read or write option. The nearest is '" + Spelling.nearest(key, KNOWN) + "'.");
    }
  }

  private static void checkKey(String key, Set<String> known) {
    if (isBookkeeping(propertyName(key))) {
      throw new InvalidInputException(
          "Properties that start with 'thaw.' are reserved for Thaw. Leave '" + key + "' out.");
    } else if (!isAccepted(key, known)) {
      throw refusal(
          key,
          "is not an option. The nearest is '%s'. To store a property of your own by that name, write '%s'."
              .formatted(Spelling.nearest(key, withColumnKeys(known, key)), ESCAPE + key));
    }
  }

  private static InvalidInputException refusal(String key, String reason) {
    return new InvalidInputException("'" + key + "' " + reason);
  }

  private static Set<String> withColumnKeys(Set<String> known, String key) {
    return union(known, Set.copyOf(MergeProperties.keysLike(key)));
  }

  private static boolean isAccepted(String key, Set<String> fixed) {
    Set<String> known = withColumnKeys(fixed, key);
    return known.contains(key)
        || key.startsWith(ESCAPE)
        || (key.contains(".")
            && !RESERVED.matcher(key).matches()
            && Spelling.distance(key, Spelling.nearest(key, known)) > TYPO_DISTANCE);
  }

  public static boolean isBookkeeping(String property) {
    return property.startsWith(BOOKKEEPING);
  }

  /** The name under which an option is stored. */
  public static String propertyName(String key) {
    return key.startsWith(ESCAPE) ? key.substring(ESCAPE.length()) : key;
  }

  public static Map<String, String> toProperties(Map<String, String> options) {
    Map<String, String> properties = new TreeMap<>();
    options.forEach((key, value) -> properties.put(propertyName(key), value));
    return properties;
  }

  /**
   * Turns stored properties, also those of other engines, into options that {@code CREATE TABLE}
   * takes.
   */
  public static Map<String, String> fromProperties(Map<String, String> properties) {
    Map<String, String> options = new TreeMap<>();
    properties.forEach(
        (name, value) -> {
          if (!isBookkeeping(name) && !name.equals(COMMENT) && !name.equals(FORMAT_VERSION)) {
            boolean plain =
                isAccepted(name, KNOWN)
                    && !name.startsWith(ESCAPE)
                    && !name.equals(PARTITIONING)
                    && !ConnectorOptions.has(name);
            options.put(plain ? name : ESCAPE + name, value);
          }
        });
    return options;
  }

  public static Map<String, String> forReading(Map<String, String> options) {
    return select(options, READ::contains);
  }

  public static Map<String, String> forWriting(Map<String, String> options) {
    return select(options, WRITE::contains);
  }

  /** Iceberg's {@code write.*} properties, which a job may override. */
  public static Map<String, String> writeProperties(Map<String, String> options) {
    return select(options, key -> key.startsWith("write."));
  }

  /** The properties that say how changes are merged. */
  public static Map<String, String> mergeProperties(Map<String, String> options) {
    return select(toProperties(options), MergeProperties::isRule);
  }

  /** Removes the read and write options, which apply to one job only. */
  public static Map<String, String> withoutJobOptions(Map<String, String> options) {
    return select(options, key -> !OF_JOB.contains(key));
  }

  private static Map<String, String> select(Map<String, String> options, Predicate<String> keys) {
    Map<String, String> selected = new TreeMap<>(options);
    selected.keySet().removeIf(keys.negate());
    return selected;
  }

  private static Set<String> keys(List<Option<?>> options) {
    return Set.copyOf(Option.namesOf(options));
  }

  @SafeVarargs
  private static Set<String> union(Set<String>... sets) {
    return Stream.of(sets).flatMap(Set::stream).collect(Collectors.toUnmodifiableSet());
  }
}
