package dev.thaw.cli.internal.demo;

import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** The folder that the writing job watches for files of Debezium events. */
final class Inbox {
  private final Path folder;
  private final StructType columns;
  private int files;

  Inbox(Path folder, StructType columns) {
    this.folder = folder;
    this.columns = columns;
  }

  void send(List<Shop.Event> events) throws IOException {
    // Hidden files are skipped, so the job never sees a half-written one.
    Path hidden = folder.resolve(".next");
    try (OutputStream file = Files.newOutputStream(hidden)) {
      TableRows rows = new TableRows(columns, Format.DEBEZIUM_JSON, true, new Output(file));
      for (Shop.Event event : events) {
        Order before = event.before();
        Order after = event.after();
        if (before != null) {
          rows.print(after == null ? ChangeKind.DELETE : ChangeKind.UPDATE_BEFORE, before.toRow());
        }
        if (after != null) {
          rows.print(before == null ? ChangeKind.INSERT : ChangeKind.UPDATE_AFTER, after.toRow());
        }
      }
      rows.flush();
    }
    Files.move(hidden, folder.resolve(++files + ".json"), StandardCopyOption.ATOMIC_MOVE);
  }
}
