package dev.thaw.internal.snapshot.commit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.ManifestWriter;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the inherited manifests that list a file which a commit removes.
 *
 * <p>It can keep its results for the next attempt. Rewriting can take longer than a sink's
 * checkpoint interval, and a compaction that did so in every attempt would never come first.
 */
final class ManifestFilter {
  /** {@code rewritten} is null for a manifest that has none of the removed files. */
  private record Outcome(@Nullable Manifest rewritten, List<String> removed) {}

  private final TableHandle table;
  private final BiFunction<ManifestWriter, List<ManifestEntry>, Manifest> write;
  private final Map<Manifest, Outcome> kept = new HashMap<>();
  private final Map<Manifest, Outcome> ofAttempt = new HashMap<>();
  // What those outcomes were made for.
  private Map<ManifestKind, Set<String>> removedByKind = Map.of();
  private List<Integer> format = List.of();

  ManifestFilter(
      TableHandle table, BiFunction<ManifestWriter, List<ManifestEntry>, Manifest> write) {
    this.table = table;
    this.write = write;
  }

  /** A marker's removal is recorded in {@code added}, which saves a manifest per commit. */
  List<Manifest> withoutRemoved(
      ManifestWriter writer,
      List<Manifest> inherited,
      List<ContentFile> removed,
      Map<ManifestKind, List<ManifestEntry>> added) {
    beginAttempt(writer.table(), removed);
    Set<String> pending = removed.stream().map(ContentFile::identity).collect(toSet());
    List<Manifest> result = new ArrayList<>();
    Stream<Manifest> fetched =
        table.manifests().fetching(inherited, each -> mayList(each) && !kept.containsKey(each));
    for (Iterator<Manifest> next = fetched.iterator(); next.hasNext(); ) {
      Manifest manifest = next.next();
      Outcome outcome = kept.get(manifest);
      if (outcome == null) {
        outcome = filter(writer, manifest, pending, added);
      }
      if (outcome != null) {
        ofAttempt.put(manifest, outcome);
        outcome.removed().forEach(pending::remove);
        Manifest rewritten = outcome.rewritten();
        result.add(
            rewritten == null ? manifest : rewritten.withSequenceNumber(writer.sequenceNumber()));
      }
    }
    if (!pending.isEmpty()) {
      throw new CommitConflictException(
          "Another commit has removed "
              + pending.iterator().next()
              + ", which this one replaces. Run it again.");
    }
    return result;
  }

  private void beginAttempt(TableMetadata base, List<ContentFile> removed) {
    Map<ManifestKind, Set<String>> byKind =
        removed.stream()
            .collect(groupingBy(ManifestKind::of, mapping(ContentFile::identity, toSet())));
    List<Integer> newFormat = List.of(base.formatVersion(), base.schema().id());
    Set<ManifestKind> unchanged =
        byKind.keySet().stream()
            .filter(kind -> Objects.equals(byKind.get(kind), removedByKind.get(kind)))
            .collect(toSet());
    drop(source -> !newFormat.equals(format) || !unchanged.contains(ManifestKind.of(source)));
    removedByKind = byKind;
    format = newFormat;
    ofAttempt.clear();
  }

  private boolean mayList(Manifest manifest) {
    return removedByKind.containsKey(ManifestKind.of(manifest));
  }

  /** Returns null if no manifest takes this one's place. */
  private @Nullable Outcome filter(
      ManifestWriter writer,
      Manifest manifest,
      Set<String> pending,
      Map<ManifestKind, List<ManifestEntry>> added) {
    // A manifest from format version 1 may lack the counts that later versions demand.
    boolean outdated = manifest.counts() == null;
    List<ManifestEntry> entries = new ArrayList<>();
    List<String> removed = new ArrayList<>();
    if (outdated || (!pending.isEmpty() && mayList(manifest))) {
      Layout layout = writer.table().layout();
      for (ManifestEntry entry : table.manifests().liveEntriesWithMarkers(manifest, layout)) {
        boolean goes = pending.remove(entry.file().identity());
        entries.add(goes ? entry.asDeletedIn(writer.snapshotId()) : entry.asExisting());
        if (goes) {
          removed.add(entry.file().identity());
        }
      }
    }
    List<ManifestEntry> ofSameKind = added.get(ManifestKind.of(manifest));
    if (!outdated && removed.isEmpty()) {
      return new Outcome(null, removed);
    } else if (ofSameKind != null && MarkerFiles.hasNoRows(manifest)) {
      ofSameKind.addAll(entries);
      return null;
    }
    return entries.isEmpty() ? null : new Outcome(write.apply(writer, entries), removed);
  }

  /** Keeps the attempt's manifests, which must be durable, and returns their locations. */
  Set<String> keep() {
    drop(source -> !ofAttempt.containsKey(source));
    kept.putAll(ofAttempt);
    return filesOf(source -> true);
  }

  /** For kept manifests that may have been committed. */
  void forget() {
    kept.clear();
  }

  void discard() {
    drop(source -> true);
  }

  private void drop(Predicate<Manifest> sources) {
    UnusedFiles.delete(table.storage(), filesOf(sources));
    kept.keySet().removeIf(sources);
  }

  private SortedSet<String> filesOf(Predicate<Manifest> sources) {
    return kept.entrySet().stream()
        .filter(entry -> sources.test(entry.getKey()))
        .flatMap(entry -> Stream.ofNullable(entry.getValue().rewritten()))
        .map(Manifest::location)
        .collect(toCollection(TreeSet::new));
  }
}
