package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.filter.WhereParser;
import dev.thaw.internal.operation.stream.ChangeFollower;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.table.Scan;
import dev.thaw.table.Table;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "scan",
    description = "Print a table's rows.",
    footer = {
      "  thaw scan shop.orders --columns id,status --limit 10",
      "  thaw scan shop.orders --where \"status = 'paid' AND id > 100\" --format csv",
      "  thaw scan shop.orders --at '2024-01-15 11:30:00' --format json"
    })
final class ScanCommand extends TableCommand {
  @Option(names = "--at", paramLabel = "REF", description = "Read as of " + REF_HELP)
  @Nullable String at;

  @Option(
      names = "--columns",
      paramLabel = "COLUMN",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      description = "Read only these columns.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description = "Print only the rows that match, by comparisons of columns with literals.")
  @Nullable String where;

  @Option(names = "--limit", paramLabel = "N", description = "Stop after N rows.")
  long limit = Long.MAX_VALUE;

  @Override
  void run(Table table) {
    if (limit < 0) {
      throw new InvalidInputException("--limit is " + limit + ". Give 0 or more.");
    }
    Scan scan = newScan(table);
    if (where != null) {
      Schema schema = new Schema(0, scan.columns(), List.of());
      scan = scan.filter(WhereParser.parseExactly(where, schema, ZoneId.systemDefault()));
    }
    if (!columns.isEmpty()) {
      scan = scan.select(columns.toArray(String[]::new));
    }
    TableRows printer = printer(scan.columns(), false);
    try (Stream<Row> rows = scan.rows()) {
      rows.limit(limit).forEachOrdered(printer::print);
    }
    printer.flush();
  }

  private Scan newScan(Table table) {
    if (at == null) {
      return table.newScan();
    }
    ChangeFollower.Start snapshot = resolveRef(table, at);
    String ref = snapshot.ref();
    return ref == null ? table.newScan(snapshot.snapshotId()) : table.newScan(ref);
  }
}
