package dev.thaw.internal.operation.compact;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.RewriteWriter;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Rewrites the live rows of some groups of data files. The groups share one pass over the delete
 * files.
 */
public record RewriteTask(
    long snapshotId, WritePlan plan, RewriteWriter.Shape shape, List<Group> groups)
    implements TaskRunner.Task<RewrittenFiles> {
  /** The locations of data files to merge, and the size at which a new file ends. */
  public record Group(List<String> inputs, long fileSize) implements Serializable {}

  @Override
  public RewrittenFiles run(LocalTaskRunner worker) {
    LiveFiles live = worker.filesOf(snapshotId);
    Map<String, FileRows> rows = new LinkedHashMap<>();
    for (Group group : groups) {
      for (String location : group.inputs()) {
        rows.put(location, FileRows.all(requireNonNull(live.find(location))));
      }
    }
    live.keepLive(List.copyOf(rows.values()));
    NewFiles created = new NewFiles(worker.storage(), plan);
    try {
      List<ContentFile> outputs = created.together(() -> write(rows, live, created, worker));
      RewrittenFiles result =
          RewrittenFiles.of(
              List.copyOf(rows.keySet()),
              new WrittenFiles(plan.tableUuid(), plan.schema(), plan.spec(), outputs));
      created.handOver();
      return result;
    } finally {
      created.deleteAll();
    }
  }

  /** Reads ahead and uploads across groups, since each may be only a few tiny files. */
  private List<ContentFile> write(
      Map<String, FileRows> rows, LiveFiles live, NewFiles created, LocalTaskRunner worker) {
    StructType columns = RollingWriter.Template.ofData(plan, "", shape.lineage()).columns();
    TableFiles ahead =
        FileRows.expecting(
            live.files(), List.copyOf(rows.values()), columns, (file, reader, all) -> {});
    List<ContentFile> outputs = new ArrayList<>();
    for (Group group : groups) {
      try (RewriteWriter writer =
          new RewriteWriter(
              created, plan.withFileSize(group.fileSize()), shape, worker.workspace())) {
        group.inputs().forEach(input -> copy(ahead, requireNonNull(rows.get(input)), writer));
        outputs.addAll(writer.finish());
      }
    }
    return outputs;
  }

  private static void copy(TableFiles files, FileRows data, RewriteWriter writer) {
    // Even a file without live rows is opened, to detect a wrong row count in its manifest.
    files
        .scan(data.entry(), writer.columns(), data.rows())
        .drain(
            batch -> {
              Cancellation.check();
              writer.write(batch);
            });
  }
}
