package dev.thaw.internal.compact;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.deletes.FileRows;
import dev.thaw.internal.deletes.LiveFiles;
import dev.thaw.internal.file.TableFiles;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.manifest.ManifestEntry;
import dev.thaw.internal.vector.Batch;
import dev.thaw.internal.vector.Cursor;
import dev.thaw.internal.write.Cancellation;
import dev.thaw.internal.write.NewFiles;
import dev.thaw.internal.write.RewriteWriter;
import dev.thaw.internal.write.WritePlan;
import dev.thaw.internal.write.WrittenFiles;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes the live rows of some groups of data files anew. The groups share one pass over the delete
 * files.
 */
public record RewriteTask(
    long snapshotId, WritePlan plan, RewriteWriter.Shape shape, List<Group> groups)
    implements Task<Rewritten> {
  /** The locations of data files whose rows go together, and the size at which a new file ends. */
  public record Group(List<String> inputs, long fileSize) implements Serializable {}

  @Override
  public Rewritten run(Worker worker) {
    LiveFiles live = worker.filesOf(snapshotId);
    Map<String, FileRows> rows = new LinkedHashMap<>();
    for (Group group : groups) {
      for (String location : group.inputs()) {
        ManifestEntry entry = requireNonNull(live.find(location));
        rows.put(location, new FileRows(entry, TableFiles.allRows(entry.file())));
      }
    }
    live.keepLive(List.copyOf(rows.values()));
    NewFiles created = new NewFiles(worker.storage(), plan);
    try {
      List<ContentFile> outputs = new ArrayList<>();
      for (Group group : groups) {
        try (RewriteWriter writer =
            new RewriteWriter(
                created, plan.withFileSize(group.fileSize()), shape, worker.workspace())) {
          group
              .inputs()
              .forEach(location -> copy(live.files(), requireNonNull(rows.get(location)), writer));
          outputs.addAll(writer.finish());
        }
      }
      Rewritten result =
          Rewritten.of(
              List.copyOf(rows.keySet()),
              new WrittenFiles(plan.tableUuid(), plan.schema(), plan.spec(), outputs));
      created.handOver();
      return result;
    } finally {
      created.deleteAll();
    }
  }

  private static void copy(TableFiles files, FileRows data, RewriteWriter writer) {
    // Even a file without live rows is opened, lest a wrong count in its manifest hide some.
    try (RowFileReader reader = files.open(data.file());
        Cursor<Batch> batches =
            TableFiles.read(reader, data.entry(), writer.columns(), data.rows())) {
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        Cancellation.check();
        writer.write(batch);
      }
    }
  }
}
