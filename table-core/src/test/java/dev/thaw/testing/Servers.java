package dev.thaw.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.thaw.servers.Minio;
import dev.thaw.servers.NotInstalledException;
import dev.thaw.servers.Postgres;
import java.io.IOException;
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

  /** Starts servers. */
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

  public static <T> T installed(Optional<T> found, String advice) {
    assumeTrue(found.isPresent() || "true".equals(System.getenv("CI")), advice);
    return found.orElseThrow(() -> new AssertionError(advice));
  }
}
