package dev.thaw.flink.sink.internal.setup;

import dev.thaw.flink.common.internal.WorkspaceOptions;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The sink's options. Where Iceberg's connector has one for the same thing, it has that name. */
public final class WriteOptions {
  public static final ConfigOption<String> BRANCH =
      ConfigOptions.key("branch")
          .stringType()
          .defaultValue("main")
          .withDescription("The branch to commit to. A new one starts from the current snapshot.");

  public static final ConfigOption<String> WAP_ID =
      ConfigOptions.key("wap.id")
          .stringType()
          .noDefaultValue()
          .withDescription("Stages the write under this id, unseen until `publish_changes`.");

  public static final ConfigOption<String> OVERWRITE_MODE =
      ConfigOptions.key("overwrite-mode")
          .stringType()
          .defaultValue("dynamic")
          .withDescription(
              "What `INSERT OVERWRITE` replaces: `dynamic`, the partitions that get rows, or"
                  + " `static`, all that its `PARTITION` clause allows.");

  public static final ConfigOption<String> OVERWRITE_FILTER =
      ConfigOptions.key("overwrite-filter")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "A condition. `INSERT OVERWRITE` replaces exactly the rows that match it, and refuses"
                  + " new rows that do not.");

  public static final ConfigOption<String> WRITE_FORMAT =
      ConfigOptions.key("write-format")
          .stringType()
          .noDefaultValue()
          .withDescription("`parquet` or `avro`. Default: the property `write.format.default`.");

  public static final ConfigOption<Long> TARGET_FILE_SIZE =
      ConfigOptions.key("target-file-size-bytes")
          .longType()
          .noDefaultValue()
          .withDescription(
              "The size at which a new file begins. Default: the property"
                  + " `write.target-file-size-bytes`.");

  public static final ConfigOption<String> COMPRESSION_CODEC =
      ConfigOptions.key("compression-codec")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "Overrides the property `write.parquet.compression-codec` or"
                  + " `write.avro.compression-codec`.");

  public static final ConfigOption<Integer> COMPRESSION_LEVEL =
      ConfigOptions.key("compression-level")
          .intType()
          .noDefaultValue()
          .withDescription(
              "Overrides the property `write.parquet.compression-level` or"
                  + " `write.avro.compression-level`.");

  public static final ConfigOption<Integer> WRITE_PARALLELISM =
      ConfigOptions.key("write-parallelism")
          .intType()
          .noDefaultValue()
          .withDescription("The number of writers. Default: the parallelism of the input.");

  public static final ConfigOption<Integer> SINK_PARALLELISM =
      ConfigOptions.key("sink.parallelism")
          .intType()
          .noDefaultValue()
          .withDescription("Flink's name for `write-parallelism`.");

  public static final ConfigOption<String> DISTRIBUTION_MODE =
      ConfigOptions.key("distribution-mode")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "For a partitioned table without a key: `hash` sends each partition to one writer,"
                  + " `none` does not shuffle. Default: `hash` if the property"
                  + " `write.distribution-mode` says so. A table with a key is always shuffled by"
                  + " it.");

  public static final ConfigOption<Boolean> UPSERT_ENABLED =
      ConfigOptions.key("upsert-enabled")
          .booleanType()
          .noDefaultValue()
          .withDescription(
              "Never needed: a table upserts if it has a primary key. A value that says otherwise"
                  + " is refused.");

  public static final ConfigOption<Boolean> ALLOW_TABLE_AHEAD =
      ConfigOptions.key("allow-table-ahead")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Goes on from restored state although the sink has committed since, and so writes"
                  + " those changes again.");

  public static final ConfigOption<MemorySize> MEMORY_BUDGET = WorkspaceOptions.MEMORY_BUDGET;

  public static final ConfigOption<String> SPILL_DIRECTORY = WorkspaceOptions.SPILL_DIRECTORY;

  /**
   * Every option. Beside them the sink takes any {@code write.*} table property, for this job
   * alone.
   */
  public static final List<ConfigOption<?>> ALL =
      List.of(
          BRANCH,
          WAP_ID,
          OVERWRITE_MODE,
          OVERWRITE_FILTER,
          WRITE_FORMAT,
          TARGET_FILE_SIZE,
          COMPRESSION_CODEC,
          COMPRESSION_LEVEL,
          WRITE_PARALLELISM,
          SINK_PARALLELISM,
          DISTRIBUTION_MODE,
          UPSERT_ENABLED,
          ALLOW_TABLE_AHEAD,
          MEMORY_BUDGET,
          SPILL_DIRECTORY);

  private WriteOptions() {}
}
