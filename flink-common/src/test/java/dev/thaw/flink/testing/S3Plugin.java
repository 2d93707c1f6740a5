package dev.thaw.flink.testing;

import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.servers.Minio;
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

/** Gives this process flink-s3-fs-hadoop, loaded as a cluster loads it. */
public final class S3Plugin {
  private S3Plugin() {}

  /** The server is reached at a port: its own, or a relay's. */
  public static void load(Minio minio, int port) throws IOException {
    load(minio.flinkConfiguration(port));
  }

  public static void load(Map<String, String> options) throws IOException {
    Path plugins =
        Servers.installed(
            Optional.of(Path.of("../flink-common/target/plugins")).filter(Files::isDirectory),
            "Flink's S3 plugin was not found. Run 'mvn test-compile' first.");
    Configuration configuration = Configuration.fromMap(options);
    FileSystem.initialize(
        configuration,
        new DefaultPluginManager(
            new DirectoryBasedPluginFinder(plugins).findPlugins(),
            CoreOptions.getPluginParentFirstLoaderPatterns(configuration)));
    // The plugin's start is no part of any count.
    new FlinkStorage().status(Minio.BUCKET + "/warm");
  }

  public static void unload() {
    FileSystem.initialize(new Configuration(), null);
  }
}
