package dev.thaw.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.thaw.servers.Program;
import dev.thaw.testing.Servers;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * The real launcher on the packaged jars. It sits in a tiny checkout whose {@code mvn} hands those
 * jars over, since a real one would start this build again.
 */
@Timeout(300)
@DisabledOnOs(OS.WINDOWS)
class LauncherIT {
  private static final Path ROOT = Path.of(System.getProperty("thaw.root"));
  private static final String MAVEN =
      """
      #!/bin/sh
      case "$*" in *-v) echo "Apache Maven ${MAVEN_VERSION:-3.9.9}"; exit ;; esac
      echo build >>"$BUILDS"
      echo "[INFO] Building"
      sleep 1
      mkdir cli/target && cp -R "$PACKAGED" cli/target/lib
      """;

  @TempDir Path folder;
  private Path source;

  @BeforeEach
  void checkOut() throws IOException {
    Path checkout = folder.resolve("check out");
    source =
        Files.createFile(
            Files.createDirectories(checkout.resolve("cli/src/main")).resolve("Source.java"));
    Files.createDirectory(checkout.resolve(".mvn"));
    Files.createDirectories(checkout.resolve("plugins/s3/src/main"));
    Files.createDirectories(checkout.resolve("testing/servers"));
    for (String module : List.of("", "cli", "plugins/s3", "testing/servers")) {
      Files.createFile(checkout.resolve(module).resolve("pom.xml"));
    }
    Files.copy(ROOT.resolve("thaw"), checkout.resolve("thaw"), StandardCopyOption.COPY_ATTRIBUTES);
    Path bin = Files.createDirectory(folder.resolve("bin"));
    Files.createSymbolicLink(bin.resolve("thaw"), Path.of("../check out/thaw"));
    Files.writeString(bin.resolve("mvn"), MAVEN).toFile().setExecutable(true);
    Files.createDirectory(folder.resolve("tmp"));
  }

  @Test
  void buildsOnceForTwoStartsAndAgainWhenASourceChanges() throws Exception {
    for (Process process : List.of(shell("thaw --version"), shell("thaw --version"))) {
      assertThat(output(process)).matches("thaw \\d.*\n");
    }
    output(shell("thaw --version"));
    assertThat(Files.readAllLines(folder.resolve("builds"))).hasSize(1);
    Files.setLastModifiedTime(source, FileTime.from(Instant.now()));
    output(shell("thaw --version"));
    assertThat(Files.readAllLines(folder.resolve("builds"))).hasSize(2);
  }

  @Test
  void theArchiveRunsWhereItIsUnpacked() throws Exception {
    String archive = System.getProperty("thaw.archive");
    assumeTrue(archive != null, "A build with -Dquick makes no archive");
    Files.createSymbolicLink(folder.resolve("thaw.tar.gz"), Path.of(archive));
    Files.writeString(
        folder.resolve("script"),
        """
        mkdir 'any where' && tar xzf thaw.tar.gz -C 'any where'
        ln -s any*/thaw-*/thaw linked
        ./linked sql -e 'CREATE TABLE t AS SELECT 7 AS n'
        ./linked scan t --format json
        cp linked copied
        ! ./copied --version 2>&1
        """);

    assertThat(output(shell("sh -e script")))
        .startsWith("{\"n\":7}\n")
        .contains("neither the sources nor lib/");
    assertThat(folder.resolve("builds")).doesNotExist();
  }

  @Test
  void namesAMissingOrOldTool() throws Exception {
    Files.createDirectories(folder.resolve("jdk/bin"));
    Files.writeString(
            folder.resolve("jdk/bin/java"), "#!/bin/sh\necho 'openjdk version \"11.0.2\"' >&2")
        .toFile()
        .setExecutable(true);
    assertThat(output(shell("! JAVA_HOME=jdk thaw 2>&1"))).contains("is Java 11.0.2");
    assertThat(output(shell("! JAVA_HOME=nowhere thaw 2>&1"))).contains("has no bin/java");
    assertThat(output(shell("! MAVEN_VERSION=3.5.4 thaw 2>&1"))).contains("Maven is 3.5.4");
  }

