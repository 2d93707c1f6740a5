package dev.thaw.flink.source.internal.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HeldReaderEventsTest {
  private final Set<Integer> readers = new HashSet<>(Set.of(0, 1));
  private final HeldReaderEvents events = new HeldReaderEvents(() -> readers);
  private final List<String> sent = new ArrayList<>();

  @Test
  void keepsAReadersMessagesInOrderUntilItHasPassedTheCheckpoint() {
    post(0, "before");
    events.checkpointStarted(7);
    post(0, "a");
    post(1, "other");
    post(0, "b");
    assertThat(sent).containsExactly("before");

    events.passed(0, 7);
    post(0, "after");
    assertThat(sent).containsExactly("before", "a", "b", "after");

    events.checkpointAborted(7);
    assertThat(sent).endsWith("other").hasSize(5);
  }

  @Test
  void anEarlierCheckpointReleasesNothing() {
    events.checkpointStarted(7);
    post(0, "a");
    events.checkpointStarted(8);
    events.passed(0, 7);
    events.checkpointAborted(7);
    assertThat(sent).isEmpty();

    events.passed(0, 8);
    assertThat(sent).containsExactly("a");
  }

  @Test
  void dropsWhatWasForAReaderThatDied() {
    events.checkpointStarted(7);
    post(0, "for one that is still dead");
    post(1, "for one that is back");
    readers.remove(0);
    events.forget(1);
    post(1, "new");
    events.checkpointAborted(7);

    assertThat(sent).containsExactly("new");
  }

  private void post(int subtask, String message) {
    events.post(subtask, () -> sent.add(message));
  }
}
