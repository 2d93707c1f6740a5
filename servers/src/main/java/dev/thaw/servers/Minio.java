package dev.thaw.servers;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A MinIO server of our own, with one bucket: on loopback and a free port, in a temporary folder.
 */
public final class Minio implements AutoCloseable {
  public static final String MISSING =
      "MinIO was not found. Install it, with 'conda install -c conda-forge minio-server' or 'brew"
          + " install minio', and put it on PATH or in /opt/minio/bin.";
  public static final String BUCKET = "s3://lake";
  public static final String ACCESS_KEY = "thaw";
  public static final String REGION = "us-east-1";

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final String secretKey = UUID.randomUUID().toString();
  private final int port = Loopback.freePort();
  private final TemporaryFolder home = TemporaryFolder.create("thaw-minio-");
  private final Program server;

  private Minio(Path program) throws IOException {
    // A new server takes the folders that it finds as buckets.
    Path data = Files.createDirectories(home.path().resolve("data/lake")).getParent();
    ProcessBuilder command =
        new ProcessBuilder(
                program.toString(),
                "server",
                "--quiet",
                "--address",
                Loopback.HOST + ":" + port,
                "--certs-dir",
                home.path().resolve("certs").toString(),
                String.valueOf(data))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    command.environment().keySet().removeIf(name -> name.startsWith("MINIO_"));
    command
        .environment()
        .putAll(
            Map.of(
                "MINIO_ROOT_USER",
                ACCESS_KEY,
                "MINIO_ROOT_PASSWORD",
                secretKey,
                "MINIO_UPDATE",
                "off",
                "MINIO_BROWSER",
                "off",
                "MINIO_CALLHOME_ENABLE",
                "off",
                "AWS_EC2_METADATA_DISABLED",
                "true"));
    server = Program.start("minio", command, home.path());
  }

  public static Optional<Path> find() {
    return Stream.concat(
            Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", "")),
            Stream.of("/opt/minio/bin"))
        .map(folder -> Path.of(folder, "minio").toAbsolutePath())
        .filter(Files::isExecutable)
        .findFirst();
  }

  public static Minio start(Path program) throws IOException {
    // No client in this process may ask a cloud for credentials, whichever SDK it has.
    System.setProperty("aws.disableEc2Metadata", "true");
    System.setProperty("com.amazonaws.sdk.disableEc2Metadata", "true");
    Minio minio = new Minio(program);
    try {
      minio.awaitReady();
      return minio;
    } catch (IOException e) {
      minio.close();
      throw e;
    }
  }

  private void awaitReady() throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      server.checkRunning();
      try {
        URI.create(Loopback.url(port) + "/minio/health/cluster").toURL().openStream().close();
        return;
      } catch (IOException notYet) {
        if (System.nanoTime() - deadline > 0) {
          throw notYet;
        }
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
    }
  }

  public int port() {
    return port;
  }

  /** Whether the bucket has an object under exactly this key, by a look at the server's disk. */
  public boolean holds(String key) {
    return Files.exists(home.path().resolve("data/lake").resolve(key).resolve("xl.meta"));
  }

  public String secretKey() {
    return secretKey;
  }

  /** Iceberg's catalog options for this server, reached at a port: its own, or a relay's. */
  public Map<String, String> catalogOptions(int atPort) {
    return Map.of(
        "s3.endpoint",
        Loopback.url(atPort),
        "s3.path-style-access",
        "true",
        "s3.access-key-id",
        ACCESS_KEY,
        "s3.secret-access-key",
        secretKey,
        "client.region",
        REGION);
  }

  /** The same for Flink's S3 file system, with no source of credentials but these keys. */
  public Map<String, String> flinkConfiguration(int atPort) {
    return Map.of(
        "s3.endpoint",
        Loopback.url(atPort),
        "s3.endpoint.region",
        REGION,
        "s3.path.style.access",
        "true",
        "s3.access-key",
        ACCESS_KEY,
        "s3.secret-key",
        secretKey,
        "s3.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
  }

  @Override
  public void close() throws IOException {
    try (home) {
      server.close();
    }
  }
}
