package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What {@code thaw load} does to a table. */
class LoadTableTest extends LoadTestBase {
  @Test
  void createsAKeyedAndPartitionedTableThatIcebergReads() throws IOException {
    String[] line = {
      file("a.csv", "id,v\n1,a\n2,b\n1,c\n"), "--key", "ID", "--partitioning", "bucket(4, id)"
    };

    assertThat(load(line))
        .contains(
            "Created default.t (id long, v string)", "1 row had a key", "2 rows added, 0 removed");
    assertThat(load(line)).contains("2 rows added, 2 removed");
    assertThat(Judge.rows(table())).containsExactlyInAnyOrder(Row.of(1L, "c"), Row.of(2L, "b"));
    assertThat(Judge.load(table()).spec().fields()).hasSize(1);
    assertThat(refusal(line[0], "--key", "v")).contains("--key", "'id'");
    assertThat(refusal(line[0], "--partitioning", "v")).contains("bucket(4, id)");
    assertThat(refusal(line[0], "--type", "v=int")).contains("'string'");
  }

  @Test
  void aBadRowAfterWrittenFilesLeavesNothing() throws IOException {
    String good = file("1.csv", "id,v\n" + "1,a\n".repeat(10_000));
    String bad = file("2.csv", "id,v\n2,\"two\nlines\"\nx,b\n");

    assertThat(refusal(good, bad, "--type", "id=int")).contains(bad + ", line 4, column id: 'x'");
    assertThat(cli().warehouse()).isEmptyDirectory();
    load(good);
    assertThat(refusal(good, bad)).contains(bad + ", line 4, column id: 'x'");
    assertThat(table().snapshots()).hasSize(1);
  }

  @Test
  void columnsAreMatchedByNameAndNoneVanishes() throws IOException {
    cli().createKeyed();
    String extra = file("a.csv", "V,note,ID\n007,x,1\n");

    assertThat(refusal(extra)).contains("line 1, column note", "--skip-columns");
    assertThat(refusal(file("a.jsonl", "{\"id\":1}\n{\"id\":2,\"note\":1}")))
        .contains("line 2, column note");
    assertThat(refusal(file("b.csv", "v\na\n"))).contains("lacks the column 'id'");
    assertThat(refusal(file("c.csv", "id,v\n,a\n"))).contains("line 2, column id", "no value");
    load(extra, "--skip-columns", "note");
    assertThat(load(file("d.csv", "id\n02\n"))).contains("lacks [v]", "leading zeros");
    assertThat(rows()).containsExactlyInAnyOrder("1,007", "2,");
  }

  @Test
  void aMergeEngineKeepsTheColumnsThatAFileLacks() throws IOException {
    load(file("a.csv", "id,n,v\n1,1,a\n"), "--key", "id");
    table()
        .updateProperties(
            Map.of(
                "merge-engine",
                "aggregation",
                "fields.n.aggregate-function",
                "sum",
                "fields.v.aggregate-function",
                "last_value"),
            Set.of());

    load(file("b.csv", "id,n\n1,2\n1,3\n"));

    assertThat(rows()).containsExactly("1,6,a");
  }

  @Test
  void theNewestFileWinsOrTheOrderIsRefused() throws IOException {
    cli().createKeyed();
    String tenth = file("days/day-10.csv", "id,v\n1,tenth\n");
    String second = file("days/day-2.csv", "id,v\n1,second\n");
    String january = file("months/jan.csv", "id,v\n2,jan\n");
    String february = file("months/feb.csv", "id,v\n2,feb\n");

    load(tenth, second);
    load(january, february);

    assertThat(rows()).containsExactlyInAnyOrder("1,tenth", "2,feb");
    assertThat(refusal(folder.resolve("months").toString())).contains("oldest first");
    assertThat(refusal(folder.resolve("days").toString(), second)).contains("named twice");
  }

