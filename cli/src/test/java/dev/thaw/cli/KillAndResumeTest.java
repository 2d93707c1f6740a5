package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Kills real {@code thaw sql --checkpoints} processes. Iceberg's library reads what they leave. */
@DisabledOnOs(OS.WINDOWS)
class KillAndResumeTest {
  @TempDir Path folder;
  private Path state;
  private String[] command;
  private Process process;

  @BeforeEach
  void nameTheCommand() throws IOException {
    state = folder.resolve("state 100%");
    Files.createDirectory(folder.resolve("tmp"));
    command =
        new String[] {
          "sql",
          "-f",
          folder.resolve("script.sql").toString(),
          "--checkpoints",
          state.toString(),
          "--warehouse",
          folder.resolve("lake").toString()
        };
  }

  @AfterEach
  void kill() throws InterruptedException {
    if (process != null) {
      process.destroyForcibly().waitFor();
    }
  }

  @Test
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aStreamGoesOnAfterAKillAndAfterCtrlC() throws Exception {
    script(
        """
        SET 'execution.checkpointing.interval'='200 ms';
        SET 'my.password'='hunter2';
        CREATE TABLE t (n INT);
        CREATE TEMPORARY TABLE files (n INT) WITH ('connector'='filesystem', 'format'='csv',
          'path'='%s', 'source.monitor-interval'='50 ms');
        INSERT INTO t SELECT * FROM files UNION ALL VALUES 0;
        """);
    addFile(1, 100);
    start();
    await(() -> numbers("t").size() == 101);
    assertThat(Cli.start("", false, command).failure()).contains("another thaw command is using");
    kill();

    // A checkpoint that was cut off, and one whose metadata is torn.
    Path checkpoints = state.resolve("flink-job/run-1").toFile().listFiles()[0].toPath();
    Files.createDirectory(checkpoints.resolve("chk-9998"));
    Path torn = Files.createDirectory(checkpoints.resolve("chk-9999"));
    Files.write(torn.resolve("_metadata"), new byte[] {0x49, 0x60, 0x67, 0x2d, 0});
    Path second = addFile(101, 200);
    Cli.Run run = Cli.start("", false, command);
    while (numbers("t").size() < 201) {
      assertThat(run.hasEnded()).as(run::err).isFalse();
      Thread.sleep(50);
    }
    assertThat(run.interrupt()).as(run::err).isEqualTo(130);
    assertThat(run.err()).contains("Going on at line 6.", "100 rows added", "same command");
    assertThat(numbers("t")).isEqualTo(range(0, 200));
    try (Stream<Path> files = Files.walk(state)) {
      assertThat(files.filter(Files::isRegularFile))
          .anyMatch(file -> file.toString().contains("savepoint-"))
          .allSatisfy(
              file ->
                  assertThat(file).content(StandardCharsets.ISO_8859_1).doesNotContain("hunter2"));
    }

    Files.writeString(second, "201\n", StandardOpenOption.APPEND);
    assertThat(Cli.start("", false, command).failure()).contains(second + " has changed");
    assertThat(numbers("t")).isEqualTo(range(0, 200));
  }

