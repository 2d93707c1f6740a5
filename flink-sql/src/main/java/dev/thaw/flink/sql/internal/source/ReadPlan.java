package dev.thaw.flink.sql.internal.source;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.common.internal.row.RowDataViews;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.flink.sql.internal.definition.FlinkSchema;
import dev.thaw.flink.sql.internal.table.Declaration;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * How a declared table is read, before the planner pushes anything down.
 *
 * @param options for the source
 */
public record ReadPlan(Target target, Declaration declaration, Map<String, String> options) {

  public static ReadPlan of(Target target, Declaration declaration, ReadableConfig config) {
    Map<String, String> options = new HashMap<>(target.readOptions());
    ReadSettings settings = ReadSettings.of(options);
    if (settings.streaming()
        && config.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      throw new InvalidInputException(
          "'streaming'='true' cannot run in batch mode. SET 'execution.runtime-mode'='streaming',"
              + " or read with 'streaming'='false'.");
    }
    checkTypes(target.schema(), declaration.columns());
    List<String> key = declaration.key();
    if (!key.isEmpty() && settings.ignoresKey()) {
      throw new InvalidInputException(
          "'key-columns' is empty, but Flink relies on the primary key "
              + key
              + ". Read `<table>$rows`, or declare the table without a PRIMARY KEY.");
    } else if (!key.isEmpty() && !settings.keyColumns().isEmpty()) {
      // The planner relies on the changes of each primary key being in order.
      if (!Set.copyOf(key).equals(Set.copyOf(settings.keyColumns()))) {
        throw new InvalidInputException(
            "'key-columns' is %s, but the primary key is %s. Leave the option out."
                .formatted(settings.keyColumns(), key));
      }
    } else if (!key.isEmpty() && !target.schema().hasKey()) {
      options.put(ReadOptions.KEY_COLUMNS.key(), String.join(",", key));
    }
    // Flink can add the missing before-images to an upsert stream from state. But that needs a
    // declared key, and drops deletes of rows from before the stream's start.
    if (ReadSettings.of(options).emits(target.schema().hasKey()) == ReadSettings.Emits.UPSERTS
        && (key.isEmpty() || settings.mayStartMidHistory())) {
      options.put(ReadOptions.CHANGELOG_MODE.key(), "all");
      options.remove(ReadOptions.KEY_ONLY_DELETES.key());
    }
    return new ReadPlan(target, declaration, options);
  }

  /** Refuses a declared type that cannot show its stored column. */
  static void checkTypes(Schema schema, RowType declared) {
    for (RowType.RowField column : declared.getFields()) {
      Field field = schema.field(column.getName());
      if (FlinkSchema.isSupported(field)) {
        RowDataViews.of(Types.struct(field), new RowType(List.of(column)));
      }
    }
  }

  boolean streaming() {
    return ReadSettings.of(options).streaming();
  }

  ChangelogMode changelogMode() {
    return switch (emits()) {
      case INSERTS -> ChangelogMode.insertOnly();
      case ROWS ->
          ChangelogMode.newBuilder()
              .addContainedKind(RowKind.INSERT)
              .addContainedKind(RowKind.DELETE)
              .build();
      case UPSERTS -> ChangelogMode.upsert(false);
      case UPDATES -> ChangelogMode.all();
    };
  }

  /** The columns on which the source may filter without changing a query's result. */
  RowType filterableColumns() {
    RowType columns = declaration.columns();
    if (streaming() && !declaration.all().getWatermarkSpecs().isEmpty()) {
      // Rows that a filter rejects still advance the watermark.
      return new RowType(List.of());
    } else if (emits() == ReadSettings.Emits.INSERTS || emits() == ReadSettings.Emits.ROWS) {
      return columns;
    }
    List<String> declared = ReadSettings.of(options).keyColumns();
    List<String> key = declared.isEmpty() ? FlinkSchema.primaryKey(target.schema()) : declared;
    return new RowType(
        columns.getFields().stream().filter(column -> key.contains(column.getName())).toList());
  }

  /** The checks that depend on which columns the query needs. */
  void checkNeeded(RowType columns, List<String> metadataKeys) {
    for (String name : columns.getFieldNames()) {
      // Fails for a column of a type that Flink lacks, and names it.
      FlinkTypes.toFlink(Types.struct(target.schema().field(name)));
    }
    for (String key : metadataKeys) {
      if (target.schema().struct().indexOf(key) >= 0) {
        throw new InvalidInputException(
            "The metadata '"
                + key
                + "' cannot be read, since a stored column has that name. Leave the metadata column"
                + " out.");
      }
    }
  }

  void checkStreamedMetadata(List<String> metadataKeys) {
    if (!metadataKeys.isEmpty()
        && new OptionValues(target.readOptions())
            .get(ReadOptions.CHANGELOG_MODE)
            .equalsIgnoreCase("upsert")
        && emits() == ReadSettings.Emits.UPDATES) {
      throw new InvalidInputException(
          "Metadata columns need a stream without retractions, but 'changelog-mode'='upsert' is"
              + " served as 'all' without a PRIMARY KEY, with a 'consumer-id', and from a start in"
              + " mid-history. Leave those columns out, or start from the whole table.");
    }
  }

  private ReadSettings.Emits emits() {
    return ReadSettings.of(options).emits(target.schema().hasKey());
  }
}
