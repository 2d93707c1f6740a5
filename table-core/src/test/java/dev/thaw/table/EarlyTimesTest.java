package dev.thaw.table;

import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.value.TimeUnits;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Iceberg's Java library puts some times before 1970 in a neighbouring partition. */
class EarlyTimesTest {
  @TempDir Path folder;

  /** Each unit and each type. The start is that of partition -1. */
  static Stream<Case> cases() {
    return Stream.of(
        new Case("days", Types.TIMESTAMP, "1969-12-31T00:00"),
        new Case("days", Types.TIMESTAMPTZ_NS, "1969-12-31T00:00"),
        new Case("hours", Types.TIMESTAMPTZ, "1969-12-31T23:00"),
        new Case("months", Types.TIMESTAMP_NS, "1969-12-01T00:00"),
        new Case("years", Types.TIMESTAMP, "1969-01-01T00:00"));
  }

  record Case(String unit, Type type, String start) {
    Object afterStart(long nanos) {
      LocalDateTime time = LocalDateTime.parse(start).plusNanos(nanos);
      return type.equals(Types.TIMESTAMP) || type.equals(Types.TIMESTAMP_NS)
          ? time
          : time.toInstant(ZoneOffset.UTC);
    }

    Object misplaced() {
      return afterStart(1_000_000_000 - 1_000_000_000 / TimeUnits.unitsPerSecond(type));
    }

    Object earlier() {
      return afterStart(-1000);
    }
  }

  /** Iceberg writes both rows into partition -2, where only the earlier one belongs. */
  private Table written(Case time, boolean keyed) {
    Schema.Builder schema =
        Schema.builder().required("ts", time.type()).optional("v", Types.STRING);
    Table table =
        newTable(
            folder,
            (keyed ? schema.primaryKey("ts") : schema).build(),
            time.unit() + "(ts)",
            "format-version",
            "3");
    ForeignTable.of(table)
        .append(Row.of(time.earlier(), "earlier"), Row.of(time.misplaced(), "misplaced"));
    TableAccess.handle(table).refresh();
    assertThat(Compactions.files(table, ContentFile.Content.DATA))
        .map(file -> file.partition().values().get(0))
        .containsExactly(-2L);
    return table;
  }

  private static List<String> values(Table table) {
    assertThat(rows(table)).containsExactlyInAnyOrderElementsOf(Judge.rows(table));
    return rows(table).stream().map(row -> (String) row.get(1)).sorted().toList();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aFilterFindsAndDeletesTheRow(Case time) {
    Table table = written(time, false);
    Filter fromStart = Filter.greaterOrEqual("ts", time.afterStart(0));
    for (Filter filter :
        List.of(
            Filter.equal("ts", time.misplaced()),
            Filter.greater("ts", time.earlier()),
            fromStart)) {
      assertThat(table.newScan().filter(filter).rows().map(row -> row.get(1)))
          .containsExactly("misplaced");
    }
    table.edit().delete(fromStart);
    assertThat(values(table)).containsExactly("earlier");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void anOverwriteTakesTheRowWithItsOwnPartitionOnly(Case time) {
    Table own = written(time, false);
    own.edit().overwritePartitions(List.of(Row.of(time.afterStart(0), "new")));
    assertThat(values(own)).containsExactly("earlier", "new");

    Table neighbour = written(time, false);
    neighbour.edit().overwritePartitions(List.of(Row.of(time.earlier(), "new")));
    assertThat(values(neighbour)).containsExactly("misplaced", "new");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void anUpsertReplacesTheRow(Case time) {
    Table table = written(time, true);
    insert(table, Row.of(time.misplaced(), "new"));
    assertThat(values(table)).containsExactly("earlier", "new");
  }
}
