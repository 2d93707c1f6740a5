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

/** The result of a bulk request. */
sealed interface BulkResult {
  ObjectMapper JSON = new ObjectMapper();

  record Applied() implements BulkResult {}

  /** These actions may succeed later. */
  record Retry(List<BulkAction> actions, String cause) implements BulkResult {}

  record Refused(String cause) implements BulkResult {}

  /** A request succeeds even if all of its items fail, so each one's status counts. */
  static BulkResult of(List<BulkAction> sent, Response response) {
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
    List<BulkAction> again = new ArrayList<>();
    String cause = "";
    for (int i = 0; i < sent.size(); i++) {
      BulkAction action = sent.get(i);
      JsonNode item = items.path(i).path(action.document() == null ? "delete" : "index");
      int status = item.path("status").asInt();
      boolean wasAbsent = action.document() == null && status == 404;
      if (item.has("error") || !(status / 100 == 2 || wasAbsent)) {
        cause =
            "document '" + action.id() + "' got status " + status + ", " + item.path("error") + ".";
        // A conflict means that the version was too low, and the next one is higher.
        if (!isTemporary(status) && status != 409) {
          return new Refused(cause + " Change the row, the mapping or the user's rights.");
        }
        again.add(action);
      }
    }
    return again.isEmpty() ? new Applied() : new Retry(again, cause);
  }

  /**
   * A starting node refuses valid credentials until it has loaded its users, so a 401 is retried if
   * the credentials have worked before.
   */
  static BulkResult of(List<BulkAction> sent, Exception failure, boolean credentialsWorked) {
    if (failure instanceof ResponseException answered) {
      int status = answered.getResponse().getStatusLine().getStatusCode();
      if (isTemporary(status) || (status == 401 && credentialsWorked)) {
        return new Retry(sent, failure.toString());
      }
      return new Refused(
          failure.getMessage()
              + switch (status) {
                case 401, 403 -> "\nCheck 'username' and 'password', or 'api-key'.";
                case 413 -> "\nLower '" + ElasticsearchOptions.MAX_SIZE.key() + "'.";
                default -> "";
              });
    } else if (ExceptionUtils.findThrowable(failure, CertificateException.class).isPresent()
        || ExceptionUtils.findThrowable(failure, SSLPeerUnverifiedException.class).isPresent()) {
      return new Refused(
          "the server's certificate is not trusted, "
              + failure.getMessage()
              + ". Check 'ca-file' and 'hosts'.");
    }
    return new Retry(sent, failure + ".");
  }

  private static boolean isTemporary(int status) {
    return status == 408 || status == 429 || status >= 500;
  }
}
