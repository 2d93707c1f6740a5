package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.sql.Execution;
import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SqlSession;
import dev.thaw.cli.internal.sql.StatementReader;
import dev.thaw.table.Snapshot;
import java.io.OutputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the SQL of each page of the reference, top to bottom, on an empty warehouse. The ids 1111,
 * 2222 and so on stand for the table's first and second snapshot, 2026-01-15 for a day to come, and
 * /data for a temporary folder. A block may follow the comment "not run" or "refused".
 */
@Timeout(600)
class SqlDocsTest {
  private static final Pattern BLOCK =
      Pattern.compile("(?s)(?:<!-- (not run|refused) -->\\s*)?```sql\\R(.*?)```");
  private static final Pattern SNAPSHOT_ID = Pattern.compile("(?<!\\d)([1-9])\\1{3}(?!\\d)");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sql.md",
        "lookup-joins.md",
        "evolution.md",
        "history.md",
        "row-changes.md",
        "upserts.md",
        "merge-engines.md",
        "spellings.md",
        "maintenance.md",
        "erase.md"
      })
  void theExamplesRun(String page) throws Exception {
    Files.writeString(
        folder.resolve("orders.json"),
        "{\"after\":{\"id\":1,\"price\":2.5,\"quantity\":4,\"ts\":\"2024-01-15"
            + " 11:30:00\"},\"op\":\"c\"}\n");
    List<MatchResult> blocks =
        BLOCK
            .matcher(Files.readString(Path.of("../docs", page)))
            .results()
            .filter(block -> !"not run".equals(block.group(1)))
            .toList();
    assertThat(blocks).isNotEmpty();
    try (SqlSession session =
        new SqlSession(Map.of("warehouse", folder.resolve("lake").toString()), List.of())) {
      for (MatchResult block : blocks) {
        StatementReader statements = new StatementReader(new StringReader(block.group(2)));
        for (ScriptStatement next = statements.next(); next != null; next = statements.next()) {
          String sql = filledIn(next.sql());
          Throwable failure = catchThrowable(() -> run(session, sql));
          if (block.group(1) != null) {
            assertThat(failure).as(sql).hasStackTraceContaining("dev.thaw.error.");
          } else if (failure != null) {
            throw new AssertionError(page + ": " + sql, failure);
          }
        }
      }
    }
  }

  private static void run(SqlSession session, String sql) throws Exception {
    try (Execution execution = session.start(new ScriptStatement(sql, 1, 1))) {
      boolean isEndless =
          execution.outputKind() == Execution.OutputKind.CHANGES
              || (sql.startsWith("INSERT") && sql.contains("'streaming'='true'"));
      if (!isEndless) {
        execution.print(Format.JSON, new Output(OutputStream.nullOutputStream()));
      }
    }
  }

  private String filledIn(String sql) {
    String later = LocalDate.now(ZoneOffset.UTC).plusDays(2).toString();
    return SNAPSHOT_ID
        .matcher(sql)
        .replaceAll(
            id ->
                Long.toString(snapshotsOfTableIn(sql).get(Integer.parseInt(id.group(1)) - 1).id()))
        .replace("2026-01-15", later)
        .replace("'/data/", "'" + folder + "/");
  }

  private List<Snapshot> snapshotsOfTableIn(String sql) {
    List<String> words = List.of(sql.split("\\W+", -1));
    try (Catalog catalog = Catalog.open(folder.resolve("lake"))) {
      return catalog.listDatabases().stream()
          .flatMap(
              database ->
                  catalog.listTables(database).stream()
                      .filter(words::contains)
                      .map(table -> new TableName(database, table)))
          .min(Comparator.comparingInt(name -> words.indexOf(name.table())))
          .map(name -> catalog.loadTable(name).snapshots())
          .orElseThrow();
    }
  }
}
