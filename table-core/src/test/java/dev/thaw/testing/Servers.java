package dev.thaw.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.thaw.servers.Minio;
import dev.thaw.servers.NotInstalledException;
import dev.thaw.servers.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Starts servers. A test whose server is missing is skipped, but fails when CI=true. */
public final class Servers {
  private Servers() {}

  public static Postgres postgres() throws IOException {
    return started(Postgres::start);
  }

  public static Minio minio() throws IOException {
    return started(Minio::start);
  }

  /** Tables that other engines wrote. They are not in the repository, so CI may lack them too. */
  public static Path otherEnginesTables() {
    Path folder = Path.of(System.getProperty("thaw.root"), "..", "shared", "tables").normalize();
    assumeTrue(
        Files.isDirectory(folder),
        "Other engines' tables were not found in "
            + folder
            + ". They are Iceberg tables from Apache Impala's test data, with their expected"
            + " rows.");
    return folder;
  }

  /** Starts a server. */
  public interface Start<T> {
    T run() throws IOException;
  }

  public static <T> T started(Start<T> start) throws IOException {
    try {
      return start.run();
    } catch (NotInstalledException e) {
      return installed(Optional.empty(), e.getMessage());
    }
  }

  /** The build's summary shows the advice, which must say what "was not found". */
  public static <T> T installed(Optional<T> found, String advice) {
    assumeTrue(found.isPresent() || "true".equals(System.getenv("CI")), advice);
    return found.orElseThrow(() -> new AssertionError(advice));
  }
}
