package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Warehouse;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Thaw sends to a server that is busy, or that needs no token. */
class RestClientTest extends RestTestBase {
  private static final Row ROW = Row.of(1L, "a");

  private record Busy(String method, int status, int seconds, boolean asDate) {}

  private final List<String> credentials = new CopyOnWriteArrayList<>();
  private final AtomicInteger refused = new AtomicInteger();
  private volatile Busy busy = new Busy("none", 0, 0, false);
  private volatile Instant until = Instant.MIN;

  /** Refuses requests from the first one of a method until the time that it has named. */
  @Override
  void gateway(ServletRequest in, ServletResponse out, FilterChain rest)
      throws IOException, ServletException {
    HttpServletRequest request = (HttpServletRequest) in;
    HttpServletResponse response = (HttpServletResponse) out;
    if (request.getHeader("Authorization") != null || request.getRequestURI().contains("oauth")) {
      credentials.add(request.getRequestURI());
    }
    if (request.getMethod().equals(busy.method()) && refused.get() == 0) {
      until = Instant.now().plusSeconds(busy.seconds());
    }
    if (Instant.now().isAfter(until)) {
      rest.doFilter(in, out);
      return;
    }
    refused.incrementAndGet();
    request.getInputStream().readAllBytes();
    response.setStatus(busy.status());
    if (busy.asDate()) {
      response.setDateHeader("Retry-After", until.toEpochMilli());
    } else {
      response.setIntHeader("Retry-After", busy.seconds());
    }
  }

  @AfterEach
  void reset() {
    busy = new Busy("none", 0, 0, false);
    until = Instant.MIN;
    refused.set(0);
    credentials.clear();
  }

  @ParameterizedTest
  @CsvSource({"GET, 503, true", "POST, 429, false", "POST, 503, false"})
  void waitsAsLongAsTheServerAsks(String method, int status, boolean asDate) {
    Table table = newTable(Map.of());
    busy = new Busy(method, status, 1, asDate);

    Warehouse.insert(table, ROW);

    assertThat(refused).hasValue(1);
    assertThat(table.snapshots()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"GET", "POST"})
  void saysSoIfTheWaitIsTooLong(String method) {
    Table table = newTable(Map.of());
    busy = new Busy(method, 429, 7200, false);

    assertThatThrownBy(() -> Warehouse.insert(table, ROW))
        .hasMessageContaining("asks for a wait of 7200 s");
  }

  @Test
  void sendsNoTokenIfAuthenticationIsOff() {
    Catalog catalog =
        open(Map.of("rest.auth.type", "none", "token", "secret", "credential", "id:secret"));
    Catalog onlyCredential = open(Map.of("rest.auth.type", "none", "credential", "id:secret"));

    assertThat(catalog.listDatabases()).contains("db");
    assertThat(onlyCredential.listDatabases()).contains("db");
    assertThat(credentials).isEmpty();
  }
}
