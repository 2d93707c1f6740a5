package dev.thaw.internal.base.option;

import static dev.thaw.internal.base.option.Option.choice;
import static dev.thaw.internal.base.option.Option.flag;
import static dev.thaw.internal.base.option.Option.number;
import static dev.thaw.internal.base.option.Option.text;

import java.util.List;
import java.util.Map;

/**
 * The table properties that Thaw acts on, by Iceberg's names where it has them. To add one, declare
 * it here and read it with {@code metadata.properties().get(...)}. Validation, spelling suggestions
 * and the manual follow from the declaration.
 */
public final class TableProperty {
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;
  private static final int MAX_PAGE_BYTES = 1 << 30;

  public static final Option<String> FORMAT_VERSION =
      text("format-version").byDefault("2").describedAs("Iceberg's format version.");
  public static final Option<String> NAME_MAPPING =
      text("schema.name-mapping.default").describedAs("For files without field ids.");

  public static final Option<String> FILE_FORMAT =
      text("write.format.default").byDefault("parquet").describedAs("Or `avro`.");
  public static final Option<Long> TARGET_FILE_SIZE =
      number("write.target-file-size-bytes", 1)
          .byDefault(512L << 20, "512 MiB")
          .describedAs("The size at which a new file begins.");
  public static final Option<String> DATA_PATH =
      text("write.data.path")
          .describedAs("Folders for data files and for manifests. Default: the table's.");
  public static final Option<String> METADATA_PATH = text("write.metadata.path");
  public static final Option<String> DISTRIBUTION_MODE =
      text("write.distribution-mode").byDefault("none").describedAs("As `distribution-mode`.");

  public static final Option<String> PARQUET_CODEC =
      choice(
              "write.parquet.compression-codec",
              "zstd",
              "snappy",
              "gzip",
              "lz4",
              "lz4_raw",
              "none",
              "uncompressed")
          .byDefault("zstd")
          .describedAs("Or `snappy`, `gzip`, `lz4`, `none`.");
  // Zstandard's own default, 3, takes twice the time for a few percent of the size.
  public static final Option<Long> PARQUET_LEVEL =
      number("write.parquet.compression-level", -131_072, 22).byDefault(1L);
  public static final Option<Long> ROW_GROUP_SIZE =
      number("write.parquet.row-group-size-bytes", 1)
          .byDefault(128L << 20, "128 MiB")
          .describedAs("A row group also ends at the memory budget.");
  public static final Option<Long> PAGE_SIZE =
      number("write.parquet.page-size-bytes", 1, MAX_PAGE_BYTES).byDefault(1L << 20, "1 MiB");
  public static final Option<Long> PAGE_ROWS =
      number("write.parquet.page-row-limit", 1, Integer.MAX_VALUE).byDefault(20_000L);
  public static final Option<Long> DICTIONARY_SIZE =
      number("write.parquet.dict-size-bytes", 1, MAX_PAGE_BYTES).byDefault(2L << 20, "2 MiB");
  // Like Iceberg's library, this takes any other text for false.
  public static final Option<Boolean> BLOOM_FILTER =
      text("write.parquet.bloom-filter-enabled.column.*")
          .map(value -> value.strip().equalsIgnoreCase("true"))
          .byDefault(null, "`true` for key columns")
          .describedAs("Whether a column has [bloom filters](formats.md#bloom-filters).");
  public static final Option<Double> BLOOM_FILTER_FPP =
      Option.<Double>of("write.parquet.bloom-filter-fpp.column.*", "", Double::valueOf)
          .where(rate -> rate > 0 && rate < 1, "a number above 0 and below 1")
          .byDefault(0.01)
          .describedAs("A filter's rate of false positives.");
  public static final Option<Long> BLOOM_FILTER_NDV =
      number("write.parquet.bloom-filter-ndv.column.*", 1)
          .describedAs("The most distinct values that a filter is sized for, and its most bytes.");
  public static final Option<Long> BLOOM_FILTER_MAX_BYTES =
      number("write.parquet.bloom-filter-max-bytes", 1).byDefault(1L << 20, "1 MiB");
  public static final Option<String> AVRO_CODEC =
      choice("write.avro.compression-codec", "gzip", "zstd", "snappy", "uncompressed", "none")
          .byDefault("gzip")
          .describedAs("Or `zstd`, `snappy`, `none`.");
  public static final Option<Long> AVRO_LEVEL = number("write.avro.compression-level", -7, 22);

  public static final Option<String> METRICS =
      text("write.metadata.metrics.default")
          .byDefault("truncate(16)")
          .describedAs("Statistics in manifests. Or `none`, `counts`, `full`.");
  public static final Option<String> COLUMN_METRICS = text("write.metadata.metrics.column.*");
  public static final Option<Long> INFERRED_METRICS_COLUMNS =
      number("write.metadata.metrics.max-inferred-column-defaults", 0)
          .byDefault(100L)
          .describedAs("How many columns get statistics by default, plus the key.");

