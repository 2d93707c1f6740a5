package dev.thaw.flink.sql.internal.retraction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.array.IntPrimitiveArraySerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class MovedRowsTest {
  private static final RowType TYPE = RowType.of(new IntType(), new IntType());
  private static final ListStateDescriptor<int[]> PARTED =
      new ListStateDescriptor<>("thaw-parted-updates", IntPrimitiveArraySerializer.INSTANCE);

  @Test
  void whenMemoryIsFullOnlyTheRowsOfEarlierStatementsAreForgotten() throws Exception {
    MovedRows moved = movedRows(newStore());
    moved.add(GenericRowData.of(1, 0));
    moved.endStatement();
    moved.add(GenericRowData.of(2, 0));
    moved.add(GenericRowData.of(3, 0));

    assertThat(moved.contains(GenericRowData.of(1, 0))).isFalse();
    assertThat(moved.contains(GenericRowData.of(2, 0))).isTrue();
    assertThatThrownBy(() -> moved.add(GenericRowData.of(4, 0)))
        .hasStackTraceContaining("more heap");
  }

  @Test
  void anIdleSubtaskDoesNotBringBackARowThatAnotherHasForgotten() throws Exception {
    RowData row = GenericRowData.of(1, 0);
    OperatorStateStore first = newStore();
    MovedRows moved = movedRows(first);
    moved.noteImage(GenericRowData.of(9, 0));
    moved.add(row);
    moved.checkpoint();

    OperatorStateStore busy = unionOf(first);
    OperatorStateStore idle = unionOf(first);
    moved = movedRows(busy);
    assertThat(moved.contains(row)).isTrue();
    assertThat(moved.isImageOf(GenericRowData.of(1, null), row)).isFalse();
    moved.forget(GenericRowData.of(1, 5));
    moved.checkpoint();
    movedRows(idle).checkpoint();

    assertThat(movedRows(unionOf(busy, idle)).contains(row)).isFalse();
  }

  @Test
  void afterARescaleEachSubtaskExpectsEveryPartedUpdateUntilItComes() throws Exception {
    OperatorStateStore[] three = {newStore(), newStore(), newStore()};
    for (int subtask = 0; subtask < three.length; subtask++) {
      new PartedUpdates(three[subtask]).checkpoint(subtask > 0);
    }
    assertThat(three[0].getRegisteredStateNames()).isEmpty();

    OperatorStateStore[] two = {unionOf(PARTED, three), unionOf(PARTED, three)};
    for (OperatorStateStore store : two) {
      PartedUpdates idle = new PartedUpdates(store);
      assertThat(idle.expected()).isEqualTo(2);
      idle.checkpoint(false);
    }

    OperatorStateStore one = unionOf(PARTED, two);
    PartedUpdates parted = new PartedUpdates(one);
    assertThat(List.of(parted.takeOne(), parted.takeOne(), parted.takeOne()))
        .containsExactly(true, true, false);
    parted.checkpoint(false);
    assertThat(new PartedUpdates(unionOf(PARTED, one)).expected()).isZero();
  }

  private static MovedRows movedRows(OperatorStateStore store) throws Exception {
    return new MovedRows(new SourceColumns(TYPE, List.of("f0"), TYPE.getFieldNames()), store, 600);
  }

  /** What each subtask gets at a restore. */
  private static OperatorStateStore unionOf(OperatorStateStore... stores) throws Exception {
    return unionOf(
        new ListStateDescriptor<>("thaw-moved-rows", new RowDataSerializer(TYPE)), stores);
  }

  private static <T> OperatorStateStore unionOf(
      ListStateDescriptor<T> state, OperatorStateStore... stores) throws Exception {
    OperatorStateStore union = newStore();
    for (OperatorStateStore store : stores) {
      for (T row : store.getUnionListState(state).get()) {
        union.getUnionListState(state).add(row);
      }
    }
    return union;
  }

  private static OperatorStateStore newStore() throws Exception {
    return new DefaultOperatorStateBackendBuilder(
            MovedRowsTest.class.getClassLoader(),
            new ExecutionConfig(),
            false,
            List.of(),
            new CloseableRegistry())
        .build();
  }
}
