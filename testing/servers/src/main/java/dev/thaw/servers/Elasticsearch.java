package dev.thaw.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A temporary Elasticsearch node with a password, on loopback and a free port. */
public final class Elasticsearch extends TemporaryServer {
  public static final String IMAGE = "docker.elastic.co/elasticsearch/elasticsearch:8.19.21";
  public static final String USER = "elastic";

  private final Path distribution;
  private final Map<String, String> settings =
      Map.of(
          "http.port", Integer.toString(port()),
          "discovery.type", "single-node",
          "xpack.security.enabled", "true",
          "xpack.security.autoconfiguration.enabled", "false",
          "cluster.routing.allocation.disk.threshold_enabled", "false");

  private Elasticsearch(Path checkout) throws IOException {
    distribution = checkout.resolve("plugins/elasticsearch/target/elasticsearch.zip");
  }

  /** Without Docker it runs from the zip file that Maven has downloaded into this checkout. */
  public static Elasticsearch start(Path checkout) throws IOException {
    return started(new Elasticsearch(checkout));
  }

  @Override
  Server.Image image() {
    Map<String, String> environment = new HashMap<>(settings);
    environment.put("ELASTIC_PASSWORD", password());
    environment.put("ES_JAVA_OPTS", "-Xms512m -Xmx512m");
    environment.put("ingest.geoip.downloader.enabled", "false");
    return new Server.Image(IMAGE, port(), environment, List.of());
  }

  @Override
  Server install() throws IOException {
    return LocalElasticsearch.install(distribution, settings, password());
  }

  /** Stops the node and starts it again, and returns once it answers. */
  public void restart() throws IOException {
    server().stop();
    startAndAwait();
  }

  /** Also waits until every shard has started. */
  @Override
  void probe() throws IOException {
    request(
        "GET", "/_cluster/health?wait_for_status=yellow&wait_for_no_initializing_shards=true", "");
  }

  /**
   * Sends JSON, or nothing if it is empty, and returns the reply. Fails unless that is a success.
   */
  public String request(String method, String path, String json) throws IOException {
    String login = Base64.getEncoder().encodeToString((USER + ":" + password()).getBytes(UTF_8));
    return Http.request(port(), method, path, json, "Authorization", "Basic " + login);
  }
}
