package dev.thaw.elasticsearch.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class BackoffTest {
  @Test
  void waitsDoubleUpToALimitAndBeginAnewAfterASuccess() {
    Backoff backoff = new Backoff(Duration.ofMinutes(1));
    for (long longest : List.of(100L, 200L, 400L, 800L, 1600L, 3200L, 5000L, 5000L)) {
      assertThat(backoff.failed(0).orElseThrow()).isBetween(longest / 2, longest);
    }
    long later = Duration.ofSeconds(61).toNanos();
    assertThat(backoff.failed(later)).isEmpty();

    backoff.succeeded();
    assertThat(backoff.failed(later).orElseThrow()).isBetween(50L, 100L);
  }
}
