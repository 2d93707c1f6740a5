package dev.thaw.internal.snapshot.manifest;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.storage.ReadAhead;
import dev.thaw.io.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's manifests and manifest lists. They never change, so recent ones stay in memory. */
public final class ManifestCache {
  // Counted in column statistics, which dominate an entry's size: at most 24 MB.
  private static final int MAX_WEIGHT = 100_000;
  private static final int MAX_CACHED_FILES = 10_000;
  private static final int MAX_UNPARSED_BYTES = 24 << 20;
  private static final int SNAPSHOTS_AHEAD = 16;

  private final ReadAhead reads;
  private final Supplier<History> history;
  // Evicts the least recently used: a snapshot is rarely read again once it is superseded.
  private final Map<String, List<Manifest>> lists = Collections.synchronizedMap(new RecentLists());
  private final Cache<Manifest, List<ManifestEntry>> entries =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MAX_WEIGHT)
          .weigher(ManifestCache::weigh)
          .build();

  /** {@link ManifestListCheck} needs the history. */
  public ManifestCache(Storage storage, Supplier<History> history) {
    this(new ReadAhead(storage), history);
  }

  public ManifestCache(ReadAhead reads, Supplier<History> history) {
    this.reads = reads;
    this.history = history;
  }

  /** The manifests that may hold live files; none for the state before the first snapshot. */
  public List<Manifest> manifestsOf(@Nullable StoredSnapshot snapshot) {
    if (snapshot == null) {
      return List.of();
    }
    List<Manifest> manifests = readAllManifests(snapshot);
    remember(snapshot, manifests);
    return manifests.stream().filter(Manifest::mayHaveLiveFiles).toList();
  }

  /** Without {@linkplain ContentFile#isMarker marker files}, which hold no rows. */
  public List<ManifestEntry> liveEntries(Manifest manifest, Layout layout) {
    List<ManifestEntry> all = liveEntriesWithMarkers(manifest, layout);
    return all.stream().anyMatch(entry -> entry.file().isMarker())
        ? all.stream().filter(entry -> !entry.file().isMarker()).toList()
        : all;
  }

  /**
   * The wanted files of several manifests, without markers. If those have more files than the cache
   * could hold, only the wanted ones are ever in memory, and the test runs on several threads.
   */
  public Map<Manifest, List<ManifestEntry>> liveEntries(
      List<Manifest> manifests, Layout layout, Predicate<ContentFile> wanted) {
    Predicate<ManifestEntry> kept =
        entry -> isLive(entry) && !entry.file().isMarker() && wanted.test(entry.file());
    long files =
        manifests.stream()
            .flatMap(manifest -> Stream.ofNullable(manifest.counts()))
            .mapToLong(Manifest.Counts::liveFiles)
            .sum();
    Map<Manifest, List<ManifestEntry>> found = new HashMap<>();
    Map<Manifest, byte[]> unparsed = new HashMap<>();
    long unparsedBytes = 0;
    for (Iterator<Manifest> unread = fetching(manifests).iterator(); unread.hasNext(); ) {
      Manifest manifest = unread.next();
      if (files <= MAX_CACHED_FILES || entries.asMap().containsKey(manifest)) {
        found.put(
            manifest, liveEntriesWithMarkers(manifest, layout).stream().filter(kept).toList());
      } else {
        byte[] bytes = ManifestReader.bytesOf(reads, manifest);
        unparsed.put(manifest, bytes);
        unparsedBytes += bytes.length;
      }
      if (unparsedBytes > MAX_UNPARSED_BYTES || (!unparsed.isEmpty() && !unread.hasNext())) {
        found.putAll(parseOnAllCores(unparsed, layout, kept));
        unparsed.clear();
        unparsedBytes = 0;
      }
    }
    return found;
  }

  private Map<Manifest, List<ManifestEntry>> parseOnAllCores(
      Map<Manifest, byte[]> contents, Layout layout, Predicate<ManifestEntry> kept) {
    Cancellation.check();
    return List.copyOf(contents.entrySet()).parallelStream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey,
                read -> ManifestReader.parse(reads, read.getKey(), read.getValue(), layout, kept)));
  }

  /** A snapshot's live delete files or, with {@code deletes} false, its data files. */
  public List<ManifestEntry> liveEntries(
      @Nullable StoredSnapshot snapshot, Layout layout, boolean deletes) {
    return fetching(
            manifestsOf(snapshot).stream()
                .filter(manifest -> manifest.holdsDeletes() == deletes)
                .toList())
        .flatMap(manifest -> liveEntries(manifest, layout).stream())
        .toList();
  }

  /** The same manifests. While the consumer reads one, the next ones are fetched. */
  public Stream<Manifest> fetching(List<Manifest> manifests) {
    return fetching(manifests, manifest -> true);
  }

  /** The same, for a consumer that reads only some. */
  public Stream<Manifest> fetching(List<Manifest> manifests, Predicate<Manifest> isRead) {
    if (manifests.size() < 2 || !reads.isRemote(manifests.get(0).location())) {
      return manifests.stream();
    }
    ReadAhead.Series series =
        reads.series(
            manifests.stream()
                .filter(manifest -> isRead.test(manifest) && !entries.asMap().containsKey(manifest))
                .map(manifest -> reads.whole(manifest.location(), manifest.length()))
                .toList());
    return manifests.stream().peek(manifest -> series.reach(manifest.location()));
  }

  /**
   * The same snapshots. While the consumer reads one's manifests, the lists of the next are
   * fetched, and those of their new manifests that it will read.
   */
  public Iterable<StoredSnapshot> fetchingLists(
      Collection<StoredSnapshot> snapshots, Predicate<Manifest> isRead) {
    List<StoredSnapshot> all = List.copyOf(snapshots);
    ReadAhead.Series series =
        reads.series(
            all.stream()
                .flatMap(snapshot -> Stream.ofNullable(snapshot.manifestList()))
                .filter(reads::isRemote)
                .map(list -> new ReadAhead.Wanted(list, 0))
                .toList());
    return () ->
        IntStream.range(0, all.size())
            .mapToObj(
                i -> {
                  if (i % SNAPSHOTS_AHEAD == 0) {
                    fetchAdded(
                        all.subList(i, Math.min(all.size(), i + SNAPSHOTS_AHEAD)), series, isRead);
                  }
                  return all.get(i);
                })
            .iterator();
  }

  private void fetchAdded(
      List<StoredSnapshot> snapshots, ReadAhead.Series lists, Predicate<Manifest> isRead) {
    List<ReadAhead.Wanted> added = new ArrayList<>();
    try {
      for (StoredSnapshot snapshot : snapshots) {
        String list = snapshot.manifestList();
        if (list != null && reads.isRemote(list)) {
          lists.reach(list);
          readAllManifests(snapshot).stream()
              .filter(manifest -> manifest.addedSnapshotId() == snapshot.id())
              .filter(manifest -> isRead.test(manifest) && !entries.asMap().containsKey(manifest))
              .forEach(manifest -> added.add(reads.whole(manifest.location(), manifest.length())));
        }
      }
    } catch (ThawException e) {
      // The consumer gets to that list itself, and knows what its failure means.
    }
    reads.fetchSome(added, 1);
  }

  public List<ManifestEntry> liveEntriesWithMarkers(Manifest manifest, Layout layout) {
    return entries.get(manifest, unused -> read(manifest, layout));
  }

  /**
   * Includes the manifests that only record removals. It caches nothing, so that a walk through
   * history does not evict the current snapshot.
   */
  public List<Manifest> readAllManifests(StoredSnapshot snapshot) {
    List<Manifest> cached = lists.get(keyOf(snapshot));
    if (cached != null) {
      return cached;
    }
    List<Manifest> manifests = ManifestLists.read(reads, snapshot);
    new ManifestListCheck(reads, history.get()).checkComplete(snapshot, manifests);
    return manifests;
  }

  /** As {@link #liveEntriesWithMarkers}, but adds nothing to the cache. */
  public List<ManifestEntry> readLiveEntries(Manifest manifest, Layout layout) {
    List<ManifestEntry> cached = entries.getIfPresent(manifest);
    return cached != null ? cached : read(manifest, layout);
  }

  /** Includes the entries of removed files, and adds nothing to the cache. */
  public List<ManifestEntry> readAllEntries(Manifest manifest, Layout layout) {
    return ManifestReader.read(reads, manifest, layout, entry -> true);
  }

  /** The delete files that a snapshot removed. Its parent may have expired. */
  public List<ManifestEntry> readRemovedDeletes(StoredSnapshot snapshot, Layout layout) {
    return readAllManifests(snapshot).stream()
        .filter(manifest -> manifest.holdsDeletes() && manifest.addedSnapshotId() == snapshot.id())
        .flatMap(
            manifest ->
                ManifestReader.read(reads, manifest, layout, entry -> !isLive(entry)).stream())
        .toList();
  }

  private List<ManifestEntry> read(Manifest manifest, Layout layout) {
    return ManifestReader.read(reads, manifest, layout, ManifestCache::isLive);
  }

  private static boolean isLive(ManifestEntry entry) {
    return entry.status() != ManifestEntry.Status.DELETED;
  }

  /** Saves the next commit from reading back what this one wrote. */
  public void remember(StoredSnapshot snapshot, List<Manifest> manifests) {
    lists.put(keyOf(snapshot), manifests);
  }

  private static String keyOf(StoredSnapshot snapshot) {
    return snapshot.id() + ":" + snapshot.manifestList();
  }

  private static int weigh(Manifest manifest, List<ManifestEntry> live) {
    return manifest.partitions().size()
        + 1
        + live.stream().mapToInt(entry -> 4 + entry.file().metrics().valueCounts().size()).sum();
  }

  private static final class RecentLists extends LinkedHashMap<String, List<Manifest>> {
    private static final long serialVersionUID = 1L;
    private static final int MAX_LISTS = 8;

    RecentLists() {
      super(2 * MAX_LISTS, 0.75f, true);
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<String, List<Manifest>> eldest) {
      return size() > MAX_LISTS;
    }
  }
}
