package dev.thaw.internal.read.diff;

import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.EqualityJoin;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.PositionDeletes;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Computes, file by file, the positions that are live in only one of a plan's two snapshots. */
final class ChangedPositions {
  // Limits the bitmaps in memory. Each chunk reads the delete files that apply to it.
  private static final long MAX_CHUNK_ROWS = 64 << 20;
  private static final int MAX_CHUNK_FILES = 10_000;

  /** Positions that are live only in the second snapshot, or only in the first. */
  record Changed(FileRows data, boolean added) {}

  private record Sides(DiffPlan.Candidate candidate, FileRows before, FileRows after) {}

  private final DiffContext context;
  private final DiffPlan plan;
  private final List<ManifestEntry> replacements;
  private final KeySearch search;
  private int nextFile;

  /** A row does not count as removed when one of the {@code replacements} has its key. */
  ChangedPositions(DiffContext context, DiffPlan plan, List<ManifestEntry> replacements) {
    this.context = context;
    this.plan = plan;
    this.replacements = replacements;
    this.search = new KeySearch(context, plan);
  }

  /** Those of the next few files, in the plan's order; null at the end. */
  @Nullable List<Changed> next() {
    return nextFile < plan.files().size() ? resolve(nextChunk()) : null;
  }

  private List<Sides> nextChunk() {
    List<Sides> chunk = new ArrayList<>();
    long rows = 0;
    while (nextFile < plan.files().size()
        && rows < MAX_CHUNK_ROWS
        && chunk.size() < MAX_CHUNK_FILES) {
      DiffPlan.Candidate candidate = plan.files().get(nextFile++);
      if (candidate.entry().file().recordCount() == 0) {
        // No read would open the file, so its row count is verified here.
        context.files().scan(candidate.entry().file(), Types.struct()).drain(none -> {});
      }
      RoaringBitmap all = search.rowsOf(candidate);
      rows += all.getLongCardinality();
      chunk.add(
          new Sides(
              candidate,
              new FileRows(
                  candidate.entry(),
                  candidate.before() == null ? new RoaringBitmap() : all.clone()),
              new FileRows(
                  candidate.entry(), candidate.after() == null ? new RoaringBitmap() : all)));
    }
    return chunk;
  }

  /**
   * Applies the deletes that only one snapshot has first. Few rows remain, so the many shared
   * deletes then cost little.
   */
  private List<Changed> resolve(List<Sides> chunk) {
    PositionDeletes positions = new PositionDeletes(context.files());
    for (Sides sides : chunk) {
      if (!sides.candidate().keepsPositionDeletes()) {
        positions.add(sides.before(), orNone(sides.candidate().before()));
        positions.add(sides.after(), orNone(sides.candidate().after()));
      }
    }
    positions.apply();
    apply(plan.onlyBefore(), chunk.stream().map(Sides::before).toList(), List.of());
    apply(plan.onlyAfter(), chunk.stream().map(Sides::after).toList(), replacements);

    List<Changed> changed = new ArrayList<>();
    for (Sides sides : chunk) {
      RoaringBitmap unchanged = RoaringBitmap.and(sides.before().rows(), sides.after().rows());
      for (Changed side :
          List.of(new Changed(sides.before(), false), new Changed(sides.after(), true))) {
        side.data().rows().andNot(unchanged);
        changed.add(side);
        if (sides.candidate().keepsPositionDeletes()) {
          positions.add(side.data(), orNone(sides.candidate().after()));
        }
      }
    }
    positions.apply();
    apply(plan.inBoth(), changed.stream().map(Changed::data).toList(), List.of());
    return changed.stream().filter(side -> !side.data().rows().isEmpty()).toList();
  }

  private void apply(
      List<EqualityGroup> groups, List<FileRows> rows, List<ManifestEntry> replacements) {
    for (EqualityGroup group : search.deletesFor(rows, groups)) {
      new EqualityJoin(context.files(), group, context.workspace())
          .within(context.pruner().slices())
          .ignoringKeysOf(replacements)
          .applyTo(rows);
    }
  }

  private static List<ContentFile> orNone(@Nullable List<ContentFile> deletes) {
    return deletes == null ? List.of() : deletes;
  }
}
