package dev.thaw.flink.source.internal.changelog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HandoverTest {
  private Runnable onceFoundEmpty = () -> {};
  private final Handover<Integer> handover =
      new Handover<>(
          new ArrayBlockingQueue<>(4) {
            @Override
            public Integer poll() {
              Integer next = super.poll();
              if (next == null) {
                onceFoundEmpty.run();
              }
              return next;
            }
          });

  @Test
  void aPutInTheMiddleOfAPollLeavesTheTaskAwake() {
    handover.wake();
    onceFoundEmpty = () -> handover.put(1);

    assertThat(handover.poll()).isOne();
    assertThat(handover.available()).isCompleted();
  }

  @Test
  void anEmptyQueueMakesTheTaskWaitForTheNextPut() {
    handover.put(1);
    assertThat(handover.poll()).isOne();
    assertThat(handover.poll()).isNull();
    CompletableFuture<Void> awaited = handover.available();
    assertThat(awaited).isNotDone();

    handover.put(2);
    assertThat(awaited).isCompleted();
  }

  @Test
  void closingStopsTheProducer() {
    handover.close();

    assertThatThrownBy(() -> handover.put(1)).isInstanceOf(CancellationException.class);
  }
}
