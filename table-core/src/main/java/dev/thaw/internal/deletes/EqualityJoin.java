package dev.thaw.internal.deletes;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.binary.ByteBuilder;
import dev.thaw.internal.binary.KeyCodec;
import dev.thaw.internal.binary.KeyHash;
import dev.thaw.internal.binary.KeyMap;
import dev.thaw.internal.binary.SliceRange;
import dev.thaw.internal.file.TableFiles;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.manifest.ManifestEntry;
import dev.thaw.internal.manifest.Partition;
import dev.thaw.internal.value.ValueRange;
import dev.thaw.internal.vector.Batch;
import dev.thaw.internal.vector.Cursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Applies one group of equality deletes to many data files, reading key columns only.
 *
 * <p>One map from key and partition to the highest delete sequence number serves all of the files.
 * Its keys are those of the deletes, or those of the rows if they are fewer. When it outgrows its
 * memory, the key space is halved and each half is joined in turn.
 */
public final class EqualityJoin {
  private static final int GLOBAL = 0;
  private static final long NOT_DELETED = -1;
  private static final int MAX_DELETES_FOR_PAGE_PRUNING = 16;
  private static final int LEAST_KEYS_PER_PASS = 16;
  private static final int PASS_SEED = 1;

  /**
   * Rows, and the deletes that may reach them if those are few enough to test against page
   * statistics.
   */
  private record Probe(FileRows data, @Nullable List<EqualityGroup.Extent> fewDeletes) {}

  private interface KeyVisitor {
    /** Takes the row whose key is in {@code key}, and says whether to go on. */
    boolean visit(int position);
  }

  private final TableFiles files;
  private final EqualityGroup group;
  private final long memoryBytes;
  private final List<Probe> probes = new ArrayList<>();
  private final Map<String, ManifestEntry> deletes = new LinkedHashMap<>();
  private final Map<Partition, Integer> scopeIds = new HashMap<>();
  private final ByteBuilder key = new ByteBuilder();
  private @Nullable SliceRange onlySlices;
  private List<ManifestEntry> spared = List.of();
  private boolean hasGlobal;
  private int passMask;
  private int pass;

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
    candidates.stream().filter(data -> !data.rows().isEmpty()).forEach(this::plan);
    if (!probes.isEmpty()) {
      long rowCount =
          probes.stream().mapToLong(probe -> probe.data().rows().getLongCardinality()).sum();
      long deleteCount =
          deletes.values().stream().mapToLong(entry -> entry.file().recordCount()).sum();
      // Building on the rows reads them twice.
      join(0, 0, spared.isEmpty() && 2 * rowCount < deleteCount);
    }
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

  /** Joins the keys whose pass hash has {@code bits} under {@code mask}. */
  private void join(int mask, int bits, boolean buildOnRows) {
    passMask = mask;
    pass = bits;
    if (!tryPass(buildOnRows)) {
      join(2 * mask + 1, bits, buildOnRows);
      join(2 * mask + 1, bits + mask + 1, buildOnRows);
    }
  }

  private boolean tryPass(boolean buildOnRows) {
    KeyMap sequences = new KeyMap();
    if (buildOnRows && !probes.stream().allMatch(probe -> addRows(probe, sequences))) {
      return false;
    }
    if (!deletes.values().stream().allMatch(entry -> addDeletes(entry, sequences, !buildOnRows))) {
      return false;
    }
    spared.forEach(entry -> spare(entry, sequences));
    if (IntStream.range(0, sequences.size())
        .anyMatch(entry -> sequences.value(entry) != NOT_DELETED)) {
      probes.forEach(probe -> removeDeleted(probe, sequences));
    }
    return true;
  }

  private boolean addRows(Probe probe, KeyMap sequences) {
    int[] scopes = scopesOf(probe.data().entry());
    return forEachKey(
        probe,
        position -> {
          for (int scope : scopes) {
            sequences.add(scoped(scope), NOT_DELETED);
          }
          return fits(sequences);
        });
  }

