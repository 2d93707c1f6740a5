package dev.thaw.internal.base.option;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kinds of catalog, and the options that each takes. The names are Iceberg's. */
public enum CatalogType {
  HADOOP("org.apache.iceberg.hadoop.HadoopCatalog"),
  JDBC("org.apache.iceberg.jdbc.JdbcCatalog", "uri", "base-namespace", "jdbc.*"),
  REST(
      "org.apache.iceberg.rest.RESTCatalog",
      "uri",
      "base-namespace",
      "prefix",
      "token",
      "credential",
      "oauth2-server-uri",
      "scope",
      "audience",
      "resource",
      "header.*",
      "rest-page-size",
      "rest.client.connection-timeout-ms",
      "rest.client.socket-timeout-ms",
      "rest.client.max-retries",
      "rest.guard-tags",
      "rest.auth.type");

  public static final String KEY = "catalog-type";
  private static final String CLASS_KEY = "catalog-impl";
  private static final List<String> COMMON =
      List.of(KEY, CLASS_KEY, "catalog-name", "warehouse", "s3.*", "client.region");

  /** Taken so that a statement written for Iceberg runs. Thaw has no cache or pool to tune. */
  private static final List<String> WITHOUT_EFFECT =
      List.of(
          "property-version",
          "cache-enabled",
          "cache.case-sensitive",
          "cache.expiration-interval-ms",
          "clients",
          "io-impl",
          "token-refresh-enabled",
          "token-exchange-enabled",
          "rest-metrics-reporting-enabled");

  private final String icebergClass;

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<String> ownKeys;

  CatalogType(String icebergClass, String... ownKeys) {
    this.icebergClass = icebergClass;
    this.ownKeys = List.of(ownKeys);
  }

  /** The type that the options name, without a look at the other options. */
  public static CatalogType of(Map<String, String> options) {
    List<CatalogType> named =
        Stream.of(KEY, CLASS_KEY)
            .filter(options::containsKey)
            .map(key -> named(key, options.getOrDefault(key, "")))
            .distinct()
            .toList();
    if (named.size() > 1) {
      throw new InvalidInputException(
          "'" + KEY + "' and '" + CLASS_KEY + "' disagree. Leave one out.");
    }
    return named.isEmpty() ? HADOOP : named.get(0);
  }

  private static CatalogType named(String key, String value) {
    return Stream.of(values())
        .filter(type -> value.equalsIgnoreCase(key.equals(KEY) ? type.name() : type.icebergClass))
        .findFirst()
        .orElseThrow(
            () ->
                new UnsupportedFeatureException(
                    "'"
                        + key
                        + "' is '"
                        + value
                        + "', which is not supported. Set '"
                        + KEY
                        + "' to 'hadoop' (the file-system catalog), 'jdbc' or 'rest'."));
  }

  /** The keys of every type. One that ends in {@code *} stands for all with that prefix. */
  public static Set<String> allKeys() {
    return Stream.of(COMMON, WITHOUT_EFFECT, JDBC.ownKeys, REST.ownKeys)
        .flatMap(List::stream)
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Whether any type takes this option. */
  public static boolean isOption(String key) {
    return JDBC.takes(key) || REST.takes(key);
  }

  public void checkKeys(Set<String> keys) {
    for (String key : keys) {
      if (!takes(key)) {
        throw new InvalidInputException(
            "'"
                + key
                + "' is not a catalog option for '"
                + KEY
                + "'='"
                + this
                + "'. "
                + (isOption(key)
                    ? "Leave it out, or set '"
                        + KEY
                        + "' to '"
                        + (REST.takes(key) ? (JDBC.takes(key) ? "jdbc' or 'rest" : REST) : JDBC)
                        + "'."
                    : "The options are "
                        + Stream.concat(COMMON.stream(), ownKeys.stream()).toList()
                        + "."));
      }
    }
  }

  private boolean takes(String key) {
    return Stream.of(COMMON, WITHOUT_EFFECT, ownKeys)
        .flatMap(List::stream)
        .anyMatch(
            known ->
                known.endsWith("*") ? key.startsWith(known.replace("*", "")) : known.equals(key));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
