package dev.thaw.flink.sql.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code CAST(column AS DATE)} passes the rows whose local date passes. */
class DateOfColumnTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .optional("at", Types.TIMESTAMPTZ)
          .optional("cast", Types.TIMESTAMP_NS)
          .build();

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 2026-03-29",
    "Europe/Berlin, 2026-10-25",
    // No midnight, midnight twice, clocks that go back across midnight, and a day that was left
    // out.
    "America/Havana, 2026-03-08",
    "America/Havana, 2026-11-01",
    "America/St_Johns, 2006-10-29",
    "Pacific/Apia, 2011-12-30",
    "UTC, 1969-12-31"
  })
  void followsTheSessionsCalendar(ZoneId zone, LocalDate day) {
    Map<String, Predicate<LocalDate>> tests =
        Map.of(
            "= DATE '$'",
            day::equals,
            "<> '$'",
            date -> !date.equals(day),
            "< DATE '$'",
            day::isAfter,
            "> DATE '$'",
            day::isBefore,
            "BETWEEN '1900-01-01' AND '$'",
            date -> !date.isAfter(day),
            "NOT IN ('1900-01-01', DATE '$')",
            date -> !date.equals(day));
    Batch batch = Batch.empty(SCHEMA.struct());
    JavaValues.appendRow(SCHEMA.struct(), batch, Row.of(null, null));
    List<ZonedDateTime> times = new ArrayList<>();
    for (int step = 0; step < 3 * 48; step++) {
      ZonedDateTime time = day.minusDays(1).atStartOfDay(zone).plusMinutes(30L * step);
      times.addAll(List.of(time.minusNanos(1000), time));
    }
    times.forEach(
        time ->
            JavaValues.appendRow(
                SCHEMA.struct(), batch, Row.of(time.toInstant(), time.toLocalDateTime())));

    for (String column : SCHEMA.struct().names()) {
      tests.forEach(
          (test, expected) -> {
            String where = "cast(" + column + " as date) " + test.replace("$", day.toString());
            IntPredicate passes =
                Condition.bind(WhereParser.parseExactly(where, SCHEMA, zone), SCHEMA)
                    .over(SCHEMA.struct(), batch);
            assertThat(passes.test(0)).as("NULL in %s", where).isFalse();
            for (int i = 0; i < times.size(); i++) {
              assertThat(passes.test(i + 1))
                  .as("%s in %s", times.get(i), where)
                  .isEqualTo(expected.test(times.get(i).toLocalDate()));
            }
          });
    }
  }
}
