package dev.thaw.cli.internal.input;

import static dev.thaw.cli.internal.input.Inputs.format;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.cli.internal.input.format.InputFormat;
import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people save them give the rows that were meant, or a message that names the cause. */
class FormatsTest {
  private static final String COLUMNS = "id INT, v STRING";
  private static final InputFormat CSV = format("csv", COLUMNS);
  private static final InputFormat JSON = format("json", COLUMNS);
  private static final InputFormat DEBEZIUM = format("debezium-json", COLUMNS);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "A\nB\n",
        "A\rB\r",
        "A\r\nB",
        "\uFEFFA\nB",
        "A B",
        "AB",
        "A\n   \nB\n\n",
        "[A,\nB]",
        "[A, B,]",
        "// export\nA\nnull\nB",
        "[A]\n[B]"
      })
  void jsonGivesTheSameRowsInEveryLayout(String layout) throws IOException {
    String first = "{\"id\":1,\"v\":\"a\"}";
    String second = "{\"V\":\"b\",\n\"other\":[[]],\"id\":\"2\"}";
    assertThat(read(JSON, layout.replace("A", first).replace("B", second)))
        .containsExactly("+I[1, a]", "+I[2, b]");
    String event = "{\"op\":\"c\",\"after\":%s}";
    assertThat(
            read(
                DEBEZIUM,
                layout.replace("A", event.formatted(first)).replace("B", event.formatted(second))))
        .containsExactly("+I[1, a]", "+I[2, b]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1,a\n2,b",
        "1,a\r2,b\r",
        "\uFEFF1,a\r\n\r\n  \r\n2,b\r\n",
        "1;a\n2;b",
        "1\ta\n2\tb",
        "id,v\n1,a\n,\n2,b\n,\n",
        "V , ID\na, 1\nb, 2",
        "\"id\",\"v\"\n\"1\",\"a\"\n\"2\",\"b\"",
        "id, v\n1, \"a\"\n2, b",
        "Orders of May\n\nExported by;Ann\nid;v\n1;a\n2;b",
        "sep=|\nid|v\n1|a\n2|b",
        "id,note,v\n1,x,a\n2,y,b",
        "id,v,\n1,a,\n2,b,",
        "id,v\n1,a\nv,id\nb,2"
      })
  void csvGivesTheSameRowsInEveryLayout(String text) throws IOException {
    assertThat(read(CSV, text)).containsExactly("+I[1, a]", "+I[2, b]");
  }

  @Test
  void csvRowsThatDoNotFitAreRefusedWithTheirLine() {
    refused(CSV, "1,\"a\nb\"\n\n2\n", "line 4: The row has 1 fields where 2");
    refused(CSV, "1,a\r2,b,c\r", "line 2: The row has 3 fields where 2");
    refused(CSV, "1,a\r\n2,b,\r\n", "line 2: The row has 3 fields where 2");
    refused(CSV, "1,a\n2,\"b\n3,c\n", "line 2:", "Missing closing quote");
    refused(CSV, "1,a\n,\n", "line 2:", "'csv.null-literal'=''");
    refused(CSV, "number,text\n1,a", "line 1, column id:", "'csv.header'='true'");
    refused(CSV, "id,value\n1,a", "does not name the columns [v]");
    refused(CSV, "id,v,v\n1,a,b", "column v: The header names it twice");
    refused(CSV, "1,a\nid,v\n2,b", "line 2: This line is a header");
    refused(
        format("csv", "id INT NOT NULL, v STRING"), "1,a\n,b", "line 2, column id:", "NOT NULL");
  }

  @Test
  void csvTakesFlinksOptionsAndADeclaredHeader() throws IOException {
    assertThat(read(format("csv", COLUMNS, "header=true"), "number,text\n1,a"))
        .containsExactly("+I[1, a]");
    assertThat(read(format("csv", "a STRING, b STRING", "header=false"), "a,b\n,\n x , y"))
        .containsExactly("+I[a, b]", "+I[, ]", "+I[ x ,  y]");
    assertThat(read(format("csv", "word STRING"), "a\nword\nb")).hasSize(3);
    InputFormat flinks =
        format(
            "csv",
            "id INT, v STRING, l ARRAY<INT>, r ROW<x INT, y STRING>",
            "field-delimiter=\\t",
            "quote-character='",
            "escape-character=\\",
            "allow-comments=true",
            "null-literal=n/a",
            "array-element-delimiter=:");
    assertThat(read(flinks, "# note\n1\t'a\t\\'b'\t1:n/a\t2:c\nn/a\tn/a\t\t\n"))
        .containsExactly("+I[1, a\t'b, [1, null], +I[2, c]]", "+I[null, null, [], null]");
  }

  @Test
  void unknownOptionsAndValuesAreRefused() {
    assertThatThrownBy(() -> format("csv", COLUMNS, "no-such-option=1"))
        .hasMessageContaining("'csv.no-such-option' is not an option");
    assertThatThrownBy(() -> format("json", "ts TIMESTAMP", "time-unit.tz=seconds"))
        .hasMessageContaining("Did you mean 'json.time-unit.ts'");
    refused(format("csv", COLUMNS, "header=maybe"), "1,a", "'csv.header' is 'maybe'");
    refused(format("csv", COLUMNS, "field-delimiter=||"), "1,a", "one character");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOLEAN          | yes                          | true                    |
          BOOLEAN          | 1                            | true                    |
          BOOLEAN          | FALSE                        | false                   |
          INT              | 12.0                         | 12                      |
          INT              | 1.2e3                        | 1200                    |
          BIGINT           | -9223372036854775808         | -9223372036854775808    |
          DOUBLE           | -0.0                         | -0.0                    |
          FLOAT            | -inf                         | -Infinity               |
          DECIMAL(5,2)     | 999.990                      | 999.99                  |
          DECIMAL(2,2)     | 0                            | 0.00                    |
          DECIMAL(6,2)     | 1.234,5                      | 1234.50                 | decimal-separator=,
          DECIMAL(6,2)     | 1,234.5                      | 1234.50                 | decimal-separator=.
          DATE             | 2026/1/31                    | 2026-01-31              |
          DATE             | 31.01.2026                   | 2026-01-31              |
          DATE             | 1/31/2026                    | 2026-01-31              |
          DATE             | 31 Jan 2026                  | 2026-01-31              |
          DATE             | January 31, 2026             | 2026-01-31              |
          DATE             | 01/02/2026                   | 2026-02-01              | date-order=day-first
          TIME             | 11:30:00.25                  | 11:30:00.250            |
          TIME             | 12:05 am                     | 00:05                   |
          TIMESTAMP(3)     | 2026-01-31T11:30:00.250000   | 2026-01-31T11:30:00.250 |
          TIMESTAMP(6)     | 1969-12-31 23:59:59.999999   | 1969-12-31T23:59:59.999999 |
          TIMESTAMP(6)     | -1                           | 1969-12-31T23:59:59.999999 | time-unit=microseconds
          TIMESTAMP_LTZ(0) | 2026-01-31 11:30:00Z         | 2026-01-31T11:30:00Z    |
          TIMESTAMP_LTZ(0) | 2026-01-31 11:30:00+05       | 2026-01-31T06:30:00Z    |
          TIMESTAMP_LTZ(0) | 2026-01-31 11:30:00          | 2026-01-31T10:30:00Z    |
          """)
  void valuesAreReadAsMeant(String type, String text, String value, String option)
      throws IOException {
    String[] options = option == null ? new String[0] : new String[] {option};
    assertThat(read(format("csv", "x " + type, options), '"' + text + '"'))
        .containsExactly("+I[" + value + "]")
        .isEqualTo(read(format("json", "x " + type, options), "{\"x\":\"" + text + "\"}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOLEAN          | maybe                      | is none of true, false
          BOOLEAN          | 2                          | is none of true, false
          TINYINT          | 128                        | outside the range of TINYINT
          INT              | 2147483648                 | outside the range of INT
          BIGINT           | 9223372036854775808        | outside the range of BIGINT
          BIGINT           | 1e999999999                | outside the range of BIGINT
          INT              | 1.5                        | has a fraction
          FLOAT            | 1e39                       | outside the range of FLOAT
          DOUBLE           | 1d                         | is not a number
          DECIMAL(5,2)     | 1000                       | outside the range of DECIMAL(5, 2)
          DECIMAL(5,2)     | 1.005                      | more decimal places
          DECIMAL(5,2)     | 1e-999999999               | more decimal places
          DECIMAL(5,2)     | 12,5                       | decimal-separator
          DATE             | 2026-02-30                 | does not exist
          DATE             | 01/02/2026                 | date-order
          DATE             | 46037                      | is a number
          DATE             | 2026-01-31 11:30           | has a time of day
          TIME             | 11:30:00.0001              | finer than the milliseconds
          TIME             | 24:00:00                   | does not exist
          TIMESTAMP(3)     | 2026-02-30 11:30:00        | does not exist
          TIMESTAMP(3)     | 2026-01-31 11:30:00.1234   | has 4 digits after the second
          TIMESTAMP(3)     | 2026-01-31 11:30:00+01:00  | Declare TIMESTAMP_LTZ
          TIMESTAMP(6)     | 1768476600000000           | time-unit.x
          TIMESTAMP_LTZ(3) | 2026-10-25 02:30:00        | happens twice in Europe/Berlin
          BYTES            | a*b                        | is not base64
          """)
  void noValueIsChangedSilently(String type, String text, String problem) {
    refused(format("csv", "x " + type), "x\n\n\"" + text + '"', "line 3, column x: ", problem);
    String json = text.matches("[\\d.]+(e-?\\d+)?") ? text : '"' + text + '"';
    refused(
        format("json", "r ROW<x " + type + ">"),
        "{}\r\n\r\n{\"r\":{\"x\":" + json + "}}",
        "line 3, column r.x: ",
        problem.replace("unit.x", "unit.r.x"));
  }

  @Test
  void aWholeNumberThatMayCountThousandsIsRefused() {
    refused(CSV, "1.000;a", "'csv.decimal-separator'");
  }

  @Test
  void jsonKeepsTextAndTakesAnyMapKey() throws IOException {
    InputFormat format = format("json", "a STRING, b STRING, m MAP<INT, DOUBLE>");
    assertThat(read(format, "{\"a\":0.00000010,\"b\":{\"k\":[1]},\"m\":{\"7\":NaN}}"))
        .containsExactly("+I[0.00000010, {\"k\":[1]}, {7=NaN}]");
  }

  @Test
  void jsonThatDoesNotFitIsRefusedWithItsLine() {
    refused(JSON, "{\"id\":1}\n{\"id\":2,\"v\":\"b", "line 2:", "malformed");
    refused(JSON, "{\"id\":1}\n{\"id\":2\n{\"id\":3}", "line 2:", "malformed");
    refused(JSON, "{\"id\":1}\n\noops\n", "line 3:", "malformed");
    refused(JSON, "[{\"id\":1}", "malformed");
    refused(JSON, "{\"id\":1}\n7", "line 2:", "is not an object");
    refused(JSON, "{\"id\":1,\"id\":2}", "'id' occurs twice");
    refused(JSON, "{\"op\":\"c\",\"after\":{\"id\":1}}", "'format'='debezium-json'");
    refused(format("json", COLUMNS, "fail-on-missing-field=true"), "{\"id\":1}", "column v:");
  }

  @Test
  void ignoringErrorsNullsBadValuesAndSkipsBadRows() throws IOException {
    String option = "ignore-parse-errors=true";
    assertThat(read(format("csv", COLUMNS, option), "1,a\n2\nx,c\n4,d"))
        .containsExactly("+I[1, a]", "+I[null, c]", "+I[4, d]");
    InputFormat json = format("json", COLUMNS, option);
    assertThat(read(json, "{\"id\":1,\r{\"id\":\"x\",\"v\":\"b\"}{\"id\":3}\noops"))
        .containsExactly("+I[null, b]", "+I[3, null]");
    assertThat(read(json, "[\n{\n\"id\":1\n}\n]")).containsExactly("+I[1, null]");
  }

  @Test
  void debeziumsEnvelopeGivesUnitsAndScales() throws IOException {
    String event =
        """
        {"schema":{"type":"struct","fields":[{"field":"after","type":"struct","fields":[
          {"field":"us","type":"int64","name":"io.debezium.time.MicroTimestamp"},
          {"field":"ms","type":"int64","name":"io.debezium.time.Timestamp"},
          {"field":"d","type":"int32","name":"io.debezium.time.Date"},
          {"field":"t","type":"int64","name":"io.debezium.time.MicroTime"},
          {"field":"z","type":"string","name":"io.debezium.time.ZonedTimestamp"},
          {"field":"n","type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}},
          {"field":"vs","type":"struct","name":"io.debezium.data.VariableScaleDecimal"}]}]},
         "payload":{"op":"r","after":{"us":1768476600000001,"ms":1768476600001,"d":20468,
          "t":41400250000,"z":"2026-01-15T11:30:00.5Z","n":"z8c=","vs":{"scale":1,"value":"Dw=="}}}}
        null
        {"schema":null,"payload":null}
        """;
    String columns =
        "us TIMESTAMP(6), ms TIMESTAMP(6), d DATE, t TIME, z TIMESTAMP_LTZ(6), n DECIMAL(6,3),"
            + " vs DOUBLE";
    assertThat(read(format("debezium-json", columns), event))
        .containsExactly(
            "+I[2026-01-15T11:30:00.000001, 2026-01-15T11:30:00.001, 2026-01-15, 11:30:00.250,"
                + " 2026-01-15T11:30:00.500Z, -123.450, 1.5]");
    refused(format("debezium-json", "t TIMESTAMP(6)"), event, "io.debezium.time.MicroTime");
  }

  @Test
  void debeziumWithoutASchemaNeedsUnitsAndEncodingsDeclared() throws IOException {
    String event = "{\"op\":\"c\",\"after\":{\"d\":20468,\"ts\":1768476600000001,\"n\":\"MDk=\"}}";
    String columns = "d DATE, ts TIMESTAMP(6), n DECIMAL(5,2)";
    String unit = "time-unit.ts=microseconds";
    refused(format("debezium-json", columns), event, "'debezium-json.time-unit.ts'");
    refused(format("debezium-json", columns, "time-unit=milliseconds"), event, "years 0 to 9999");
    refused(format("debezium-json", columns, unit), event, "'debezium-json.decimal-encoding'");
    assertThat(read(format("debezium-json", columns, unit, "decimal-encoding=base64"), event))
        .containsExactly("+I[2026-01-15, 2026-01-15T11:30:00.000001, 123.45]");
  }

  @Test
  void debeziumEventsThatCannotBeAppliedAreRefused() throws IOException {
    String update = "{\"op\":\"u\",\"before\":%s,\"after\":{\"id\":1,\"v\":\"%s\"}}";
    String placeholder = "__debezium_unavailable_value";
    refused(DEBEZIUM, update.formatted("null", "b"), "line 1:", "REPLICA IDENTITY FULL");
    refused(DEBEZIUM, update.formatted("{\"id\":1}", placeholder), "column v:", "placeholder");
    refused(DEBEZIUM, "{\"op\":\"d\",\"before\":null}", "no row in \"before\"");
    refused(DEBEZIUM, "{\"op\":\"t\"}", "TRUNCATE TABLE");
    refused(DEBEZIUM, "{\"id\":1}", "'format'='json'");
    assertThat(read(DEBEZIUM, update.formatted("{\"id\":1,\"v\":\"a\"}", placeholder)))
        .containsExactly("-U[1, a]", "+U[1, a]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          STRING              | 'a'       | '__debezium_unavailable_value'
          STRING              | '61'      | '5f5f646562657a69756d5f756e617661696c61626c655f76616c7565'
          STRING              | '{}'      | '{\\'__debezium_unavailable_value\\':\\'__debezium_unavailable_value\\'}'
          MAP<STRING, STRING> | {'a':'b'} | {'__debezium_unavailable_value':'__debezium_unavailable_value'}
          ARRAY<STRING>       | ['a']     | ['__debezium_unavailable_value']
          ARRAY<STRING>       | ['a']     | ['b68a35a7-17ad-35b3-af2a-ae46edb4545a']
          ARRAY<BYTES>        | ['YQ==']  | ['X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==']
          ARRAY<INT>          | [1]       | [95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]
          """)
  void debeziumsPlaceholderIsNeverReadAsAValue(String type, String old, String placeholder)
      throws IOException {
    // The column is spelled in another letter case than the events' field.
    InputFormat events = format("debezium-json", "id INT, V " + type);
    String event = "{'op':'%s','before':%s,'after':{'id':1,'v':%s}}".replace('\'', '"');
    String value = placeholder.replace('\'', '"');
    String before = ("{'id':1,'v':" + old + "}").replace('\'', '"');

    List<String> rows = read(events, event.formatted("u", before, value));
    assertThat(rows.get(1)).isEqualTo(rows.get(0).replace("-U", "+U"));
    refused(events, event.formatted("u", "{\"id\":1}", value), "column v:", "placeholder");
    // An update of the key arrives as a delete and an insert.
    refused(events, event.formatted("c", "null", value), "column v:", "placeholder");
    assertThat(read(format("debezium-json", "id INT"), event.formatted("c", "null", value)))
        .containsExactly("+I[1]");
  }

  @Test
  void jsonIsRefusedOnlyIfNoRowHasAnyColumn() throws IOException {
    InputFormat json = format("json", "id INT");
    refused(json, "{}\n{\"a\":1}\n{\"b\":1}", "line 2:", "columns [id]. This one has [a]");
    refused(DEBEZIUM, "{\"op\":\"c\",\"after\":{\"a\":1}}", "This one has [a]");
    assertThat(read(json, "{\"a\":1}\n{\"ID\":1}")).containsExactly("+I[null]", "+I[1]");
  }

  @Test
  void anXzFileIsRefusedWithAWayOut() throws IOException {
    Path file = Files.write(folder.resolve("rows.csv.xz"), new byte[] {(byte) 0xfd, '7', 'z'});
    assertThatThrownBy(() -> Inputs.read(format("csv", "id INT"), file))
        .hasMessageContainingAll("rows.csv.xz", "Unpack it");
  }

  @ParameterizedTest
  @CsvSource({"gz,gz", "bz2,bzip2", "zst,zstd"})
  void everyPartOfACompressedFileIsRead(String extension, String codec) throws IOException {
    Path file = Files.createFile(folder.resolve("rows.csv." + extension));
    for (String part : List.of("1,a\n", "2,b\n")) {
      try (OutputStream out =
          new CompressorStreamFactory()
              .createCompressorOutputStream(
                  codec, Files.newOutputStream(file, StandardOpenOption.APPEND))) {
        out.write(part.getBytes(UTF_8));
      }
    }
    assertThat(Inputs.read(CSV, file)).containsExactly("+I[1, a]", "+I[2, b]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkNamesTheEncoding(String charset) throws IOException {
    Path file = Files.write(folder.resolve("rows"), "\uFEFF1,Zoë\r\n".getBytes(charset));
    assertThat(Inputs.read(CSV, file)).containsExactly("+I[1, Zoë]");

    Files.write(file, new byte[] {(byte) 0xd8}, StandardOpenOption.APPEND);
    assertThatThrownBy(() -> Inputs.read(CSV, file)).hasMessageContaining("Save it as UTF-8");
  }

  @Test
  void nanInADecimalColumnIsNotTakenForBase64() throws IOException {
    refused(
        Inputs.format("debezium-json", "n DECIMAL(9, 2)"),
        "{\"op\":\"c\",\"after\":{\"n\":\"NaN\"}}",
        "Only FLOAT and DOUBLE");
  }

  @Test
  void textInAnotherEncodingIsRefused() throws IOException {
    Path file = Files.writeString(folder.resolve("rows"), "1,Zoë\n", ISO_8859_1);
    assertThatThrownBy(() -> Inputs.read(CSV, file)).hasMessageContaining("Save it as UTF-8");
  }

  private List<String> read(InputFormat format, String text) throws IOException {
    return Inputs.read(format, Files.writeString(folder.resolve("rows"), text));
  }

  private void refused(InputFormat format, String text, String... parts) {
    assertThatThrownBy(() -> read(format, text))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(parts);
  }
}
