package dev.thaw.internal.operation.compact;

import static dev.thaw.internal.base.option.Option.flag;
import static dev.thaw.internal.base.option.Option.number;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The options of {@code rewrite_data_files}, by Iceberg's names, checked. */
public record RewriteOptions(Map<String, String> values, FileSizes sizes) implements OptionReader {
  private static final long NO_LIMIT = Long.MAX_VALUE;

  private static final Option<Long> TARGET_SIZE =
      number("target-file-size-bytes", 1)
          .byDefault(null, "The table's")
          .describedAs("The size of new files.");
  private static final Option<Long> MIN_SIZE =
      number("min-file-size-bytes", 0)
          .byDefault(null, "75% of it")
          .describedAs("Files outside this range are rewritten.");
  private static final Option<Long> MAX_SIZE =
      number("max-file-size-bytes", 1).byDefault(null, "180%");
  static final Option<Long> MIN_FILES =
      number("min-input-files", 1)
          .byDefault(5L)
          .describedAs("Fewer small files in a partition stay, unless they fill a new one.");
  static final Option<Double> DELETE_RATIO =
      Option.<Double>of("delete-ratio-threshold", "", Double::valueOf)
          .where(ratio -> ratio > 0 && ratio <= 1, "a number above 0 and at most 1")
          .byDefault(0.3)
          .describedAs(
              "A file is rewritten once this share of it is deleted by position, or this many"
                  + " delete files apply.");
  static final Option<Long> DELETE_FILES =
      number("delete-file-threshold", 0).byDefault(NO_LIMIT, "");
  static final Option<Boolean> REWRITE_ALL =
      flag("rewrite-all").byDefault(false).describedAs("Rewrites every file.");
  static final Option<Long> MAX_FILES =
      number("max-files-to-rewrite", 1)
          .byDefault(NO_LIMIT, "")
          .describedAs(
              "A limit, and what goes first: `bytes-asc`, `bytes-desc`, `files-asc`,"
                  + " `files-desc`.");
  static final Option<String> JOB_ORDER =
      Option.choice(
              "rewrite-job-order", "none", "bytes-asc", "bytes-desc", "files-asc", "files-desc")
          .byDefault("none", "");
  static final Option<Long> GROUP_BYTES =
      number("max-file-group-size-bytes", 1)
          .byDefault(100L << 30, "100 GiB")
          .describedAs("The most that is sorted or packed together.");
  static final Option<Long> GROUP_FILES =
      number("max-file-group-input-files", 1).byDefault(NO_LIMIT, "");
  static final Option<Long> CONCURRENCY =
      number("max-concurrent-file-group-rewrites", 1)
          .byDefault((long) Integer.MAX_VALUE, "")
          .describedAs("Lowers the job's parallelism.");
  static final Option<Boolean> PARTIAL_PROGRESS =
      flag("partial-progress.enabled")
          .byDefault(false)
          .describedAs(
              "Commits groups as they finish, except those in conflict. Otherwise a conflict"
                  + " restarts the call, twice at most.");
  static final Option<Long> MAX_COMMITS = number("partial-progress.max-commits", 1).byDefault(10L);
  static final Option<Boolean> REMOVE_DANGLING =
      flag("remove-dangling-deletes").describedAs("Accepted. Thaw always does both.");
  static final Option<String> KEEP_SEQUENCE = Option.choice("use-starting-sequence-number", "true");

  public static final List<Option<?>> ALL = Option.declaredIn(RewriteOptions.class);

  public static RewriteOptions of(Map<String, String> values, TableProperties table) {
    Set<String> known = new TreeSet<>(Option.namesOf(ALL));
    for (String key : values.keySet()) {
      if (!known.contains(key)) {
        throw new InvalidInputException(
            "There is no option '" + key + "'. The options are " + known + ".");
      }
    }
    OptionReader given = OptionReader.of(values);
    given.check(ALL);
    FileSizes usual =
        FileSizes.around(given.get(TARGET_SIZE, table.get(TableProperty.TARGET_FILE_SIZE)));
    FileSizes sizes =
        new FileSizes(
            given.get(MIN_SIZE, usual.min()), usual.target(), given.get(MAX_SIZE, usual.max()));
    if (sizes.min() >= sizes.target() || sizes.target() >= sizes.max()) {
      throw new InvalidInputException(
          ("The options 'min-file-size-bytes', 'target-file-size-bytes' and 'max-file-size-bytes'"
                  + " are %s, %s and %s. Each must be below the next.")
              .formatted(sizes.min(), sizes.target(), sizes.max()));
    }
    return new RewriteOptions(values, sizes);
  }
}
