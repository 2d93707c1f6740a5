package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.cli.internal.resume.CheckpointFolder;
import dev.thaw.cli.internal.script.ResumedScript;
import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SqlSession;
import dev.thaw.cli.internal.sql.StatementReader;
import dev.thaw.error.CommitUnknownException;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code --checkpoints} does with each kind of statement, in this process. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ResumedScriptTest {
  /** Passes every handler, as a kill does. */
  private static final class Killed extends Error {
    private static final long serialVersionUID = 1L;
  }

  @TempDir Path folder;
  private Cli cli;
  private Path state;

  @BeforeEach
  void nameTheFolders() {
    cli = new Cli(folder.resolve("lake"));
    state = folder.resolve("state");
  }

  private Cli.Run run(String script) {
    return cli.run("sql", "--format", "json", "--checkpoints", state.toString(), "-e", script);
  }

  /**
   * Ends the run after the statement on this line has taken effect, and before any record of it.
   */
  private void killAfter(int line, String script) throws Exception {
    failAfter(line, script, new Killed());
  }

  private void failAfter(int line, String script, Throwable failure) throws Exception {
    Map<String, String> catalog = Map.of("warehouse", cli.warehouse().toString());
    try (CheckpointFolder held = CheckpointFolder.open(state.toString(), "sql");
        SqlSession session = new SqlSession(catalog, List.of())) {
      ResumedScript resumed = new ResumedScript(held, session, catalog, note -> {});
      StatementReader statements = new StatementReader(new StringReader(script));
      assertThatThrownBy(
              () -> {
                for (ScriptStatement next; (next = statements.next()) != null; ) {
                  boolean isLast = next.line() == line;
                  resumed.run(
                      next,
                      execution -> {
                        execution.await();
                        if (isLast) {
                          ExceptionUtils.rethrowException(failure);
                        }
                      });
                }
              })
          .isSameAs(failure);
    }
    Files.deleteIfExists(state.resolve("flink-job/run-1/ended"));
  }

  @Test
  void aKillBetweenACommitAndItsRecordRepeatsNothing() throws Exception {
    String script =
        """
        CREATE DATABASE staging;
        CREATE TABLE t AS SELECT 1 AS n;
        UPDATE t SET n = n + 1;
        ALTER TABLE t ADD COLUMN note STRING;
        CALL sys.create_tag('t', 'loaded');
        DROP DATABASE staging;
        """;
    for (int line = 1; line <= 6; line++) {
      killAfter(line, script);
    }
    assertThat(run(script).lines()).isEmpty();
    assertThat(cli.numbers("t")).containsExactly(2);
  }

  @Test
  void aDropThatWasCutOffSparesTheDatabaseCreatedSince() throws Exception {
    String create = "CREATE DATABASE staging; CREATE TABLE staging.t (n INT)";
    String script = "DROP DATABASE staging CASCADE";
    cli.sql(create).lines();
    killAfter(1, script);
    cli.sql(create).lines();

    assertThat(run(script).failure()).contains("nothing records whether it took effect");
    assertThat(cli.sql("SHOW TABLES FROM staging").lines()).hasSize(1);
  }

  @Test
  void aStatementSetGoesOnWithTheInsertsThatHaveNotCommitted() throws Exception {
    String script =
        """
        CREATE TABLE a (n INT); CREATE TABLE b (n INT);
        EXECUTE STATEMENT SET BEGIN INSERT INTO a VALUES 1; INSERT INTO b VALUES 2; END;
        """;
    killAfter(2, script);
    // As if the job had not got to b.
    cli.sql("DROP TABLE b; CREATE TABLE b (n INT)").lines();

    run(script).lines();
    assertThat(cli.numbers("a")).containsExactly(1);
    assertThat(cli.numbers("b")).containsExactly(2);
  }

  @Test
  void aWriteThatCannotBeJudgedIsRefused() throws Exception {
    String script =
        "CREATE TEMPORARY TABLE o (n INT) WITH ('connector'='filesystem', 'format'='csv',"
            + " 'path'='%s');\nINSERT INTO o VALUES 1".formatted(folder.resolve("out"));
    killAfter(2, script);
    assertThat(run(script).failure())
        .contains("does not tell whether it has written", "unfinished-statement.json");
    assertThat(folder.resolve("out").toFile().listFiles(File::isFile)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRUNCATE TABLE t",
        "DELETE FROM `default`.t WHERE n < 5",
        "DELETE FROM `t$branch_main` WHERE n < 5"
      })
  void aRemovalThatWasCutOffSparesTheRowsAddedSince(String statement) throws Exception {
    String script = "CREATE TABLE t (n INT) PARTITIONED BY (n);\n" + statement;
    run("CREATE TABLE t (n INT) PARTITIONED BY (n)").lines();
    load(1);
    killAfter(2, script);
    load(2);

    assertThat(run(script).failure()).contains("nothing records whether it took effect");
    assertThat(cli.numbers("t")).containsExactly(2);
  }

  @Test
  void aRemovalWhoseCommitIsUnknownSparesTheRowsAddedSince() throws Exception {
    cli.sql("CREATE TABLE t (n INT)").lines();
    load(1);
    failAfter(1, "TRUNCATE TABLE t", new CommitUnknownException("No reply.", new IOException()));
    load(2);

    assertThat(run("TRUNCATE TABLE t").failure()).contains("nothing records whether");
    assertThat(cli.numbers("t")).containsExactly(2);
  }

  @Test
  void aRemovalIsNotJudgedByTheTableThatATemporaryOneHides() throws Exception {
    String script =
        """
        CREATE TABLE u (n INT);
        CREATE TEMPORARY TABLE u (n INT) WITH ('connector'='thaw', 'warehouse'='%s',
          'catalog-database'='default', 'catalog-table'='t');
        TRUNCATE TABLE u;
        """
            .formatted(cli.warehouse());
    cli.sql("CREATE TABLE t (n INT)").lines();
    load(1);
    killAfter(4, script);
    load(2);

    assertThat(run(script).failure()).contains("nothing records whether");
    assertThat(cli.numbers("t")).containsExactly(2);
  }

  @Test
  void aDeleteThatHasCommittedIsNotRepeatedWithoutItsJob() throws Exception {
    // A DELETE needs a job for a large table, or as here for a condition on a computed column.
    String script = "DELETE FROM t WHERE m < 5";
    cli.sql("CREATE TABLE t (n INT)").lines();
    load(1);
    cli.sql("ALTER TABLE t ADD m AS MOD(n, 100)").lines();
    killAfter(1, script);
    assertThat(state.resolve("flink-job.json")).exists();
    cli.sql("ALTER TABLE t DROP m; ALTER TABLE t RENAME n TO m").lines();
    cli.typing("m\n2", false, "load", "t", "-").lines();

    run(script).lines();
    cli.sql("ALTER TABLE t RENAME m TO n").lines();
    assertThat(cli.numbers("t")).containsExactly(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t REPLACE TAG g",
        "ALTER TABLE t CREATE OR REPLACE TAG g",
        "CALL sys.create_tag('t', 'g', or_replace => true)"
      })
  void aRefThatWasMovedIsNotMovedAgain(String statement) throws Exception {
    cli.sql("CREATE TABLE t (n INT)").lines();
    load(1);
    cli.sql("ALTER TABLE t CREATE TAG g; TRUNCATE TABLE t").lines();
    killAfter(1, statement);
    load(2);

    assertThat(run(statement).failure()).contains("nothing records whether");
  }

  @Test
  void aStreamToAnotherConnectorIsRefusedWithoutItsCheckpoint() throws Exception {
    String script =
        """
        SET 'execution.checkpointing.interval'='100 ms';
        CREATE TEMPORARY TABLE g (n INT) WITH ('connector'='datagen', 'rows-per-second'='10');
        CREATE TEMPORARY TABLE o (n INT) WITH ('connector'='blackhole');
        INSERT INTO o SELECT * FROM g;
        """;
    String[] command = {
      "sql",
      "--warehouse",
      cli.warehouse().toString(),
      "--checkpoints",
      state.toString(),
      "-e",
      script
    };
    Cli.Run first = Cli.start("", false, command);
    while (!Files.exists(state.resolve("last-checkpoint.json"))) {
      assertThat(first.hasEnded()).as(first::err).isFalse();
      Thread.sleep(20);
    }
    assertThat(first.interrupt()).as(first::err).isEqualTo(130);
    FileUtils.deleteDirectory(state.resolve("flink-job").toFile());

    assertThat(Cli.start("", false, command).failure()).contains("missing or damaged");
  }

  private void load(int n) {
    cli.typing("n\n" + n, false, "load", "t", "-").lines();
    assertThat(cli.numbers("t")).containsExactly(n);
  }

  @Test
  void onlyStatementsWithoutAnEffectMayChange() {
    String start = "USE CATALOG lake; SET 'my.password'='%s';\n";
    String script = start + "CREATE TABLE t (n INT); TRUNCATE TABLE t;\n";
    assertThat(run(script + "CREATE TABLE u (n NO_TYPE)").failure()).contains("NO_TYPE");
    run(script + "CREATE TABLE u (n INT)").lines();

    Cli.Run again = run(script.formatted("new") + "-- Again\nCREATE TABLE u(n  INT); SHOW TABLES");
    assertThat(again.lines()).hasSize(2);
    assertThat(again.err()).contains("had run to its end");
    assertThat(run(script + "CREATE TABLE v (n INT)").failure())
        .contains("line 3: This is not the statement that ran");
    assertThat(run(script).failure()).contains("The script ends before");
    cli = new Cli(folder.resolve("other lake"));
    assertThat(run(script + "CREATE TABLE u (n INT)").failure())
        .contains("line 2: This is not the statement that ran");
  }

  @Test
  void sessionStatementsTakeEffectAgainUnlessTheirObjectsAreGone() {
    String script =
        """
        CREATE DATABASE staging; USE staging; CREATE TABLE s (n INT);
        CREATE TEMPORARY VIEW v AS SELECT * FROM s;
        USE `default`; DROP DATABASE staging CASCADE;
        CREATE TABLE default_catalog.default_database.m (n INT) WITH ('connector'='datagen');
        CREATE DATABASE shop; USE shop;
        """;
    run(script).lines();
    assertThat(
            run(script
                    + "CREATE TABLE t LIKE default_catalog.default_database.m (EXCLUDING OPTIONS);"
                    + " SHOW TABLES IN shop")
                .lines())
        .containsExactly("{\"table name\":\"t\"}");
  }

  @Test
  void whatCannotGoOnIsRefusedBeforeItRuns() throws IOException {
    assertThat(cli.typing("SHOW TABLES;", true, "sql", "--checkpoints", state.toString()).failure())
        .contains("-f or -e");
    assertThat(
            run("CREATE TEMPORARY TABLE g (n INT) WITH ('connector'='datagen'); SELECT * FROM g")
                .failure())
        .contains("A query without an end");
    Path notes = Files.writeString(folder.resolve("notes.txt"), "mine");
    state = folder;
    assertThat(run("SHOW TABLES").failure()).contains("Name a new or empty folder");
    state = notes;
    assertThat(run("SHOW TABLES").failure()).contains("it is a file");
    assertThat(notes).hasContent("mine");
  }
}
