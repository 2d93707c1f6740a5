package dev.thaw.internal.metastore.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.internal.base.json.Json;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An HTTP response, with the wait that its header {@code Retry-After} asks for. */
record Reply(int status, byte[] body, @Nullable String etag, @Nullable Duration retryAfter) {
  static final int NOT_MODIFIED = 304;
  static final int NOT_FOUND = 404;
  static final int CONFLICT = 409;
  static final int TOO_MANY_REQUESTS = 429;

  private static final int MAX_QUOTED_CHARACTERS = 500;

  boolean succeeded() {
    return status / 100 == 2;
  }

  /** Servers answer 419 to a token that has expired. */
  boolean wantsNewToken() {
    return status == 401 || status == 419;
  }

  boolean deniesAccess() {
    return wantsNewToken() || status == 403;
  }

  /** Includes a missing table, which the next attempt reports when it loads the table. */
  boolean allowsCommitRetry() {
    return status == CONFLICT || (status == TOO_MANY_REQUESTS && !asksToWait()) || isAbsent();
  }

  /** The server is busy, and says when to come back. */
  boolean asksToWait() {
    return retryAfter != null && (status == TOO_MANY_REQUESTS || status == 503);
  }

  /** Whether the server may have acted, though it reports a failure. */
  boolean isOutcomeUnknown() {
    return status >= 500 || status == 408;
  }

  /**
   * A 404 from a proxy, or about a missing file, does not mean that a table or namespace is gone.
   */
  boolean isAbsent() {
    return status == NOT_FOUND
        && error().isObject()
        && !error().path("type").asText().equals("NotFoundException");
  }

  JsonNode json() {
    return Json.parse(body);
  }

  private JsonNode error() {
    return jsonOrNothing().path("error");
  }

  private JsonNode jsonOrNothing() {
    try {
      return json();
    } catch (IllegalArgumentException e) {
      return Json.object();
    }
  }

  /** The status and the server's message. {@code hide} masks secrets before the message is cut. */
  String describe(UnaryOperator<String> hide) {
    String message =
        hide.apply(
            error().isObject()
                ? error().path("message").asText()
                : (error().asText() + " " + jsonOrNothing().path("error_description").asText())
                    .strip());
    return "HTTP "
        + status
        + (message.isEmpty()
            ? ""
            : " (" + message.substring(0, Math.min(message.length(), MAX_QUOTED_CHARACTERS)) + ")");
  }

  @Override
  public String toString() {
    return "HTTP " + status;
  }
}
