package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.filter.Filter;
import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.sink.internal.setup.WriteOptions;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pages about options and the Java API say what the code does. */
class DocsTest extends SourceTestBase {
  private static final Path ROOT = Path.of(System.getProperty("thaw.root"));

  /** Run with -Dthaw.write-docs=true to bring the page up to date. */
  @Test
  void optionsPageListsEveryOption() throws IOException {
    Path page = ROOT.resolve("docs/options.md");
    String text = Files.readString(page);
    String expected =
        withTable(withTable(text, "read", ReadOptions.ALL), "write", WriteOptions.ALL);
    if (Boolean.getBoolean("thaw.write-docs")) {
      Files.writeString(page, expected);
    }

    assertThat(Files.readString(page))
        .as("docs/options.md; rewrite it with -Dthaw.write-docs=true")
        .isEqualTo(expected);
  }

  private static String withTable(String page, String name, List<ConfigOption<?>> options) {
    String begin = "<!-- generated: " + name + " options -->\n";
    assertThat(page).contains(begin);
    int start = page.indexOf(begin) + begin.length();
    StringBuilder table = new StringBuilder("| Option | Default | Meaning |\n|---|---|---|\n");
    for (ConfigOption<?> option : options) {
      String fallback =
          option.hasDefaultValue()
              ? "`"
                  + ConfigurationUtils.<String>convertValue(option.defaultValue(), String.class)
                  + "`"
              : "";
      table.append(
          "| `%s` | %s | %s |\n"
              .formatted(option.key(), fallback, new HtmlFormatter().format(option.description())));
    }
    return page.substring(0, start) + table + page.substring(page.indexOf("<!-- end -->", start));
  }

  @Test
  void javaExamplesAreThoseThatRunHere() throws IOException {
    String source =
        squeezed(
            Files.readString(
                ROOT.resolve("flink-source/src/test/java/dev/thaw/flink/source/DocsTest.java")));
    List<String> examples =
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(ROOT.resolve("docs/java-api.md")))
            .results()
            .map(block -> squeezed(block.group(1)))
            .toList();

    assertThat(examples).hasSize(2).allSatisfy(example -> assertThat(source).contains(example));
  }

  private static String squeezed(String code) {
    return code.replaceAll("\\s+", "");
  }

  @Test
  void javaExamplesRun(@TempDir Path warehouse) {
    Catalog catalog = Catalog.open(warehouse);
    catalog.createDatabase("shop", Map.of());
    Schema schema =
        Schema.builder()
            .required("id", Types.LONG)
            .optional("status", Types.STRING)
            .primaryKey("id")
            .build();
    TableName name = new TableName("shop", "orders");
    Table table =
        catalog.createTable(name, schema, PartitionSpec.parse(schema, "bucket(4, id)"), Map.of());

    long first;
    long second;
    try (TableWriter writer = table.newWriter()) {
      writer.insert(Row.of(1L, "new")).insert(Row.of(2L, "new"));
      first = writer.commit().orElseThrow().id();
      writer.insert(Row.of(1L, "paid")).delete(Row.of(2L, null));
      second = writer.commit().orElseThrow().id();
    }

    // [1]
    List<Row> paid =
        table.newScan().select("id").filter(Filter.equal("status", "paid")).rows().toList();
    // -U[1, new], +U[1, paid], -D[2, new]
    List<Change> changes = table.newDiff(first, second).changes().toList();

    assertThat(paid).containsExactly(Row.of(1L));
    assertThat(changes).hasToString("[-U[1, new], +U[1, paid], -D[2, new]]");
    Table mirror =
        catalog.createTable(
            new TableName("shop", "mirror"), schema, PartitionSpec.unpartitioned(), Map.of());
    JobClient job = Jobs.start(SharedCluster.configuration(), env -> addMirror(env, catalog));
    Await.until(job, "the mirror has rows", () -> mirror.currentSnapshot().isPresent());
    assertThat(Judge.rows(mirror)).containsExactly(Row.of(1L, "paid"));
  }

  private static void addMirror(StreamExecutionEnvironment env, Catalog catalog) {
    env.enableCheckpointing(1000);
    DataStream<RowData> changes =
        ThawSource.forRowData(catalog.loader(new TableName("shop", "orders")))
            .streaming(true)
            .option("consumer-id", "mirror")
            .uid("orders")
            .build(env);
    ThawSink.forRowData(changes, catalog.loader(new TableName("shop", "mirror")))
        .uid("mirror")
        .append();
  }
}
