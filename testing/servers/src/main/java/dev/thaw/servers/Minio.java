package dev.thaw.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A temporary MinIO server with one bucket, on loopback and a free port. */
public final class Minio extends TemporaryServer {
  public static final String IMAGE = "quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z";
  public static final String BUCKET = "s3://lake";
  public static final String ACCESS_KEY = "thaw";
  public static final String REGION = "us-east-1";
  private static final String MISSING =
      "MinIO was not found. Install it, with 'conda install -c conda-forge minio-server' or 'brew"
          + " install minio', and put it on PATH or in /opt/minio/bin.";
  // A new server takes the folders that it finds as buckets.
  private static final String SERVE =
      "mkdir -p data/lake && exec \"$0\" server --quiet --address \"$1\" --certs-dir certs data";

  private final Map<String, String> environment =
      Map.of(
          "MINIO_ROOT_USER", ACCESS_KEY,
          "MINIO_ROOT_PASSWORD", password(),
          "MINIO_UPDATE", "off",
          "MINIO_BROWSER", "off",
          "MINIO_CALLHOME_ENABLE", "off",
          "AWS_EC2_METADATA_DISABLED", "true");

  private Minio() throws IOException {}

  public static Minio start() throws IOException {
    // No client in this process may ask a cloud for credentials, whichever SDK it has.
    System.setProperty("aws.disableEc2Metadata", "true");
    System.setProperty("com.amazonaws.sdk.disableEc2Metadata", "true");
    return started(new Minio());
  }

  @Override
  Server.Image image() {
    return new Server.Image(
        IMAGE, port(), environment, List.of("sh", "-c", SERVE, "minio", ":" + port()));
  }

  @Override
  void probe() throws IOException {
    Http.request(port(), "GET", "/minio/health/cluster", "");
  }

  @Override
  Server install() throws IOException {
    Path program =
        Program.find("minio", "/opt/minio/bin")
            .orElseThrow(() -> new NotInstalledException(MISSING));
    ProcessBuilder command =
        new ProcessBuilder("sh", "-c", SERVE, program.toString(), Loopback.HOST + ":" + port());
    command.environment().keySet().removeIf(name -> name.startsWith("MINIO_"));
    command.environment().putAll(environment);
    return new LocalServer("minio", ProcessBuilder::new, folder -> command);
  }

  /** Whether the bucket has an object under exactly this key, judged by the server's files. */
  public boolean holds(String key) {
    List<String> line =
        List.of("sh", "-c", "[ ! -e \"$0\" ] || echo yes", "data/lake/" + key + "/xl.meta");
    try {
      return !Program.run("sh", server().command(line)).isEmpty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String secretKey() {
    return password();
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
        password(),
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
        password(),
        "s3.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
  }
}
