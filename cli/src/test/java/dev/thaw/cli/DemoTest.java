package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class DemoTest {
  @Test
  void showsChangesInAndOutAndLeavesTheWarehouseAlone(@TempDir Path warehouse) {
    assertThat(new Cli(warehouse).run("demo").lines())
        .anyMatch(line -> line.matches(" +snapshot +\\d+ .*"))
        .anyMatch(line -> line.matches(" +out +-D +#2 .*"))
        .last()
        .asString()
        .startsWith("Checked:");
    assertThat(warehouse).isEmptyDirectory();
  }
}
