package dev.thaw.internal.base.retry;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a call that is safe to repeat, with exponential back-off. It starts no thread. */
public record Retries(int retries, Predicate<IOException> isTransient) {
  public static final int DEFAULT_RETRIES = 5;

  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);

  /** For files. A missing file, a denied access and an unknown host are not retried. */
  public static final Retries OF_FILES =
      new Retries(
          DEFAULT_RETRIES,
          e ->
              !(e instanceof FileNotFoundException
                  || e instanceof FileSystemException
                  || e instanceof UnknownHostException));

  /** A call whose failure may be temporary. */
  public interface Call<T extends @Nullable Object> {
    T run() throws IOException;
  }

  /**
   * Runs a call, or throws its last failure. Only {@code what} is logged, since a failure may quote
   * a secret.
   */
  public <T extends @Nullable Object> T run(String what, Call<T> call) throws IOException {
    RetryPolicy<Object> policy =
        RetryPolicy.builder()
            .handleIf(
                e ->
                    e instanceof IOException failure
                        && isTransient.test(failure)
                        && !Thread.currentThread().isInterrupted())
            .withMaxRetries(retries)
            .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(5))
            .withJitter(0.25)
            .onRetry(
                event ->
                    LOG.info(
                        "Attempt {} to {} failed. Trying again", event.getAttemptCount(), what))
            .build();
    try {
      return Failsafe.with(policy).get(call::run);
    } catch (FailsafeException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw new InterruptedIOException("interrupted");
    }
  }
}