  @Test
  @Timeout(3600)
  @EnabledIfSystemProperty(named = "thaw.long", matches = "true")
  void aWholeScriptWritesEachRowOnceThroughManyKills() throws Exception {
    script(
        """
        SET 'execution.checkpointing.interval'='100 ms';
        CREATE TABLE a (n INT);
        INSERT INTO a VALUES 1, 2, 3;
        UPDATE a SET n = n + 10;
        CREATE TABLE b AS SELECT n + 10 AS n FROM a;
        ALTER TABLE b ADD COLUMN note STRING;
        CREATE TABLE c (n INT);
        BEGIN STATEMENT SET; INSERT INTO b (n) VALUES 24; INSERT INTO c SELECT * FROM a; END;
        MERGE INTO c USING a ON c.n = a.n WHEN MATCHED THEN UPDATE SET n = c.n + 1;
        CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector'='datagen', 'number-of-rows'='3000',
          'rows-per-second'='1000', 'fields.n.kind'='sequence', 'fields.n.start'='1',
          'fields.n.end'='9999');
        SET 'execution.runtime-mode'='streaming';
        CREATE TABLE d AS SELECT * FROM numbers UNION ALL VALUES 0;
        CREATE TABLE e (n INT);
        CREATE TABLE f (n INT);
        CREATE TABLE total (n INT, k INT PRIMARY KEY NOT ENFORCED);
        CREATE TEMPORARY TABLE files (n INT) WITH ('connector'='filesystem', 'format'='csv',
          'path'='%s', 'source.monitor-interval'='50 ms');
        BEGIN STATEMENT SET;
          INSERT INTO e SELECT * FROM files;
          INSERT INTO f SELECT * FROM e
            /*+ OPTIONS('streaming'='true', 'append-only'='true', 'monitor-interval'='50 ms') */;
          INSERT INTO total SELECT CAST(COUNT(*) AS INT), 0 FROM files;
        END;
        """);
    Random random = new Random(Long.getLong("thaw.seed", 1));
    int rows = 0;
    int rounds = 0;
    for (int inLastStream = 0; inLastStream < 10; rounds++) {
      if (exists("total")) {
        inLastStream++;
        addFile(rows + 1, rows += 100_000);
      }
      // Either while a job starts, or just after a commit.
      Path watched = random.nextInt(3) == 0 ? state : folder.resolve("lake");
      long before = lastChangeIn(watched);
      start();
      await(() -> lastChangeIn(watched) > before);
      Thread.sleep(random.nextInt(random.nextBoolean() ? 50 : 2500));
      assertThat(process.isAlive()).as(this::log).isTrue();
      if (random.nextInt(4) == 0) {
        new ProcessBuilder("sh", "-c", "kill -INT " + process.pid()).start().waitFor();
        assertThat(process.waitFor()).as(this::log).isEqualTo(130);
      }
      kill();
    }
    int all = rows;
    start();
    await(() -> numbers("total").equals(List.of(all)) && numbers("f").size() >= all);
    kill();
    System.out.println(rounds + " stops and kills:\n" + log());

    assertThat(numbers("a")).isEqualTo(range(11, 13));
    assertThat(numbers("b")).isEqualTo(range(21, 24));
    assertThat(numbers("c")).isEqualTo(range(12, 14));
    assertThat(numbers("d")).isEqualTo(range(0, 3000));
    assertThat(numbers("e").equals(range(1, all))).as("the files' rows").isTrue();
    assertThat(numbers("f").equals(range(1, all))).as("the stream's rows").isTrue();
  }

  /** The time of the newest record or table version. */
  private static long lastChangeIn(Path path) {
    File[] entries = path.toFile().listFiles();
    return entries == null
        ? (path.toString().endsWith(".json") ? path.toFile().lastModified() : 0)
        : Stream.of(entries).mapToLong(entry -> lastChangeIn(entry.toPath())).max().orElse(0);
  }

  private void script(String text) throws IOException {
    Path input = Files.createDirectory(folder.resolve("in"));
    Files.writeString(folder.resolve("script.sql"), text.formatted(input));
  }

  private Path addFile(int first, int last) throws IOException {
    return Files.write(
        folder.resolve("in/" + first + ".csv"),
        range(first, last).stream().map(String::valueOf).toList());
  }

  private void start() throws IOException {
    List<String> line = new ArrayList<>();
    if (OS.LINUX.isCurrentOs()) {
      // A test run in the background would hand down an ignored SIGINT.
      line.addAll(List.of("env", "--default-signal=INT"));
    }
    line.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + folder.resolve("tmp"),
            "-cp",
            System.getProperty("java.class.path"),
            Thaw.class.getName()));
    line.addAll(List.of(command));
    process =
        new ProcessBuilder(line)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
            .start();
  }

  private void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      assertThat(process.isAlive()).as(this::log).isTrue();
      Thread.sleep(20);
    }
  }

  private String log() {
    return contentOf(folder.resolve("log").toFile()).replaceAll("SLF4J.*\\R", "");
  }

  private boolean exists(String table) {
    try (Catalog catalog = Catalog.open(folder.resolve("lake"))) {
      return catalog.tableExists(TableName.parse(table));
    }
  }

  private List<Integer> numbers(String table) {
    return exists(table) ? new Cli(folder.resolve("lake")).numbers(table) : List.of();
  }

  private static List<Integer> range(int first, int last) {
    return IntStream.rangeClosed(first, last).boxed().toList();
  }
}
