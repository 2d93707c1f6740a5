package dev.thaw.internal.read.deletes;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.read.deletes.KeySource.Side;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Applies one group of equality deletes to many data files, reading only key columns.
 *
 * <p>This decides which files meet, and in which scopes. A {@link KeyJoin} then matches their keys.
 * Integer keys in a narrow range need no map: see {@link DenseJoin}.
 */
public final class EqualityJoin {
  private static final int GLOBAL = 0;
  private static final int MAX_DELETES_FOR_PAGE_PRUNING = 16;

  private final TableFiles files;
  private final EqualityGroup group;
  private final Workspace workspace;
  private final List<Probe> probes = new ArrayList<>();
  private final Map<String, ManifestEntry> deletes = new LinkedHashMap<>();
  private final Map<Partition, Integer> scopeIds = new HashMap<>();
  private @Nullable SliceRange onlySlices;
  private List<ManifestEntry> replacements = List.of();
  private boolean hasGlobal;

  public EqualityJoin(TableFiles files, EqualityGroup group, Workspace workspace) {
    this.files = files;
    this.group = group;
    this.workspace = workspace;
  }

  /**
   * The positions that some equality deletes match, by data file, whether deleted already or not.
   */
  public static Map<String, RoaringBitmap> matches(
      TableFiles files,
      Collection<ManifestEntry> deletes,
      Collection<ManifestEntry> dataFiles,
      Workspace workspace) {
    List<FileRows> survivors = dataFiles.stream().map(FileRows::all).toList();
    for (EqualityGroup group : EqualityGroup.of(deletes, files.layout())) {
      new EqualityJoin(files, group, workspace).applyTo(survivors);
    }
    Map<String, RoaringBitmap> matches = new HashMap<>();
    for (FileRows rows : survivors) {
      matches.put(
          rows.file().location(), RoaringBitmap.flip(rows.rows(), 0, rows.file().recordCount()));
    }
    return matches;
  }

  /** Skips keys outside these slices, because the caller drops their rows anyway. */
  public EqualityJoin within(@Nullable SliceRange slices) {
    onlySlices = slices != null && slices.signature().equals(group.signature()) ? slices : null;
    return this;
  }

  /** Ignores the deletes of the keys that these data files hold. */
  public EqualityJoin ignoringKeysOf(List<ManifestEntry> dataFiles) {
    replacements = dataFiles;
    return this;
  }

  /** Removes the deleted positions. */
  public void applyTo(List<FileRows> candidates) {
    List<FileRows> live = candidates.stream().filter(data -> !data.rows().isEmpty()).toList();
    if (live.isEmpty()) {
      return;
    }
    // Groups make the map smaller without spilling.
    SliceGroups groups =
        new SliceGroups(
            Stream.concat(
                Stream.concat(live.stream().map(FileRows::entry), replacements.stream())
                    .map(group::slicesOf),
                group.slicesOfDeletesIn(live.stream().map(data -> data.file().partition()))));
    live.stream()
        .collect(Collectors.groupingBy(data -> groups.groupOf(group.slicesOf(data.entry()))))
        .forEach(
            (number, rows) ->
                new EqualityJoin(files, group, workspace)
                    .within(onlySlices)
                    .ignoringKeysOf(
                        replacements.stream()
                            .filter(entry -> groups.groupOf(group.slicesOf(entry)) == number)
                            .toList())
                    .joinTogether(rows));
  }

  private void joinTogether(List<FileRows> candidates) {
    candidates.forEach(this::plan);
    long deleteCount =
        deletes.values().stream().mapToLong(entry -> entry.file().recordCount()).sum();
    // A map of few deletes stays in the CPU cache, and is as fast as bitmaps.
    if (probes.isEmpty() || (deleteCount >= Batch.MAX_ROWS && tryDenseJoins())) {
      return;
    }
    long rowCount =
        probes.stream().mapToLong(probe -> probe.data().rows().getLongCardinality()).sum();
    // Building on the rows reads them twice.
    boolean buildOnRows = replacements.isEmpty() && 2 * rowCount < deleteCount;
    TableFiles ahead =
        expecting(probes, Stream.concat(deletes.values().stream(), replacements.stream()).toList());
    new KeyJoin(
            workspace,
            deletes.values().stream()
                .map(entry -> inputOf(Probe.whole(entry), replacementsToMatch(entry)))
                .toList(),
            replacements.stream().map(entry -> inputOf(Probe.whole(entry), List.of())).toList(),
            probes.stream().map(probe -> inputOf(probe, List.of())).toList(),
            buildOnRows ? Side.ROWS : Side.DELETES)
        .run(ahead, group, onlySlices);
  }

