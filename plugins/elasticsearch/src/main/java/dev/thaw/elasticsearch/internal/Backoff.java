package dev.thaw.elasticsearch.internal;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;

/** The wait before each retry, which doubles up to a limit. */
final class Backoff {
  private static final long FIRST_MILLIS = 100;
  private static final long LONGEST_MILLIS = 5000;

  private final Duration timeout;
  private long failingSince;
  private long waitMillis;

  Backoff(Duration timeout) {
    this.timeout = timeout;
  }

  synchronized void succeeded() {
    waitMillis = 0;
  }

  /** Milliseconds until the next try, or nothing once the timeout has passed. */
  synchronized OptionalLong failed(long nowNanos) {
    if (waitMillis == 0) {
      failingSince = nowNanos;
    }
    waitMillis = Math.min(Math.max(FIRST_MILLIS, 2 * waitMillis), LONGEST_MILLIS);
    // Writers that failed together should not retry together.
    return nowNanos - failingSince > timeout.toNanos()
        ? OptionalLong.empty()
        : OptionalLong.of(ThreadLocalRandom.current().nextLong(waitMillis / 2, waitMillis));
  }
}
