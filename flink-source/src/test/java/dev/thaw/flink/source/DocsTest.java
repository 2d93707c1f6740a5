package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.sink.internal.setup.WriteOptions;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import example.JavaExamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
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
  void javaExamplesAreThoseThatRun() throws IOException {
    String source =
        squeezed(
            Files.readString(ROOT.resolve("flink-source/src/test/java/example/JavaExamples.java")));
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
  void javaExamplesRun(@TempDir Path warehouse) throws Exception {
    Table mirror =
        JavaExamples.run(warehouse, new StreamExecutionEnvironment(SharedCluster.configuration()));

    assertThat(Judge.rows(mirror)).containsExactly(Row.of(1L, "paid"));
  }
}
