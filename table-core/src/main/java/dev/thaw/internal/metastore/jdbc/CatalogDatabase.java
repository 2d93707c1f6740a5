package dev.thaw.internal.metastore.jdbc;

import dev.thaw.error.CatalogException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.retry.Retries;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** The database of a JDBC catalog, with Iceberg's two tables. */
final class CatalogDatabase {
  static final String TYPE_COLUMN = "iceberg_type";

  private static final int SQLITE_BUSY = 5;
  private static final int SQLITE_CONSTRAINT = 19;

  /** Broken connections, rollbacks, a lack of resources, and a server that stops or starts. */
  private static final Pattern TRANSIENT_STATES = Pattern.compile("(08(?!004)|40|53|57P).*");

  private static final Retries RETRIES =
      new Retries(
          Retries.DEFAULT_RETRIES,
          e ->
              e.getCause() instanceof SQLException cause
                  && (cause.getSQLState() == null
                      ? cause.getErrorCode() == SQLITE_BUSY
                      : TRANSIENT_STATES.matcher(cause.getSQLState()).matches()));

  private final CatalogOptions options;
  private final DriverConnections connections;
  private final boolean createsTables;
  private final boolean wantsTypeColumn;
  private volatile boolean prepared;

  CatalogDatabase(CatalogOptions options) {
    this.options = options;
    this.connections = new DriverConnections(options);
    this.createsTables = options.get(JdbcOption.CREATE_TABLES);
    this.wantsTypeColumn = options.get(JdbcOption.SCHEMA_VERSION).equals("V1");
  }

  /** Identifies the database by its URL. Secrets are masked, since they may change. */
  String id() {
    return options.shown("uri");
  }

  /** Each row is a map from lower-case column names to values, without nulls. */
  List<Map<String, String>> query(String sql, String... arguments) {
    return repeated(
        connection -> {
          try (PreparedStatement statement = bound(connection, sql, arguments);
              ResultSet result = statement.executeQuery()) {
            List<Map<String, String>> rows = new ArrayList<>();
            while (result.next()) {
              Map<String, String> row = new HashMap<>();
              for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                String value = result.getString(column);
                if (value != null) {
                  row.put(
                      result.getMetaData().getColumnLabel(column).toLowerCase(Locale.ROOT), value);
                }
              }
              rows.add(row);
            }
            return rows;
          }
        });
  }

  /** Runs a statement once. Returns false if it changed no row, or hit a duplicate key. */
  boolean change(String sql, String... arguments) {
    ConnectionPool.Lease lease = retried(this::connect);
    try {
      return lease.use(
          connection -> {
            try (PreparedStatement statement = bound(connection, sql, arguments)) {
              return statement.executeUpdate() > 0;
            }
          });
    } catch (SQLException e) {
      String state = Objects.requireNonNullElse(e.getSQLState(), "");
      if (state.startsWith("23") || (state.isEmpty() && e.getErrorCode() == SQLITE_CONSTRAINT)) {
        return false;
      } else if (state.matches("(22|25|42).*")) {
        // A value that does not fit, a read-only server, or a missing permission.
        throw failure(e);
      }
      throw unknown(e);
    } catch (RuntimeException e) {
      throw unknown(e);
    }
  }

  private CommitUnknownException unknown(Exception cause) {
    CatalogException failure = failure(cause);
    return new CommitUnknownException(
        "It is not known whether the change was made. " + failure.getMessage(), failure);
  }

  /** Whether the tables have schema version 1. Another engine may upgrade them at any time. */
  boolean hasTypeColumn() {
    return repeated(connection -> has(connection, TYPE_COLUMN, "iceberg_tables"));
  }

  private <T> T repeated(ConnectionPool.Work<T> work) {
    return retried(() -> connect().use(work));
  }

  private <T> T retried(ConnectionPool.Call<T> call) {
    try {
      return RETRIES.run(
          "reach " + options.shown("uri"),
          () -> {
            try {
              return call.run();
            } catch (SQLException e) {
              throw new IOException(e);
            }
          });
    } catch (IOException e) {
      throw failure(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  private ConnectionPool.Lease connect() throws SQLException {
    if (!prepared) {
      prepared = connections.take().use(this::prepare);
    }
    return connections.take();
  }

  private boolean prepare(Connection connection) throws SQLException {
    if (createsTables) {
      ensure(
          connection,
          "table_name",
          "iceberg_tables",
          """
          CREATE TABLE iceberg_tables (catalog_name VARCHAR(255) NOT NULL, table_namespace VARCHAR(255) NOT NULL,
            table_name VARCHAR(255) NOT NULL, metadata_location VARCHAR(1000), previous_metadata_location VARCHAR(1000),
            PRIMARY KEY (catalog_name, table_namespace, table_name))\
          """);
      ensure(
          connection,
          "namespace",
          "iceberg_namespace_properties",
          """
          CREATE TABLE iceberg_namespace_properties (catalog_name VARCHAR(255) NOT NULL, namespace VARCHAR(255) NOT NULL,
            property_key VARCHAR(255), property_value VARCHAR(1000), PRIMARY KEY (catalog_name, namespace, property_key))\
          """);
    }
    if (wantsTypeColumn) {
      ensure(
          connection,
          TYPE_COLUMN,
          "iceberg_tables",
          "ALTER TABLE iceberg_tables ADD COLUMN " + TYPE_COLUMN + " VARCHAR(5)");
    }
    return true;
  }

  private static void ensure(Connection connection, String column, String table, String definition)
      throws SQLException {
    if (!has(connection, column, table)) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(definition);
      } catch (SQLException e) {
        // Another process may have created it meanwhile.
        if (!has(connection, column, table)) {
          throw e;
        }
      }
    }
  }

  private static boolean has(Connection connection, String column, String table)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.execute("SELECT " + column + " FROM " + table + " WHERE 1 = 0");
    } catch (SQLException e) {
      if (connection.isClosed()) {
        throw e;
      }
      return false;
    }
  }

  private static PreparedStatement bound(Connection connection, String sql, String... arguments)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < arguments.length; i++) {
      statement.setString(i + 1, arguments[i]);
    }
    return statement;
  }

  private CatalogException failure(Throwable cause) {
    return new CatalogException(
        ("The JDBC catalog at %s failed: %s Check that the database runs, and 'uri', 'jdbc.user'"
                + " and 'jdbc.password'.")
            .formatted(options.shown("uri"), options.hidden(String.valueOf(cause.getMessage()))));
  }
}
