package dev.thaw.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Another JVM with the tests' class path. */
public record Forked(Process process, Path output) implements AutoCloseable {
  public static Forked start(Path folder, List<String> options, Class<?> main, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    Path output = Files.createTempFile(folder, "process", ".log");
    return new Forked(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start(),
        output);
  }

  public void assertSucceeds() throws IOException, InterruptedException {
    assertThat(process.waitFor(30, TimeUnit.MINUTES)).as("the process ends").isTrue();
    assertThat(process.exitValue())
        .as("the exit code after: %s", Files.readString(output))
        .isZero();
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
