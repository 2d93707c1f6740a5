package dev.thaw.flink.source.internal.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HeldReaderEventsTest {
  private final Set<Integer> readers = new HashSet<>(Set.of(0, 1));
  private final HeldReaderEvents outbox = new HeldReaderEvents(() -> readers);
  private final List<String> sent = new ArrayList<>();

  @Test
  void keepsAReadersMessagesInOrderUntilItHasReachedTheCheckpoint() {
    post(0, "before");
    outbox.checkpointStarted(7);
    post(0, "a");
    post(1, "other");
    post(0, "b");
    assertThat(sent).containsExactly("before");

    outbox.reached(0, 7);
    post(0, "after");
    assertThat(sent).containsExactly("before", "a", "b", "after");

    outbox.checkpointEnded(7);
    assertThat(sent).endsWith("other").hasSize(5);
  }

  @Test
  void anEarlierCheckpointReleasesNothing() {
    outbox.checkpointStarted(7);
    post(0, "a");
    outbox.checkpointStarted(8);
    outbox.reached(0, 7);
    outbox.checkpointEnded(7);
    assertThat(sent).isEmpty();

    outbox.reached(0, 8);
    assertThat(sent).containsExactly("a");
  }

  @Test
  void dropsWhatWasForAReaderThatDied() {
    outbox.checkpointStarted(7);
    post(0, "for one that is still dead");
    post(1, "for one that is back");
    readers.remove(0);
    outbox.forget(1);
    post(1, "new");
    outbox.checkpointEnded(7);

    assertThat(sent).containsExactly("new");
  }

  private void post(int subtask, String message) {
    outbox.post(subtask, () -> sent.add(message));
  }
}
