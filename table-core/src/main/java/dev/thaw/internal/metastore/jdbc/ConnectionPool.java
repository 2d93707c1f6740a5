package dev.thaw.internal.metastore.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reuses connections, since a login costs far more than a statement. Nothing closes a catalog when
 * its job dies, so each connection closes itself soon after it was opened. That leaves no thread or
 * class loader behind.
 */
final class ConnectionPool {
  private static final int CHECK_SECONDS = 5;

  private final Duration life;
  private final List<Lease> idle = new ArrayList<>();

  interface Call<T> {
    T run() throws SQLException;
  }

  interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  ConnectionPool(Duration life) {
    this.life = life;
  }

  /** An idle connection with the same login that still works, or else a new one. */
  Lease take(Object login, Call<Connection> opener) throws SQLException {
    for (Lease kept = takeIdle(login); kept != null; kept = takeIdle(login)) {
      if (kept.connection.isValid(CHECK_SECONDS)) {
        return kept;
      }
      kept.close();
    }
    Lease lease = new Lease(login, opener.run());
    if (!life.isZero()) {
      lease.timer.start();
    }
    return lease;
  }

  private synchronized @Nullable Lease takeIdle(Object login) {
    Lease found = idle.stream().filter(lease -> lease.login.equals(login)).findFirst().orElse(null);
    idle.remove(found);
    return found;
  }

  /** A connection, for one call of {@link #use}. */
  final class Lease {
    private final Object login;
    private final Connection connection;
    private final Thread timer = new Thread(null, this::expire, "thaw-jdbc-timer", 0, false);
    private boolean expired = life.isZero();

    private Lease(Object login, Connection connection) {
      this.login = login;
      this.connection = connection;
      timer.setDaemon(true);
      timer.setContextClassLoader(null);
    }

    /** A connection on which work has failed is not used again. */
    <T> T use(Work<T> work) throws SQLException {
      boolean kept = false;
      try {
        T result = work.on(connection);
        synchronized (ConnectionPool.this) {
          kept = !expired && idle.add(this);
        }
        return result;
      } finally {
        if (!kept) {
          close();
        }
      }
    }

    private void expire() {
      try {
        Thread.sleep(life.toMillis());
      } catch (InterruptedException closedAlready) {
        return;
      }
      synchronized (ConnectionPool.this) {
        expired = true;
        if (!idle.remove(this)) {
          return;
        }
      }
      close();
    }

    private void close() {
      try {
        connection.close();
      } catch (SQLException e) {
        // Every statement has committed by itself, so nothing is lost.
      } finally {
        timer.interrupt();
      }
    }
  }
}
