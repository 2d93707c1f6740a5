package dev.thaw.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which types and values {@code thaw load} finds in a file. */
class LoadFilesTest extends LoadTestBase {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          1 # -9223372036854775808             => long           =>
          1 # 9223372036854775808              => decimal(38, 0) =>
          1 # 1234567890123456789012345678901234567891 => string =>
          1.10 # 2.5                           => decimal(18, 2) => 1.10 # 2.50
          0.5 # 9007199254740993               => decimal(38, 1) => 0.5 # 9007199254740993.0
          1e-05 # NaN # 0.30000000000000004    => double         => 1.0E-5 # NaN # 0.30000000000000004
          1e-1 # 9007199254740993              => decimal(38, 1) => 0.1 # 9007199254740993.0
          12345 # 00123                        => string         =>
          +4930 # 4930                         => string         =>
          12E3 # 5                             => string         =>
          192.168.100.200 # 10.100.100.100     => string         =>
          555 123 456                          => string         =>
          Nan # inf                            => string         =>
          1,5 # 1.000                          => decimal(18, 1) => 1.5 # 1000.0
          1,234.5 # 2                          => decimal(18, 1) => 1234.5 # 2.0
          TRUE # false                         => boolean        => true # false
          true # 1                             => string         =>
          01/02/2026 # 13/01/2026              => date           => 2026-02-01 # 2026-01-13
          01/02/2026 # 01/13/2026              => date           => 2026-01-02 # 2026-01-13
          13/01/2026 # 01/13/2026              => string         =>
          2026-01-15 # 2026-02-30              => string         =>
          2024.1.5                             => string         =>
          2026-01-15 11:30:00+02               => timestamptz    => 2026-01-15T09:30:00Z
          2026-01-15T11:30:00Z # 2026-01-15    => string         =>
          2026-01-15T11:30:00.123456789        => timestamp_ns   =>
          11:30:00.000001                      => time           =>
          2:10 # 3:05                          => string         =>
          """)
  void inferenceKeepsEveryValue(String values, String type, String printed) throws IOException {
    load(file("a.csv", "k;v\nx;" + values.replace(" # ", "\nx;")));

    assertThat(types()).containsExactly("string", type);
    assertThat(String.join("\n", rows()))
        .isEqualTo("x," + (printed == null ? values : printed).replace(" # ", "\nx,"));
  }

  @Test
  void aTypeMayShowInTheLastRowOfTheLastFile() throws IOException {
    load(
        file("1.csv", "a,b\n" + "1,1\n".repeat(40_000)), file("2.csv", "B,A,c\n1,1,\n0.5,007,x\n"));

    assertThat(types()).containsExactly("string", "decimal(18, 1)", "string");
    assertThat(rows()).hasSize(40_002).contains("007,0.5,x");
    assertThat(table().snapshots()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFid,price,name\r\n1,1234.50,Ann\r\n2,,\r\n",
        "Report;;\n;;\nid;price;name\n1;1.234,50;Ann\n;;\n2;;\n",
        "sep=;\nid;price;name\n1;1234,50;Ann\n2;;",
        "Sales\nExported,2026-01-15\n\nid,price,name\n1,\"1,234.50\",Ann\n\n2,,\n",
        "\"id\",\"price\",\"name\"\n\"1\",\"1234.50\",\"Ann\"\n\"2\",\"\",\n",
        "id\tprice\tname\n1\t1234.50\tAnn\n2\tNULL\tNULL\n",
        "id|price|name|\n1|1234.50|Ann|\n2|\\N|\\N|\n",
        "id, price, name\n1, 1234.50, Ann\nid, price, name\n2, , \n",
        "[\n{\"id\":1,\"price\":1234.50,\"name\":\"Ann\"},\n{\"id\":2}\n]"
      })
  void everyExportOfTheSameRowsLoadsAlike(String text) throws IOException {
    load(file("export", text));

    assertThat(table().schema().struct().names()).containsExactly("id", "price", "name");
    assertThat(rows()).containsExactly("1,1234.50,Ann", "2,,");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          a,d # 1,01/02/2026 => line 2, column d => --date-order=month-first => 1,2026-01-02
          a,d # 1,01/02/2026 => --date-order     => --type=d=string          => 1,01/02/2026
          a,n # 1,"1,234"    => line 2, column n => --decimal-separator=.    => 1,1234
          a;n # 1;1.234      => line 2, column n => --decimal-separator=,    => 1,1234
          a|n # 1|1,2        => line 2, column n => --type=n=string          => 1,"1,2"
          1,ann              => --no-header      => --no-header              => 1,ann
          a,b # c,d,e # f,g,h => line 2: The row => --header-line=2          => f,g,h
          a,b # 1,"x\\"y"    => line 2           => --escape=\\              => 1,"x""y"
          """)
  void whatHasTwoMeaningsIsRefusedUntilAFlagSettlesIt(
      String lines, String message, String flag, String row) throws IOException {
    String file = file("a.csv", lines.replace(" # ", "\n"));

    assertThat(refusal(file)).contains(file, message);
    load(file, flag);
    assertThat(rows()).containsExactly(row);
  }

  @Test
  void theValueThatMakesAColumnTextIsNamed() throws IOException {
    assertThat(load(file("a.csv", "id,n\n1,kg\n2,5\nTotal,5\n")))
        .contains("id is a column of text because of 'Total' on line 4", "'kg' on line 2");
  }

  @Test
  void nullAmongTextStaysText() throws IOException {
    String file = file("a.csv", "id,name\n1,NULL\n");

    assertThat(load(file)).contains("--null 'NULL'");
    load(file, "--null", "NULL");
    assertThat(rows()).containsExactlyInAnyOrder("1,\"NULL\"", "1,");
  }

  @Test
  void anotherEncodingMustBeNamed() throws IOException {
    String file =
        Files.writeString(folder.resolve("a.csv"), "name\nMüller\n", ISO_8859_1).toString();

    assertThat(refusal(file)).contains("--encoding");
    load(file, "--encoding", "windows-1252");
    assertThat(rows()).containsExactly("Müller");
  }

  @Test
  void jsonKeepsItsStringsAndLateKeys() throws IOException {
    load(
        file(
            "a.jsonl",
            """
            {"s":"12","mixed":1,"o":{"a":[1]}}
            {"s":"13","mixed":{"x":2},"o":{"b":"2026-01-15"},"late":true}
            """));

    assertThat(types())
        .containsExactly("string", "string", "struct<a: list<long>, b: date>", "boolean");
    assertThat(Judge.rows(table()))
        .containsExactly(
            Row.of("12", "1", Row.of(List.of(1L), null), null),
            Row.of("13", "{\"x\":2}", Row.of(null, LocalDate.of(2026, 1, 15)), true));
    assertThat(refusal(file("b.jsonl", "{}\n{\"o\":{\"c\":1}}")))
        .contains("line 2, column o", "'c'");
  }

  @Test
  void parquetOfAnotherWriterKeepsItsValues() throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            """
            message m {
              required int64 u (INTEGER(64,false));
              optional int96 far;
              optional int64 ns (TIMESTAMP(NANOS,false));
              repeated binary tags (STRING);
            }\
            """);
    Path file = Files.createDirectories(folder.resolve("in/region=a%2Fb")).resolve("part-0");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      writer.write(
          new SimpleGroup(type)
              .append("u", -1L)
              .append("far", new NanoTime(5_373_484, 1000))
              .append("ns", 1000L)
              .append("tags", "x"));
    }

    load(folder.resolve("in").toString());

    assertThat(types())
        .containsExactly("decimal(20, 0)", "timestamptz", "timestamp", "list<string>", "string");
    assertThat(rows())
        .containsExactly(
            "18446744073709551615,9999-12-31T00:00:00.000001Z,1970-01-01T00:00:00.000001,\"[\"\"x\"\"]\",a/b");
    assertThat(cli().run("load", "u", file.toString(), "--type", "u=long").failure())
        .contains("row 1, column u");
    assertThat(cli().run("load", "u", file.toString(), file("u.csv", "u\n007\n")).failure())
        .contains("--type");
  }
}
