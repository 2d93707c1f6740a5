package dev.thaw.internal.snapshot.metadata;

import dev.thaw.error.InvalidInputException;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table's properties, and the ones that core acts on, by Iceberg's names. */
public record TableProperties(Map<String, String> values) implements Serializable {
  public static final String FORMAT_VERSION = "format-version";
  public static final String FILE_FORMAT = "write.format.default";
  public static final String TARGET_FILE_SIZE = "write.target-file-size-bytes";
  public static final String NAME_MAPPING = "schema.name-mapping.default";

  private static final Pattern DIGITS = Pattern.compile("\\d{1,19}");

  /** What a table that Thaw creates starts with, unless it is given other values. */
  public static final Map<String, String> NEW_TABLE_DEFAULTS = newTableDefaults();

  private static Map<String, String> newTableDefaults() {
    Map<String, String> defaults = new TreeMap<>(Retention.NEW_TABLE_DEFAULTS);
    defaults.put(CompactionSettings.ENABLED, "true");
    return Collections.unmodifiableMap(defaults);
  }

  public TableProperties {
    values = Collections.unmodifiableMap(new LinkedHashMap<>(values));
  }

  public TableProperties overriddenBy(Map<String, String> overrides) {
    Map<String, String> merged = new LinkedHashMap<>(values);
    merged.putAll(overrides);
    return new TableProperties(merged);
  }

  public @Nullable String get(String key) {
    return values.get(key);
  }

  /** Reads every numeric property, so that a bad one is refused before it is stored. */
  public void checkNumbers() {
    commitRetries();
    minRetryWaitMillis();
    maxRetryWaitMillis();
    manifestMergeCount();
    manifestTargetSize();
    previousVersionsMax();
    targetFileSize();
    inferredMetricsColumns();
    retention().check();
  }

  public Retention retention() {
    return new Retention(this);
  }

  public long commitRetries() {
    return number("commit.retry.num-retries", 50, 0);
  }

  public long minRetryWaitMillis() {
    return number("commit.retry.min-wait-ms", 10, 0);
  }

  public long maxRetryWaitMillis() {
    return number("commit.retry.max-wait-ms", 2000, 0);
  }

  public boolean gzipsMetadata() {
    return "gzip".equalsIgnoreCase(get("write.metadata.compression-codec"));
  }

  public boolean mergesManifests() {
    return !"false".equalsIgnoreCase(get("commit.manifest-merge.enabled"));
  }

  public long manifestMergeCount() {
    return number("commit.manifest.min-count-to-merge", 32, 0);
  }

  public long manifestTargetSize() {
    return number("commit.manifest.target-size-bytes", 8 << 20, 1);
  }

  public int previousVersionsMax() {
    return (int)
        Math.min(
            Integer.MAX_VALUE, Math.max(1, number("write.metadata.previous-versions-max", 100, 0)));
  }

  public long targetFileSize() {
    return number(TARGET_FILE_SIZE, 512 << 20, 1);
  }

  public long inferredMetricsColumns() {
    return number("write.metadata.metrics.max-inferred-column-defaults", 100, 0);
  }

  /** One of some words, in lower case. The first is the default. */
  public String choice(String key, String... words) {
    String text = get(key);
    String word = text == null ? words[0] : text.strip().toLowerCase(Locale.ROOT);
    if (!List.of(words).contains(word)) {
      throw new InvalidInputException(
          "Property '"
              + key
              + "' is '"
              + text
              + "'. Set it to "
              + String.join(" or ", words)
              + ".");
    }
    return word;
  }

  /** A whole number of at least {@code least}. */
  public long number(String key, long fallback, long least) {
    String text = get(key);
    if (text == null) {
      return fallback;
    } else if (DIGITS.matcher(text.strip()).matches()
        && new BigInteger(text.strip()).bitLength() < Long.SIZE
        && Long.parseLong(text.strip()) >= least) {
      return Long.parseLong(text.strip());
    }
    throw new InvalidInputException(
        "Property '"
            + key
            + "' is '"
            + text
            + "'. Set it to a whole number of at least "
            + least
            + ".");
  }

  public boolean flag(String key, boolean fallback) {
    String text = get(key);
    if (text == null) {
      return fallback;
    } else if (text.strip().equalsIgnoreCase("true") || text.strip().equalsIgnoreCase("false")) {
      return Boolean.parseBoolean(text.strip());
    }
    throw new InvalidInputException(
        "Property '" + key + "' is '" + text + "'. Set it to 'true' or 'false'.");
  }
}
