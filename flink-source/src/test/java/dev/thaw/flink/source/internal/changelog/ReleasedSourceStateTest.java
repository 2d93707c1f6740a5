package dev.thaw.flink.source.internal.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.ReleasedState;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReleasedSourceStateTest {
  @Test
  void readsTheEnumeratorsAndLanesOfTwoStreams() throws IOException {
    ReleasedState savepoint = new ReleasedState();
    List<EnumeratorState> enumerators = savepoint.enumerators(EnumeratorState.SERIALIZER);
    List<LaneSplit> splits = savepoint.listState("SourceReaderState", LaneSplit.SERIALIZER);

    assertThat(enumerators)
        .extracting(state -> state.layout().kind())
        .containsExactlyInAnyOrder(LaneLayout.Kind.KEYED, LaneLayout.Kind.APPENDS);
    for (EnumeratorState state : enumerators) {
      assertThat(splits)
          .filteredOn(split -> split.lane().layout().equals(state.layout()))
          .extracting(LaneSplit::splitId)
          .containsExactlyInAnyOrder("lane-0", "lane-1");
    }
    assertThat(splits).as("in the middle of a step").anyMatch(split -> split.lane().emitted() > 0);

    ReleasedState.assertKeeps(EnumeratorState.SERIALIZER, enumerators);
    ReleasedState.assertKeeps(LaneSplit.SERIALIZER, splits);
  }
}
