package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.testing.Judge;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShadedJarIT {
  private static final Path JAR = Path.of(System.getProperty("thaw.jar"));
  // What Flink's distribution holds.
  private static final Pattern FLINKS_JARS =
      Pattern.compile(
          "(flink-|slf4j-api|snappy-java|lz4-java|kryo|minlog|reflectasm|objenesis|javassist|icu4j|snakeyaml-engine|async-profiler|commons-(cli|collections|compress|io|lang3|math3|text)).*\\.jar");

  @Test
  void holdsOnlyThawAndRelocatedLibraries() throws IOException {
    try (ZipFile jar = new ZipFile(JAR.toFile())) {
      List<String> names = jar.stream().map(ZipEntry::getName).toList();
      assertThat(names)
          .filteredOn(name -> name.endsWith(".class"))
          .allMatch(
              name -> name.startsWith("dev/thaw/") || name.startsWith("com/github/luben/zstd/"))
          .noneMatch(name -> name.matches(".*org/(apache/(hadoop|iceberg|flink)|slf4j|xerial)/.*"));
      assertThat(names).filteredOn(name -> name.contains("/fastutil/")).hasSizeBetween(1, 1000);
      assertThat(names)
          .contains(
              "META-INF/LICENSE",
              "META-INF/NOTICE",
              "META-INF/THIRD-PARTY.txt",
              "META-INF/services/org.apache.flink.table.factories.Factory");
    }
  }

  @Test
  void runsOnTheFlinkThatItIsBuiltWith(@TempDir Path folder) throws Exception {
    assertRunsOn(
        System.getProperty("flink.version"), System.getProperty("java.class.path"), folder);
  }

  @Test
  void runsOnTheNewestFlink(@TempDir Path folder) throws Exception {
    assertRunsOn(
        System.getProperty("flink.newest.version"),
        Files.readString(Path.of(System.getProperty("flink.newest.classpath"))),
        folder);
  }

  private static void assertRunsOn(String version, String jars, Path folder) throws Exception {
    String classPath = JAR + File.pathSeparator + flinksOwn(jars);
    Path output = folder.resolve("output");
    Path warehouse = folder.resolve("lake");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                "src/test/java/dev/thaw/flink/sql/ShadedJarJob.java",
                warehouse.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("the job ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(Files.readString(output))
        .containsSubsequence(
            "Flink " + version,
            "+I[1, a, 2]",
            "-U[1, a, 2]",
            "+U[1, f, 2]",
            "+I[2024-01-01T00:00, 2]",
            "REPLACE TABLE is not supported",
            "Table default.orders: ",
            "+I[5, 15]");
    assertThat(process.exitValue()).isZero();
    for (String name : List.of("orders", "mirror")) {
      assertThat(Judge.rows(Catalog.open(warehouse).loadTable(TableName.parse(name))))
          .extracting(row -> row.get(1))
          .containsExactlyInAnyOrder("b", "c", "d", "e", "f");
    }
    assertThat(
            Judge.load(Catalog.open(warehouse).loadTable(TableName.parse("clicks")))
                .refs()
                .keySet())
        .anyMatch(ref -> ref.contains("windows"));
  }

  private static String flinksOwn(String jars) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(jars)
        .filter(entry -> FLINKS_JARS.matcher(new File(entry).getName()).matches())
        .collect(Collectors.joining(File.pathSeparator));
  }
}
