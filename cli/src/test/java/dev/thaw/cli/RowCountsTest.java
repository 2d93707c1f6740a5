package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class RowCountsTest {
  @TempDir Path folder;

  @Test
  void everyKindOfWriteReportsItsRowsOffStandardOutput() {
    Cli cli = new Cli(folder);
    Cli.insert(cli.createKeyed(), Row.of(1, "a"), Row.of(2, "b"), Row.of(3, "c"));
    Cli.Run run =
        cli.sql(
            """
            CREATE TABLE copy AS SELECT * FROM t;
            CREATE TABLE idle (id INT);
            CREATE TABLE review (id INT, v STRING);
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO t VALUES (1, 'a'), (6, NULL);
              INSERT INTO t /*+ OPTIONS('branch'='audit') */ SELECT 9, NULL;
              INSERT INTO review /*+ OPTIONS('wap.id'='w1') */ (v, id) VALUES (NULL, 7);
              INSERT INTO idle SELECT id FROM copy WHERE id < 0;
            END;
            MERGE INTO copy USING t ON copy.id = t.id
              WHEN MATCHED AND t.id = 1 THEN DELETE
              WHEN MATCHED AND t.id = 2 THEN UPDATE SET v = 'm'
              WHEN NOT MATCHED THEN INSERT *;
            UPDATE copy SET v = 'u' WHERE id = 3;
            DELETE FROM copy WHERE id = 2;
            DELETE FROM copy WHERE id = 2;
            INSERT OVERWRITE copy VALUES (3, 'u');
            TRUNCATE TABLE t;
            """);
    assertThat(run.lines()).isEmpty();
    assertThat(run.err().lines())
        .containsExactly(
            "default.copy: 3 rows added, 0 removed",
            "default.idle: 0 rows added, 0 removed",
            "default.review, staged as w1: 1 row added, 0 removed",
            "default.t, branch audit: 1 row added, 0 removed",
            "default.t: 2 rows added, 1 removed",
            "default.copy: 2 rows added, 2 removed",
            "default.copy: 1 row added, 1 removed",
            "default.copy: 0 rows added, 1 removed",
            "default.copy: 0 rows added, 0 removed",
            "default.copy: 1 row added, 2 removed",
            "default.t: 0 rows added, 4 removed");
  }

  @Test
  void aCancelledStreamReportsItsOwnCommitsOnly() throws InterruptedException {
    Cli cli = new Cli(folder);
    Table target = cli.createKeyed();
    Table source = cli.create("source", target.schema());
    Cli.insert(source, Row.of(1, "a"), Row.of(2, "b"));
    Cli.Run stream =
        cli.sql(
            "SET 'execution.checkpointing.interval'='100 ms';"
                + "INSERT INTO t SELECT * FROM source /*+ OPTIONS('streaming'='true') */");
    awaitRow(target, Row.of(2, "b"));

    Cli.insert(target, Row.of(50, "other writer"));
    assertThat(cli.sql("DELETE FROM t WHERE id = 2").lines()).isEmpty();
    Cli.insert(source, Row.of(1, "c"), Row.of(2, "c"), Row.of(50, "c"));
    awaitRow(target, Row.of(50, "c"));

    assertThat(stream.interrupt()).isEqualTo(130);
    assertThat(stream.err().lines()).containsExactly("default.t: 5 rows added, 2 removed");
  }

  private static void awaitRow(Table table, Row row) throws InterruptedException {
    while (!Judge.rows(table).contains(row)) {
      Thread.sleep(50);
    }
  }
}
