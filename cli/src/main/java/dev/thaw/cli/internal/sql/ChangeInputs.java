package dev.thaw.cli.internal.sql;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;

/** Notices a declaration of changes that Flink would lose or reorder without a word. */
final class ChangeInputs {
  private static final Pattern CHANGE_FORMAT = Pattern.compile("(debezium|canal|maxwell|ogg)-.*");

  private ChangeInputs() {}

  static List<String> warnings(Operation operation, ReadableConfig config) {
    if (!(operation instanceof CreateTableOperation create)) {
      return List.of();
    }
    Map<String, String> options = create.getCatalogTable().getOptions();
    String format = options.getOrDefault("format", options.getOrDefault("value.format", ""));
    return CHANGE_FORMAT.matcher(format).matches()
        ? Stream.concat(missingKey(create, config).stream(), severalFiles(options).stream())
            .toList()
        : List.of();
  }

  // Flink's upsert materializer passes on a delete only if its state holds that row.
  private static Optional<String> missingKey(CreateTableOperation create, ReadableConfig config) {
    return create.getCatalogTable().getUnresolvedSchema().getPrimaryKey().isPresent()
            || config.get(ExecutionConfigOptions.TABLE_EXEC_SINK_UPSERT_MATERIALIZE)
                == ExecutionConfigOptions.UpsertMaterialize.NONE
        ? Optional.empty()
        : Optional.of(
            create.getTableIdentifier().getObjectName()
                + " has no PRIMARY KEY, so an INSERT from it will not delete rows that the target"
                + " held before. Declare the target's key, or first SET"
                + " 'table.exec.sink.upsert-materialize'='NONE'.");
  }

  private static Optional<String> severalFiles(Map<String, String> options) {
    if (!"filesystem".equals(options.get("connector"))) {
      return Optional.empty();
    }
    File folder = new File(options.getOrDefault("path", "").replaceFirst("^file:", ""));
    // Flink skips the hidden ones.
    String[] files = folder.list((parent, name) -> !name.startsWith(".") && !name.startsWith("_"));
    return files == null || files.length < 2
        ? Optional.empty()
        : Optional.of(
            folder
                + " holds "
                + files.length
                + " files, which Flink reads in no set order, so an older change of a row may win"
                + " over a newer one. Join them into one file, oldest first.");
  }
}
