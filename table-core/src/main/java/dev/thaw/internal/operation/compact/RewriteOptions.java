package dev.thaw.internal.operation.compact;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The options of {@code rewrite_data_files}, by Iceberg's names, checked. */
public record RewriteOptions(
    FileSizes sizes,
    boolean rewriteAll,
    long minInputFiles,
    long maxGroupBytes,
    long maxGroupFiles,
    long maxFiles,
    long deleteFileThreshold,
    double deleteRatioThreshold,
    boolean partialProgress,
    long maxCommits,
    long maxConcurrentTasks,
    String jobOrder) {
  private static final List<String> JOB_ORDERS =
      List.of("none", "bytes-asc", "bytes-desc", "files-asc", "files-desc");

  public static RewriteOptions of(Map<String, String> values, TableProperties table) {
    Given given = new Given(values, new TreeSet<>());
    FileSizes usual =
        FileSizes.around(given.number("target-file-size-bytes", table.targetFileSize(), 1));
    FileSizes sizes =
        new FileSizes(
            given.number("min-file-size-bytes", usual.min(), 0),
            usual.target(),
            given.number("max-file-size-bytes", usual.max(), 1));
    if (sizes.min() >= sizes.target() || sizes.target() >= sizes.max()) {
      throw new InvalidInputException(
          "The options 'min-file-size-bytes', 'target-file-size-bytes' and 'max-file-size-bytes'"
              + " are "
              + sizes.min()
              + ", "
              + sizes.target()
              + " and "
              + sizes.max()
              + ". Each must be below the next.");
    }
    // Scripts for Iceberg set these two. Thaw always does both.
    given.flag("remove-dangling-deletes");
    given.choice("use-starting-sequence-number", List.of("true"));
    RewriteOptions options =
        new RewriteOptions(
            sizes,
            given.flag("rewrite-all"),
            given.number("min-input-files", 5, 1),
            given.number("max-file-group-size-bytes", 100L << 30, 1),
            given.number("max-file-group-input-files", Long.MAX_VALUE, 1),
            given.number("max-files-to-rewrite", Long.MAX_VALUE, 1),
            given.number("delete-file-threshold", Long.MAX_VALUE, 0),
            given.ratio("delete-ratio-threshold", 0.3),
            given.flag("partial-progress.enabled"),
            given.number("partial-progress.max-commits", 10, 1),
            given.number("max-concurrent-file-group-rewrites", Integer.MAX_VALUE, 1),
            given.choice("rewrite-job-order", JOB_ORDERS));
    for (String key : values.keySet()) {
      if (!given.known().contains(key)) {
        throw new InvalidInputException(
            "There is no option '" + key + "'. The options are " + given.known() + ".");
      }
    }
    return options;
  }

  /** The user's values, and the keys that were asked for. */
  private record Given(Map<String, String> values, Set<String> known) {
    @Nullable String text(String key) {
      known.add(key);
      String text = values.get(key);
      return text == null ? null : text.strip().toLowerCase(Locale.ROOT);
    }

    long number(String key, long fallback, long least) {
      String text = text(key);
      if (text != null && (!text.matches("\\d{1,18}") || Long.parseLong(text) < least)) {
        throw invalid(key, "a whole number of at least " + least);
      }
      return text == null ? fallback : Long.parseLong(text);
    }

    double ratio(String key, double fallback) {
      String text = text(key);
      double value =
          text == null ? fallback : text.matches("\\d*\\.?\\d+") ? Double.parseDouble(text) : 0;
      if (value <= 0 || value > 1) {
        throw invalid(key, "a number above 0 and at most 1");
      }
      return value;
    }

    boolean flag(String key) {
      return choice(key, List.of("false", "true")).equals("true");
    }

    /** The first choice is the default. */
    String choice(String key, List<String> choices) {
      String text = Objects.requireNonNullElse(text(key), choices.get(0));
      if (!choices.contains(text)) {
        throw invalid(key, "'" + String.join("' or '", choices) + "'");
      }
      return text;
    }

    private InvalidInputException invalid(String key, String expected) {
      return new InvalidInputException(
          "Option '" + key + "' is '" + values.get(key) + "'. Set it to " + expected + ".");
    }
  }
}