  @Test
  void scanWritesWhatLoadReadsBackForEveryType() {
    Map<Type, List<Object>> samples = new LinkedHashMap<>();
    samples.put(
        Types.STRING,
        List.of(
            "",
            " ",
            " a ",
            "NULL",
            "\\N",
            "c0",
            "a,b;c\t|",
            "\"q\"",
            "a\r\nb\rc\n",
            "#",
            "\0",
            "\uFEFF",
            "😀",
            "007"));
    samples.put(Types.BOOLEAN, List.of(true, false));
    samples.put(Types.INT, List.of(Integer.MIN_VALUE));
    samples.put(Types.LONG, List.of(Long.MIN_VALUE, Long.MAX_VALUE));
    samples.put(Types.FLOAT, List.of(0.1f, -0f, Float.NaN, Float.MIN_VALUE, Float.MAX_VALUE));
    samples.put(
        Types.DOUBLE,
        List.of(1.234, -0.0, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Double.MAX_VALUE));
    samples.put(
        Types.decimal(38, 3),
        List.of(new BigDecimal("1.000"), new BigDecimal("-" + "9".repeat(35) + ".999")));
    samples.put(Types.DATE, List.of(LocalDate.of(-1, 1, 2), LocalDate.of(10_000, 1, 2)));
    samples.put(Types.TIME, List.of(LocalTime.MIDNIGHT, LocalTime.of(23, 59, 59, 999_999_000)));
    samples.put(Types.TIMESTAMP, List.of(LocalDateTime.of(1, 1, 1, 0, 0, 0, 1000)));
    samples.put(Types.TIMESTAMPTZ, List.of(Instant.ofEpochSecond(-1, 1000)));
    samples.put(Types.TIMESTAMP_NS, List.of(LocalDateTime.of(1969, 1, 1, 0, 0, 0, 1)));
    samples.put(Types.TIMESTAMPTZ_NS, List.of(Instant.ofEpochSecond(1, 1)));
    samples.put(Types.UUID, List.of(new UUID(-1, 5)));
    samples.put(
        Types.BINARY,
        List.of(ByteBuffer.allocate(0), ByteBuffer.wrap(Base64.getDecoder().decode("NULL"))));
    samples.put(Types.fixed(2), List.of(ByteBuffer.wrap(new byte[] {-1, 0})));
    samples.put(
        Types.list(Types.DOUBLE), List.of(List.of(), Arrays.asList(null, -0.0, Double.NaN)));
    samples.put(
        Types.map(Types.list(Types.INT), Types.STRING), List.of(Map.of(), Map.of(List.of(1), "")));
    samples.put(
        Types.struct(Field.optional("t", Types.TIME)),
        List.of(Row.of((Object) null), Row.of(LocalTime.NOON)));
    Schema.Builder schema = Schema.builder();
    List<Row> rows = new ArrayList<>(List.of(Row.of(new Object[samples.size()])));
    List<Type> types = List.copyOf(samples.keySet());
    for (int i = 0; i < types.size(); i++) {
      schema.optional("c" + i, types.get(i));
      for (Object sample : samples.get(types.get(i))) {
        Object[] values = new Object[types.size()];
        values[i] = sample;
        rows.add(Row.of(values));
      }
    }

    assertRoundTrip("all", schema.build(), rows);
    assertRoundTrip(
        "one",
        Schema.builder().optional("c0", Types.STRING).build(),
        Stream.concat(samples.get(Types.STRING).stream(), Stream.of((Object) null))
            .map(value -> Row.of(value))
            .toList());
    assertRoundTrip(
        "names",
        Schema.builder().optional("a", Types.STRING).optional("2026", Types.STRING).build(),
        List.of(Row.of("a", "2026"), Row.of("2026", "A"), Row.of("", "")));
  }

  private void assertRoundTrip(String name, Schema schema, List<Row> rows) {
    Table source = createV3(name, schema);
    Cli.insert(source, rows.toArray(Row[]::new));
    for (String format : List.of("csv", "json")) {
      Table copy = createV3(name + format, schema);
      Cli.Run scan = cli().run("scan", name, "--format", format);
      scan.lines();
      cli().typing(scan.out(), false, "load", name + format, "-").lines();
      assertThat(Warehouse.rows(copy)).containsExactlyInAnyOrderElementsOf(rows);
    }
    Table copy = createV3(name + "parquet", schema);
    cli().run("load", name + "parquet", onlyDataFile(source)).lines();
    assertThat(Warehouse.rows(copy)).containsExactlyInAnyOrderElementsOf(rows);
  }

  private static String onlyDataFile(Table table) {
    List<Path> files = Warehouse.files(Path.of(table.location(), "data"));
    assertThat(files).hasSize(1);
    return files.get(0).toString();
  }

  private Table createV3(String name, Schema schema) {
    try (Catalog catalog = Catalog.open(cli().warehouse())) {
      if (!catalog.databaseExists("default")) {
        catalog.createDatabase("default", Map.of());
      }
      return catalog.createTable(
          TableName.parse(name),
          schema,
          PartitionSpec.unpartitioned(),
          Map.of("format-version", "3"));
    }
  }

  @Test
  void tablesAreListedAndFiltered() throws IOException {
    load(file("a.csv", "id,v\n1,a\n2,b\n3,\n"));
    cli().run("load", "shop.u", file("b.csv", "x\n1\n")).lines();

    assertThat(cli().run("tables", "--format", "csv").lines())
        .containsExactly("database,table", "default,t", "shop,u");
    assertThat(cli().run("tables", "shop", "--format", "json").lines())
        .containsExactly("{\"database\":\"shop\",\"table\":\"u\"}");
    assertThat(cli().run("tables", "shpo").failure()).contains("shpo");
    assertThat(
            cli()
                .run("scan", "t", "--where", "v <> 'a'", "--columns", "id", "--format", "csv")
                .lines())
        .containsExactly("id", "2");
    assertThat(cli().run("scan", "t", "--where", "id + 1 = 2").failure())
        .contains("Cannot read the condition");
  }
}
