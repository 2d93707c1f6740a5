package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.error.CatalogException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.RestServer;
import dev.thaw.table.Table;
import dev.thaw.testing.Logs;
import dev.thaw.testing.Warehouse;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Iceberg's server behind a gateway, which issues and checks tokens and gives each warehouse a
 * prefix.
 */
class RestAccessTest {
  private static final String SECRET = "s3cr3t&=+x";
  private static final TableName NAME = new TableName("db", "t");

  private final Set<String> validTokens = ConcurrentHashMap.newKeySet();
  private final AtomicInteger issued = new AtomicInteger();
  private final AtomicInteger refused = new AtomicInteger();
  private volatile int lifeSeconds = 3600;
  private volatile int statusAfterCommit;
  private RestServer server;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    server = new RestServer(Map.of("warehouse", folder.toString()), this::gateway);
  }

  @AfterEach
  void stop() throws Exception {
    server.close();
  }

  private void gateway(ServletRequest in, ServletResponse out, FilterChain rest)
      throws IOException, ServletException {
    HttpServletRequest request = (HttpServletRequest) in;
    HttpServletResponse response = (HttpServletResponse) out;
    String path = request.getRequestURI();
    String token = String.valueOf(request.getHeader("Authorization")).replace("Bearer ", "");
    if (path.equals("/v1/oauth/tokens")) {
      issueToken(request, response);
    } else if (!validTokens.contains(token)) {
      refused.incrementAndGet();
      request.getInputStream().readAllBytes();
      answer(
          response,
          401,
          "{'error':{'message':'Unknown: "
              + token
              + "','type':'NotAuthorizedException','code':401}}");
    } else if (path.equals("/v1/config")) {
      answer(
          response,
          200,
          "{'defaults':{'prefix':'none'},'overrides':{'prefix':'tenants/"
              + request.getParameter("warehouse")
              + "'}}");
    } else if (!path.startsWith("/v1/tenants/our%20lake/")
        || !"acme".equals(request.getHeader("X-Realm"))) {
      answer(response, 404, "no such page");
    } else {
      rest.doFilter(
          new HttpServletRequestWrapper(request) {
            @Override
            public String getRequestURI() {
              return path.replace("/tenants/our%20lake", "");
            }
          },
          statusAfterCommit > 0 && request.getMethod().equals("POST")
              ? new Repeated(response)
              : response);
    }
  }

  /** What a client sees when a proxy has sent its commit twice. */
  private final class Repeated extends jakarta.servlet.http.HttpServletResponseWrapper {
    Repeated(HttpServletResponse response) {
      super(response);
    }

    @Override
    public void setStatus(int status) {
      super.setStatus(statusAfterCommit);
    }
  }

  private void issueToken(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (Stream.of("grant_type", "client_id", "client_secret", "scope")
        .map(request::getParameter)
        .toList()
        .equals(List.of("client_credentials", "flink", SECRET, "catalog"))) {
      String token = "issued-" + issued.incrementAndGet();
      validTokens.add(token);
      answer(
          response,
          200,
          "{'access_token':'"
              + token
              + "','token_type':'bearer','expires_in':"
              + lifeSeconds
              + "}");
    } else {
      answer(
          response,
          400,
          "{'error':'invalid_client','error_description':'Not "
              + request.getParameter("client_secret")
              + "'}");
    }
  }

  private static void answer(HttpServletResponse response, int status, String json)
      throws IOException {
    response.setStatus(status);
    response.getWriter().write(json.replace('\'', '"'));
  }

  private Catalog open(String key, String value) {
    Map<String, String> options =
        new HashMap<>(
            Map.of(
                "catalog-type",
                "rest",
                "uri",
                Loopback.url(server.port()) + "/",
                "warehouse",
                "our lake",
                "header.X-Realm",
                "acme"));
    options.put(key, value);
    return Catalog.open(options, Storage.local());
  }

  private static Table tableIn(Catalog catalog) {
    catalog.createDatabase(NAME.database(), Map.of());
    return catalog.createTable(NAME, Warehouse.KEYLESS, PartitionSpec.unpartitioned(), Map.of());
  }

  @Test
  void keepsATokenUntilItIsRefusedEvenInMidCommit() {
    Table table = tableIn(open("credential", "flink:" + SECRET));
    assertThat(issued).hasValue(1);

    CommitLoop.commit(
        TableAccess.handle(table),
        base -> {
          validTokens.clear();
          return base.withProperties(Map.of("a", "b"));
        });
    assertThat(table.properties()).containsEntry("a", "b");
    assertThat(issued).hasValue(2);
  }

  @Test
  void renewsATokenBeforeItExpires() {
    lifeSeconds = 0;
    Table table = tableIn(open("credential", "flink:" + SECRET));
    validTokens.clear();

    assertThat(table.snapshots()).isEmpty();
    assertThat(refused).hasValue(0);
  }

  @Test
  void followsATokenFileThatIsReplaced(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("token"), "first\n");
    validTokens.add("first");
    Catalog catalog = open("token", "${file:" + file + "}");
    tableIn(catalog);

    validTokens.clear();
    validTokens.add("second");
    Files.writeString(file, "second\n");
    assertThat(catalog.loader(NAME).load().snapshots()).isEmpty();
    assertThat(catalog.tableExists(NAME)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {409, 429, 400})
  void deletesNothingOfACommitWhoseRepeatIsRefused(int status) {
    Table table = tableIn(open("credential", "flink:" + SECRET));
    statusAfterCommit = status;
    Warehouse.insert(table, Row.of(1L, "a"));

    assertThat(Warehouse.rows(open("credential", "flink:" + SECRET).loadTable(NAME)))
        .containsExactly(Row.of(1L, "a"));
  }

  @Test
  void doesNotTakeAGatewaysMissingPageForADroppedTable() {
    validTokens.add("given");
    Catalog catalog =
        Catalog.open(
            Map.of("catalog-type", "rest", "uri", Loopback.url(server.port()), "token", "given"),
            Storage.local());

    assertThatThrownBy(() -> catalog.loadTable(NAME))
        .isInstanceOf(CatalogException.class)
        .hasMessageContaining("404");
  }

  @Test
  void showsNoSecretThoughTheServerQuotesIt() {
    Map<String, String> wrong =
        Map.of(
            "token",
            "hunter2",
            "credential",
            "flink:hunter2",
            "header.Authorization",
            "Bearer hunter2",
            "header.X-Key",
            "hunter2\nmore",
            "uri",
            "http://flink:hunter2@" + Loopback.HOST + ":" + server.port());
    try (Logs logs = new Logs("dev.thaw")) {
      wrong.forEach(
          (key, value) ->
              assertThat(Logs.traceOf(catchThrowable(() -> open(key, value).listDatabases())))
                  .startsWith("dev.thaw.error")
                  .doesNotContain("hunter2"));
      Catalog catalog = open("token", "hunter2");
      assertThat(logs.text() + catalog + catalog.loader(NAME)).doesNotContain("hunter2");
    }
  }

  @Test
  void startsNoThreadOfItsOwn() throws Exception {
    validTokens.add("given");
    tableIn(open("token", "given"));
    ThreadGroup job = new ThreadGroup("job");
    FutureTask<Long> work =
        new FutureTask<>(
            () -> Warehouse.insert(open("token", "given").loader(NAME).load(), Row.of(1L, "a")));
    Thread task = new Thread(job, work);
    task.start();
    task.join();

    assertThat(work.get()).isPositive();
    // The files are written by the pool that all storages share, whose threads end when idle.
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> job.equals(thread.getThreadGroup()))
        .extracting(Thread::getName)
        .isSubsetOf("Thaw storage request");
  }
}
