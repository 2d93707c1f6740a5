package dev.thaw.internal.read.index;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.schema.Field;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the live rows with given keys in a changing set of data files. A file enters the directory
 * ({@link HashDirectory}) when a look-up first may hit it, and is then called <i>listed</i>. An
 * unlisted file is searched from start to end.
 */
final class KeyLocator implements AutoCloseable {
  private final IndexShape shape;
  private final SegmentedRows rows;
  private final HashDirectory directory;
  private final Map<IndexedFile, LocatedFile> files = new HashMap<>();
  private final Set<LocatedFile> unlisted = new LinkedHashSet<>();
  private final List<LocatedFile> withCandidates = new ArrayList<>();
  private final HashRun.Candidates collector = this::addCandidate;
  private Layout layout;

  KeyLocator(IndexShape shape, SegmentedRows rows, HashDirectory directory, Layout layout) {
    this.shape = shape;
    this.rows = rows;
    this.directory = directory;
    this.layout = layout;
  }

  IndexShape shape() {
    return shape;
  }

  /** Keeps what it has for those of the files that it knew. */
  void setFiles(Collection<IndexedFile> current, TableFiles tableFiles) {
    layout = tableFiles.layout();
    rows.readThrough(tableFiles);
    Map<IndexedFile, LocatedFile> gone = new HashMap<>(files);
    for (IndexedFile indexed : current) {
      if (gone.remove(indexed) == null) {
        LocatedFile file = new LocatedFile(indexed);
        files.put(indexed, file);
        // A file without a wanted row has nothing to list.
        if (shape.condition().mightMatch(TableFiles.boundsOf(indexed.file(), layout))) {
          unlisted.add(file);
        }
      }
    }
    for (LocatedFile file : gone.values()) {
      file.removed = true;
      files.remove(file.indexed);
      unlisted.remove(file);
      rows.release(file, false);
    }
    if (!gone.isEmpty()) {
      directory.dropEmptyRuns();
    }
  }

  /** Lists rows that are live again, since the directory may have dropped them meanwhile. */
  void revived(IndexedFile indexed, RoaringBitmap positions) {
    LocatedFile file = requireNonNull(files.get(indexed));
    if (!unlisted.contains(file) && !list(file, positions)) {
      unlisted.add(file);
    }
  }

  /** Announces that these files are about to be listed or searched, in this order. */
  void expect(List<IndexedFile> next, TableFiles tableFiles) {
    List<ContentFile> unread =
        next.stream()
            .filter(indexed -> unlisted.contains(files.get(indexed)))
            .map(IndexedFile::file)
            .toList();
    rows.readThrough(tableFiles.expecting(unread, shape.read()));
  }

  /** The unlisted files that may hold one of the keys. */
  List<IndexedFile> unlistedFor(KeyList keys) {
    return unlisted.isEmpty()
        ? List.of()
        : unlisted.stream().filter(file -> mayHold(file, keys)).map(file -> file.indexed).toList();
  }

  private boolean mayHold(LocatedFile file, KeyList keys) {
    if (file.keyBounds == null) {
      Function<Field, ValueRange> bounds = TableFiles.boundsOf(file.indexed.file(), layout);
      file.keyBounds =
          shape.keys().fields().stream()
              .map(field -> shape.rounding().rounds(field) ? ValueRange.ANY : bounds.apply(field))
              .toList();
    }
    // A rounded key may hash to another slice than the stored one.
    return (keys.mightMatch(file.keyBounds)
            && (!shape.rounding().isNone() || keys.mayLieIn(file.indexed.file().location())))
        || file.wasSkippedTooOften();
  }

  /**
   * Puts a file into the directory, if it has a segment or {@code mayWrite} one. Returns whether it
   * is there. Its deleted rows must be known.
   */
  boolean tryListing(IndexedFile indexed, boolean mayWrite) {
    LocatedFile file = requireNonNull(files.get(indexed));
    if (!unlisted.contains(file)) {
      return true;
    }
    boolean mayTry = file.mayTryIndexing();
    RoaringBitmap live = indexed.liveRows();
    if (!live.isEmpty()) {
      rows.prepare(file, mayWrite);
    }
    if (mayTry && (mayWrite || file.segment != null) && list(file, live)) {
      unlisted.remove(file);
      return true;
    }
    return false;
  }

