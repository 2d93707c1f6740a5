package dev.thaw.internal.metastore.jdbc;

import static dev.thaw.internal.metastore.jdbc.JdbcOption.URI;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.CatalogOptions;
import java.net.URLDecoder;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the JDBC driver for a catalog's options, and connects through it. */
final class DriverConnections {
  private static final Set<String> NOT_FOR_DRIVER =
      Set.of("schema-version", "init-catalog-tables", "strict-mode");
  private static final Pattern PASSWORD = Pattern.compile("(?<=[?&])((?:ssl)?password)=([^&]*)&?");
  private static final String POSTGRES = "jdbc:postgresql:";
  private static final String SQLITE = "jdbc:sqlite:";

  private static final ConnectionPool TO_SERVERS = new ConnectionPool(Duration.ofSeconds(10));

  /** Connections to a file are not reused: they open quickly, and would hold the file. */
  private static final ConnectionPool TO_FILES = new ConnectionPool(Duration.ZERO);

  private final CatalogOptions options;
  private final Driver driver;

  DriverConnections(CatalogOptions options) {
    this.options = options;
    String url = options.get(URI);
    if (!url.startsWith("jdbc:")) {
      throw options.invalid(
          URI, "a JDBC URL, such as jdbc:postgresql://host/database or jdbc:sqlite:catalog.db");
    } else if (url.startsWith(POSTGRES) && url.replaceFirst("\\?.*", "").contains("@")) {
      // The driver cannot read that form, and logs what it could not read.
      throw options.invalid(
          URI, "a URL without 'user:password@', and give 'jdbc.user' and 'jdbc.password'");
    } else if (url.matches("jdbc:sqlite:(|:memory:.*|.*mode=memory.*)")) {
      throw options.invalid(URI, "a file, since a database in memory ends with its connection");
    }
    this.driver = driverFor(withoutPasswords(url, new Properties()));
  }

  /** Avoids DriverManager, which sees only the drivers of the class loader that first used it. */
  private Driver driverFor(String url) {
    return Stream.of(
            Thread.currentThread().getContextClassLoader(),
            DriverConnections.class.getClassLoader())
        .flatMap(loader -> ServiceLoader.load(Driver.class, loader).stream())
        .map(ServiceLoader.Provider::get)
        .filter(candidate -> accepts(candidate, url))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "No JDBC driver takes the 'uri' "
                        + options.shown("uri")
                        + ". Check it, and put the driver's jar in Flink's lib/ folder or on the"
                        + " class path."));
  }

  private static boolean accepts(Driver driver, String url) {
    try {
      return driver.acceptsURL(url);
    } catch (SQLException e) {
      return false;
    }
  }

  ConnectionPool.Lease take() throws SQLException {
    String url = options.get(URI);
    Properties properties = new Properties();
    // By default PostgreSQL's driver waits forever, and SQLite's for three seconds.
    if (url.startsWith(POSTGRES)) {
      properties.putAll(Map.of("socketTimeout", "60", "ApplicationName", "thaw"));
      // A statement prepared on the server fails once another engine has added a column.
      properties.setProperty("prepareThreshold", "0");
    } else if (url.startsWith(SQLITE)) {
      properties.setProperty("busy_timeout", "30000");
    }
    properties.putAll(options.under(JdbcOption.FOR_DRIVER));
    properties.keySet().removeAll(NOT_FOR_DRIVER);
    String target = withoutPasswords(url, properties);
    return (url.startsWith(SQLITE) ? TO_FILES : TO_SERVERS)
        .take(
            List.of(driver.getClass(), target, Map.copyOf(properties)),
            () -> driver.connect(target, properties));
  }

  /** PostgreSQL's driver logs URLs, so their passwords go to it as properties. */
  private String withoutPasswords(String url, Properties properties) {
    if (!url.startsWith(POSTGRES)) {
      return url;
    }
    try {
      PASSWORD
          .matcher(url)
          .results()
          .forEach(
              found ->
                  properties.setProperty(found.group(1), URLDecoder.decode(found.group(2), UTF_8)));
    } catch (IllegalArgumentException e) {
      throw options.invalid(URI, "a URL whose password is percent-encoded");
    }
    return PASSWORD.matcher(url).replaceAll("");
  }
}
