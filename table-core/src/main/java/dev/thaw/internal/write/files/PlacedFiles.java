package dev.thaw.internal.write.files;

import dev.thaw.internal.data.value.TimePartitions;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The files of a flush with the spec ids that they have in the table, and a layout that includes
 * those specs.
 *
 * @param files omits equality deletes if the table has no data
 */
public record PlacedFiles(Layout layout, List<ContentFile> files) {
  /** {@code liveSpecs} are the specs of the data files to which the flush's deletes must apply. */
  public static PlacedFiles of(WrittenFiles written, Layout base, Set<Integer> liveSpecs) {
    Layout layout = withWrittenSpec(written.spec(), base);
    int specId = layout.specWith(written.spec().fields()).orElseThrow().id();
    List<ContentFile> placed = new ArrayList<>();
    for (ContentFile file : written.files()) {
      if (file.isData()
          || (!file.partition().equals(PartitionedWriter.GLOBAL)
              && liveSpecs.equals(Set.of(specId))
              && !mayHaveRowsElsewhere(written.spec(), file.partition()))) {
        placed.add(file.inPartition(new Partition(specId, file.partition().values())));
      } else if (!liveSpecs.isEmpty()) {
        // A partitioned delete applies only within its partition and spec, but the key may be in
        // another. So it becomes a global delete.
        layout = layout.withSpec(List.of());
        placed.add(
            file.inPartition(
                new Partition(layout.specWith(List.of()).orElseThrow().id(), List.of())));
      }
    }
    return new PlacedFiles(layout, placed);
  }

  /** Iceberg's Java library may have put a key from before 1970 in a neighbouring partition. */
  private static boolean mayHaveRowsElsewhere(PartitionSpec spec, Partition partition) {
    return IntStream.range(0, spec.fields().size())
        .anyMatch(
            i ->
                TimePartitions.mayHaveRowsElsewhere(
                    spec.fields().get(i).transform(), partition.values().get(i)));
  }

  /** Expiry removes a spec that no snapshot uses, and its id may since have been reused. */
  private static Layout withWrittenSpec(PartitionSpec spec, Layout layout) {
    for (PartitionField field : spec.fields()) {
      if (field.transform().kind() != Transform.Kind.VOID
          && layout.schemaWith(field.sourceId()).isEmpty()) {
        throw SchemaCompatibility.changedSince(
            "The column of partition field '" + field.name() + "' was dropped");
      }
    }
    return layout.withSpec(spec.fields());
  }
}
