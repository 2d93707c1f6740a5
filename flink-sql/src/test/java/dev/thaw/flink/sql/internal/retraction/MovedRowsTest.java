package dev.thaw.flink.sql.internal.retraction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class MovedRowsTest {
  @Test
  void whenMemoryIsFullOnlyTheRowsOfEarlierStatementsAreForgotten() throws Exception {
    RowType type = RowType.of(new IntType(), new IntType());
    MovedRows moved =
        new MovedRows(
            new SourceColumns(type, List.of("f0"), type.getFieldNames()),
            new DefaultOperatorStateBackendBuilder(
                    getClass().getClassLoader(),
                    new ExecutionConfig(),
                    false,
                    List.of(),
                    new CloseableRegistry())
                .build(),
            600);
    moved.add(GenericRowData.of(1, 0));
    moved.endStatement();
    moved.add(GenericRowData.of(2, 0));
    moved.add(GenericRowData.of(3, 0));

    assertThat(moved.contains(GenericRowData.of(1, 0))).isFalse();
    assertThat(moved.contains(GenericRowData.of(2, 0))).isTrue();
    assertThatThrownBy(() -> moved.add(GenericRowData.of(4, 0)))
        .hasStackTraceContaining("more heap");
  }
}
