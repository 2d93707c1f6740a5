package dev.thaw.flink.common.internal.storage;

import dev.thaw.flink.testing.S3Plugin;
import dev.thaw.io.Storage;
import dev.thaw.testing.S3Contract;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;

/** Through flink-s3-fs-hadoop, with its default settings. */
class FlinkS3PluginTest extends S3Contract {
  @Override
  protected Storage connect() throws IOException {
    S3Plugin.load(minio, relay.port());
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
