package dev.thaw.flink.sink.internal.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.ReleasedState;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkState;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReleasedSinkStateTest {
  @Test
  void readsTheStatesAndPendingFlushesOfTwoSinks() throws IOException {
    ReleasedState savepoint = new ReleasedState();
    List<SinkState> states = savepoint.listState("thaw-sink", SinkSerializers.STATE);
    List<List<Flush>> pending = savepoint.committables(SinkSerializers.FLUSHES);
    List<Flush> flushes = pending.stream().flatMap(List::stream).toList();

    assertThat(states).hasSize(2).allMatch(state -> state.branch().equals("main"));
    assertThat(flushes)
        .extracting(flush -> flush.state().identity() + flush.state().flushes())
        .containsExactlyInAnyOrderElementsOf(
            states.stream().map(state -> state.identity() + state.flushes()).toList());
    assertThat(flushes)
        .extracting(flush -> flush.files().schema().struct().names())
        .containsExactlyInAnyOrder(List.of("id", "region", "version"), List.of("n"));
    assertThat(flushes)
        .flatExtracting(flush -> flush.files().files())
        .isNotEmpty()
        .allMatch(file -> file.location().contains("_copy/data/") && file.recordCount() > 0);

    ReleasedState.assertKeeps(SinkSerializers.STATE, states);
    ReleasedState.assertKeeps(SinkSerializers.FLUSHES, pending);
    ReleasedState.assertKeeps(SinkSerializers.FILES, flushes.stream().map(Flush::files).toList());
  }
}