  // This and MERGE_MANIFESTS take any text, since other engines do and may have stored it.
  public static final Option<Boolean> GZIP_METADATA =
      text("write.metadata.compression-codec")
          .map("gzip"::equalsIgnoreCase)
          .byDefault(false, "none")
          .describedAs("Or `gzip`, from the next commit on.");
  public static final Option<Boolean> DELETE_OLD_METADATA =
      flag("write.metadata.delete-after-commit.enabled")
          .byDefault(false)
          .describedAs("Whether older metadata files are deleted, and how many stay.");
  public static final Option<Long> PREVIOUS_VERSIONS =
      number("write.metadata.previous-versions-max", 0).byDefault(100L);

  public static final Option<String> UPSERT_DELETES =
      choice("write.upsert.deletes", "equality", "position")
          .byDefault("equality")
          .describedAs("Or `position`, for [upserts that every engine reads](upserts.md).");
  public static final Option<String> UPDATE_MODE =
      choice("write.update.mode", "copy-on-write", "merge-on-read")
          .byDefault("copy-on-write")
          .describedAs("Or `merge-on-read`, which is the default with position deletes.");
  public static final Option<String> DELETE_MODE = UPDATE_MODE.withKey("write.delete.mode");
  public static final Option<String> MERGE_MODE = UPDATE_MODE.withKey("write.merge.mode");
  public static final Option<String> UPDATE_ISOLATION =
      choice("write.update.isolation-level", "serializable", "snapshot")
          .byDefault("serializable")
          .describedAs("Or `snapshot`.");
  public static final Option<String> DELETE_ISOLATION =
      UPDATE_ISOLATION.withKey("write.delete.isolation-level");
  public static final Option<String> MERGE_ISOLATION =
      UPDATE_ISOLATION.withKey("write.merge.isolation-level");

  public static final Option<String> MERGE_ENGINE =
      choice("merge-engine", "deduplicate", "partial-update", "aggregation", "first-row")
          .byDefault("deduplicate")
          .describedAs("Or `partial-update`, `aggregation`, `first-row`.");
  public static final Option<String> SEQUENCE_FIELD =
      text("sequence.field").describedAs("Columns that say which change of a key is newest.");
  public static final Option<Long> DELETED_KEYS_RETENTION =
      number("sequence.deleted-keys.retention-ms", 0)
          .byDefault(DAY, "1 day")
          .describedAs("How long a late change cannot revive a deleted key.");
  public static final Option<String> SEQUENCE_GROUP =
      text("fields.*.sequence-group").describedAs("The columns that this column orders.");
  public static final Option<String> AGGREGATE_FUNCTION =
      choice(
              "fields.*.aggregate-function",
              "sum",
              "min",
              "max",
              "first_value",
              "first_non_null_value",
              "last_value",
              "last_non_null_value",
              "bool_and",
              "bool_or",
              "listagg")
          .byDefault("last_non_null_value")
          .describedAs("How a column's values are merged, and the default for all columns.");
  public static final Option<String> DEFAULT_AGGREGATE_FUNCTION =
      AGGREGATE_FUNCTION.withKey("fields.default-aggregate-function").describedAs("");
  public static final Option<String> LIST_AGG_DELIMITER =
      text("fields.*.list-agg-delimiter").byDefault(",").describedAs("For `listagg`.");
  public static final Option<Boolean> IGNORE_RETRACT =
      flag("fields.*.ignore-retract")
          .byDefault(false)
          .describedAs("The column keeps retracted values.");
  public static final Option<Boolean> IGNORE_DELETE =
      flag("ignore-delete").byDefault(false).describedAs("A sink skips the deletes in its input.");
  public static final Option<Boolean> REMOVE_ON_DELETE =
      flag("partial-update.remove-record-on-delete")
          .byDefault(false)
          .describedAs("A delete removes the whole row.");
  public static final Option<String> REMOVE_ON_SEQUENCE_GROUP =
      text("partial-update.remove-record-on-sequence-group")
          .describedAs("A delete with a value in one of these sequence columns does.");

