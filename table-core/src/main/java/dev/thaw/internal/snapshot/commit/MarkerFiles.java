package dev.thaw.internal.snapshot.commit;

import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.snapshot.files.FileFormat;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.FileMetrics;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Keeps an empty data file, the marker, beside the global equality deletes of a partitioned table.
 *
 * <p>Iceberg 1.11's {@code remove-dangling-deletes} drops every delete file that has no older data
 * file in its own spec and partition, although a global delete applies to all partitions. The
 * marker is that older file.
 *
 * <p>Iceberg's rewrite of all files removes the marker too. That is safe for the deletes that the
 * rewrite has applied, but not for those committed while it ran. So a commit that adds global
 * deletes replaces the marker, and such a rewrite then fails on a missing file. There is only one
 * marker, because Iceberg leaves a single small file alone.
 *
 * @param beforeWriting is told the location of each new marker
 */
record MarkerFiles(
    TableHandle table,
    Storage output,
    TableMetadata base,
    List<Manifest> inherited,
    Consumer<String> beforeWriting) {

  /** Extends the changes by the markers to add and to remove. */
  FileChanges addTo(FileChanges changes) {
    List<PartitionSpec> specs = base.layout().specs();
    FileChanges result = changes;
    for (PartitionSpec spec : specs) {
      if (specs.size() > 1 && spec.isUnpartitioned()) {
        result = addTo(result, spec);
      }
    }
    return result;
  }

  private FileChanges addTo(FileChanges changes, PartitionSpec spec) {
    List<ContentFile> added = new ArrayList<>(changes.added());
    List<ContentFile> removed = new ArrayList<>(changes.removed());
    Map<String, Long> sequences = new HashMap<>(changes.keptSequences());
    boolean addsDeletes = added.stream().anyMatch(file -> isEqualityDelete(file, spec));
    if (mayHoldDataOutside(spec) && (addsDeletes || keepsDeletes(changes, spec))) {
      List<ContentFile> markers = markers(spec);
      // Only commits that write files add one: Thaw may be unable to write the table's types.
      if (addsDeletes || (markers.isEmpty() && added.stream().anyMatch(ContentFile::isData))) {
        ContentFile marker = write(spec);
        added.add(marker);
        removed.addAll(markers);
        sequences.put(marker.identity(), oldestDeleteSequence(changes, spec) - 1);
      }
    } else if (!removed.isEmpty()) {
      removed.addAll(markers(spec));
    }
    return new FileChanges(changes.operation(), added, removed, changes.summary(), sequences);
  }

  /** The current spec counts even without data, since a rewrite moves rows to it. */
  private boolean mayHoldDataOutside(PartitionSpec spec) {
    return base.layout().spec().id() != spec.id()
        || inherited.stream()
            .anyMatch(manifest -> !manifest.holdsDeletes() && manifest.specId() != spec.id());
  }

  private boolean keepsDeletes(FileChanges changes, PartitionSpec spec) {
    Set<String> removed =
        changes.removed().stream().map(ContentFile::identity).collect(Collectors.toSet());
    return manifests(spec, true)
        .flatMap(this::filesOf)
        .anyMatch(file -> isEqualityDelete(file, spec) && !removed.contains(file.identity()));
  }

  private long oldestDeleteSequence(FileChanges changes, PartitionSpec spec) {
    return LongStream.concat(
            manifests(spec, true).mapToLong(Manifest::minSequenceNumber),
            changes.keptSequences().values().stream().mapToLong(Long::longValue))
        .map(sequence -> Math.max(1, sequence))
        .reduce(base.lastSequenceNumber() + 1, Math::min);
  }

  /** Looks in manifests without rows first, where a marker stays until manifests are merged. */
  private List<ContentFile> markers(PartitionSpec spec) {
    List<ContentFile> alone = markersIn(manifests(spec, false).filter(MarkerFiles::hasNoRows));
    return alone.isEmpty() ? markersIn(manifests(spec, false)) : alone;
  }

  private List<ContentFile> markersIn(Stream<Manifest> manifests) {
    return table
        .manifests()
        .fetching(manifests.toList())
        .flatMap(this::filesOf)
        .filter(ContentFile::isMarker)
        .toList();
  }

  private Stream<Manifest> manifests(PartitionSpec spec, boolean ofDeletes) {
    return inherited.stream()
        .filter(manifest -> manifest.specId() == spec.id() && manifest.holdsDeletes() == ofDeletes);
  }

  private Stream<ContentFile> filesOf(Manifest manifest) {
    return table.manifests().liveEntriesWithMarkers(manifest, base.layout()).stream()
        .map(ManifestEntry::file);
  }

  private ContentFile write(PartitionSpec spec) {
    String location =
        Locations.child(
            CommitTarget.dataFolder(base.location(), base.properties()),
            FileNames.of(SnapshotProducer.newFileId(base), 0, ContentFile.MARKER_SUFFIX));
    beforeWriting.accept(location);
    try (RowFileWriter writer =
        FileFormat.PARQUET.create(
            output, location, base.schema().struct(), new TableProperties(Map.of()))) {
      FileSummary summary = writer.finish();
      return new ContentFile(
          ContentFile.Content.DATA,
          location,
          FileFormat.PARQUET.name(),
          new Partition(spec.id(), Collections.nCopies(spec.fields().size(), null)),
          0,
          summary.sizeInBytes(),
          FileMetrics.NONE,
          List.of(),
          null,
          ContentFile.Details.ofNewFile(summary.splitOffsets()));
    }
  }

  static boolean hasNoRows(Manifest manifest) {
    return manifest.counts() != null && manifest.counts().liveRows() == 0;
  }

  private static boolean isEqualityDelete(ContentFile file, PartitionSpec spec) {
    return file.content() == ContentFile.Content.EQUALITY_DELETES
        && file.partition().specId() == spec.id();
  }
}
