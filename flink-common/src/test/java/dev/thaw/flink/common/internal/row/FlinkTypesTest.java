package dev.thaw.flink.common.internal.row;

import static dev.thaw.flink.common.internal.row.Fixtures.flink;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.schema.Field;
import dev.thaw.schema.OpaqueType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.RandomRows;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlinkTypesTest {
  @Test
  void everyTypeComesBackToFlinkUnchanged() {
    RowType type = FlinkTypes.toFlink(RandomRows.allTypesV3().struct());
    assertThat(FlinkTypes.toFlink(FlinkTypes.toThaw("row", type, 3).type())).isEqualTo(type);
  }

  @Test
  void keepsNullabilityAndDocs() {
    StructType struct =
        Types.struct(
            Field.required("id", Types.LONG).withDoc("the key"),
            Field.optional("tags", Types.map(Types.STRING, Types.TIME)));
    LogicalType row =
        flink("ROW<id BIGINT NOT NULL 'the key', tags MAP<STRING NOT NULL, TIME(3)>>");
    assertThat(FlinkTypes.toFlink(struct)).isEqualTo(row);
    assertThat(FlinkTypes.toThaw("c", row.copy(false), 2)).isEqualTo(Field.required("c", struct));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "TINYINT|int",
        "SMALLINT|int",
        "CHAR(3)|string",
        "VARCHAR(9)|string",
        "BINARY(16)|fixed[16]",
        "VARBINARY(3)|binary",
        "TIME|time",
        "TIMESTAMP(0)|timestamp",
        "TIMESTAMP_LTZ(6)|timestamptz",
        "TIMESTAMP(7)|timestamp_ns",
        "TIMESTAMP_LTZ(9)|timestamptz_ns",
        "MULTISET<STRING>|map<string, int>",
        "MAP<INT, DECIMAL(5, 2)>|map<int, decimal(5, 2)>"
      })
  void choosesTheTablesType(String flinkType, String expected) {
    assertThat(FlinkTypes.toThaw("c", flink(flinkType), 3).type()).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "TIMESTAMP(9),format-version",
    "TIMESTAMP_LTZ(7),format-version",
    "INTERVAL DAY,Cast",
    "TIMESTAMP(3) WITH TIME ZONE,Cast",
    "VARIANT,Cast"
  })
  void refusesWhatTheTableCannotStore(String flinkType, String wayOut) {
    assertThatThrownBy(() -> FlinkTypes.toThaw("c", flink("ROW<x " + flinkType + ">"), 2))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("'c.x'", flink(flinkType).toString(), wayOut);
  }

  @Test
  void refusesOpaqueTypesByName() {
    assertThatThrownBy(() -> FlinkTypes.toFlink(Fixtures.column(new OpaqueType("geometry"))))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("'c'", "geometry");
  }
}
