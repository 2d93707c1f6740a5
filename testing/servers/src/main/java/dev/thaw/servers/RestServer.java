package dev.thaw.servers;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.io.Closeable;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Apache Iceberg's REST catalog server over its JDBC catalog on SQLite, in this process. */
public final class RestServer implements AutoCloseable {
  /** Local files, without the processes that Hadoop starts for each. */
  public static final String LOCAL_FILES = "org.apache.iceberg.TestTables$LocalFileIO";

  private final TemporaryFolder home = TemporaryFolder.create("thaw-rest-");
  private final Catalog backend;
  private final Closeable closeBackend;
  private final Server jetty = new Server();
  private final ServerConnector connector;

  /**
   * Starts a server.
   *
   * @param options those of Iceberg's catalog: {@code warehouse}, and {@code io-impl} unless that
   *     is local
   * @param filters what a request passes first, such as a check of its token
   */
  public RestServer(Map<String, String> options, Filter... filters) throws Exception {
    this(new JdbcCatalog(), options, filters);
  }

  /** Starts a server over another of Iceberg's catalogs, which it initializes and closes. */
  public <C extends Catalog & Closeable> RestServer(
      C backend, Map<String, String> options, Filter... filters) throws Exception {
    this.backend = backend;
    this.closeBackend = backend;
    Map<String, String> all = new HashMap<>(options);
    all.putIfAbsent("io-impl", LOCAL_FILES);
    all.putAll(
        Map.of(
            "uri",
            "jdbc:sqlite:" + home.path().resolve("catalog.db"),
            "clients",
            "1",
            "jdbc.synchronous",
            "OFF",
            "jdbc.schema-version",
            "V1"));
    backend.initialize("backend", all);

    ServletContextHandler context = new ServletContextHandler();
    context.setDefaultRequestCharacterEncoding("UTF-8");
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    context.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(backend)), "/*");
    for (Filter filter : filters) {
      context.addFilter(filter, "/*", EnumSet.of(DispatcherType.REQUEST));
    }
    // Names may hold any character, encoded.
    HttpConfiguration http = new HttpConfiguration();
    http.setUriCompliance(UriCompliance.UNSAFE);
    connector = new ServerConnector(jetty, 1, 1, new HttpConnectionFactory(http));
    connector.setHost(Loopback.HOST);
    jetty.addConnector(connector);
    jetty.setHandler(context);
    jetty.start();
  }

  public int port() {
    return connector.getLocalPort();
  }

  /** The catalog that the server keeps its tables in. */
  public Catalog backend() {
    return backend;
  }

  @Override
  public void close() throws Exception {
    try (home;
        closeBackend) {
      jetty.stop();
    }
  }
}
