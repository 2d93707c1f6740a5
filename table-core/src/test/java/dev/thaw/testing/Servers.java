package dev.thaw.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.thaw.servers.Minio;
import dev.thaw.servers.Postgres;
import dev.thaw.servers.PostgresPrograms;
import java.io.IOException;
import java.util.Optional;

/** Starts installed servers. A test whose server is missing is skipped, but fails when CI=true. */
public final class Servers {
  private Servers() {}

  public static Postgres postgres() throws IOException {
    return Postgres.start(installed(PostgresPrograms.find(), PostgresPrograms.MISSING));
  }

  public static Minio minio() throws IOException {
    return Minio.start(installed(Minio.find(), Minio.MISSING));
  }

  public static <T> T installed(Optional<T> found, String advice) {
    assumeTrue(found.isPresent() || "true".equals(System.getenv("CI")), advice);
    return found.orElseThrow(() -> new AssertionError(advice));
  }
}
