package dev.thaw.internal.read.diff;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.HeldManifests;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The data files in which two snapshots can differ, and the deletes on them. It compares files and
 * sequence numbers, so the snapshots need not be related.
 *
 * @param files oldest first, in an order that depends only on the snapshots
 * @param mayRemove false only if every row of the first snapshot is in the second
 * @param mayAdd false only if every row of the second snapshot is in the first
 */
record DiffPlan(
    List<Candidate> files,
    List<EqualityGroup> onlyBefore,
    List<EqualityGroup> onlyAfter,
    List<EqualityGroup> inBoth,
    boolean mayRemove,
    boolean mayAdd) {

  /** A data file and its position deletes in each snapshot; null if the snapshot lacks it. */
  record Candidate(
      ManifestEntry entry, @Nullable List<ContentFile> before, @Nullable List<ContentFile> after) {
    boolean isKept() {
      return before != null && after != null;
    }

    boolean keepsPositionDeletes() {
      return before != null && after != null && identities(before).equals(identities(after));
    }
  }

  /** The sequence number decides which deletes apply, so it is part of a file's identity. */
  private record FileKey(String identity, long dataSequence) {}

  /** The same plan, restricted to some of the files. */
  DiffPlan only(Predicate<Candidate> wanted) {
    return new DiffPlan(
        files.stream().filter(wanted).toList(), onlyBefore, onlyAfter, inBoth, mayRemove, mayAdd);
  }

  List<ManifestEntry> entries() {
    return files.stream().map(Candidate::entry).toList();
  }

  private static List<String> identities(List<ContentFile> files) {
    return files.stream().map(ContentFile::identity).toList();
  }

  /** Plans diffs of one table, for one reader. */
  record Planner(HeldManifests cache, Layout layout, FilePruner pruner) {
    DiffPlan plan(@Nullable StoredSnapshot from, @Nullable StoredSnapshot to) {
      List<Manifest> manifestsBefore =
          cache.manifestsOf(from).stream().filter(pruner::includes).toList();
      List<Manifest> manifestsAfter =
          cache.manifestsOf(to).stream().filter(pruner::includes).toList();
      Map<FileKey, ManifestEntry> deletesBefore =
          entries(manifestsBefore.stream().filter(Manifest::holdsDeletes));
      Map<FileKey, ManifestEntry> deletesAfter =
          entries(manifestsAfter.stream().filter(Manifest::holdsDeletes));
      List<ManifestEntry> dropped = select(deletesBefore, deletesAfter, false);
      List<ManifestEntry> added = select(deletesAfter, deletesBefore, false);

      Set<String> untouched =
          untouchedManifests(
              manifestsBefore,
              manifestsAfter,
              Stream.concat(dropped.stream(), added.stream()).toList());
      Function<List<Manifest>, Map<FileKey, ManifestEntry>> dataFiles =
          manifests ->
              entries(
                  manifests.stream()
                      .filter(
                          manifest ->
                              !manifest.holdsDeletes()
                                  && !untouched.contains(manifest.location())));
      Map<FileKey, ManifestEntry> dataBefore = dataFiles.apply(manifestsBefore);
      Map<FileKey, ManifestEntry> dataAfter = dataFiles.apply(manifestsAfter);

      PositionIndex positionsBefore = new PositionIndex(deletesBefore.values());
      PositionIndex positionsAfter = new PositionIndex(deletesAfter.values());
      List<EqualityGroup> onlyBefore = EqualityGroup.of(dropped, layout);
      List<EqualityGroup> onlyAfter = EqualityGroup.of(added, layout);
      List<Candidate> files = new ArrayList<>();
      select(dataBefore, dataAfter, false)
          .forEach(
              entry -> files.add(new Candidate(entry, positionsBefore.deletesOf(entry), null)));
      boolean mayRemove = !files.isEmpty();
      boolean mayAdd = false;
      for (Map.Entry<FileKey, ManifestEntry> data : dataAfter.entrySet()) {
        ManifestEntry entry = data.getValue();
        List<ContentFile> before =
            dataBefore.containsKey(data.getKey()) ? positionsBefore.deletesOf(entry) : null;
        List<ContentFile> after = positionsAfter.deletesOf(entry);
        boolean removes =
            before != null
                && (!identities(before).containsAll(identities(after))
                    || EqualityGroup.mayApplyTo(onlyAfter, entry));
        boolean adds =
            before == null
                || !identities(after).containsAll(identities(before))
                || EqualityGroup.mayApplyTo(onlyBefore, entry);
        if (removes || adds) {
          files.add(new Candidate(entry, before, after));
        }
        mayRemove |= removes;
        mayAdd |= adds;
      }
      files.sort(
          Comparator.comparing(
              Candidate::entry,
              Comparator.comparingLong(ManifestEntry::dataSequence)
                  .thenComparing(entry -> entry.file().location())));
      return new DiffPlan(
          files,
          onlyBefore,
          onlyAfter,
          EqualityGroup.of(select(deletesAfter, deletesBefore, true), layout),
          mayRemove,
          mayAdd);
    }

    /** The data manifests that both snapshots have, and to which no differing delete can apply. */
    private Set<String> untouchedManifests(
        List<Manifest> before, List<Manifest> after, List<ManifestEntry> differingDeletes) {
      long newestGlobal = -1;
      Map<Integer, Long> newestBySpec = new HashMap<>();
      for (ManifestEntry delete : differingDeletes) {
        int specId = delete.file().partition().specId();
        if (layout.spec(specId).isUnpartitioned()
            || delete.file().content() == ContentFile.Content.POSITION_DELETES) {
          newestGlobal = Math.max(newestGlobal, delete.dataSequence());
        }
        newestBySpec.merge(specId, delete.dataSequence(), Math::max);
      }
      // Entries inherit their manifest's sequence number, and one manifest may be committed twice.
      Set<FileKey> earlier =
          before.stream()
              .map(manifest -> new FileKey(manifest.location(), manifest.sequenceNumber()))
              .collect(Collectors.toSet());
      Set<String> untouched = new HashSet<>();
      for (Manifest manifest : after) {
        long newest = Math.max(newestGlobal, newestBySpec.getOrDefault(manifest.specId(), -1L));
        if (earlier.contains(new FileKey(manifest.location(), manifest.sequenceNumber()))
            && newest < manifest.minSequenceNumber()) {
          untouched.add(manifest.location());
        }
      }
      return untouched;
    }

    private Map<FileKey, ManifestEntry> entries(Stream<Manifest> manifests) {
      Map<FileKey, ManifestEntry> entries = new LinkedHashMap<>();
      cache.forEach(
          manifests.toList(),
          layout,
          (manifest, entry) -> {
            boolean repeated =
                pruner.includes(entry.file())
                    && entries.put(
                            new FileKey(entry.file().identity(), entry.dataSequence()), entry)
                        != null;
            if (repeated && !manifest.holdsDeletes()) {
              throw new CorruptFileException(
                  manifest.location(),
                  "it lists " + entry.file().location() + ", which its snapshot has already");
            }
          });
      return entries;
    }

    private static List<ManifestEntry> select(
        Map<FileKey, ManifestEntry> from, Map<FileKey, ManifestEntry> other, boolean inOther) {
      return from.entrySet().stream()
          .filter(entry -> other.containsKey(entry.getKey()) == inOther)
          .map(Map.Entry::getValue)
          .toList();
    }
  }
}
