package dev.thaw.internal.metastore.rest;

import static dev.thaw.internal.base.option.CatalogOption.WAREHOUSE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.CatalogException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.option.CatalogOptions;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Calls a REST catalog. Paths are relative to {@code /v1/{prefix}/}. */
final class RestClient {
  private final CatalogOptions options;
  private final String uri;
  private final Http http;
  private final OAuthTokens tokens;
  private volatile @Nullable Config config;

  /** The options, merged with the server's defaults and overrides. */
  record Config(String root, String separator, String pageSize, Set<String> endpoints) {}

  RestClient(CatalogOptions options) {
    this.options = options;
    this.uri = options.get(RestOption.URI).replaceFirst("/+$", "");
    if (!Http.isUrl(uri) || uri.contains("?")) {
      throw options.invalid(
          RestOption.URI, "the catalog's http or https URL, without /v1, a query or a password");
    }
    options.check(List.of(RestOption.PAGE_SIZE));
    this.http = new Http(options);
    this.tokens = new OAuthTokens(options, http, uri);
  }

  Config config() {
    Config known = config;
    if (known == null) {
      String query =
          options.has(WAREHOUSE) ? "?warehouse=" + Http.encode(options.get(WAREHOUSE)) : "";
      known = read(repeated("GET", uri + "/v1/config" + query, Map.of()), this::configOf);
      config = known;
    }
    return known;
  }

  private Config configOf(JsonNode json) {
    Map<String, String> merged = new HashMap<>(Json.textMap(json, "defaults"));
    merged.putAll(options.resolved());
    merged.putAll(Json.textMap(json, "overrides"));
    String prefix = merged.getOrDefault(RestOption.PREFIX.key(), "").replaceAll("^/+|/+$", "");
    // A prefix may come encoded, and may have several segments.
    String encoded =
        Pattern.compile("[^\\w/%.~:@+=,-]+|%(?!\\p{XDigit}{2})")
            .matcher(prefix)
            .replaceAll(match -> Http.encode(match.group()));
    String root =
        merged.getOrDefault("uri", uri).replaceFirst("/+$", "")
            + "/v1/"
            + (prefix.isEmpty() ? "" : encoded + "/");
    if (!Http.isUrl(root)) {
      throw new IllegalArgumentException("its 'uri' is not an http or https URL");
    }
    return new Config(
        root,
        URLDecoder.decode(merged.getOrDefault("namespace-separator", "%1F"), UTF_8),
        merged.getOrDefault(RestOption.PAGE_SIZE.key(), ""),
        json.path("endpoints").valueStream().map(JsonNode::asText).collect(Collectors.toSet()));
  }

  /** A GET or HEAD, which is repeated after a transient failure. */
  Reply ask(String method, String path, Map<String, String> headers) {
    return repeated(method, config().root() + path, headers);
  }

  /** The elements of a list, from all its pages. */
  List<JsonNode> list(String path, Map<String, String> query, String field) {
    List<JsonNode> elements = new ArrayList<>();
    Set<String> seenTokens = new HashSet<>();
    // An empty token tells the server that this client can follow pages.
    for (String token = ""; token != null && seenTokens.add(token); ) {
      Map<String, String> parameters = new TreeMap<>(query);
      parameters.put("pageToken", token);
      if (!config().pageSize().isEmpty()) {
        parameters.put("pageSize", config().pageSize());
      }
      JsonNode page = read(ask("GET", path + "?" + Http.form(parameters), Map.of()), json -> json);
      page.path(field).forEach(elements::add);
      token = page.path("next-page-token").asText(null);
    }
    return elements;
  }

  /**
   * A POST or DELETE, which is resent only if the server did not accept it. It throws if the
   * outcome is unknown.
   */
  Reply change(String method, String path, @Nullable JsonNode body) {
    String url = config().root() + path;
    try {
      Reply reply = http.repeatUnaccepted(() -> authorized(method, url, Map.of(), body));
      if (reply.isOutcomeUnknown()) {
        throw unknown(refusal(reply));
      }
      return reply;
    } catch (IOException e) {
      throw unknown(unreachable(e));
    }
  }

  private Reply repeated(String method, String url, Map<String, String> headers) {
    try {
      return http.repeat("reach " + this, () -> authorized(method, url, headers, null));
    } catch (IOException e) {
      throw unreachable(e);
    }
  }

  private Reply authorized(
      String method, String url, Map<String, String> extraHeaders, @Nullable JsonNode body)
      throws IOException {
    for (boolean first = true; ; first = false) {
      String token = tokens.current();
      Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      headers.putAll(options.under(RestOption.HEADERS));
      headers.putAll(extraHeaders);
      if (token != null) {
        headers.put("Authorization", "Bearer " + token);
      }
      if (body != null || method.equals("DELETE")) {
        headers.put("Content-Type", "application/json; charset=UTF-8");
      }
      Reply reply = http.send(method, url, headers, body == null ? null : body.toString());
      if (!(first && reply.wantsNewToken() && tokens.refused(token))) {
        return reply;
      }
    }
  }

  /** Reads a reply that must be a success. */
  <T> T read(Reply reply, Function<JsonNode, T> reader) {
    return readBytes(
        reply,
        body -> {
          if (Json.parse(body) instanceof ObjectNode json) {
            return reader.apply(json);
          }
          throw new IllegalArgumentException("it is not a JSON object");
        });
  }

  <T> T readBytes(Reply reply, Function<byte[], T> reader) {
    if (!reply.succeeded()) {
      throw refusal(reply);
    }
    try {
      return reader.apply(reply.body());
    } catch (IllegalArgumentException e) {
      throw failure(
          "sent an answer that cannot be read: "
              + tokens.hidden(String.valueOf(e.getMessage()))
              + ". Check that 'uri' names an Iceberg REST catalog.");
    }
  }

  CatalogException refusal(Reply reply) {
    return failure("answered " + reply.describe(tokens::hidden) + ". " + adviceOn(reply));
  }

  private String adviceOn(Reply reply) {
    if (reply.deniesAccess()) {
      return tokens.adviceOnDenial();
    } else if (reply.asksToWait()) {
      return "It asks for a wait of "
          + requireNonNull(reply.retryAfter()).toSeconds()
          + " s. Thaw waits up to "
          + Http.LONGEST_WAIT.toSeconds()
          + " s, 'rest.client.max-retries' times. Try again later.";
    }
    return config == null ? "Check 'uri' and 'warehouse'." : "The server's log may say more.";
  }

  static CommitUnknownException unknown(RuntimeException cause) {
    return new CommitUnknownException(
        "It is not known whether the change was made. " + cause.getMessage(), cause);
  }

  private CatalogException unreachable(IOException cause) {
    return failure(
        "gave no answer: " + tokens.hidden(cause.toString()) + ". Check that it runs, and 'uri'.");
  }

  private CatalogException failure(String text) {
    return new CatalogException("The REST catalog at " + options.shown("uri") + " " + text);
  }

  @Override
  public String toString() {
    return "the REST catalog at " + options.shown("uri");
  }
}
