package dev.thaw.cli.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatementReaderTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 'a;b'",
        "SELECT 'it''s;'",
        "SELECT 'ends in \\'",
        "SELECT E'a\\';b'",
        "SELECT 1 AS `a;``b`",
        "SELECT \"a;b\"",
        "SELECT -- it's;\n 1",
        "SELECT // it's;\n 1",
        "SELECT /* ;' **/ 1",
        "SELECT /*/;*/ 1",
        "SELECT '--', '/*', 4 / 2 - 1",
        "SELECT * FROM t /*+ OPTIONS('k'=';') */",
        "SELECT 'a\r\nb'",
        "SELECT 'STATEMENT SET BEGIN'",
        "EXECUTE STATEMENT SET BEGIN INSERT INTO a SELECT CASE WHEN x THEN 1 END; INSERT INTO b"
            + " VALUES (2); END",
        "explain statement /* c */ set\nbegin insert into a values (1); -- end;\n end"
      })
  void keepsAStatementWholeAndUnchanged(String sql) throws IOException {
    assertThat(split(sql + "; " + sql)).extracting(ScriptStatement::sql).containsExactly(sql, sql);
  }

  @Test
  void noBreakSpacesAreSpacesExceptInStrings() throws IOException {
    assertThat(split("SELECT\u00a0'\u00a0'"))
        .extracting(ScriptStatement::sql)
        .containsExactly("SELECT '\u00a0'");
  }

  @Test
  void skipsWhatIsNoStatementAndKnowsWhereEachStarts() throws IOException {
    assertThat(split("\ufeff-- one;\r\nSELECT 1;;\r\n\r\n  SELECT 2 ;\r/* three; */ -- end"))
        .containsExactly(
            new ScriptStatement("SELECT 1", 2, 1), new ScriptStatement("SELECT 2", 4, 3));
  }

  @Test
  void takesTheSqlClientsOlderStatementSet() throws IOException {
    assertThat(split("begin statement set;INSERT INTO a VALUES (1);END;SELECT 1"))
        .extracting(ScriptStatement::sql)
        .containsExactly("EXECUTE STATEMENT SET BEGIN INSERT INTO a VALUES (1);END", "SELECT 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 'a;",
        "SELECT `a;",
        "/* a;",
        "EXECUTE STATEMENT SET BEGIN INSERT INTO a VALUES (1);"
      })
  void namesTheLineOfWhatIsLeftOpen(String sql) {
    assertThatThrownBy(() -> split("SELECT 1;\n" + sql + "\n\n"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("starts on line 2");
  }

  @Test
  void aScriptSavedOnWindowsHasTheSameStrings(@TempDir Path folder) throws IOException {
    String script = "SELECT 'a\nb';\nSELECT 2";
    Path file = Files.writeString(folder.resolve("s.sql"), "\ufeff" + script.replace("\n", "\r\n"));
    assertThat(split(StatementReader.readFile(file))).isEqualTo(split(script));

    String meant = "SELECT 'a\r\nb';\n";
    assertThat(StatementReader.readFile(Files.writeString(file, meant))).isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\r\n", "\r"})
  void aStreamedScriptHasTheSameStringsHoweverItsLinesEnd(String lineEnd) throws IOException {
    String script = "SELECT 'a\nb';\nSELECT // it's;\n1;\nSELECT\n'c\nd'";
    assertThat(split(script.replace("\n", lineEnd))).isEqualTo(split(script));
    assertThat(split("SELECT 'a\r\nb'; SELECT 2;\n"))
        .extracting(ScriptStatement::sql)
        .containsExactly("SELECT 'a\r\nb'", "SELECT 2");
  }

  @Test
  void anUnquotedSettingRunsToItsSemicolon() throws IOException {
    String script =
        "SET k=file:///x;SELECT 1;\nset a.b = s3://c/*--d=it's ; -- no;\nSET k = 'v;'; SET;"
            + " UPDATE t SET a=1 // no;\n;";
    assertThat(split(script))
        .extracting(ScriptStatement::sql)
        .containsExactly(
            "SET 'k'='file:///x'",
            "SELECT 1",
            "SET 'a.b'='s3://c/*--d=it''s'",
            "SET 'k'='v;'",
            "SET",
            "UPDATE t SET a=1 // no;");
  }

  @Test
  void readsNothingPastTheSemicolon() throws IOException {
    Reader script = new StringReader("SELECT 'a';X");
    new StatementReader(script).next();
    assertThat((char) script.read()).isEqualTo('X');
  }

  private static List<ScriptStatement> split(String script) throws IOException {
    StatementReader reader = new StatementReader(new StringReader(script));
    List<ScriptStatement> statements = new ArrayList<>();
    for (ScriptStatement next = reader.next(); next != null; next = reader.next()) {
      statements.add(next);
    }
    return statements;
  }
}
