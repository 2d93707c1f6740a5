package dev.thaw.internal.snapshot.commit;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.ManifestWriter;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.partition.PartitionSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the current snapshot's manifests into fewer, sorted by partition. Retries reuse the
 * manifests already written, so a busy writer does not make it start over.
 */
public final class ManifestRewrite implements MetadataChange {
  /** How many manifests were replaced, and by how many. */
  public record Result(int rewritten, int added) {}

  private record Replacement(List<Manifest> sources, List<Manifest> outputs) {}

  // Entries are sorted in memory.
  private static final int MAX_FILES_AT_ONCE = 50_000;

  private final TableHandle table;
  private final @Nullable Integer specId;
  private final SnapshotProducer producer;
  private final List<Replacement> replacements = new ArrayList<>();
  private final Set<String> written = new HashSet<>();
  private boolean planned;

  private ManifestRewrite(TableHandle table, @Nullable Integer specId) {
    this.table = table;
    this.specId = specId;
    this.producer = new SnapshotProducer(table, CommitTarget.MAIN);
  }

  /** Rewrites the manifests of one partition spec, or with null those of all. */
  public static Result commit(TableHandle table, @Nullable Integer specId) {
    ManifestRewrite rewrite = new ManifestRewrite(table, specId);
    StoredSnapshot snapshot = rewrite.producer.findIn(CommitLoop.commit(table, rewrite));
    if (snapshot != null) {
      rewrite.keepAttempt();
    }
    UnusedFiles.delete(table.storage(), rewrite.written);
    return snapshot == null
        ? new Result(0, 0)
        : new Result(
            Integer.parseInt(requireNonNull(snapshot.summary("manifests-replaced"))),
            Integer.parseInt(requireNonNull(snapshot.summary("manifests-created"))));
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    if (producer.findIn(base) != null) {
      return base;
    }
    table.checkWritable(base);
    checkSpec(base.layout());
    Set<Manifest> others =
        new LinkedHashSet<>(table.manifests().manifestsOf(base.history().current()));
    boolean overtaken = replacements.removeIf(known -> !others.containsAll(known.sources()));
    replacements.forEach(known -> known.sources().forEach(others::remove));
    if (overtaken || !planned) {
      for (List<Manifest> batch : batches(others, base.layout())) {
        replacements.add(new Replacement(batch, rewrite(base, batch)));
        batch.forEach(others::remove);
      }
      planned = true;
    }
    if (replacements.isEmpty()) {
      return base;
    }
    List<Manifest> outputs =
        replacements.stream()
            .flatMap(known -> known.outputs().stream())
            .map(manifest -> manifest.withSequenceNumber(base.lastSequenceNumber() + 1))
            .toList();
    Map<String, String> summary = new LinkedHashMap<>();
    summary.put("manifests-created", Integer.toString(outputs.size()));
    summary.put("manifests-kept", Integer.toString(others.size()));
    summary.put(
        "manifests-replaced",
        Integer.toString(replacements.stream().mapToInt(known -> known.sources().size()).sum()));
    return producer.applyManifests(
        base, Stream.concat(outputs.stream(), others.stream()).toList(), summary);
  }

  private void checkSpec(Layout layout) {
    List<Integer> known = layout.specs().stream().map(PartitionSpec::id).toList();
    if (specId != null && !known.contains(specId)) {
      throw new InvalidInputException(
          "There is no partition spec " + specId + ". Give one of " + known + ", or none for all.");
    }
  }

  private List<List<Manifest>> batches(Collection<Manifest> manifests, Layout layout) {
    List<List<Manifest>> batches = new ArrayList<>();
    Map<ManifestKind, List<Manifest>> open = new HashMap<>();
    Map<ManifestKind, Long> files = new HashMap<>();
    for (Manifest manifest : manifests) {
      if ((specId == null || manifest.specId() == specId)
          && ManifestMerging.canRewrite(manifest, layout)) {
        ManifestKind kind = ManifestKind.of(manifest);
        if (!open.containsKey(kind)) {
          open.put(kind, new ArrayList<>());
          batches.add(open.get(kind));
        }
        requireNonNull(open.get(kind)).add(manifest);
        Manifest.Counts counts = manifest.counts();
        if (files.merge(kind, counts == null ? 0L : counts.liveFiles(), Long::sum)
            >= MAX_FILES_AT_ONCE) {
          open.remove(kind);
          files.remove(kind);
        }
      }
    }
    long target = table.metadata().properties().get(TableProperty.MANIFEST_SIZE);
    batches.removeIf(batch -> batch.size() == 1 && batch.get(0).length() <= target);
    return batches;
  }

  private List<Manifest> rewrite(TableMetadata base, List<Manifest> batch) {
    List<ManifestEntry> entries =
        table
            .manifests()
            .fetching(batch)
            .flatMap(
                manifest -> table.manifests().readLiveEntries(manifest, base.layout()).stream())
            .map(ManifestEntry::asExisting)
            .sorted(Comparator.comparing(entry -> entry.file().partition(), ManifestRewrite::order))
            .toList();
    long bytes = batch.stream().mapToLong(Manifest::length).sum();
    long count =
        Math.min(
            entries.size(), 1 + (bytes - 1) / base.properties().get(TableProperty.MANIFEST_SIZE));
    ManifestWriter writer = producer.manifestWriter(base);
    List<Manifest> outputs = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      String location =
          SnapshotProducer.locationOf(base, SnapshotProducer.newFileId(base) + "-m" + i);
      written.add(location);
      outputs.add(
          writer.write(
              location,
              entries.subList(
                  (int) (entries.size() * i / count), (int) (entries.size() * (i + 1) / count))));
    }
    return outputs;
  }

  private static int order(Partition left, Partition right) {
    return Arrays.compare(
        left.values().toArray(), right.values().toArray(), Comparator.nullsFirst(Scalars::compare));
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    replacements.forEach(
        known -> known.outputs().forEach(manifest -> written.remove(manifest.location())));
  }

  @Override
  public void abandon() {
    UnusedFiles.delete(table.storage(), written);
  }
}
