package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class SqlMessagesTest {
  @TempDir Path folder;

  @Test
  void rollsBackToATagByItsName() {
    Cli cli = new Cli(folder);
    Table table = cli.createKeyed();
    Cli.insert(table, Row.of(1, "a"));
    table.refs().newTag("good").create();
    for (String arguments : new String[] {"'t', 'good'", "snapshot_id => 'good', table => 't'"}) {
      Cli.insert(table, Row.of(1, "b"));
      assertThat(cli.sql("CALL rollback_to_snapshot(" + arguments + ")").lines()).hasSize(1);
      assertThat(Judge.rows(table)).containsExactly(Row.of(1, "a"));
    }
    assertThat(cli.sql("CALL cherrypick_snapshot('t', 'good')").failure())
        .contains("takes a number", "refs")
        .hasLineCount(1);
  }

  @Test
  void aFaultyStatementGetsOneSentence() {
    Cli cli = new Cli(folder);
    cli.createKeyed();
    assertThat(cli.sql("SELECT NULL").failure().strip())
        .endsWith("The NULL at line 1, column 8 needs a type, as in CAST(NULL AS STRING).");
    assertThat(
            cli.sql("EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT nope, v FROM t; END")
                .failure())
        .contains("'nope' not found")
        .doesNotContain("SQL validation failed");
    assertThat(
            cli.sql(
                    "CREATE TABLE a (n BIGINT); INSERT INTO a SELECT COUNT(*) FROM t"
                        + " /*+ OPTIONS('streaming'='true') */")
                .failure())
        .contains("takes inserts only")
        .doesNotContain("does not recognise");
  }

  @Test
  void aSettingThatWouldBeIgnoredStopsTheScript() {
    Cli cli = new Cli(folder);
    String then = "='x'; CREATE DATABASE reached";
    assertThat(cli.sql("SET 'table.local-timezone'" + then).failure())
        .contains("Did you mean 'table.local-time-zone'?");
    assertThat(cli.sql("SET 'timezone'" + then).failure()).contains("'table.local-time-zone'");
    assertThat(cli.sql("SET 'branch'" + then).failure()).contains("OPTIONS(");
    assertThat(cli.sql("SET 'spark.wap.id'" + then).failure()).contains("OPTIONS(");
    assertThat(cli.sql("SHOW DATABASES").lines()).hasSize(1);
    assertThat(cli.sql("SET my.function.url=file:///x;\nSET").lines())
        .containsExactly("{\"key\":\"my.function.url\",\"value\":\"file:///x\"}");
  }
}
