package dev.thaw.flink.common.internal;

import dev.thaw.io.Storage;
import dev.thaw.testing.S3Contract;
import dev.thaw.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.DefaultPluginManager;
import org.apache.flink.core.plugin.DirectoryBasedPluginFinder;
import org.junit.jupiter.api.AfterAll;

/** Through flink-s3-fs-hadoop, loaded as a cluster loads it. */
class FlinkS3PluginTest extends S3Contract {
  @Override
  protected Storage connect() throws IOException {
    Path plugins =
        Servers.installed(
            Optional.of(Path.of("target/plugins")).filter(Files::isDirectory),
            "Flink's S3 plugin was not found. Run 'mvn test-compile' first.");
    Configuration configuration = Configuration.fromMap(minio.flinkConfiguration(relay.port()));
    FileSystem.initialize(
        configuration,
        new DefaultPluginManager(
            new DirectoryBasedPluginFinder(plugins).findPlugins(),
            CoreOptions.getPluginParentFirstLoaderPatterns(configuration)));
    Storage flink = new FlinkStorage();
    // The plugin's start is no part of any count.
    flink.status(at("warm"));
    return flink;
  }

  @AfterAll
  void unload() {
    FileSystem.initialize(new Configuration(), null);
  }

  /** Begin, part, complete, and the plugin's removal of folder markers. */
  @Override
  protected Map<String, Long> requestsToWrite() {
    return Map.of("POST", 3L, "PUT", 1L);
  }

  @Override
  protected Map<String, Long> requestsToRead() {
    return Map.of("HEAD", 2L, "GET", 1L);
  }
}
