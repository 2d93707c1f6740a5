package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.time.ParsedTime;
import dev.thaw.internal.operation.stream.ChangeFollower.Start;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.schema.StructType;
import dev.thaw.table.Table;
import java.math.BigInteger;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** A command that reads one table, without Flink. */
abstract class TableCommand implements Callable<Integer> {
  static final String REF_HELP = "a snapshot id, tag, branch or timestamp.";

  /** The options that {@code diff} and {@code tail} share. */
  static final class ChangeOptions {
    @Option(
        names = "--key",
        paramLabel = "COLUMN",
        split = "\\s*,\\s*",
        splitSynopsisLabel = ",",
        description = "Pair old and new rows by these columns. Default: the primary key.")
    List<String> key = new ArrayList<>();

    @Option(
        names = "--columns",
        paramLabel = "COLUMN",
        split = "\\s*,\\s*",
        splitSynopsisLabel = ",",
        description = "Compare and print only these columns.")
    List<String> columns = new ArrayList<>();
  }

  @ParentCommand
  @SuppressWarnings("NullAway.Init")
  ThawCommand thaw;

  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "db.name, a table's folder, or a *.metadata.json file.")
  String name = "";

  @Option(
      names = "--moved",
      description = "Look for the table's files beside its metadata. A copy is found without this.")
  boolean moved;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (default), json or csv; for diff and tail also debezium-json.")
  Format format = Format.TABLE;

  abstract void run(Table table) throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    TableArgument argument = new TableArgument(thaw, name);
    Table table;
    try {
      table = (moved ? argument.loader().moved() : argument.loader()).load();
    } catch (NotFoundException e) {
      int status = thaw.report(e);
      argument.likelyTable().ifPresent(thaw::suggest);
      return status;
    }
    try {
      run(table);
      return 0;
    } catch (ThawException e) {
      int status = thaw.report(e.inTable(table.name()));
      // End the output with a whole line.
      out().flush();
      return status;
    }
  }

  final TableRows printer(StructType columns, boolean changes) {
    return new TableRows(columns, format, changes, out());
  }

  final Output out() {
    return thaw.streams().out();
  }

  /** Tries the text as a snapshot id, then as a tag or branch, then as a timestamp. */
  static Start resolveRef(Table table, String text) {
    History history = TableAccess.handle(table).refresh().history();
    boolean isNumber = text.matches("-?\\d+") && new BigInteger(text).bitLength() < Long.SIZE;
    boolean isName = history.head(text) != null;
    if (isNumber && (!isName || history.find(Long.parseLong(text)) != null)) {
      return new Start(table.snapshot(Long.parseLong(text)).id(), null, null);
    } else if (isName) {
      return new Start(history.ref(text).id(), text, null);
    }
    // Only ISO dates, since 2025.1.15 is more likely a tag that does not exist.
    ParsedTime parsed = text.strip().matches("\\d{4}-.*") ? ParsedTime.tryParse(text) : null;
    if (parsed == null) {
      String refs =
          history.snapshots().isEmpty()
              ? "The table has no snapshots yet."
              : "The tags and branches are: " + new TreeSet<>(history.refs().keySet()) + ".";
      throw new NotFoundException(
          "'%s' is not a snapshot id, a timestamp such as '2024-01-15 11:30:00+08:00', or a tag"
                  .formatted(text)
              + " or branch. "
              + refs);
    }
    ZonedDateTime time = parsed.atZone(ZoneId.systemDefault());
    long millis = time.toInstant().toEpochMilli();
    try {
      History past = Recall.ofTimes(millis).addTo(TableAccess.handle(table)).history();
      return new Start(past.asOf(millis).id(), null, time.toInstant());
    } catch (NotFoundException e) {
      throw new NotFoundException(
          "'%s' was read as a timestamp in the zone %s. %s"
              .formatted(text, time.getZone(), e.getMessage()));
    }
  }

  final boolean isMetadataFile() {
    return Locations.isMetadataFile(name);
  }
}
