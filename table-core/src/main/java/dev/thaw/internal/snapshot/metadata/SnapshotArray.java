package dev.thaw.internal.snapshot.metadata;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.thaw.internal.base.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code snapshots} of a metadata file, which are most of its bytes. A snapshot whose bytes are
 * those of one in the version before is not parsed again.
 */
final class SnapshotArray {
  private static final ObjectReader ELEMENTS =
      Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final byte[] content;
  private final List<StoredSnapshot> snapshots = new ArrayList<>();
  private int start;
  private int position;

  private SnapshotArray(byte[] content) {
    this.content = content;
  }

  /** Null if the file has no such array, or is not in UTF-8. */
  static @Nullable SnapshotArray find(byte[] content, History known) throws IOException {
    try (JsonParser parser = Json.MAPPER.createParser(content)) {
      if (!MetadataReader.seek(parser, "snapshots") || !parser.isExpectedStartArrayToken()) {
        return null;
      }
      long offset = parser.currentLocation().getByteOffset();
      if (offset <= 0 || content[(int) offset - 1] != '[') {
        return null;
      }
      SnapshotArray array = new SnapshotArray(content);
      array.read((int) offset, known);
      return array;
    }
  }

  List<StoredSnapshot> snapshots() {
    return snapshots;
  }

  /** The file with this array emptied. */
  byte[] rest() {
    byte[] rest = Arrays.copyOf(content, start + content.length - position);
    System.arraycopy(content, position, rest, start, content.length - position);
    return rest;
  }

  private void read(int offset, History known) throws IOException {
    start = offset;
    position = offset;
    List<StoredSnapshot> before = List.copyOf(known.snapshots().values());
    int expected = 0;
    while (peek() != ']') {
      if (!snapshots.isEmpty() && content[position++] != ',') {
        throw new IllegalArgumentException("it is not valid JSON");
      }
      peek();
      if (expected < before.size() && skip(before.get(expected).encoded())) {
        snapshots.add(before.get(expected++));
      } else {
        StoredSnapshot parsed = parseNext();
        snapshots.add(parsed);
        // Expiry leaves the order as it was, so the known ones go on after this one.
        StoredSnapshot twin = known.find(parsed.id());
        int ahead = twin == null ? -1 : before.subList(expected, before.size()).indexOf(twin);
        expected += ahead + 1;
      }
    }
  }

  /** The next byte that is not white space. */
  private byte peek() {
    while (position < content.length && " \t\r\n".indexOf(content[position]) >= 0) {
      position++;
    }
    if (position == content.length) {
      throw new IllegalArgumentException("it is not valid JSON");
    }
    return content[position];
  }

  private boolean skip(byte[] bytes) {
    int end = Math.min(content.length, position + bytes.length);
    boolean same = Arrays.equals(content, position, end, bytes, 0, bytes.length);
    position = same ? end : position;
    return same;
  }

  private StoredSnapshot parseNext() throws IOException {
    if (content[position] != '{') {
      throw new IllegalArgumentException("'snapshots' should be a list of objects");
    }
    try (JsonParser parser = ELEMENTS.createParser(content, position, content.length - position)) {
      JsonNode json = ELEMENTS.readTree(parser);
      int end = position + (int) parser.currentLocation().getByteOffset();
      StoredSnapshot snapshot =
          new StoredSnapshot(json, Arrays.copyOfRange(content, position, end));
      position = end;
      return snapshot;
    }
  }
}
