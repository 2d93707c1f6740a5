package dev.thaw.benchmarks.peers;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.servers.Minio;
import dev.thaw.servers.Relay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.jspecify.annotations.Nullable;

/** MinIO behind 30 ms of added latency, with a count of what each step asks of it. */
final class ObjectStore implements AutoCloseable {
  private static final String VARIABLE = "THAW_BENCHMARK_STORE";
  private static final Duration LATENCY = Duration.ofMillis(30);
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Minio minio;
  private final Relay relay;

  /** How a step reaches the store: Iceberg by its own client, the others by Flink's plugin. */
  record Access(Map<String, String> iceberg, Map<String, String> flink) {
    /** Null if the tables are on local disk. */
    static @Nullable Access ofThisStep() {
      String text = System.getenv(VARIABLE);
      try {
        return text == null ? null : JSON.readValue(text, Access.class);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** The options of a catalog whose tables are in the store, and its database in a folder. */
    Map<String, String> connect(Engine engine, Path folder) {
      folder.toFile().mkdirs();
      Map<String, String> options = new HashMap<>();
      options.put("warehouse", Minio.BUCKET + "/" + folder.getFileName());
      if (engine != Engine.PAIMON) {
        options.put("uri", "jdbc:sqlite:" + folder.resolve("catalog.db"));
      }
      if (engine == Engine.ICEBERG) {
        options.put("catalog-impl", "org.apache.iceberg.jdbc.JdbcCatalog");
        options.put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
        options.putAll(iceberg);
        return options;
      } else if (engine == Engine.THAW) {
        options.put("catalog-type", "jdbc");
      }
      Configuration settings = Configuration.fromMap(flink);
      FileSystem.initialize(settings, PluginUtils.createPluginManagerFromRootFolder(settings));
      return options;
    }
  }

  ObjectStore() throws IOException {
    minio = Minio.start();
    relay = new Relay(minio.port());
    relay.delayRequests(LATENCY);
  }

  /** The environment in which a step uses this store. */
  Map<String, String> environment(Path plugins) throws IOException {
    Access access =
        new Access(minio.catalogOptions(relay.port()), minio.flinkConfiguration(relay.port()));
    return Map.of(
        VARIABLE,
        JSON.writeValueAsString(access),
        "FLINK_PLUGINS_DIR",
        plugins.toString(),
        "AWS_EC2_METADATA_DISABLED",
        "true");
  }

  /** Since the last call. */
  Map<Figure, Double> takeFigures() {
    return Map.of(
        Figure.REQUESTS,
        (double) relay.takeRequests().size(),
        Figure.SENT_MEGABYTES,
        relay.takeBytesSent() / 1e6);
  }

  @Override
  public void close() throws IOException {
    try (minio) {
      relay.close();
    }
  }
}
