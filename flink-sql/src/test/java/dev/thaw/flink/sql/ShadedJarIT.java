package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class ShadedJarIT {
  private static final Path JAR = Path.of(System.getProperty("thaw.jar"));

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
}
