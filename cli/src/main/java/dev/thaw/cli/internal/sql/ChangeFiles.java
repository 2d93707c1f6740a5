package dev.thaw.cli.internal.sql;

import java.io.File;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;

/** Notices a table over several files of changes, which Flink reads in no set order. */
final class ChangeFiles {
  private static final Pattern CHANGE_FORMAT = Pattern.compile("(debezium|canal|maxwell|ogg)-.*");

  private ChangeFiles() {}

  static Optional<String> warning(Operation operation) {
    if (!(operation instanceof CreateTableOperation create)) {
      return Optional.empty();
    }
    Map<String, String> options = create.getCatalogTable().getOptions();
    if (!"filesystem".equals(options.get("connector"))
        || !CHANGE_FORMAT.matcher(options.getOrDefault("format", "")).matches()) {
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