  private KeyJoin.Input inputOf(Probe probe, List<ManifestEntry> replacedBy) {
    ManifestEntry entry = probe.entry();
    return new KeyJoin.Input(probe, scopesOf(entry), entry.dataSequence(), replacedBy);
  }

  /** Two series, since the probes are not read at all if every deleted key is replaced. */
  private TableFiles expecting(List<Probe> probed, List<ManifestEntry> whole) {
    return Probe.expecting(files, group, probed)
        .expecting(whole.stream().map(ManifestEntry::file).toList(), group.columns());
  }

  /**
   * Runs one dense join per scope, and returns whether all deletes were applied. If not, some may
   * have been, which does not affect the join that follows.
   */
  private boolean tryDenseJoins() {
    Map<Integer, DenseJoin> joins = new HashMap<>();
    for (Map.Entry<Integer, List<ManifestEntry>> scope :
        deletes.values().stream().collect(Collectors.groupingBy(this::scopeOfDeletes)).entrySet()) {
      DenseJoin join = DenseJoin.of(group, scope.getValue(), workspace.memoryBytes());
      if (join == null) {
        return false;
      }
      joins.put(scope.getKey(), join);
    }
    Map<Integer, List<ManifestEntry>> replacementsByScope = byScope(replacements, entry -> entry);
    Map<Integer, List<Probe>> probesByScope =
        byScope(
            probes.stream()
                .sorted(Comparator.comparing(Probe::entry, DenseJoin.NEWEST_FIRST))
                .toList(),
            Probe::entry);
    List<ManifestEntry> wholeFiles = new ArrayList<>();
    for (int scope : probesByScope.keySet()) {
      wholeFiles.addAll(replacementsByScope.getOrDefault(scope, List.of()));
      wholeFiles.addAll(requireNonNull(joins.get(scope)).deletes());
    }
    TableFiles ahead =
        expecting(probesByScope.values().stream().flatMap(List::stream).toList(), wholeFiles);
    for (Map.Entry<Integer, List<Probe>> scope : probesByScope.entrySet()) {
      if (!requireNonNull(joins.get(scope.getKey()))
          .tryApply(
              ahead,
              scope.getValue(),
              replacementsByScope.getOrDefault(scope.getKey(), List.of()))) {
        return false;
      }
    }
    return true;
  }

  /** Lists each data file under every scope that applies to it. */
  private <T> Map<Integer, List<T>> byScope(List<T> dataFiles, Function<T, ManifestEntry> entry) {
    Map<Integer, List<T>> byScope = new HashMap<>();
    for (T file : dataFiles) {
      for (int scope : scopesOf(entry.apply(file))) {
        byScope.computeIfAbsent(scope, unused -> new ArrayList<>()).add(file);
      }
    }
    return byScope;
  }

  private void plan(FileRows data) {
    List<EqualityGroup.FileBounds> applicable = group.applicable(data.entry(), Integer.MAX_VALUE);
    for (EqualityGroup.FileBounds delete : applicable) {
      ManifestEntry entry = delete.entry();
      if (deletes.putIfAbsent(entry.dataSequence() + entry.file().location(), entry) == null) {
        if (group.isGlobal(entry)) {
          hasGlobal = true;
        } else {
          scopeIds.putIfAbsent(entry.file().partition(), scopeIds.size() + 1);
        }
      }
    }
    if (!applicable.isEmpty()) {
      probes.add(
          new Probe(data, applicable.size() <= MAX_DELETES_FOR_PAGE_PRUNING ? applicable : null));
    }
  }

  /** The replacements in a delete file's scope, if it is large enough to be worth matching. */
  private List<ManifestEntry> replacementsToMatch(ManifestEntry delete) {
    if (delete.file().recordCount() < Batch.MAX_ROWS) {
      return List.of();
    }
    int scope = scopeOfDeletes(delete);
    return replacements.stream()
        .filter(data -> Arrays.stream(scopesOf(data)).anyMatch(own -> own == scope))
        .filter(data -> group.slicesOf(data).overlaps(group.slicesOf(delete)))
        .toList();
  }

  private int scopeOfDeletes(ManifestEntry entry) {
    return group.isGlobal(entry) ? GLOBAL : requireNonNull(scopeIds.get(entry.file().partition()));
  }

  /** A delete file has one scope. A data file is in the global scope and in its partition's. */
  private int[] scopesOf(ManifestEntry entry) {
    Integer own = scopeIds.get(entry.file().partition());
    if (!entry.file().isData()) {
      return new int[] {scopeOfDeletes(entry)};
    }
    return IntStream.concat(
            hasGlobal ? IntStream.of(GLOBAL) : IntStream.empty(),
            own == null ? IntStream.empty() : IntStream.of(own))
        .toArray();
  }
}
