package dev.thaw.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class UserJarsTest {
  private static final String FUNCTION =
      """
      public class Name extends org.apache.flink.table.functions.ScalarFunction {
        public String eval(String text) { return text + "%s"; }
      }
      """;
  private static final String CONNECTOR =
      """
      public class Numbers extends org.apache.flink.connector.datagen.table.DataGenTableSourceFactory {
        public String factoryIdentifier() { return "numbers"; }
      }
      """;

  @TempDir Path folder;

  @Test
  void functionsAndConnectorsComeFromTheEarliestJarInBothModes() throws IOException {
    String script =
        """
        CREATE TEMPORARY FUNCTION named AS 'Name';
        CREATE TEMPORARY TABLE n (i INT) WITH ('connector'='numbers', 'number-of-rows'='1', 'fields.i.min'='7', 'fields.i.max'='7');
        SELECT named(CAST(i AS STRING)) AS s FROM n;
        SET 'execution.runtime-mode'='streaming';
        SELECT named(CAST(i AS STRING)) AS s FROM n;
        """;
    assertThat(
            new Cli(folder.resolve("warehouse"))
                .run(
                    "sql",
                    "--jar",
                    jar("z first"),
                    "--jar",
                    jar("a second"),
                    "--format",
                    "json",
                    "-e",
                    script)
                .lines())
        .containsExactly("{\"s\":\"7z first\"}", "{\"_op\":\"+I\",\"s\":\"7z first\"}");
  }

  private String jar(String name) throws IOException {
    Path classes = Files.createDirectory(folder.resolve(name));
    Path function = Files.writeString(classes.resolve("Name.java"), FUNCTION.formatted(name));
    Path connector = Files.writeString(classes.resolve("Numbers.java"), CONNECTOR);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", function.toString(), connector.toString()))
        .isZero();
    Path jar = folder.resolve(name + ".jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      for (String file : List.of("Name.class", "Numbers.class")) {
        out.putNextEntry(new JarEntry(file));
        Files.copy(classes.resolve(file), out);
      }
      out.putNextEntry(new JarEntry("META-INF/services/org.apache.flink.table.factories.Factory"));
      out.write("Numbers".getBytes(UTF_8));
    }
    return jar.toString();
  }
}
