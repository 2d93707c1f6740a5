package dev.thaw.flink.source.internal.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RowsPerPollTest {
  private final RowsPerPoll length = new RowsPerPoll();

  @Test
  void growsToALimitAndHalvesWhenTheJobSlowsDown() {
    assertThat(length.rows()).isOne();
    assertThat(after(1000, Duration.ofNanos(1000))).isEqualTo(128);
    assertThat(after(1, Duration.ofMillis(2))).isEqualTo(64);
    assertThat(after(20, Duration.ofMillis(2))).isOne();
  }

  @Test
  void aCheckpointWaitsForOnlyOneLongRunOfAStalledJob() {
    after(1000, Duration.ofNanos(1000));

    assertThat(after(1, Duration.ofSeconds(1))).isOne();
  }

  private int after(int runs, Duration each) {
    for (int run = 0; run < runs; run++) {
      length.took(each.toNanos());
    }
    return length.rows();
  }
}