  private boolean addDeletes(ManifestEntry entry, KeyMap sequences, boolean addsKeys) {
    int scope =
        group.isGlobal(entry) ? GLOBAL : requireNonNull(scopeIds.get(entry.file().partition()));
    return forEachKey(
        new Probe(new FileRows(entry, TableFiles.allRows(entry.file())), null),
        position -> {
          int found =
              addsKeys ? sequences.add(scoped(scope), NOT_DELETED) : sequences.find(scoped(scope));
          if (found >= 0) {
            sequences.setValue(found, Math.max(sequences.value(found), entry.dataSequence()));
          }
          return fits(sequences);
        });
  }

  private void spare(ManifestEntry entry, KeyMap sequences) {
    int[] scopes = scopesOf(entry);
    forEachKey(
        new Probe(new FileRows(entry, TableFiles.allRows(entry.file())), null),
        position -> {
          for (int scope : scopes) {
            int found = sequences.find(scoped(scope));
            if (found >= 0) {
              sequences.setValue(found, NOT_DELETED);
            }
          }
          return true;
        });
  }

  private void removeDeleted(Probe probe, KeyMap sequences) {
    int[] scopes = scopesOf(probe.data().entry());
    long dataSequence = probe.data().entry().dataSequence();
    RoaringBitmap deleted = new RoaringBitmap();
    forEachKey(
        probe,
        position -> {
          for (int scope : scopes) {
            int found = sequences.find(scoped(scope));
            if (found >= 0 && sequences.value(found) > dataSequence) {
              deleted.add(position);
            }
          }
          return true;
        });
    probe.data().rows().andNot(deleted);
  }

  private boolean fits(KeyMap sequences) {
    return sequences.retainedBytes() <= memoryBytes
        || sequences.size() <= Math.max(LEAST_KEYS_PER_PASS, scopeIds.size() + 1);
  }

  private int[] scopesOf(ManifestEntry data) {
    Integer own = scopeIds.get(data.file().partition());
    return IntStream.concat(
            hasGlobal ? IntStream.of(GLOBAL) : IntStream.empty(),
            own == null ? IntStream.empty() : IntStream.of(own))
        .toArray();
  }

  /** The current key, with its last four bytes set to a scope. */
  private ByteBuilder scoped(int scope) {
    key.truncate(key.length() - Integer.BYTES);
    key.putInt(scope);
    return key;
  }

  /** Visits the rows whose keys belong to this pass. Returns false if the visitor gave up. */
  private boolean forEachKey(Probe probe, KeyVisitor visitor) {
    try (RowFileReader reader = files.open(probe.data().file())) {
      RoaringBitmap rows = rowsToRead(probe, reader);
      IntIterator positions = rows.getIntIterator();
      try (Cursor<Batch> batches = reader.read(group.columns(), rows)) {
        for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
          KeyCodec.Encoder encoder = group.codec().over(batch);
          for (int row = 0; row < batch.size(); row++) {
            int position = positions.next();
            key.truncate(0);
            encoder.encode(row, key);
            if (belongsToPass()) {
              key.putInt(GLOBAL);
              if (!visitor.visit(position)) {
                return false;
              }
            }
          }
        }
      }
    }
    return true;
  }

  private RoaringBitmap rowsToRead(Probe probe, RowFileReader reader) {
    ContentFile file = probe.data().file();
    if (file.content() == ContentFile.Content.EQUALITY_DELETES) {
      return group.allDeletes(file, reader);
    }
    RoaringBitmap rows = probe.data().rows().clone();
    List<EqualityGroup.Extent> fewDeletes = probe.fewDeletes();
    if (fewDeletes != null) {
      reader.prune(
          rows,
          ranges -> {
            List<ValueRange> keyRanges = group.fields().stream().map(ranges).toList();
            return fewDeletes.stream().anyMatch(delete -> delete.overlaps(keyRanges));
          });
    }
    return rows;
  }

  private boolean belongsToPass() {
    return (onlySlices == null || onlySlices.contains(KeyHash.slice(key)))
        && (passMask == 0
            || (MurmurHash3.hash32x86(key.array(), 0, key.length(), PASS_SEED) & passMask) == pass);
  }
}
