package dev.thaw.summary;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SkippedTestsTest {
  private static final Instant STARTED = Instant.parse("2020-01-01T00:00:00Z");
  private static final String NO_MINIO =
      """
      <skipped type="org.opentest4j.TestAbortedException"><![CDATA[\
      org.opentest4j.TestAbortedException: Assumption failed: MinIO was not found. Install it.
        at dev.thaw.testing.Servers.installed(Servers.java:51)]]></skipped>
      """;

  @TempDir Path checkout;

  @Test
  void groupsClassesByWhatTheyNeed() throws IOException {
    report("plugins/s3/target/surefire-reports", "S3Test", NO_MINIO);
    report("cli/target/failsafe-reports", "LauncherIT", NO_MINIO);
    report(
        "cli/target/surefire-reports",
        "LongTest",
        "<skipped message='System property [thaw.long] does not exist'/>");
    report("cli/target/surefire-reports", "LinuxTest", "<skipped message='Only on Linux'/>");
    report("cli/target/surefire-reports", "PassedTest", "");

    assertThat(SkippedTests.summary(checkout, STARTED))
        .containsExactly(
            "Some tests were skipped.",
            "* MinIO was not found. Install it.",
            "    in LauncherIT, S3Test",
            "* These do not apply to this system, Flink version or kind of build.",
            "    in LinuxTest",
            "* These take long. Add -Dthaw.long=true to run them.",
            "    in LongTest");
  }

  @Test
  void ignoresTheReportsOfEarlierBuilds() throws IOException {
    Path old = report("cli/target/surefire-reports", "S3Test", NO_MINIO);
    Files.setLastModifiedTime(old, FileTime.from(STARTED.minusSeconds(60)));

    assertThat(SkippedTests.summary(checkout, STARTED)).containsExactly("No test was skipped.");
  }

  private Path report(String folder, String name, String skipped) throws IOException {
    return Files.writeString(
        Files.createDirectories(checkout.resolve(folder)).resolve("TEST-" + name + ".xml"),
        "<testsuite><testcase name='a' classname='dev.thaw.s3.%s'>%s</testcase></testsuite>"
            .formatted(name, skipped));
  }
}
