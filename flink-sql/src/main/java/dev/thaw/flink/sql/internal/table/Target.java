package dev.thaw.flink.sql.internal.table;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.sink.internal.setup.WriteSettings;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The Iceberg table that a statement reads or writes, with the options that apply to it.
 *
 * @param readOptions the stored defaults, overridden by the declaration and its hints
 * @param writeOptions the same for writing
 * @param mergeProperties how the table merges changes, which no job can override
 * @param missing the table to create before a job uses it, or null if it exists
 */
public record Target(
    TableLoader loader,
    Schema schema,
    Map<String, String> readOptions,
    Map<String, String> writeOptions,
    TableProperties mergeProperties,
    @Nullable MissingTable missing) {

  public static Target of(
      TableLoader loader,
      Schema schema,
      Map<String, String> stored,
      Map<String, String> given,
      @Nullable MissingTable missing) {
    Map<String, String> options = new HashMap<>(stored);
    options.putAll(given);
    Map<String, String> writeOptions = TableOptions.forWriting(options);
    writeOptions.putAll(TableOptions.writeProperties(given));
    Map<String, String> merging = TableOptions.mergeProperties(missing == null ? stored : options);
    return new Target(
        loader,
        schema,
        TableOptions.forReading(options),
        writeOptions,
        new TableProperties(merging),
        missing);
  }

  /** The branch or staged id that a write commits to. */
  public CommitTarget destination() {
    return new WriteSettings(writeOptions).destination();
  }

  public String name() {
    return loader.toString();
  }

  /**
   * The same table without the read options that choose other than the newest rows, such as {@code
   * streaming}.
   */
  public Target readingHead() {
    Map<String, String> kept = new HashMap<>(readOptions);
    kept.keySet().retainAll(Set.of(ReadOptions.BRANCH.key(), ReadOptions.SCAN_PARALLELISM.key()));
    return new Target(loader, schema, kept, writeOptions, mergeProperties, missing);
  }

  /** Returns this for an UPDATE or DELETE, or fails if its options choose past rows. */
  public Target toChange() {
    if (!ReadSettings.of(readOptions).scansHead()) {
      throw new InvalidInputException(
          "Only the newest rows of a branch can be changed. Leave out the options that choose a"
              + " snapshot or a range, or create a branch there.");
    }
    return this;
  }

  /** Null for a table in which a key's last change simply wins. */
  public @Nullable MergeRules mergeRules() {
    MergeRules.check(schema, mergeProperties);
    return MergeRules.of(schema, mergeProperties);
  }

  /** Refuses a write that declares other merge properties than the table has. */
  public void requireMerging(Map<String, String> expected) {
    TableProperties declared = mergeProperties.overriddenBy(expected);
    MergeRules.check(schema, declared);
    if (!describeMerging(declared).equals(describeMerging(mergeProperties))) {
      throw new InvalidInputException(
          ("The options %s are not the table's own, %s, and a job cannot change how it merges."
                  + " Leave them out, or change the table with ALTER TABLE in a Thaw catalog.")
              .formatted(expected, mergeProperties.values()));
    }
  }

  private String describeMerging(TableProperties properties) {
    return MergeRules.describe(
        schema, properties, schema.columns().stream().map(Field::id).toList());
  }

  public void createIfMissing() {
    if (missing != null && missing.create() == null) {
      // Another job has created the table first, after this one was planned for its own rules.
      TableMetadata found = TableAccess.handle(loader.load()).metadata();
      Target existing = of(loader, found.schema(), found.properties().values(), Map.of(), null);
      if (!existing
          .describeMerging(existing.mergeProperties)
          .equals(describeMerging(mergeProperties))) {
        throw new InvalidInputException(
            "Another job has just created it, and it merges changes by %s. Run the statement again."
                .formatted(existing.mergeProperties.values()));
      }
    }
  }

  /** Runs work, and adds the table's name to its errors. */
  public <T> T explained(Supplier<T> work) {
    try {
      return work.get();
    } catch (ThawException e) {
      throw e.inTable(name());
    }
  }
}