  @Test
  void writesBySqlAndScansWithoutFlinkInAnAsciiLocale() throws Exception {
    Files.writeString(
        folder.resolve("script"),
        """
        thaw sql --format json -e "CREATE TABLE t AS SELECT 'é' AS s; CREATE TEMPORARY TABLE p (s STRING) WITH ('connector'='print'); INSERT INTO p VALUES ('noise')"
        THAW_JAVA_OPTS=-Xlog:class+load:file=classes thaw scan t --format json
        """);
    assertThat(output(shell("LC_ALL=C sh -e script"))).isEqualTo("{\"s\":\"é\"}\n");
    assertThat(Files.readString(folder.resolve("classes")))
        .contains("dev.thaw.table.Scan")
        .doesNotContain("org.apache.flink");
    assertThat(folder.resolve("tmp")).isEmptyDirectory();
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "The terminal is that of util-linux's script")
  void theShellTakesWhatWasTypedBeforeItStarted() throws Exception {
    Servers.installed(
        Program.find("script", "/usr/bin"),
        "The program script was not found. Install util-linux.");
    Process process =
        shell("THAW_LIB=$PACKAGED THAW_HISTORY= TERM=xterm script -qec 'thaw sql' /dev/null");
    process.getOutputStream().write("help\nexit\n".getBytes(UTF_8));
    process.getOutputStream().close();
    assertThat(output(process)).contains("Some to try");
  }

  @Test
  void listensOnLoopbackOnlyAndEndsQuietlyOnCtrlC() throws Exception {
    assumeTrue(Files.exists(Path.of("/proc/net/tcp")), "Listing a process's sockets needs Linux");
    output(shell("thaw --version"));
    // A test run in the background would hand down an ignored SIGINT.
    Process process =
        shell(
            "exec env --default-signal=INT thaw sql --format json -e \"CREATE TEMPORARY TABLE g (i"
                + " INT) WITH ('connector'='datagen', 'rows-per-second'='5'); SELECT * FROM g\""
                + " 2>err");
    try (BufferedReader rows = process.inputReader(UTF_8)) {
      assertThat(rows.readLine()).startsWith("{\"_op\":\"+I\"");
      assertThat(listeningAddresses(process))
          .isNotEmpty()
          .allMatch(address -> address.matches("(0{16}FFFF0000)?0100007F"));
      output(shell("kill -INT " + process.pid()));
      assertThat(process.waitFor()).isEqualTo(130);
    } finally {
      process.destroyForcibly();
    }
    assertThat(folder.resolve("err")).isEmptyFile();
    assertThat(folder.resolve("tmp")).isEmptyDirectory();
  }

  private List<String> listeningAddresses(Process process) throws Exception {
    String descriptors = output(shell("ls -l /proc/" + process.pid() + "/fd || true"));
    return output(shell("cat /proc/net/tcp*"))
        .lines()
        .map(line -> line.strip().split(" +"))
        .filter(
            socket -> socket[3].equals("0A") && descriptors.contains("socket:[" + socket[9] + "]"))
        .map(socket -> socket[1].substring(0, socket[1].indexOf(':')))
        .toList();
  }

  private Process shell(String command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", command)
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve("errors").toFile()));
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("THAW_") || name.endsWith("_OPTIONS"));
    environment.put("PATH", folder.resolve("bin") + ":" + environment.get("PATH"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put(
        "THAW_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + folder.resolve("tmp"));
    environment.put("BUILDS", folder.resolve("builds").toString());
    environment.put("PACKAGED", ROOT.resolve("cli/target/lib").toString());
    return builder.start();
  }

  private String output(Process process) throws Exception {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    int status = process.waitFor();
    assertThat(status).as(Files.readString(folder.resolve("errors"))).isZero();
    return output;
  }
}
