package dev.thaw.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionSpecTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("ts", Types.TIMESTAMP)
          .optional("a `b", Types.STRING)
          .optional("id_bucket", Types.DOUBLE)
          .build();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|''",
        "id|id",
        " DAY( ts ) ,Bucket(id,16)|days(ts), bucket(16, id)",
        "truncate(3, `a ``b`),hours(ts)|truncate(3, `a ``b`), hours(ts)",
        "identity(ts), years(ts)|ts, years(ts)"
      })
  void readsEverySpellingAndItsOwnDescription(String text, String described) {
    PartitionSpec spec = PartitionSpec.parse(SCHEMA, text);
    assertThat(spec.describe(SCHEMA)).isEqualTo(described);
    assertThat(PartitionSpec.parse(SCHEMA, described)).isEqualTo(spec);
  }

  @Test
  void namesAndNumbersFieldsWithoutClashes() {
    assertThat(PartitionSpec.parse(SCHEMA, "months(ts), bucket(4, id)").fields())
        .containsExactly(
            new PartitionField(1000, "ts_month", 2, Transform.named("month")),
            new PartitionField(1001, "id_bucket_2", 1, Transform.named("bucket[4]")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "nope|no column 'nope'",
        "id ts|comma is missing",
        "id,|name is missing",
        "days(ts|parenthesis",
        "weeks(ts)|no transform",
        "bucket(0, id)|no transform",
        "bucket(id)|no transform",
        "bucket(99999999999, id)|no transform",
        "days(id)|does not apply",
        "bucket(2, id_bucket)|does not apply",
        "days(ts), day(ts)|already",
        "id, id|already"
      })
  void saysWhatIsWrong(String text, String problem) {
    assertThatThrownBy(() -> PartitionSpec.parse(SCHEMA, text))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(problem);
  }
}