  private boolean list(LocatedFile file, RoaringBitmap positions) {
    boolean complete = directory.add(file, visitor -> rows.readKeys(file, positions, visitor));
    if (!complete) {
      file.foundNoRoom();
    }
    return complete;
  }

  /** Visits the matches in the directory, and in the {@code searched} files. */
  void find(KeyList keys, List<IndexedFile> searched, KeyIndex.Visitor visitor) {
    try {
      directory.find(keys, collector);
      if (!searched.isEmpty()) {
        search(keys, searched);
      }
      for (LocatedFile file : withCandidates) {
        verify(file, keys, visitor);
      }
    } finally {
      withCandidates.forEach(file -> file.candidates = null);
      withCandidates.clear();
    }
  }

  private void search(KeyList keys, List<IndexedFile> searched) {
    // Each hash leads to the last key that has it, and each key to the one before.
    Int2IntOpenHashMap lastWithHash = new Int2IntOpenHashMap(keys.size());
    lastWithHash.defaultReturnValue(-1);
    int[] previous = new int[keys.size()];
    Arrays.setAll(previous, key -> lastWithHash.put(keys.hash(key), key));
    for (IndexedFile indexed : searched) {
      LocatedFile file = requireNonNull(files.get(indexed));
      rows.readKeys(
          file,
          indexed.liveRows(),
          row -> {
            for (int key = lastWithHash.get(row.keyHash()); key >= 0; key = previous[key]) {
              addCandidate(key, file, row.position);
            }
          });
    }
  }

  private void addCandidate(int key, LocatedFile file, int position) {
    if (file.candidates == null) {
      file.candidates = new LongArrayList(1);
      withCandidates.add(file);
    }
    file.candidates.add((long) position << Integer.SIZE | key);
  }

  /** Reads the candidates in order of position, and compares their whole keys. */
  private void verify(LocatedFile file, KeyList keys, KeyIndex.Visitor visitor) {
    LongArrayList list = requireNonNull(file.candidates);
    LongArrays.radixSort(list.elements(), 0, list.size());
    if (!unlisted.contains(file)) {
      rows.prepare(file, true);
    }
    Verifier verifier = new Verifier(list, keys, file.indexed.entry, visitor);
    rows.read(file, verifier, verifier);
  }

  /** Supplies the candidates' positions, and then receives their rows. */
  private static final class Verifier implements IntSupplier, Consumer<IndexedRow> {
    private final LongArrayList candidates;
    private final KeyList keys;
    private final ManifestEntry file;
    private final KeyIndex.Visitor visitor;
    private int supplied;
    private int received;

    Verifier(LongArrayList candidates, KeyList keys, ManifestEntry file, KeyIndex.Visitor visitor) {
      this.candidates = candidates;
      this.keys = keys;
      this.file = file;
      this.visitor = visitor;
    }

    private int positionOf(int candidate) {
      return (int) (candidates.getLong(candidate) >> Integer.SIZE);
    }

    @Override
    public int getAsInt() {
      int position = supplied < candidates.size() ? positionOf(supplied) : -1;
      while (supplied < candidates.size() && positionOf(supplied) == position) {
        supplied++;
      }
      return position;
    }

    @Override
    public void accept(IndexedRow row) {
      for (; received < candidates.size() && positionOf(received) <= row.position; received++) {
        long candidate = candidates.getLong(received);
        if (positionOf(received) == row.position
            && (received == 0 || candidate != candidates.getLong(received - 1))
            && keys.isKeyOf((int) candidate, row)) {
          visitor.found((int) candidate, file, row);
        }
      }
    }
  }

  Cursor<Batch> rowsAt(IndexedFile indexed, RoaringBitmap positions) {
    LocatedFile file = requireNonNull(files.get(indexed));
    rows.prepare(file, true);
    return rows.batches(file, positions);
  }

  /** Whether the file's rows are on local disk. */
  boolean hasSegment(IndexedFile indexed) {
    LocatedFile file = requireNonNull(files.get(indexed));
    rows.prepare(file, false);
    return file.segment != null;
  }

  @Override
  public void close() {
    directory.close();
    rows.releaseAll(true);
  }
}
