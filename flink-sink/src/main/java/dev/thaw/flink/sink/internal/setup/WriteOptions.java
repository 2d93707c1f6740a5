package dev.thaw.flink.sink.internal.setup;

import static dev.thaw.internal.base.option.Option.choice;
import static dev.thaw.internal.base.option.Option.flag;
import static dev.thaw.internal.base.option.Option.integer;
import static dev.thaw.internal.base.option.Option.number;
import static dev.thaw.internal.base.option.Option.text;

import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.internal.base.option.Option;
import java.util.List;

/** The sink's options. Where Iceberg's connector has one for the same thing, it has that name. */
public final class WriteOptions {
  public static final Option<String> BRANCH =
      name("branch")
          .byDefault("main")
          .describedAs("The branch to commit to. A new one starts from the current snapshot.");
  public static final Option<String> WAP_ID =
      name("wap.id").describedAs("Stages the write until `publish_changes`.");
  public static final Option<String> OVERWRITE_MODE =
      choice("overwrite-mode", "dynamic", "static")
          .byDefault("dynamic")
          .describedAs(
              "`INSERT OVERWRITE` replaces the partitions that get rows. With `static`, all that"
                  + " `PARTITION` allows.");
  public static final Option<String> OVERWRITE_FILTER =
      text("overwrite-filter")
          .describedAs(
              "`INSERT OVERWRITE` replaces the rows that match this condition, and refuses new rows"
                  + " that do not.");
  public static final Option<String> WRITE_FORMAT =
      text("write-format").describedAs("Override the matching `write.*` properties.");
  public static final Option<Long> TARGET_FILE_SIZE = number("target-file-size-bytes", 1);
  public static final Option<String> COMPRESSION_CODEC = text("compression-codec");
  public static final Option<Integer> COMPRESSION_LEVEL =
      integer("compression-level", Integer.MIN_VALUE);
  public static final Option<Integer> WRITE_PARALLELISM =
      OptionValues.parallelism("write-parallelism")
          .alsoNamed("sink.parallelism")
          .byDefault(null, "The input's")
          .describedAs("The number of writers.");
  public static final Option<String> DISTRIBUTION_MODE =
      choice("distribution-mode", "none", "hash")
          .byDefault(null, "The table's")
          .describedAs(
              "Without a key: `hash` sends each partition to one writer, `none` does not shuffle.");
  public static final Option<Boolean> UPSERT_ENABLED =
      flag("upsert-enabled")
          .describedAs("Never needed. It must agree with whether the table has a key.");
  public static final Option<Boolean> ALLOW_TABLE_AHEAD =
      flag("allow-table-ahead")
          .byDefault(false)
          .describedAs(
              "Restores although the sink has committed since, and writes those changes again.");
  public static final Option<Long> MEMORY_BUDGET = WorkspaceOptions.MEMORY_BUDGET;
  public static final Option<String> SPILL_DIRECTORY = WorkspaceOptions.SPILL_DIRECTORY;
  public static final Option<Long> KEY_INDEX_SIZE = WorkspaceOptions.KEY_INDEX_SIZE;

  /** The sink also takes any {@code write.*} table property, for this job alone. */
  public static final List<Option<?>> ALL = Option.declaredIn(WriteOptions.class);

  private WriteOptions() {}

  private static Option<String> name(String key) {
    return text(key).where(name -> !name.isBlank(), "a name");
  }
}
