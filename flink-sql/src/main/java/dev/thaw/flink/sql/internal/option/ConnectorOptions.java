package dev.thaw.flink.sql.internal.option;

import dev.thaw.internal.base.option.CatalogType;
import dev.thaw.internal.base.option.Secrets;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options that say where a table is. */
public final class ConnectorOptions {
  public static final String CONNECTOR = "connector";
  public static final String DATABASE = "catalog-database";
  public static final String TABLE = "catalog-table";
  public static final String LOCATION = "location";
  public static final String MOVED = "moved";

  /**
   * What opens a catalog, for suggestions. A slip in a secret's key must not make it a table
   * property.
   */
  public static final Set<String> OF_CATALOG =
      Stream.concat(
              CatalogType.allKeys().stream().filter(key -> !key.endsWith("*")),
              Stream.of(
                  "jdbc.user",
                  "jdbc.password",
                  "s3.endpoint",
                  "s3.access-key-id",
                  "s3.secret-access-key",
                  "s3.session-token"))
          .collect(Collectors.toUnmodifiableSet());

  static final Set<String> ALL =
      Stream.concat(Stream.of(CONNECTOR, DATABASE, TABLE, LOCATION, MOVED), OF_CATALOG.stream())
          .collect(Collectors.toUnmodifiableSet());

  private ConnectorOptions() {}

  static boolean has(String key) {
    return ALL.contains(key) || CatalogType.isOption(key);
  }

  /**
   * Runs a factory. Flink adds the options to a factory's failure and masks only some secrets, so
   * with one among them the failure is put off, to {@code failingLater}.
   */
  public static <T> T keepingSecrets(
      Map<String, String> options,
      Supplier<T> factory,
      Function<RuntimeException, T> failingLater) {
    try {
      return factory.get();
    } catch (RuntimeException e) {
      if (options.entrySet().stream()
          .allMatch(
              option ->
                  Secrets.hide(option.getKey(), option.getValue()).equals(option.getValue()))) {
        throw e;
      }
      return failingLater.apply(e);
    }
  }
}
