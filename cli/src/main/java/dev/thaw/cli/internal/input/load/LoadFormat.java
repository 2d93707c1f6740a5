package dev.thaw.cli.internal.input.load;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/** The formats that {@code thaw load} reads. */
public enum LoadFormat {
  CSV,
  JSON,
  PARQUET;

  private static final int SAMPLE_CHARS = 256;
  private static final Pattern JSON_START = Pattern.compile("\\s*(\\{\\s*[\"}]|\\[\\s*[{\\]])");

  /** By the file's extension or, if that says nothing, by its start. */
  static LoadFormat of(ListedFile file) throws IOException {
    return switch (file.formatExtension()) {
      case "csv", "tsv" -> CSV;
      case "json", "jsonl", "ndjson" -> JSON;
      case "parquet" -> PARQUET;
      case "xlsx", "xls", "ods", "zip", "avro", "orc" ->
          throw new InvalidInputException(
              file + " is not CSV, JSON or Parquet. Save it as one of those.");
      default -> {
        // In this encoding, any bytes are text.
        try (Reader text = file.openText(StandardCharsets.ISO_8859_1, count -> {})) {
          char[] buffer = new char[SAMPLE_CHARS];
          String start = new String(buffer, 0, IOUtils.read(text, buffer));
          yield start.startsWith("PAR1")
              ? PARQUET
              : JSON_START.matcher(start).lookingAt() ? JSON : CSV;
        }
      }
    };
  }
}
