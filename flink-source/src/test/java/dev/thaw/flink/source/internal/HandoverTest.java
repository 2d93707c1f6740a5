package dev.thaw.flink.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HandoverTest {
  private Runnable onceFoundEmpty = () -> {};
  private final Handover<Integer> handover =
      new Handover<>(
          "db.t",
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
  void aFailureComesAfterTheEarlierItemsAndNoLaterWorkRuns() throws InterruptedException {
    handover.fetch(
        () -> {
          handover.put(1);
          throw new OutOfMemoryError("full");
        });
    handover.fetch(() -> handover.put(2));
    List<Integer> taken = new ArrayList<>();

    assertThatThrownBy(
            () -> {
              while (true) {
                handover.available().join();
                Optional.ofNullable(handover.poll()).ifPresent(taken::add);
              }
            })
        .hasMessageContaining("db.t")
        .hasRootCauseMessage("full");
    assertThat(handover.close()).isTrue();
    assertThat(taken).containsExactly(1);
    assertThatThrownBy(handover::poll).hasRootCauseMessage("full");
  }

  @Test
  void closingStopsTheProducer() throws InterruptedException {
    handover.close();

    assertThatThrownBy(() -> handover.put(1)).isInstanceOf(CancellationException.class);
  }
}
