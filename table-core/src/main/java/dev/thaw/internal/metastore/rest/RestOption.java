package dev.thaw.internal.metastore.rest;

import static dev.thaw.internal.base.option.Option.integer;
import static dev.thaw.internal.base.option.Option.text;

import dev.thaw.internal.base.option.CatalogOption;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.retry.Retries;

/** The options of a REST catalog. */
public final class RestOption {
  static final Option<String> URI = CatalogOption.URI;
  static final Option<String> BASE_NAMESPACE = CatalogOption.BASE_NAMESPACE;
  static final Option<String> PREFIX =
      text("prefix").describedAs("REST only, like the rows below. The server may set these two.");
  static final Option<Integer> PAGE_SIZE = integer("rest-page-size", 1);
  static final Option<String> TOKEN = text("token").describedAs("A bearer token.");
  static final Option<String> CREDENTIAL =
      text("credential").describedAs("`client:secret`, for OAuth2. Tokens are renewed.");
  static final Option<String> TOKEN_SERVER =
      text("oauth2-server-uri")
          .byDefault("v1/oauth/tokens")
          .describedAs("Absolute, or under `uri`.");
  static final Option<String> SCOPE =
      text("scope").byDefault("catalog").describedAs("Sent with the request for a token.");
  static final Option<String> AUDIENCE = text("audience");
  static final Option<String> RESOURCE = text("resource");
  static final Option<String> AUTH_TYPE =
      Option.choice("rest.auth.type", "oauth2", "none")
          .byDefault("oauth2")
          .describedAs("`none` sends no token. SigV4 and basic are refused.");
  static final Option<String> HEADERS = text("header.*").describedAs("More HTTP headers.");
  static final Option<Integer> CONNECT_TIMEOUT =
      integer("rest.client.connection-timeout-ms", 1)
          .byDefault(10_000)
          .describedAs("Only reads, and requests answered 429 with `Retry-After`, are retried.");
  static final Option<Integer> READ_TIMEOUT =
      integer("rest.client.socket-timeout-ms", 1).byDefault(60_000);
  static final Option<Integer> RETRIES =
      integer("rest.client.max-retries", 0).byDefault(Retries.DEFAULT_RETRIES);
  static final Option<Boolean> GUARD_TAGS =
      Option.flag("rest.guard-tags")
          .byDefault(true)
          .describedAs("`false` for a server that refuses Thaw's guard tags.");

  private RestOption() {}
}
