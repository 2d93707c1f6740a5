package dev.thaw.cli.internal.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SqlSession;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Types keys into the line editor, and sees which statements come out. */
@Timeout(120)
class ShellTest {
  private static final String UP = "\u0010";

  @TempDir static Path warehouse;
  private static SqlSession session;
  @TempDir Path home;
  private final ByteArrayOutputStream shown = new ByteArrayOutputStream();

  @BeforeAll
  static void open() throws IOException {
    session = new SqlSession(Map.of("warehouse", warehouse.toString()), List.of());
    Stream.of(
            "CREATE TABLE orders (id INT, status STRING, `year` INT)",
            "CREATE TABLE `my log` (n INT)")
        .forEach(sql -> session.start(new ScriptStatement(sql, 1, 1)).close());
  }

  @AfterAll
  static void close() throws IOException {
    session.close();
  }

  @Test
  void aStatementEndsAtItsOwnSemicolonAndReachesFlinkAsTyped() throws IOException {
    assertThat(
            type(
                "SELECT ';\r"
                    + "' -- ;\r"
                    + ", '\\d!!';\r\r"
                    + "help\r"
                    + "EXECUTE STATEMENT SET BEGIN\r"
                    + "A;\r"
                    + "END; B;\r"
                    + "exit\r"
                    + "C;\r"))
        .containsExactly(
            "SELECT ';\n' -- ;\n, '\\d!!'", "EXECUTE STATEMENT SET BEGIN\nA;\nEND", "B");
  }

  @Test
  void aFailureSkipsTheRestOfItsInputOnly() throws IOException {
    assertThat(type("FAIL; A;\rB;\r")).containsExactly("FAIL", "B");
    assertThat(shown.toString(UTF_8)).containsOnlyOnce("Skipped the 1 statement after it.");
  }

  @Test
  void completesKeywordsAndNamesWithTheQuotesThatTheyNeed() throws IOException {
    assertThat(
            type(
                "sele\t* FROM ord\tWHERE ye\t= orders.stat\t;\r"
                    + "DESCRIBE defa\tmy\t;\r"
                    + "TABLE orders.snaps\t;\r"
                    + "CALL sys.expire\t);\r"
                    + "SET 'parallelism.d\t='2';\r"))
        .containsExactly(
            "select * FROM orders WHERE `year` = orders.status",
            "DESCRIBE `default`.`my log`",
            "TABLE orders.snapshots",
            "CALL sys.expire_snapshots()",
            "SET 'parallelism.default'='2'");
  }

  @Test
  void historyOutlivesTheSessionWithoutItsSecrets() throws IOException {
    type("CREATE CATALOG c\rWITH ('jdbc.password'='hunter2');\r");
    type("call sys.erase('t', 'id = 42');\r");
    assertThat(type(UP + "\r"))
        .containsExactly("CREATE CATALOG c\nWITH ('jdbc.password'='******')");
    assertThat(Files.getPosixFilePermissions(home.resolve(".local/state/thaw/history")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  private List<String> type(String keys) throws IOException {
    List<String> statements = new ArrayList<>();
    try (Terminal terminal =
        new DumbTerminal(
            "test", "xterm", new ByteArrayInputStream(keys.getBytes(UTF_8)), shown, UTF_8)) {
      terminal.setSize(Size.of(80, 24));
      new Shell(terminal, session::names, ShellHistory.file(Map.of("HOME", home.toString())), false)
          .run(statement -> statements.add(statement.sql()) && !statement.sql().equals("FAIL"));
    }
    return statements;
  }
}
