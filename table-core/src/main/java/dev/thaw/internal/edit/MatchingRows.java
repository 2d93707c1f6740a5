package dev.thaw.internal.edit;

import dev.thaw.internal.deletes.FileRows;
import dev.thaw.internal.file.Projections;
import dev.thaw.internal.file.TableFiles;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.manifest.ManifestEntry;
import dev.thaw.internal.vector.Batch;
import dev.thaw.internal.vector.Cursor;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Removes whichever rows pass a test when the commit lands. The result is that of running alone, so
 * nothing conflicts.
 */
final class MatchingRows implements Removal {
  private final RowTest test;
  private final FileEditor editor;
  private Map<String, FileEdit> edits = new LinkedHashMap<>();
  private @Nullable Head previous;

  MatchingRows(RowTest test, FileEditor editor) {
    this.test = test;
    this.editor = editor;
  }

  @Override
  public Collection<FileEdit> at(Head head) {
    Drift drift = previous == null ? null : new Drift(previous, head);
    Map<String, FileEdit> next = new LinkedHashMap<>();
    List<FileRows> removals = new ArrayList<>();
    List<FileRows> matches = new ArrayList<>();
    for (ManifestEntry entry : head.files().data()) {
      FileEdit edit = edits.get(entry.file().location());
      if (drift != null
          && !drift.disturbs(entry)
          && (edit == null || !drift.outdates(edit, entry))) {
        next.compute(entry.file().location(), (location, none) -> edit);
        continue;
      }
      switch (test.onFile(entry.file(), head.metadata().layout())) {
        case ALL -> removals.add(new FileRows(entry, TableFiles.allRows(entry.file())));
        case SOME -> matches.add(new FileRows(entry, passing(head.files().files(), entry.file())));
        case NONE -> {}
      }
    }
    head.files().keepLive(matches);
    matches.stream().filter(match -> !match.rows().isEmpty()).forEach(removals::add);
    editor.remove(head, removals).forEach(edit -> next.put(edit.location(), edit));
    edits = next;
    previous = head;
    return next.values();
  }

  private RoaringBitmap passing(TableFiles files, ContentFile file) {
    StructType columns = Projections.plus(Types.struct(), test.fieldIds(), files.layout());
    RoaringBitmap candidates = TableFiles.allRows(file);
    RoaringBitmap passing = new RoaringBitmap();
    try (RowFileReader reader = files.open(file)) {
      if (test instanceof RowTest.Passing byCondition) {
        reader.prune(candidates, byCondition.condition()::mightMatch);
      }
      IntIterator positions = candidates.getIntIterator();
      try (Cursor<Batch> batches = reader.read(columns, candidates)) {
        for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
          IntPredicate passes = test.over(columns, batch);
          for (int row = 0; row < batch.size(); row++) {
            int position = positions.next();
            if (passes.test(row)) {
              passing.add(position);
            }
          }
        }
      }
    }
    return passing;
  }
}
