package dev.thaw.flink.source.internal.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.stream.ChangeStep;
import dev.thaw.internal.read.diff.Query;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** State that release 0.1 stored keeps its meaning. */
class PartTest {
  private static final String STORED =
      "0000000000000007" + "000000010000000200000003" + "0000000000000400";

  @Test
  void version1IsRead() throws IOException {
    Part part = new Part(7, 1, 2, 3, 1024);
    assertThat(Part.SERIALIZER.deserialize(1, HexFormat.of().parseHex(STORED))).isEqualTo(part);
    assertThat(Part.LIST_SERIALIZER.deserialize(1, HexFormat.of().parseHex("00000001" + STORED)))
        .containsExactly(part);
  }

  @Test
  void theFingerprintOfAReadStaysTheSame() {
    ChangesRead read =
        new ChangesRead(
            List.of(new ChangeStep(0, null, 5L), new ChangeStep(1, 5L, 6L)),
            new Query(OrderTables.COLUMNS, Condition.always(), List.of(1), true),
            FlinkTypes.toFlink(OrderTables.COLUMNS));
    assertThat(read.fingerprint()).isEqualTo(-7815492970644831581L);
  }
}
