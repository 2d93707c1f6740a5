package dev.thaw.flink.common.internal.row;

import static dev.thaw.flink.common.internal.row.Fixtures.positional;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views under the code that Flink's planner generates. With object reuse it sees them uncopied. */
class FlinkSqlTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void selectsEveryTypeAndKeepsMilliseconds(boolean objectReuse) throws Exception {
    StructType type = RandomRows.allTypesV3().struct();
    RowType output = FlinkTypes.toFlink(type);
    List<Row> rows = FlinkRows.withMillisecondTimes(type, new RandomRows(1).rows(type, 30));
    assertThat(
            query(
                "SELECT * FROM t WHERE opt_unknown IS NULL",
                type,
                () -> new RandomRows(1).rows(type, 30),
                objectReuse))
        .isEqualTo(rows.stream().map(row -> positional(Fixtures.external(output, row))).toList());
  }

  @Test
  void looksInsideNestedValues() throws Exception {
    StructType type =
        Schema.builder()
            .optional("m", Types.map(Types.BINARY, Types.INT))
            .optional("l", Types.list(Types.BINARY))
            .optional("s", Types.struct(Field.optional("x", Types.STRING)))
            .build()
            .struct();
    RowSource rows =
        () ->
            List.of(
                Row.of(
                    Map.of(new byte[] {7}, 1),
                    List.of(new byte[] {6}, new byte[] {7}),
                    Row.of("a")));
    assertThat(
            query(
                "SELECT m[l[2]], m[l[1]], CARDINALITY(l), MAP_VALUES(m), t.s.x FROM t",
                type,
                rows,
                true))
        .containsExactly(Arrays.asList(1, null, 2, List.of(1), "a"));
  }

  private interface RowSource extends Serializable {
    List<Row> get();
  }

  private static List<Object> query(
      String sql, StructType type, RowSource rows, boolean objectReuse) throws Exception {
    RowType output = FlinkTypes.toFlink(type);
    RowDataViews views = RowDataViews.of(type, output);
    Configuration configuration =
        new Configuration()
            .set(org.apache.flink.configuration.PipelineOptions.OBJECT_REUSE, objectReuse);
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.createLocalEnvironment(1, configuration);
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    tables.createTemporaryView(
        "t",
        env.fromSequence(0, rows.get().size() - 1)
            .map(
                i -> views.over(Batches.of(type, rows.get())).apply(i.intValue()),
                InternalTypeInfo.of(output)));
    try (var results = tables.executeSql(sql).collect()) {
      return CollectionUtil.iteratorToList(results).stream().map(Fixtures::positional).toList();
    }
  }
}
