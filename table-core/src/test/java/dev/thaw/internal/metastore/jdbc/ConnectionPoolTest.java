package dev.thaw.internal.metastore.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ConnectionPoolTest {
  private final List<Connection> opened = new ArrayList<>();

  private ConnectionPool.Lease take(ConnectionPool kept, String login) throws SQLException {
    return kept.take(
        login,
        () -> {
          opened.add(new org.sqlite.JDBC().connect("jdbc:sqlite::memory:", new Properties()));
          return opened.get(opened.size() - 1);
        });
  }

  private static void fail(ConnectionPool.Lease lease) {
    assertThatThrownBy(() -> lease.use(connection -> connection.prepareStatement("nonsense")))
        .isInstanceOf(SQLException.class);
  }

  private static Set<Thread> timers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("thaw-jdbc-timer"))
        .collect(Collectors.toSet());
  }

  private static void awaitTimersBut(Set<Thread> others) throws InterruptedException {
    for (Thread timer : timers()) {
      if (!others.contains(timer)) {
        timer.join();
      }
    }
  }

  @Test
  void lendsAConnectionToOneAtATimeAndUnderItsLoginUntilItFails() throws Exception {
    Set<Thread> others = timers();
    ConnectionPool kept = new ConnectionPool(Duration.ofHours(1));
    take(kept, "us").use(Connection::getAutoCommit);
    ConnectionPool.Lease stranger = take(kept, "them");
    assertThat(opened).hasSize(2);
    ConnectionPool.Lease again = take(kept, "us");
    assertThat(opened).hasSize(2);
    ConnectionPool.Lease meanwhile = take(kept, "us");
    assertThat(opened).hasSize(3);

    Stream.of(stranger, again, meanwhile).forEach(ConnectionPoolTest::fail);
    awaitTimersBut(others);
    for (Connection connection : opened) {
      assertThat(connection.isClosed()).isTrue();
    }
  }

  @Test
  void closesAnOldConnectionByItselfButNotWhileItIsInUse() throws Exception {
    Set<Thread> others = timers();
    ConnectionPool kept = new ConnectionPool(Duration.ofMillis(100));
    ConnectionPool.Lease busy = take(kept, "busy");
    take(kept, "idle").use(Connection::getAutoCommit);
    awaitTimersBut(others);

    assertThat(opened.get(1).isClosed()).isTrue();
    assertThat(busy.<Boolean>use(Connection::isClosed)).isFalse();
    assertThat(opened.get(0).isClosed()).isTrue();
  }
}
