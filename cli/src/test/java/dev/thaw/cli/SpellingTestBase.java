package dev.thaw.cli;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.cli.internal.sql.Execution;
import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SessionParts;
import dev.thaw.cli.internal.sql.SqlSession;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs each test twice: in the familiar spelling through {@code thaw sql}, and in the stock one on
 * a Flink that has no rewriter. The current database is {@code db}, and the zone is UTC+2.
 */
@Timeout(300)
abstract class SpellingTestBase {
  enum Spelling {
    FAMILIAR,
    STOCK
  }

  private static final String ZONE = "Africa/Johannesburg";

  @TempDir Path folder;
  private Spelling spelling;
  private SqlSession session;
  private SessionParts parts;
  private TableEnvironment stock;

  final void open(Spelling chosen) throws Exception {
    spelling = chosen;
    Map<String, String> lake = Map.of("warehouse", folder.resolve("lake").toString());
    if (spelling == Spelling.FAMILIAR) {
      session = new SqlSession(lake, List.of());
      run("SET 'table.local-time-zone'='" + ZONE + "'");
    } else {
      parts = new SessionParts(folder, Map.of("table.local-time-zone", ZONE));
      stock = parts.plainFlink(lake);
    }
    run("CREATE DATABASE db");
    run("USE db");
  }

  @AfterEach
  final void close() throws Exception {
    (spelling == Spelling.FAMILIAR ? session : parts).close();
  }

  /** Runs the one in this test's spelling. */
  final List<String> either(String familiar, String stockSql, Object... values) throws Exception {
    return run((spelling == Spelling.FAMILIAR ? familiar : stockSql).formatted(values));
  }

  /** Runs a statement to its end, and returns its rows as text such as {@code [1, a]}. */
  final List<String> run(String sql) throws Exception {
    if (spelling == Spelling.STOCK) {
      return rowsOf(stock.executeSql(sql));
    }
    try (Execution execution = session.start(new ScriptStatement(sql, 1, 1))) {
      List<String> rows = rowsOf(execution.result());
      execution.await();
      return rows;
    }
  }

  private static List<String> rowsOf(TableResult result) {
    return CollectionUtil.iteratorToList(result.collect()).stream()
        .map(row -> row.toString().substring(2))
        .toList();
  }

  final Table table(String name) {
    return Catalog.open(folder.resolve("lake")).loadTable(new TableName("db", name));
  }

  /** Text for a moment, as a clock at this many hours from UTC shows it. */
  static String clock(Instant time, int hours) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS")
        .format(time.atOffset(ZoneOffset.ofHours(hours)));
  }

  static List<String> text(List<Row> rows) {
    return rows.stream().map(Row::toString).toList();
  }
}
