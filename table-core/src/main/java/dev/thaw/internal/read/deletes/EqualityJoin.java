package dev.thaw.internal.read.deletes;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.KeyBatch;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Applies one group of equality deletes to many data files, reading key columns only.
 *
 * <p>One map from key and partition to the highest delete sequence number serves all of the files.
 * Its keys are those of the deletes, or those of the rows if they are fewer. When it outgrows its
 * memory, the key space is halved and each half is joined in turn. Many integer keys that lie close
 * together need no map, and go to a {@link DenseJoin}.
 */
public final class EqualityJoin {
  private static final int GLOBAL = 0;
  private static final int MAX_DELETES_FOR_PAGE_PRUNING = 16;
  private static final int LEAST_KEYS_PER_PASS = 16;

  private final TableFiles files;
  private final EqualityGroup group;
  private final long memoryBytes;
  private final List<Probe> probes = new ArrayList<>();
  private final Map<String, ManifestEntry> deletes = new LinkedHashMap<>();
  private final Map<Partition, Integer> scopeIds = new HashMap<>();
  private @Nullable SliceRange onlySlices;
  private List<ManifestEntry> spared = List.of();
  private boolean hasGlobal;

  public EqualityJoin(TableFiles files, EqualityGroup group, long memoryBytes) {
    this.files = files;
    this.group = group;
    this.memoryBytes = memoryBytes;
  }

  /**
   * Says that the caller drops rows outside these slices, so that what happens to those does not
   * matter.
   */
  public EqualityJoin within(@Nullable SliceRange slices) {
    onlySlices = slices != null && slices.signature().equals(group.signature()) ? slices : null;
    return this;
  }

  /** Ignores the deletes of the keys that these data files hold. */
  public EqualityJoin sparingKeysOf(List<ManifestEntry> dataFiles) {
    spared = dataFiles;
    return this;
  }

  /** Removes the deleted positions. */
  public void applyTo(List<FileRows> candidates) {
    List<FileRows> live = candidates.stream().filter(data -> !data.rows().isEmpty()).toList();
    if (live.isEmpty()) {
      return;
    }
    // Unlike passes, groups make the map smaller without reading any file twice.
    SliceGroups groups =
        new SliceGroups(
            Stream.concat(
                Stream.concat(live.stream().map(FileRows::entry), spared.stream())
                    .map(group::slicesOf),
                group.slicesOfDeletesIn(live.stream().map(data -> data.file().partition()))));
    live.stream()
        .collect(Collectors.groupingBy(data -> groups.groupOf(group.slicesOf(data.entry()))))
        .forEach(
            (number, rows) ->
                new EqualityJoin(files, group, memoryBytes)
                    .within(onlySlices)
                    .sparingKeysOf(
                        spared.stream()
                            .filter(entry -> groups.groupOf(group.slicesOf(entry)) == number)
                            .toList())
                    .joinTogether(rows));
  }

  private void joinTogether(List<FileRows> candidates) {
    candidates.forEach(this::plan);
    long deleteCount =
        deletes.values().stream().mapToLong(entry -> entry.file().recordCount()).sum();
    // The map of a few deletes stays in the processor's cache, and is as fast as bitmaps.
    if (probes.isEmpty() || (deleteCount >= Batch.MAX_ROWS && tryDenseJoins())) {
      return;
    }
    long rowCount =
        probes.stream().mapToLong(probe -> probe.data().rows().getLongCardinality()).sum();
    // Building on the rows reads them twice.
    boolean buildOnRows = spared.isEmpty() && 2 * rowCount < deleteCount;
    join(
        new JoinPass(files, group, onlySlices, 0, 0),
        buildOnRows,
        buildOnRows ? rowCount : deleteCount);
  }

  /**
   * Runs one dense join for each scope, and says whether that applied every delete. If not, it may
   * have applied some, which does no harm to a join that follows.
   */
  private boolean tryDenseJoins() {
    Map<Integer, DenseJoin> joins = new HashMap<>();
    for (Map.Entry<Integer, List<ManifestEntry>> scope :
        deletes.values().stream().collect(Collectors.groupingBy(this::scopeOfDeletes)).entrySet()) {
      DenseJoin join = DenseJoin.of(files, group, scope.getValue(), memoryBytes);
      if (join == null) {
        return false;
      }
      joins.put(scope.getKey(), join);
    }
    Map<Integer, List<ManifestEntry>> sparedFiles = byScope(spared, entry -> entry);
    for (Map.Entry<Integer, List<Probe>> scope : byScope(probes, Probe::entry).entrySet()) {
      if (!requireNonNull(joins.get(scope.getKey()))
          .tryApply(scope.getValue(), sparedFiles.getOrDefault(scope.getKey(), List.of()))) {
        return false;
      }
    }
    return true;
  }

