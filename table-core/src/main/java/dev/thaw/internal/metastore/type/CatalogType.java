package dev.thaw.internal.metastore.type;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.option.CatalogOption;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.S3Option;
import dev.thaw.internal.metastore.Metastore;
import dev.thaw.internal.metastore.jdbc.JdbcMetastore;
import dev.thaw.internal.metastore.jdbc.JdbcOption;
import dev.thaw.internal.metastore.rest.RestMetastore;
import dev.thaw.internal.metastore.rest.RestOption;
import dev.thaw.io.Storage;
import dev.thaw.io.StorageProvider;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of catalog. To add one, implement {@link Metastore} and declare its options in a new
 * package beside {@code jdbc} and {@code rest}, and add a constant here.
 */
@SuppressWarnings("ImmutableEnumChecker") // An unmodifiable list and a function without state.
public enum CatalogType {
  HADOOP("org.apache.iceberg.hadoop.HadoopCatalog", Void.class, (options, storage) -> null),
  JDBC("org.apache.iceberg.jdbc.JdbcCatalog", JdbcOption.class, JdbcMetastore::new),
  REST(
      "org.apache.iceberg.rest.RESTCatalog",
      RestOption.class,
      (options, storage) -> new RestMetastore(options));

  /**
   * Accepted so that a statement written for Iceberg runs. Thaw's cache, pool, file access and
   * token renewal have no such settings.
   */
  public static final List<String> WITHOUT_EFFECT =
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

  private static final String KEY = CatalogOption.TYPE.key();

  private final String icebergClass;
  private final List<Option<?>> options;
  private final BiFunction<CatalogOptions, Storage, @Nullable Metastore> opener;

  CatalogType(
      String icebergClass,
      Class<?> ownOptions,
      BiFunction<CatalogOptions, Storage, @Nullable Metastore> opener) {
    this.icebergClass = icebergClass;
    this.options =
        Stream.concat(
                Stream.of(
                    CatalogOption.TYPE,
                    CatalogOption.CLASS,
                    CatalogOption.WAREHOUSE,
                    CatalogOption.NAME),
                Option.declaredIn(ownOptions).stream())
            .toList();
    this.opener = opener;
  }

  /** The type that the options name. The other options are not checked. */
  public static CatalogType of(Map<String, String> options) {
    List<CatalogType> named =
        Stream.of(KEY, CatalogOption.CLASS.key())
            .filter(options::containsKey)
            .map(key -> named(key, options.getOrDefault(key, "")))
            .distinct()
            .toList();
    if (named.size() > 1) {
      throw new InvalidInputException("'catalog-type' and 'catalog-impl' disagree. Leave one out.");
    }
    return named.isEmpty() ? HADOOP : named.get(0);
  }

  private static CatalogType named(String key, String value) {
    for (CatalogType type : values()) {
      if (value.equalsIgnoreCase(key.equals(KEY) ? type.name() : type.icebergClass)) {
        return type;
      }
    }
    throw new UnsupportedFeatureException(
        "'%s' is '%s', which is not supported. Set '%s' to 'hadoop' (the file-system catalog), %s."
            .formatted(key, value, KEY, names(type -> type != HADOOP)));
  }

  /** The options of every type, without those for S3. */
  public static List<Option<?>> allOptions() {
    return Stream.of(values()).flatMap(type -> type.options.stream()).distinct().toList();
  }

  /** Every key that any type takes, except those that it takes only by their prefix. */
  public static Set<String> allKeys() {
    return Stream.of(Option.namesOf(allOptions()), Option.namesOf(S3Option.ALL), WITHOUT_EFFECT)
        .flatMap(List::stream)
        .filter(key -> !key.endsWith("*"))
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Whether any type takes this option. */
  public static boolean isOption(String key) {
    return Stream.of(values()).anyMatch(type -> type.takes(key));
  }

  /** A REST catalog's warehouse may be just a name. */
  public boolean warehouseIsFolder() {
    return this != REST;
  }

  public void checkKeys(Set<String> keys) {
    for (String key : keys) {
      if (!takes(key)) {
        String advice =
            isOption(key)
                ? "Leave it out, or set '" + KEY + "' to " + names(type -> type.takes(key))
                : "The options are " + Option.namesOf(options) + ", and those for S3";
        throw new InvalidInputException(
            "'%s' is not a catalog option for '%s'='%s'. %s.".formatted(key, KEY, this, advice));
      }
    }
  }

  /** Null for the file-system catalog, which has no metastore. */
  public @Nullable Metastore open(CatalogOptions given, Storage storage) {
    return opener.apply(given, storage);
  }

  private boolean takes(String key) {
    return WITHOUT_EFFECT.contains(key)
        || StorageProvider.takes(key)
        || options.stream().anyMatch(option -> option.matches(key));
  }

  private static String names(Predicate<CatalogType> test) {
    return Stream.of(values())
        .filter(test)
        .map(type -> "'" + type + "'")
        .collect(Collectors.joining(" or "));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
