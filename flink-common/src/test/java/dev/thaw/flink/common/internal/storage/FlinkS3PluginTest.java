package dev.thaw.flink.common.internal.storage;

import dev.thaw.flink.testing.S3Plugin;
import dev.thaw.io.Storage;
import dev.thaw.testing.S3Contract;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;

/** Through flink-s3-fs-hadoop, set up as the manual advises. */
class FlinkS3PluginTest extends S3Contract {
  @Override
  protected Storage connect() throws IOException {
    Map<String, String> options = new HashMap<>(minio.flinkConfiguration(relay.port()));
    options.put("s3.directory.marker.retention", "keep");
    S3Plugin.load(options);
    return new FlinkStorage();
  }

  @AfterAll
  void unload() {
    S3Plugin.unload();
  }

  @Override
  protected Map<String, Long> requestsToWrite() {
    return Map.of("PUT", 1L);
  }

  @Override
  protected Map<String, Long> requestsToRead() {
    return Map.of("HEAD", 2L, "GET", 1L);
  }

  /** The plugin looks whether the folder is left empty. */
  @Override
  protected Map<String, Long> requestsToDelete() {
    return Map.of("HEAD", 1L, "DELETE", 1L, "LIST", 1L);
  }
}
