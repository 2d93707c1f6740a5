package dev.thaw.internal.write.flush;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.write.files.MetricsPolicy;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PartitionedWriter;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.io.Storage;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Files of rows that no manifest lists. They have no partition, so any layout can read them. */
record SideFiles(Storage storage, TableMetadata metadata, Partition partition) {

  static SideFiles of(Storage storage, TableMetadata metadata) {
    Layout layout = metadata.layout().withSpec(List.of());
    Partition none = new Partition(layout.specWith(List.of()).orElseThrow().id(), List.of());
    return new SideFiles(storage, metadata.withLayout(layout), none);
  }

  static RollingWriter writer(NewFiles files, WritePlan plan, StructType columns, String suffix) {
    RollingWriter.Template template =
        new RollingWriter.Template(
            ContentFile.Content.DATA,
            columns,
            List.of(),
            suffix,
            plan.properties(),
            new MetricsPolicy(Types.struct()));
    return new RollingWriter(files, template, PartitionedWriter.GLOBAL, "");
  }

  /** The columns, all optional. A delete has nulls outside its key. */
  static StructType optional(StructType columns, Field... more) {
    return new StructType(
        Stream.concat(
                columns.fields().stream().map(field -> field.withRequired(false)), Stream.of(more))
            .toList());
  }

  /** A batch with one more column. */
  static Batch plus(Batch rows, Vector last) {
    Vector[] columns = new Vector[rows.columnCount() + 1];
    Arrays.setAll(columns, i -> i < rows.columnCount() ? rows.column(i) : last);
    return new Batch(columns, rows.size());
  }

  TableFiles files() {
    return new TableFiles(storage, metadata);
  }

  /** As if it were newer than all committed files. */
  ManifestEntry entryOf(ContentFile file) {
    return ManifestEntry.uncommitted(file.inPartition(partition), Long.MAX_VALUE);
  }

  Cursor<Batch> scan(ContentFile file, StructType columns) {
    return files().scan(file.inPartition(partition), columns);
  }
}
