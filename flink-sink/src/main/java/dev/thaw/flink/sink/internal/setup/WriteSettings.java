package dev.thaw.flink.sink.internal.setup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.sink.internal.ingest.Shuffles;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.files.FileFormat;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.configuration.ConfigOption;
import org.jspecify.annotations.Nullable;

/** The sink's options, checked. */
public record WriteSettings(OptionValues options) {
  private static final String PROPERTY_PREFIX = "write.";

  public WriteSettings {
    options.values().keySet().stream()
        .filter(key -> !key.startsWith(PROPERTY_PREFIX))
        .forEach(key -> OptionValues.checkKnown(key, WriteOptions.ALL));
    WriteOptions.ALL.forEach(options::find);
    options.requireAtMostOne(
        List.of(WriteOptions.WRITE_PARALLELISM, WriteOptions.SINK_PARALLELISM));
    options.require(WriteOptions.WRITE_PARALLELISM, count -> count > 0, "above zero");
    options.require(WriteOptions.SINK_PARALLELISM, count -> count > 0, "above zero");
    options.require(WriteOptions.BRANCH, name -> !name.isBlank(), "a name");
    options.require(WriteOptions.WAP_ID, id -> !id.isBlank(), "a name");
    options.requireAtMostOne(List.of(WriteOptions.BRANCH, WriteOptions.WAP_ID));
    options.require(
        WriteOptions.DISTRIBUTION_MODE,
        mode -> mode.equalsIgnoreCase("none") || mode.equalsIgnoreCase("hash"),
        "'none' or 'hash'");
    options.require(
        WriteOptions.OVERWRITE_MODE,
        mode -> mode.equalsIgnoreCase("dynamic") || mode.equalsIgnoreCase("static"),
        "'dynamic' or 'static'");
    WorkspaceOptions.check(options);
  }

  public CommitTarget destination() {
    return new CommitTarget(options.get(WriteOptions.BRANCH), options.find(WriteOptions.WAP_ID));
  }

  public @Nullable Integer parallelism() {
    return options.find(
        options.has(WriteOptions.SINK_PARALLELISM)
            ? WriteOptions.SINK_PARALLELISM
            : WriteOptions.WRITE_PARALLELISM);
  }

  /** The table properties that this job sets for itself. */
  public Map<String, String> overrides(TableProperties table) {
    Map<String, String> overrides = new HashMap<>(options.values());
    overrides.keySet().removeIf(key -> !key.startsWith(PROPERTY_PREFIX));
    BiConsumer<ConfigOption<?>, String> rename =
        (option, property) -> {
          if (options.has(option)) {
            overrides.put(property, options.values().get(option.key()));
          }
        };
    rename.accept(WriteOptions.WRITE_FORMAT, TableProperties.FILE_FORMAT);
    rename.accept(WriteOptions.TARGET_FILE_SIZE, TableProperties.TARGET_FILE_SIZE);
    rename.accept(WriteOptions.DISTRIBUTION_MODE, Shuffles.DISTRIBUTION_PROPERTY);
    String formatPrefix =
        "write" + FileFormat.forWriting(table.overriddenBy(overrides)).extension();
    rename.accept(WriteOptions.COMPRESSION_CODEC, formatPrefix + ".compression-codec");
    rename.accept(WriteOptions.COMPRESSION_LEVEL, formatPrefix + ".compression-level");
    return overrides;
  }

  /** Checks the options of any write but an INSERT OVERWRITE. */
  public void checkAgainst(Schema schema) {
    if (options.has(WriteOptions.OVERWRITE_FILTER)) {
      throw new InvalidInputException(
          "Option 'overwrite-filter' applies only to INSERT OVERWRITE, and this write would keep"
              + " the rows that match it. Use INSERT OVERWRITE, or remove the option from the hint"
              + " or from the table's properties.");
    }
    checkUpserts(schema);
  }

  void checkUpserts(Schema schema) {
    Boolean upserts = options.find(WriteOptions.UPSERT_ENABLED);
    if (upserts != null && upserts != schema.hasKey()) {
      throw new InvalidInputException(
          "Option '"
              + WriteOptions.UPSERT_ENABLED.key()
              + "' is "
              + upserts
              + ", but a table upserts exactly if it has a primary key, and this one has "
              + (schema.hasKey() ? "one" : "none")
              + ". Remove the option.");
    }
  }
}
