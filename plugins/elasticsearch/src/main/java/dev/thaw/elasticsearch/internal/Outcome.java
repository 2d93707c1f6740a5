package dev.thaw.elasticsearch.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.http.util.EntityUtils;
import org.elasticsearch.client.Response;
import org.elasticsearch.client.ResponseException;

/** What came of a bulk request. */
sealed interface Outcome {
  ObjectMapper JSON = new ObjectMapper();

  record Applied() implements Outcome {}

  /** These actions may succeed later. */
  record Postponed(List<Action> actions, String cause) implements Outcome {}

  record Refused(String cause) implements Outcome {}

  /** A request succeeds even if all of its items fail, so each one's status counts. */
  static Outcome of(List<Action> sent, Response response) {
    JsonNode items;
    try {
      items = JSON.readTree(EntityUtils.toByteArray(response.getEntity())).path("items");
    } catch (IOException | RuntimeException e) {
      items = JSON.missingNode();
    }
    if (items.size() != sent.size()) {
      return new Refused(
          "the reply from "
              + response.getHost()
              + " is not that of a bulk request. Check 'hosts'.");
    }
    List<Action> again = new ArrayList<>();
    String cause = "";
    for (int i = 0; i < sent.size(); i++) {
      Action action = sent.get(i);
      JsonNode item = items.path(i).path(action.document() == null ? "delete" : "index");
      int status = item.path("status").asInt();
      boolean wasAbsent = action.document() == null && status == 404;
      if (item.has("error") || !(status / 100 == 2 || wasAbsent)) {
        cause =
            "document '" + action.id() + "' got status " + status + ", " + item.path("error") + ".";
        // A conflict means that the version was too low, and the next one is higher.
        if (!isPassing(status) && status != 409) {
          return new Refused(cause + " Change the row, the mapping or the user's rights.");
        }
        again.add(action);
      }
    }
    return again.isEmpty() ? new Applied() : new Postponed(again, cause);
  }

  /**
   * A node that is starting refuses good credentials until it has read its users, so those that
   * have worked get another try.
   */
  static Outcome of(List<Action> sent, Exception failure, boolean credentialsWorked) {
    if (failure instanceof ResponseException answered) {
      int status = answered.getResponse().getStatusLine().getStatusCode();
      if (isPassing(status) || (status == 401 && credentialsWorked)) {
        return new Postponed(sent, failure.toString());
      }
      return new Refused(
          failure.getMessage()
              + switch (status) {
                case 401, 403 -> "\nCheck 'username' and 'password', or 'api-key'.";
                case 413 -> "\nLower '" + SinkOptions.MAX_SIZE.key() + "'.";
                default -> "";
              });
    } else if (ExceptionUtils.findThrowable(failure, CertificateException.class).isPresent()
        || ExceptionUtils.findThrowable(failure, SSLPeerUnverifiedException.class).isPresent()) {
      return new Refused(
          "the server's certificate is not trusted, "
              + failure.getMessage()
              + ". Check 'ca-file' and 'hosts'.");
    }
    return new Postponed(sent, failure + ".");
  }

  private static boolean isPassing(int status) {
    return status == 408 || status == 429 || status >= 500;
  }
}
