package dev.thaw.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A temporary Elasticsearch node with a password, on loopback and a free port. */
public final class Elasticsearch implements AutoCloseable {
  public static final String IMAGE = "docker.elastic.co/elasticsearch/elasticsearch:8.19.21";
  public static final String USER = "elastic";

  private final int port = Loopback.freePort();
  private final String password = UUID.randomUUID().toString();
  private final Server server;

  private Elasticsearch(Path distribution) throws IOException {
    Map<String, String> settings =
        Map.of(
            "http.port", Integer.toString(port),
            "discovery.type", "single-node",
            "xpack.security.enabled", "true",
            "xpack.security.autoconfiguration.enabled", "false",
            "cluster.routing.allocation.disk.threshold_enabled", "false");
    Map<String, String> environment = new HashMap<>(settings);
    environment.putAll(
        Map.of(
            "ELASTIC_PASSWORD", password,
            "ES_JAVA_OPTS", "-Xms512m -Xmx512m",
            "ingest.geoip.downloader.enabled", "false"));
    server =
        Server.start(
            new Server.Image(IMAGE, port, environment, List.of()),
            () -> LocalElasticsearch.install(distribution, settings, password),
            started -> awaitShards());
  }

  /** Without Docker it runs from the zip file that Maven has downloaded into this checkout. */
  public static Elasticsearch start(Path checkout) throws IOException {
    return new Elasticsearch(checkout.resolve("plugins/elasticsearch/target/elasticsearch.zip"));
  }

  public int port() {
    return port;
  }

  public String password() {
    return password;
  }

  /** Stops the node and starts it again, and returns once it answers. */
  public void restart() throws IOException {
    server.stop();
    server.start();
    server.await(started -> awaitShards());
  }

  void awaitShards() throws IOException {
    request(
        "GET", "/_cluster/health?wait_for_status=yellow&wait_for_no_initializing_shards=true", "");
  }

  /**
   * Sends JSON, or nothing if it is empty, and returns the reply. Fails unless that is a success.
   */
  public String request(String method, String path, String json) throws IOException {
    HttpURLConnection call =
        (HttpURLConnection)
            URI.create(Loopback.url(port) + path).toURL().openConnection(Proxy.NO_PROXY);
    call.setRequestMethod(method);
    call.setReadTimeout((int) Wait.LIMIT.toMillis());
    call.setRequestProperty(
        "Authorization",
        "Basic " + Base64.getEncoder().encodeToString((USER + ":" + password).getBytes(UTF_8)));
    if (!json.isEmpty()) {
      call.setRequestProperty("Content-Type", "application/json");
      call.setDoOutput(true);
      try (OutputStream body = call.getOutputStream()) {
        body.write(json.getBytes(UTF_8));
      }
    }
    int status = call.getResponseCode();
    try (InputStream body = status < 400 ? call.getInputStream() : call.getErrorStream()) {
      String reply = body == null ? "" : new String(body.readAllBytes(), UTF_8);
      if (status >= 300) {
        throw new IOException(
            method + " " + path + ": Elasticsearch answered " + status + " " + reply);
      }
      return reply;
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
