package dev.thaw.elasticsearch.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One item of a bulk request.
 *
 * @param target the members {@code _index} and {@code _id}, as JSON
 * @param document null for a delete
 */
record BulkAction(String id, byte[] target, byte @Nullable [] document) implements Serializable {
  private static final byte[] INDEX = "{\"index\":{".getBytes(UTF_8);
  private static final byte[] DELETE = "{\"delete\":{".getBytes(UTF_8);
  private static final int LONGEST_FRAME = DELETE.length + ending(Long.MAX_VALUE).length;

  static BulkAction of(String index, String id, byte @Nullable [] document) {
    return new BulkAction(
        id, ("\"_index\":" + quoted(index) + ",\"_id\":" + quoted(id)).getBytes(UTF_8), document);
  }

  /** An upper bound of its bytes in a request. */
  long size() {
    return (long) LONGEST_FRAME + target.length + (document == null ? 0 : document.length);
  }

  /** Elasticsearch applies an action only to a document whose version is lower. */
  static byte[] request(List<BulkAction> actions, long version) {
    byte[] ending = ending(version);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (BulkAction action : actions) {
      body.writeBytes(action.document == null ? DELETE : INDEX);
      body.writeBytes(action.target);
      body.writeBytes(ending);
      if (action.document != null) {
        body.writeBytes(action.document);
        body.write('\n');
      }
    }
    return body.toByteArray();
  }

  private static byte[] ending(long version) {
    return (",\"version_type\":\"external\",\"version\":" + version + "}}\n").getBytes(UTF_8);
  }

  private static String quoted(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
