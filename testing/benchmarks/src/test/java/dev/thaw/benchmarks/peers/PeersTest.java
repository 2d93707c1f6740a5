package dev.thaw.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PeersTest {
  @ParameterizedTest
  @EnumSource(Orders.Keys.class)
  void theChecksumIsThatOfAReplayInWhichTheHalvesShareNoKey(Orders.Keys style) {
    Orders.Ids ids = style == Orders.Keys.SKEWED ? Orders.Ids.STRING : Orders.Ids.UUID;
    Orders orders =
        style == Orders.Keys.ASCENDING
            ? Orders.ascending(1000)
            : new Orders(1000, style == Orders.Keys.YEAR ? 1000 : 200, style, ids, Merging.NONE);
    Map<Object, RowData> rows = new HashMap<>();
    for (int i = 0; i < orders.changes(); i++) {
      GenericRowData change = orders.change((i + orders.changes() / 2) % orders.changes());
      rows.compute(
          change.getField(0), (key, old) -> change.getRowKind() == RowKind.DELETE ? null : change);
    }

    assertThat(rows.values().stream().mapToLong(row -> Orders.hashOf(row, orders.keyIn(row))).sum())
        .isEqualTo(orders.checksum())
        .isNotZero();
  }

  @Test
  void theChecksumSeesEveryColumn() {
    Orders orders = Orders.ascending(100);
    for (int column = 1; column < Orders.COLUMNS; column++) {
      Set<Long> sums = new HashSet<>();
      for (int other = 0; other < 100; other++) {
        GenericRowData row = orders.change(0);
        row.setField(column, orders.change(other).getField(column));
        sums.add(Orders.hashOf(row, 0));
      }
      assertThat(sums).as("column %d", column).hasSizeGreaterThan(1);
    }
  }

  @Test
  void theReportAddsStepsUpAndTakesTheMedianRound() {
    Step write = Step.write(Engine.THAW, Orders.ascending(8000), "w", "");
    Step scan = write.then(Step.Task.SCAN, "");
    Report report = new Report();
    for (double seconds : List.of(9.0, 1.0, 3.0)) {
      report.add(
          new Suite.Entry("Both", "Thaw", List.of(write, scan)),
          Map.of(
              write, Map.of(Figure.WALL_SECONDS, seconds, Figure.HEAP_MEGABYTES, 30.0),
              scan, Map.of(Figure.WALL_SECONDS, 1.0, Figure.HEAP_MEGABYTES, 20.0)));
    }

    assertThat(report.markdown()).contains("| Both | Thaw | 2.0 |  | 30.0 |  |  |");
    assertThat(Chart.svg(report)).contains(">Thaw<", ">2.0<");
  }
}
