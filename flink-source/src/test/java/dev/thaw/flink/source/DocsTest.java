package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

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
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of the Java API page are code that runs. */
class DocsTest extends SourceTestBase {
  private static final Path ROOT = Path.of(System.getProperty("thaw.root"));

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
