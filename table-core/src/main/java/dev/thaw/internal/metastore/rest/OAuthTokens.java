package dev.thaw.internal.metastore.rest;

import static dev.thaw.internal.metastore.rest.RestOption.CREDENTIAL;
import static dev.thaw.internal.metastore.rest.RestOption.TOKEN;

import dev.thaw.error.CatalogException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.option.Secrets;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the bearer token: the user's own, or one fetched with OAuth2 client credentials and
 * renewed on demand.
 */
final class OAuthTokens {

  private final CatalogOptions options;
  private final Http http;
  private final String server;
  private final boolean off;
  private @Nullable String issued;
  private long issuedNanos;
  private long usableNanos;
  private boolean givenWasRefused;

  OAuthTokens(CatalogOptions options, Http http, String catalogUri) {
    this.options = options;
    this.http = http;
    this.off = options.get(RestOption.AUTH_TYPE).equals("none");
    String given = options.get(RestOption.TOKEN_SERVER);
    this.server = given.contains("://") ? given : catalogUri + "/" + given.replaceFirst("^/+", "");
    if (!Http.isUrl(server)) {
      throw options.invalid(RestOption.TOKEN_SERVER, "the token endpoint's http or https URL");
    }
  }

  synchronized @Nullable String current() {
    if (off) {
      return null;
    } else if (!options.has(CREDENTIAL) || (options.has(TOKEN) && !givenWasRefused)) {
      return options.find(TOKEN);
    } else if (issued == null || System.nanoTime() - issuedNanos >= usableNanos) {
      fetch();
    }
    return issued;
  }

  /** Notes that the catalog refused a token, and returns whether another one may be available. */
  synchronized boolean refused(@Nullable String token) {
    givenWasRefused = true;
    if (Objects.equals(token, issued)) {
      usableNanos = 0;
    }
    return !off && (options.has(CREDENTIAL) || !Objects.equals(token, options.find(TOKEN)));
  }

  String adviceOnDenial() {
    return off
        ? "With 'rest.auth.type'='none', no 'token' or 'credential' is sent. Remove that option."
        : "Check 'token' or 'credential', and what that user may do.";
  }

  /** Text from a server, without any secret. */
  synchronized String hidden(String text) {
    return options.hidden(issued == null ? text : Secrets.hide(text, Map.of("token", issued)));
  }

  private void fetch() {
    String credential = options.get(CREDENTIAL);
    int colon = credential.indexOf(':');
    Map<String, String> form = new LinkedHashMap<>();
    form.put("grant_type", "client_credentials");
    if (colon >= 0) {
      form.put("client_id", credential.substring(0, colon));
    }
    form.put("client_secret", credential.substring(colon + 1));
    form.put("scope", options.get(RestOption.SCOPE));
    Stream.of(RestOption.AUDIENCE, RestOption.RESOURCE)
        .filter(options::has)
        .forEach(option -> form.put(option.key(), options.get(option)));
    Map<String, String> headers = new HashMap<>(options.under(RestOption.HEADERS));
    headers.put("Content-Type", "application/x-www-form-urlencoded");
    long asked = System.nanoTime();
    try {
      Reply reply =
          http.repeat("get a token", () -> http.send("POST", server, headers, Http.form(form)));
      if (!reply.succeeded()) {
        throw failure(reply.describe(this::hidden));
      }
      issued = Json.text(reply.json(), "access_token");
      issuedNanos = asked;
      // Renewed a tenth early, so that it does not expire during a request.
      usableNanos =
          TimeUnit.SECONDS.toNanos(reply.json().path("expires_in").asLong(Long.MAX_VALUE)) / 10 * 9;
    } catch (IOException | IllegalArgumentException e) {
      throw failure(hidden(e.toString()));
    }
  }

  private CatalogException failure(String cause) {
    return new CatalogException(
        ("Cannot get a token from %s: %s. Check 'credential' (client:secret), 'scope' and"
                + " 'oauth2-server-uri'.")
            .formatted(hidden(server), cause));
  }
}
