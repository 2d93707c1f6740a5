package dev.thaw.cli.internal.input.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The objects of a JSON file. */
public final class NamedJsonRecords extends TextRecords {
  private @Nullable JsonRecords records;

  private NamedJsonRecords(ListedFile file, Charset encoding) {
    super(file, encoding);
  }

  public static NamedRecords open(ListedFile file, Charset encoding) {
    NamedJsonRecords records = new NamedJsonRecords(file, encoding);
    records.open();
    return records;
  }

  /**
   * Parses a struct, list or map that a field of the file holds as text. Missing if it is not JSON.
   */
  public static JsonNode parseNested(ListedFile file, String text) {
    // In an object, so that a list is not taken for a list of records.
    BufferedReader wrapped =
        new BufferedReader(new StringReader("{\"\":" + text + "}"), text.length() + 5);
    try (JsonRecords records = new JsonRecords(file, wrapped, false)) {
      JsonNode object = requireNonNull(records.next());
      return object.size() == 1 && records.next() == null
          ? object.path("")
          : MissingNode.getInstance();
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  @Override
  void start(BufferedReader text) throws IOException {
    records = new JsonRecords(file, text, false);
  }

  @Override
  public List<String> names() {
    return List.of();
  }

  @Override
  @Nullable ObjectNode read() throws IOException {
    JsonNode record = requireNonNull(records).next();
    if (record != null && !record.isObject()) {
      throw new BadValue(
          BadValue.shown(record.toString()) + " is not an object. Write each row as one.");
    }
    return (ObjectNode) record;
  }

  @Override
  public long line() {
    return records == null ? 1 : records.line();
  }
}
