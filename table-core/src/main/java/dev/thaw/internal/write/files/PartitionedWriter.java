package dev.thaw.internal.write.files;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.RowCodec;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes rows to the files of their partitions, and keeps their order within each. The first few
 * partitions are written as rows arrive. The rest are sorted by partition and written one at a time
 * at the end, so memory and open files do not grow with the number of partitions.
 */
public final class PartitionedWriter implements AutoCloseable {
  /** The partition of global equality deletes. The commit chooses their spec. */
  public static final Partition GLOBAL = new Partition(-1, List.of());

  private static final int MAX_OPEN_FILES = 16;

  private final NewFiles files;
  private final RollingWriter.Template template;
  private final Schema schema;
  private final PartitionSpec spec;
  private final Partitioner partitioner;
  private final long memoryBytes;
  private final Map<Partition, RollingWriter> open = new LinkedHashMap<>();
  private final Map<Partition, Integer> deferredIds = new LinkedHashMap<>();
  private final ExternalSorter deferred;
  private final ByteBuilder record = new ByteBuilder();

  public PartitionedWriter(
      NewFiles files,
      RollingWriter.Template template,
      Schema schema,
      PartitionSpec spec,
      Workspace workspace) {
    this.files = files;
    this.template = template;
    this.schema = schema;
    this.spec = spec;
    this.partitioner = new Partitioner(spec, template.columns());
    this.memoryBytes = workspace.memoryBytes();
    this.deferred = ExternalSorter.stable(new Workspace(memoryBytes / 2, workspace.spillFolder()));
  }

  public void write(Batch batch) {
    if (batch.size() == 0) {
      return;
    } else if (spec.fields().isEmpty()) {
      writerOf(new Partition(spec.id(), List.of())).write(batch);
    } else {
      partitioner.split(batch).forEach((partition, rows) -> route(batch, partition, rows));
    }
    limitMemory();
  }

  private void route(Batch batch, Partition partition, IntArrayList rows) {
    if (open.containsKey(partition) || open.size() < MAX_OPEN_FILES) {
      writerOf(partition)
          .write(rows.size() == batch.size() ? batch : batch.select(rows.elements(), rows.size()));
      return;
    }
    int id = deferredIds.computeIfAbsent(partition, key -> deferredIds.size());
    for (int i = 0; i < rows.size(); i++) {
      record.truncate(0);
      record.putInt(id);
      RowCodec.encode(batch, rows.getInt(i), record);
      deferred.add(record, Integer.BYTES);
    }
  }

  private RollingWriter writerOf(Partition partition) {
    return open.computeIfAbsent(
        partition,
        key -> new RollingWriter(files, template, key, NewFiles.folderOf(schema, spec, key)));
  }

  private void limitMemory() {
    if (open.values().stream().mapToLong(RollingWriter::bufferedBytes).sum() > memoryBytes) {
      Collections.max(open.values(), Comparator.comparingLong(RollingWriter::bufferedBytes))
          .flush();
    }
  }

  public List<ContentFile> finish() {
    return files.together(this::finishAll);
  }

  private List<ContentFile> finishAll() {
    List<ContentFile> written = new ArrayList<>();
    finishOpen(written);
    List<Partition> partitions = List.copyOf(deferredIds.keySet());
    deferred
        .sorted()
        .forEachBatch(
            template.columns(),
            (batch, id) -> {
              if (!open.containsKey(partitions.get(id))) {
                finishOpen(written);
              }
              writerOf(partitions.get(id)).write(batch);
              limitMemory();
            });
    finishOpen(written);
    return written;
  }

  private void finishOpen(List<ContentFile> written) {
    open.values().forEach(writer -> written.addAll(writer.finish()));
    open.clear();
  }

  @Override
  public void close() {
    try (deferred) {
      open.values().forEach(RollingWriter::close);
      open.clear();
    }
  }
}
