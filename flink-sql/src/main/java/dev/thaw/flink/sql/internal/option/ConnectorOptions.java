package dev.thaw.flink.sql.internal.option;

import dev.thaw.internal.base.option.Secrets;
import dev.thaw.internal.metastore.type.CatalogType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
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

  /** For suggestions, and so that a misspelt secret's key is never stored as a table property. */
  static final Set<String> ALL =
      Stream.concat(
              Stream.of(CONNECTOR, DATABASE, TABLE, LOCATION, MOVED),
              CatalogType.allKeys().stream())
          .collect(Collectors.toUnmodifiableSet());

  private ConnectorOptions() {}

  static boolean has(String key) {
    return ALL.contains(key) || CatalogType.isOption(key);
  }

  /**
   * Runs a factory. When a factory fails, Flink prints its options and masks only some secrets. So
   * if the options hold a secret, this returns a table or catalog that fails when it is used.
   */
  public static <T> T keepingSecrets(
      Map<String, String> options, Class<? extends T> type, Supplier<T> factory) {
    try {
      return factory.get();
    } catch (RuntimeException e) {
      if (options.entrySet().stream()
          .allMatch(
              option ->
                  Secrets.hide(option.getKey(), option.getValue()).equals(option.getValue()))) {
        throw e;
      }
      InvocationHandler failing =
          (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class) {
              return method.invoke(e, arguments);
            }
            throw e;
          };
      return type.cast(
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, failing));
    }
  }
}