  /** Lists each data file under every scope that reaches it. */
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
    List<EqualityGroup.Extent> reaching = group.reaching(data.entry(), Integer.MAX_VALUE);
    for (EqualityGroup.Extent delete : reaching) {
      ManifestEntry entry = delete.entry();
      if (deletes.putIfAbsent(entry.dataSequence() + entry.file().location(), entry) == null) {
        if (group.isGlobal(entry)) {
          hasGlobal = true;
        } else {
          scopeIds.putIfAbsent(entry.file().partition(), scopeIds.size() + 1);
        }
      }
    }
    if (!reaching.isEmpty()) {
      probes.add(
          new Probe(data, reaching.size() <= MAX_DELETES_FOR_PAGE_PRUNING ? reaching : null));
    }
  }

  private void join(JoinPass pass, boolean buildOnRows, long expectedKeys) {
    if (!tryPass(pass, buildOnRows, new DeleteSequences(expectedKeys, memoryBytes))) {
      pass.halves().forEach(half -> join(half, buildOnRows, expectedKeys));
    }
  }

  private boolean tryPass(JoinPass pass, boolean buildOnRows, DeleteSequences sequences) {
    if (buildOnRows && !probes.stream().allMatch(probe -> addRows(pass, probe, sequences))) {
      return false;
    }
    for (ManifestEntry entry : deletes.values()) {
      if (buildOnRows) {
        markDeletes(pass, entry, sequences);
      } else if (!addDeletes(pass, entry, sequences)) {
        return false;
      }
    }
    for (ManifestEntry entry : spared) {
      lookUp(pass, Probe.whole(entry), sequences, (keys, scope) -> sequences.spare(scope, keys));
    }
    if (sequences.seal()) {
      probes.forEach(probe -> removeDeleted(pass, probe, sequences));
    }
    return true;
  }

  private boolean addRows(JoinPass pass, Probe probe, DeleteSequences sequences) {
    int[] scopes = scopesOf(probe.entry());
    return pass.visit(
        probe,
        sequences.noting(JoinPass.Sieve.ALL),
        keys -> {
          Arrays.stream(scopes).forEach(scope -> sequences.add(scope, keys));
          return fits(pass, sequences);
        });
  }

  private boolean addDeletes(JoinPass pass, ManifestEntry entry, DeleteSequences sequences) {
    int scope = scopeOfDeletes(entry);
    try (ReplacedKeyMatcher inStep = new ReplacedKeyMatcher(pass, worthReadingInStep(entry))) {
      return pass.visit(
          Probe.whole(entry),
          sequences.noting(inStep::unmatched),
          keys -> {
            sequences.addDeleted(scope, keys, entry.dataSequence());
            return fits(pass, sequences);
          });
    }
  }

  /** The spared files in a delete file's scope, if it is large enough to repay opening them. */
  private List<ManifestEntry> worthReadingInStep(ManifestEntry delete) {
    if (delete.file().recordCount() < Batch.MAX_ROWS) {
      return List.of();
    }
    int scope = scopeOfDeletes(delete);
    return spared.stream()
        .filter(data -> Arrays.stream(scopesOf(data)).anyMatch(own -> own == scope))
        .filter(data -> group.slicesOf(data).overlaps(group.slicesOf(delete)))
        .toList();
  }

  private void markDeletes(JoinPass pass, ManifestEntry entry, DeleteSequences sequences) {
    int scope = scopeOfDeletes(entry);
    pass.visit(
        Probe.whole(entry),
        sequences.possiblyKnown(),
        keys -> {
          sequences.markDeleted(scope, keys, entry.dataSequence());
          return true;
        });
  }

  private int scopeOfDeletes(ManifestEntry entry) {
    return group.isGlobal(entry) ? GLOBAL : requireNonNull(scopeIds.get(entry.file().partition()));
  }

  private void removeDeleted(JoinPass pass, Probe probe, DeleteSequences sequences) {
    long dataSequence = probe.entry().dataSequence();
    RoaringBitmap deleted = new RoaringBitmap();
    lookUp(
        pass,
        probe,
        sequences,
        (keys, scope) -> sequences.collectDeleted(scope, keys, dataSequence, deleted));
    probe.data().rows().andNot(deleted);
  }

  /** Gives a data file's keys that may be known, once for each scope that reaches it. */
  private void lookUp(
      JoinPass pass, Probe probe, DeleteSequences sequences, ObjIntConsumer<KeyBatch> action) {
    int[] scopes = scopesOf(probe.entry());
    pass.visit(
        probe,
        sequences.possiblyKnown(),
        keys -> {
          Arrays.stream(scopes).forEach(scope -> action.accept(keys, scope));
          return true;
        });
  }

  private boolean fits(JoinPass pass, DeleteSequences sequences) {
    return sequences.neededBytes() <= memoryBytes
        || sequences.size() <= Math.max(LEAST_KEYS_PER_PASS, scopeIds.size() + 1)
        || !pass.canBeHalved();
  }

  private int[] scopesOf(ManifestEntry data) {
    Integer own = scopeIds.get(data.file().partition());
    return IntStream.concat(
            hasGlobal ? IntStream.of(GLOBAL) : IntStream.empty(),
            own == null ? IntStream.empty() : IntStream.of(own))
        .toArray();
  }
}
