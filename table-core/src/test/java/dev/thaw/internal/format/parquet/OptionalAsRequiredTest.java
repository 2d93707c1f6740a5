package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.ParquetFiles.properties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.RandomRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.parquet.format.FieldRepetitionType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One bit of a footer without a checksum makes an optional column required. */
class OptionalAsRequiredTest {
  private static final int ROWS = 300;

  @TempDir Path folder;
  private int files;

  @ParameterizedTest
  @CsvSource({"thaw, 4", "thaw, 300", "v1, 4", "v1, 300", "v2, 4", "v2, 300"})
  void isRefusedOrGivesTheRightRows(String writer, int distinct) throws IOException {
    for (Type type : List.of(Types.BOOLEAN, Types.INT, Types.LONG, Types.STRING, Types.fixed(2))) {
      RandomRows random = new RandomRows(distinct);
      List<Object> values =
          Stream.generate(() -> random.value(type))
              .filter(Objects::nonNull)
              .limit(distinct)
              .toList();
      StructType flat = Schema.builder().optional("c", type).build().struct();
      StructType nested =
          Schema.builder().optional("s", Types.struct(Field.optional("c", type))).build().struct();
      List<Row> full = ParquetFiles.rows(ROWS, i -> Row.of(values.get(i % distinct)));
      List<Row> sparse =
          ParquetFiles.rows(ROWS, i -> i % 7 == 3 ? Row.of((Object) null) : full.get(i));

      assertRefused(damaged(writer, flat, sparse), flat);
      assertRefused(
          damaged(writer, nested, sparse.stream().map(row -> Row.of(row)).toList()), nested);
      if (writer.equals("v2")) {
        // These pages say where their levels end.
        assertThat(ParquetFiles.read(damaged(writer, flat, full), flat, ROWS)).isEqualTo(full);
      } else {
        assertRefused(damaged(writer, flat, full), flat);
      }
    }
  }

  /** Without statistics, so that only the pages can tell. */
  private Path damaged(String writer, StructType type, List<Row> rows) throws IOException {
    Path file = folder.resolve("f" + files++);
    if (writer.equals("thaw")) {
      ParquetFiles.write(file, type, rows, Map.of());
    } else {
      IcebergFiles.write(file, type, rows, properties("page-version", writer));
    }
    ExampleFiles.editChunks(file, chunk -> chunk.getMeta_data().unsetStatistics());
    assertThat(ParquetFiles.read(file, type, ROWS)).isEqualTo(rows);
    ExampleFiles.editFooter(
        file,
        footer ->
            footer
                .getSchema()
                .get(footer.getSchemaSize() - 1)
                .setRepetition_type(FieldRepetitionType.REQUIRED));
    return file;
  }

  private static void assertRefused(Path file, StructType type) {
    assertThatThrownBy(() -> ParquetFiles.read(file, type, ROWS), "%s", type)
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContaining(file.toString());
  }
}
