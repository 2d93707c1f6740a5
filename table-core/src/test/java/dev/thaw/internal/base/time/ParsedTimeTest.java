package dev.thaw.internal.base.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsedTimeTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2025-01-15                              | 2025-01-14T23:00:00Z
          2025-01-15 11:30                        | 2025-01-15T10:30:00Z
          2025-01-15t11:30:00.123456789z          | 2025-01-15T11:30:00.123456789Z
          2025-01-15T 11:30 +08                   | 2025-01-15T03:30:00Z
          2025-01-1511:30+0830                    | 2025-01-15T03:00:00Z
          2025-01-15   11:30:00.   UTC            | 2025-01-15T11:30:00Z
          2025-01-15T11:30:00+08:00:30            | 2025-01-15T03:29:30Z
          2025-10-26T02:30:00+01:00[Europe/Paris] | 2025-10-26T01:30:00Z
          +12345-01-15 00:00Z                     | +12345-01-15T00:00:00Z
          2025/1/5 1:30 PM                        | 2025-01-05T12:30:00Z
          15.01.2025                              | 2025-01-14T23:00:00Z
          Oct 5, 2025 12:00 AM                    | 2025-10-04T22:00:00Z
          """)
  void readsSpellingsWithOneMeaning(String text, Instant expected) {
    assertThat(ParsedTime.parse(text, null).atZone(BERLIN).toInstant()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ":",
        "11:30",
        "20250115",
        "2025-02-30",
        "2025-01-15 24:00",
        "2025-01-111:30",
        "2025-01-15 111:30",
        "2025-01-15 11:30[Europe/Paris]",
        "2025-01-15 11:30Z[Europe/Nowhere]",
        "01/02/2025"
      })
  void refusesTheRest(String text) {
    assertThat(ParsedTime.tryParse(text)).isNull();
  }

  @Test
  void theCallerSaysWhetherTheDayComesFirst() {
    assertThat(ParsedTime.parse("01/02/2025", true).local()).isEqualTo("2025-02-01T00:00");
    assertThat(ParsedTime.parse("01/02/2025", false).local()).isEqualTo("2025-01-02T00:00");
    assertThatThrownBy(() -> ParsedTime.parse("01/02/2025", null))
        .isInstanceOf(ParsedTime.AmbiguousDateException.class);
  }
}
