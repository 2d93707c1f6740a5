package dev.thaw.flink.sink.internal.setup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.files.FileFormat;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The sink's options, checked. */
public record WriteSettings(OptionValues options) {
  private static final String PROPERTY_PREFIX = "write.";

  public WriteSettings {
    options.values().keySet().stream()
        .filter(key -> !key.startsWith(PROPERTY_PREFIX))
        .forEach(key -> OptionValues.checkKey(key, Option.namesOf(WriteOptions.ALL)));
    options.check(WriteOptions.ALL);
    options.requireAtMostOne(List.of(WriteOptions.BRANCH, WriteOptions.WAP_ID));
  }

  public WriteSettings(Map<String, String> options) {
    this(new OptionValues(options));
  }

  public CommitTarget destination() {
    return new CommitTarget(options.get(WriteOptions.BRANCH), options.find(WriteOptions.WAP_ID));
  }

  public @Nullable Integer parallelism() {
    return options.find(WriteOptions.WRITE_PARALLELISM);
  }

  /** The table properties that this job sets for itself. */
  public Map<String, String> overrides(TableProperties table) {
    Map<String, String> overrides = new HashMap<>(options.values());
    overrides.keySet().removeIf(key -> !key.startsWith(PROPERTY_PREFIX));
    String deletes = overrides.remove(TableProperty.UPSERT_DELETES.key());
    if (deletes != null
        && !deletes.strip().equalsIgnoreCase(table.get(TableProperty.UPSERT_DELETES))) {
      throw new InvalidInputException(
          "'write.upsert.deletes' holds for every writer of a table, so a job cannot set it for"
              + " itself. Change it with ALTER TABLE.");
    }
    BiConsumer<Option<?>, String> rename =
        (option, property) -> {
          if (options.has(option)) {
            overrides.put(property, String.valueOf(options.get(option)));
          }
        };
    rename.accept(WriteOptions.WRITE_FORMAT, TableProperty.FILE_FORMAT.key());
    rename.accept(WriteOptions.TARGET_FILE_SIZE, TableProperty.TARGET_FILE_SIZE.key());
    rename.accept(WriteOptions.DISTRIBUTION_MODE, TableProperty.DISTRIBUTION_MODE.key());
    String formatPrefix =
        "write" + FileFormat.forWriting(table.overriddenBy(overrides)).extension();
    rename.accept(WriteOptions.COMPRESSION_CODEC, formatPrefix + ".compression-codec");
    rename.accept(WriteOptions.COMPRESSION_LEVEL, formatPrefix + ".compression-level");
    return overrides;
  }

  /** Checks the options of any write except an INSERT OVERWRITE. */
  public void checkAgainst(Schema schema) {
    if (options.has(WriteOptions.OVERWRITE_FILTER)) {
      throw new InvalidInputException(
          "Option 'overwrite-filter' applies only to INSERT OVERWRITE, and this write would keep"
              + " the rows that match it. Use INSERT OVERWRITE, or remove the option from the hint"
              + " or from the table's properties.");
    }
    checkUpserts(schema);
  }

  /** Checks the options for a table that has not been created yet. */
  public void checkForNewTable(Schema schema, Map<String, String> properties) {
    checkUpserts(schema);
    TableProperties stored = new TableProperties(properties);
    WritePlan.checkProperties(stored.overriddenBy(overrides(stored)));
  }

  void checkUpserts(Schema schema) {
    Boolean upserts = options.find(WriteOptions.UPSERT_ENABLED);
    if (upserts != null && upserts != schema.hasKey()) {
      throw new InvalidInputException(
          "Option 'upsert-enabled' is %s, but a table upserts exactly if it has a primary key, and this one has %s. Remove the option."
              .formatted(upserts, schema.hasKey() ? "one" : "none"));
    }
  }
}
