package dev.thaw.internal.metastore.rest;

import com.fasterxml.jackson.core.JsonParser;
import dev.thaw.internal.base.json.Json;
import java.io.IOException;
import java.util.Arrays;

/**
 * A reply that holds a table. The metadata stays unparsed, since the caller often has it already.
 */
record LoadedTable(String file, byte[] metadata) {
  static LoadedTable in(byte[] body) {
    String file = null;
    byte[] metadata = null;
    try (JsonParser parser = Json.MAPPER.createParser(body)) {
      parser.nextToken();
      for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
        parser.nextToken();
        int start = (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren();
        if (field.equals("metadata-location")) {
          file = parser.getValueAsString();
        } else if (field.equals("metadata")) {
          metadata =
              Arrays.copyOfRange(body, start, (int) parser.currentLocation().getByteOffset());
        }
      }
    } catch (IOException e) {
      throw new IllegalArgumentException("it is not valid JSON", e);
    }
    if (file == null || metadata == null) {
      throw new IllegalArgumentException("it lacks 'metadata' or 'metadata-location'");
    }
    return new LoadedTable(file, metadata);
  }
}
