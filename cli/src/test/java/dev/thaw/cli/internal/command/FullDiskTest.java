package dev.thaw.cli.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class FullDiskTest {
  @Test
  void namesTheTemporaryFolderWhenFlinkCannotWriteItsWorkingFiles() {
    Exception failure =
        new IllegalStateException(
            "Could not initialize the planner", new IOException("No space left on device"));
    assertThat(FailureMessages.describe(failure))
        .startsWith("The temporary folder " + System.getProperty("java.io.tmpdir") + " is full")
        .hasLineCount(1);
  }
}