  public static final Option<Long> COMMIT_RETRIES =
      number("commit.retry.num-retries", 0)
          .byDefault(50L)
          .describedAs("Retries after a concurrent commit.");
  public static final Option<Long> MIN_RETRY_WAIT =
      number("commit.retry.min-wait-ms", 0).byDefault(10L);
  public static final Option<Long> MAX_RETRY_WAIT =
      number("commit.retry.max-wait-ms", 0).byDefault(2000L);
  public static final Option<Boolean> MERGE_MANIFESTS =
      text("commit.manifest-merge.enabled")
          .map(value -> !value.equalsIgnoreCase("false"))
          .byDefault(true)
          .describedAs("Commits merge small manifests at this count, up to this size.");
  public static final Option<Long> MANIFEST_MERGE_COUNT =
      number("commit.manifest.min-count-to-merge", 0).byDefault(32L);
  public static final Option<Long> MANIFEST_SIZE =
      number("commit.manifest.target-size-bytes", 1).byDefault(8L << 20, "8 MiB");

  public static final Option<Boolean> AUTO_COMPACTION =
      flag("compaction.auto.enabled")
          .byDefault(false)
          .describedAs("The sink compacts, and converts equality deletes.");
  public static final Option<Long> FILES_PER_TIER =
      number("compaction.auto.files-per-tier", 2)
          .byDefault(8L)
          .describedAs("This many files of about one size are merged.");
  public static final Option<Long> SETTLE_TIME =
      number("compaction.auto.settle-ms", 0)
          .byDefault(HOUR, "1 hour")
          .describedAs("Older equality deletes are converted, and idle partitions compacted.");
  public static final Option<Long> COMPACTION_WORKERS =
      number("compaction.auto.max-workers", 1)
          .byDefault(8L)
          .describedAs("How many sink subtasks compact.");

  public static final Option<Long> MAX_SNAPSHOT_AGE =
      number("history.expire.max-snapshot-age-ms", 0)
          .byDefault(5 * DAY, "5 days")
          .describedAs("How long snapshots and hourly tags stay.");
  public static final Option<Long> MIN_SNAPSHOTS =
      number("history.expire.min-snapshots-to-keep", 1)
          .byDefault(1L)
          .describedAs("Kept per branch, at any age.");
  public static final Option<Long> MAX_REF_AGE =
      number("history.expire.max-ref-age-ms", 1)
          .byDefault(Long.MAX_VALUE, "")
          .describedAs("How long tags and branches stay.");
  public static final Option<Boolean> AUTO_EXPIRY =
      flag("history.expire.auto.enabled")
          .byDefault(false)
          .describedAs("The sink expires snapshots.");
  public static final Option<Long> MAX_SNAPSHOTS =
      number("history.expire.auto.max-snapshots", 1)
          .byDefault(500L)
          .describedAs(
              "Snapshots beyond the count expire early, but not below the age. Set that above your"
                  + " longest query.");
  public static final Option<Long> MIN_SNAPSHOT_AGE =
      number("history.expire.auto.min-snapshot-age-ms", 0).byDefault(HOUR, "1 hour");
  public static final Option<Boolean> HOURLY_TAGS =
      flag("history.expire.auto.hourly-tags")
          .byDefault(true)
          .describedAs("Tags keep the snapshot of each full hour.");
  public static final Option<Long> ARCHIVE_AGE =
      number("history.expire.auto.archive-age-ms", 0)
          .byDefault(Long.MAX_VALUE, "As long as hourly tags")
          .describedAs("How long the archive keeps the times between those hours. 0 turns it off.");

  public static final Option<Boolean> GC_ENABLED =
      flag("gc.enabled").byDefault(true).describedAs("If `false`, nothing expires or is deleted.");
  public static final Option<Long> ORPHAN_MIN_AGE =
      number("gc.orphan-files.min-age-ms", 0)
          .byDefault(DAY, "1 day")
          .describedAs("`remove_orphan_files` refuses a lower age.");
  public static final Option<Boolean> EXCLUSIVE_LOCATION =
      flag("gc.orphan-files.exclusive-location")
          .byDefault(false)
          .describedAs(
              "No other table writes to this location, so other engines' orphans are deleted too.");

  public static final List<Option<?>> ALL = Option.declaredIn(TableProperty.class);

  /** What a table that Thaw creates starts with, unless it is given other values. */
  public static final Map<String, String> OF_NEW_TABLE =
      Map.of(
          AUTO_COMPACTION.key(), "true",
          AUTO_EXPIRY.key(), "true",
          MAX_SNAPSHOT_AGE.key(), Long.toString(7 * DAY),
          MAX_SNAPSHOTS.key(), String.valueOf(MAX_SNAPSHOTS.defaultValue()),
          MIN_SNAPSHOT_AGE.key(), String.valueOf(MIN_SNAPSHOT_AGE.defaultValue()),
          HOURLY_TAGS.key(), "true",
          DELETE_OLD_METADATA.key(), "true",
          PREVIOUS_VERSIONS.key(), "5");

  /** Reads table properties, for the file formats, which know nothing else of a table. */
  public record Values(@Override Map<String, String> values) implements OptionReader {
    @Override
    public String noun() {
      return "Property";
    }
  }

  private TableProperty() {}
}
