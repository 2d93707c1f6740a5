package dev.thaw.internal.metastore.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.retry.Retries;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends single requests. It uses {@link HttpURLConnection}, since the newer client of Java 17
 * starts a thread that cannot be stopped.
 */
final class Http {
  static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

  private static final Logger LOG = LoggerFactory.getLogger(Http.class);

  private final int connectMillis;
  private final int readMillis;
  private final Retries retries;

  Http(CatalogOptions options) {
    connectMillis = options.get(RestOption.CONNECT_TIMEOUT);
    readMillis = options.get(RestOption.READ_TIMEOUT);
    retries =
        new Retries(options.get(RestOption.RETRIES), e -> !(e instanceof SSLHandshakeException));
  }

  static boolean isUrl(String text) {
    try {
      URI uri = new URI(text);
      return text.matches("(?i)https?://[^/@?#]+(/[^#]*)?") && uri.getRawAuthority() != null;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  /** For a path segment, a query or a form. */
  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  static String form(Map<String, String> fields) {
    return fields.entrySet().stream()
        .map(field -> field.getKey() + "=" + encode(field.getValue()))
        .collect(Collectors.joining("&"));
  }

  /** Repeats a request that is safe to repeat, while the server is out of reach or busy. */
  Reply repeat(String what, Retries.Call<Reply> request) throws IOException {
    AtomicInteger attempts = new AtomicInteger();
    return retries.run(
        what,
        () -> {
          boolean isLast = attempts.getAndIncrement() == retries.retries();
          Reply reply = request.run();
          if (!isLast
              && (reply.isOutcomeUnknown() || reply.status() == Reply.TOO_MANY_REQUESTS)
              && waitAsAsked(reply)) {
            throw new IOException(reply.toString());
          }
          return reply;
        });
  }

  /**
   * Repeats a request that changes something, while the server answers that it is too busy to take
   * it.
   */
  Reply repeatUnaccepted(Retries.Call<Reply> request) throws IOException {
    for (int attempt = 0; ; attempt++) {
      Reply reply = request.run();
      // After a 503 the change may still have been made, so the caller has to check.
      if (attempt == retries.retries()
          || !reply.asksToWait()
          || !waitAsAsked(reply)
          || reply.isOutcomeUnknown()) {
        return reply;
      }
    }
  }

  /** Waits as long as the reply asks. Returns false, at once, if that is too long. */
  private static boolean waitAsAsked(Reply reply) throws InterruptedIOException {
    Duration wait = reply.retryAfter();
    if (wait == null || !reply.asksToWait()) {
      return true;
    } else if (wait.compareTo(LONGEST_WAIT) > 0) {
      return false;
    }
    LOG.info("The REST catalog answered {}; waiting {} s, as it asks", reply, wait.toSeconds());
    try {
      Thread.sleep(wait.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
    return true;
  }

  Reply send(String method, String url, Map<String, String> headers, @Nullable String body)
      throws IOException {
    HttpURLConnection connection = (HttpURLConnection) URI.create(url).toURL().openConnection();
    try {
      connection.setRequestMethod(method);
      connection.setConnectTimeout(connectMillis);
      connection.setReadTimeout(readMillis);
      connection.setInstanceFollowRedirects(false);
      connection.setUseCaches(false);
      connection.setRequestProperty("Accept", "application/json");
      connection.setRequestProperty("User-Agent", "thaw");
      headers.forEach((name, value) -> setHeader(connection, name, value));
      if (body != null || method.equals("DELETE")) {
        byte[] bytes = body == null ? new byte[0] : body.getBytes(UTF_8);
        connection.setDoOutput(true);
        // Unless the body is streamed, the JDK silently resends the request when a reply is lost.
        connection.setFixedLengthStreamingMode(bytes.length);
        try (OutputStream out = connection.getOutputStream()) {
          out.write(bytes);
        }
      }
      return receive(connection);
    } catch (HttpRetryException e) {
      // This is how a streamed request reports a 401.
      return new Reply(e.responseCode(), new byte[0], null, null);
    } catch (IOException e) {
      connection.disconnect();
      throw e;
    }
  }

  private static void setHeader(HttpURLConnection connection, String name, String value) {
    try {
      connection.setRequestProperty(name, value);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "The header '"
              + name
              + "' has a character that HTTP does not allow, such as a line break. Check 'token'"
              + " and the options 'header.*'.");
    }
  }

  private static Reply receive(HttpURLConnection connection) throws IOException {
    int status = connection.getResponseCode();
    if (status < 0) {
      throw new IOException("the answer is not HTTP");
    }
    try (InputStream in =
        status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      byte[] body = in == null ? new byte[0] : in.readAllBytes();
      if (status == 200
          && !connection.getRequestMethod().equals("HEAD")
          && body.length < connection.getContentLengthLong()) {
        throw new EOFException("the answer was cut short");
      }
      return new Reply(status, body, connection.getHeaderField("ETag"), retryAfter(connection));
    }
  }

  /** The header holds seconds or a date by the server's clock. */
  private static @Nullable Duration retryAfter(HttpURLConnection connection) {
    long seconds = connection.getHeaderFieldLong("Retry-After", -1);
    if (seconds >= 0) {
      return Duration.ofSeconds(seconds);
    }
    long date = connection.getHeaderFieldDate("Retry-After", -1);
    long now = connection.getHeaderFieldDate("Date", System.currentTimeMillis());
    return date < 0 ? null : Duration.ofMillis(Math.max(0, date - now));
  }
}
